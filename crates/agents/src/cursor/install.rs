//! Which files and events register the hook with Cursor.

use serde_json::Value;

use super::{BEFORE_MCP, BEFORE_SHELL, BEFORE_TOOL};
use crate::edit::Syntax;
use crate::install::{
    Entry, Handler, HookFile, JsonType, Layout, Plan, Site, check_event, check_handler, check_kinds,
};

pub(super) fn plan(site: &Site) -> Plan {
    let gate = |event| {
        Entry::new(
            event,
            Handler {
                fail_closed: Some(true),
                ..Handler::untyped()
            },
        )
    };
    let report = |event| Entry::new(event, Handler::untyped());
    let mut entries = Vec::from([BEFORE_TOOL, BEFORE_SHELL, BEFORE_MCP].map(gate));
    entries.extend(
        [
            "postToolUse",
            "postToolUseFailure",
            "sessionStart",
            "sessionEnd",
        ]
        .map(report),
    );
    let hooks = HookFile {
        path: site.folder().join("hooks.json"),
        runtime: site.runtime,
        syntax: Syntax::Json,
        layout: Layout::Versioned,
        entries,
        check,
        switched_off: |_| None,
    };
    Plan {
        note_if_linked: Some(
            "Cursor's CLI is reported to ignore a hooks.json or .cursor that is a symbolic link.",
        ),
        ..Plan::of(hooks)
    }
}

fn check(file: &Value) -> Result<(), String> {
    check_kinds(file, "", &[("version", JsonType::Number)])?;
    let check_entry = |entry: &Value, name: &str| {
        check_handler(entry, name)?;
        check_kinds(
            entry,
            name,
            &[("matcher", JsonType::Text), ("failClosed", JsonType::Flag)],
        )
    };
    let mut events = file["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.keys());
    events.try_for_each(|event| check_event(file, event, check_entry))
}
