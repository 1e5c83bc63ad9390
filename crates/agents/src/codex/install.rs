//! Which files and events register the hook with Codex.

use interlock_core::text::escape;
use serde_json::Value;

use super::{BEFORE_TOOL, TrustFile};
use crate::edit::Syntax;
use crate::install::{
    Entry, Handler, HookFile, JsonType, Layout, Pin, Plan, Scope, Setting, Site, check_event,
    check_group, check_kinds,
};

/// Codex cuts a longer timeout down to this, and hashes the value that it cut.
pub(super) const SESSION_END_SECONDS: u32 = 3;

/// A mistake under any of these discards the file. Other names are ignored.
const EVENTS: [&str; 12] = [
    "Interrupt",
    "PermissionRequest",
    "PostCompact",
    "PostToolUse",
    "PreCompact",
    BEFORE_TOOL,
    "SessionEnd",
    "SessionStart",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "UserPromptSubmit",
];

pub(super) fn plan(site: &Site) -> Plan {
    let hooks = HookFile {
        path: site.folder().join("hooks.json"),
        runtime: site.runtime,
        syntax: Syntax::JsonWithoutBom,
        layout: Layout::Grouped,
        entries: vec![
            Entry::new(
                BEFORE_TOOL,
                Handler {
                    on_failure: Some("block"),
                    ..Handler::typed()
                },
            ),
            Entry::new("PostToolUse", Handler::typed()),
            Entry::new("SessionStart", Handler::typed()),
            Entry::new(
                "SessionEnd",
                Handler {
                    timeout: SESSION_END_SECONDS,
                    ..Handler::typed()
                },
            ),
        ],
        check,
        switched_off: |_| None,
    };
    if matches!(site.scope, Scope::Managed(_)) {
        // These hooks need no trust, but without the requirement a project can turn the whole
        // feature off.
        let setting = Setting::TomlFlag {
            table: "features",
            key: "hooks",
        };
        return Plan {
            pin: Some(Pin {
                path: site.folder().join("requirements.toml"),
                setting,
            }),
            ..Plan::of(hooks)
        };
    }
    Plan {
        trust: Some(TrustFile::new(site, hooks.clone())),
        ..Plan::of(hooks)
    }
}

fn check(file: &Value) -> Result<(), String> {
    let mut keys = file
        .as_object()
        .into_iter()
        .flat_map(|members| members.keys());
    if let Some(key) = keys.find(|key| !matches!(key.as_str(), "hooks" | "description")) {
        return Err(format!(
            "the key `{}` makes Codex discard the whole file",
            escape(key)
        ));
    }
    let file = without_nulls(file);
    check_kinds(&file, "", &[("description", JsonType::Text)])?;
    let check_group = |group: &Value, name: &str| match group.get("hooks") {
        Some(_) => check_group(group, name),
        None => check_kinds(group, name, &[("matcher", JsonType::Text)]),
    };
    EVENTS
        .into_iter()
        .try_for_each(|event| check_event(&file, event, check_group))
}

/// Codex reads a null member as an absent one.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(members) => members
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, without_nulls(value)))
            .collect(),
        Value::Array(elements) => elements.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}
