use interlock_core::text::escape;
use serde_json::Value;

use super::{BEFORE_TOOL, TrustFile};
use crate::install::{Entry, Footprint, Handler, HookFile, Kind, Layout, Plan, Site, Syntax, check_kinds};

pub(super) const FOOTPRINT: Footprint =
    Footprint { programs: &["codex"], folder: ".codex", moved_by: Some(("CODEX_HOME", "")) };

/// Codex cuts a longer timeout down to this, and hashes the value that it cut.
pub(super) const SESSION_END_SECONDS: u32 = 3;

pub(super) fn plan(site: &Site) -> Plan {
    let hooks = HookFile {
        path: site.folder().join("hooks.json"),
        runtime: site.runtime,
        syntax: Syntax::JsonWithoutBom,
        layout: Layout::Grouped,
        entries: vec![
            Entry::new(BEFORE_TOOL, Handler { on_failure: Some("block"), ..Handler::typed() }),
            Entry::new("PostToolUse", Handler::typed()),
            Entry::new("SessionStart", Handler::typed()),
            Entry::new("SessionEnd", Handler { timeout: SESSION_END_SECONDS, ..Handler::typed() }),
        ],
        check,
        switched_off: |_| None,
    };
    Plan { trust: Some(TrustFile::new(site, hooks.clone())), ..Plan::of(hooks) }
}

fn check(file: &Value) -> Result<(), String> {
    let mut keys = file.as_object().into_iter().flat_map(|members| members.keys());
    match keys.find(|key| !matches!(key.as_str(), "hooks" | "description")) {
        Some(key) => Err(format!("the key `{}` makes Codex discard the whole file", escape(key))),
        None => check_kinds(file, "", &[("description", Kind::Text)]),
    }
}
