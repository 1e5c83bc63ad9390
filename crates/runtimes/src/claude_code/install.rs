use super::{BEFORE_TOOL, CONFIG_CHANGE, settings};
use crate::install::{Entry, Footprint, Handler, HookFile, Layout, Plan, Site, Syntax};

pub(super) const FOOTPRINT: Footprint =
    Footprint { programs: &["claude"], folder: ".claude", moved_by: Some(("CLAUDE_CONFIG_DIR", "")) };

pub(super) fn plan(site: &Site) -> Plan {
    let reports = ["PostToolUse", "PostToolUseFailure", "SessionStart", "SessionEnd", CONFIG_CHANGE];
    let mut entries = vec![Entry::new(BEFORE_TOOL, Handler { on_failure: Some("block"), ..Handler::typed() })];
    entries.extend(reports.map(|event| Entry::new(event, Handler::typed())));
    Plan::of(HookFile {
        path: site.folder().join("settings.json"),
        runtime: site.runtime,
        syntax: Syntax::Json,
        layout: Layout::Grouped,
        entries,
        check: settings::check,
        switched_off: settings::switch,
    })
}
