use serde_json::Value;

use super::{AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, SESSION_END, SESSION_START};
use crate::install::{Entry, Footprint, Handler, HookFile, Kind, Layout, Plan, Scope, Site, Syntax, check_kinds};

pub(super) const FOOTPRINT: Footprint =
    Footprint { programs: &["copilot"], folder: ".copilot", moved_by: Some(("COPILOT_HOME", "")) };

/// Copilot loads every file in the folder, so ours shares none.
const FILE: &str = "hooks/interlock.json";

/// Any failure of the hook but a timeout blocks the call, so the command needs no fallback.
pub(super) fn plan(site: &Site) -> Plan {
    let events = [BEFORE_TOOL, AFTER_TOOL, AFTER_FAILURE, SESSION_START, SESSION_END];
    let file = |path| HookFile {
        path,
        runtime: site.runtime,
        syntax: Syntax::JsonWithoutBom,
        layout: Layout::Versioned,
        entries: events.map(|event| Entry::new(event, Handler::typed())).into(),
        check: |file| check_kinds(file, "", &[("version", Kind::Number)]),
        switched_off,
    };
    match &site.scope {
        Scope::User => Plan::of(file(site.user_folder.join(FILE))),
        Scope::Project(project) => Plan {
            switches: Some(project.join(".github/copilot/settings.json")),
            note: Some("Copilot CLI loads a project's hooks only in a folder that you have trusted."),
            ..Plan::of(file(project.join(".github").join(FILE)))
        },
    }
}

fn switched_off(settings: &Value) -> Option<String> {
    (settings["disableAllHooks"] == true).then(|| "`disableAllHooks` is true".to_owned())
}
