//! Which files and events register the hook with Claude Code.

use super::{BEFORE_TOOL, CONFIG_CHANGE, DIALOG, FOLDER_ADDED, settings};
use crate::edit::Syntax;
use crate::install::{Entry, Handler, HookFile, Layout, Plan, Scope, Site};

pub(super) fn plan(site: &Site) -> Plan {
    let reports = [
        DIALOG,
        "PostToolUse",
        "PostToolUseFailure",
        "SessionStart",
        "SessionEnd",
        CONFIG_CHANGE,
        FOLDER_ADDED,
    ];
    let mut entries = vec![Entry::new(
        BEFORE_TOOL,
        Handler {
            on_failure: Some("block"),
            ..Handler::typed()
        },
    )];
    entries.extend(reports.map(|event| Entry::new(event, Handler::typed())));
    // A file of our own, so that a package overwrites none of an administrator's.
    let name = if matches!(site.scope, Scope::Managed(_)) {
        "managed-settings.d/interlock.json"
    } else {
        "settings.json"
    };
    let switches = matches!(site.scope, Scope::Managed(_))
        .then(|| site.folder().join("managed-settings.json"));
    let hooks = HookFile {
        path: site.folder().join(name),
        runtime: site.runtime,
        syntax: Syntax::Json,
        layout: Layout::Grouped,
        entries,
        check: settings::check,
        switched_off: settings::switch,
    };
    Plan {
        switches,
        ..Plan::of(hooks)
    }
}
