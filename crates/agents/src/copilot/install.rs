//! Which files and events register the hook with Copilot CLI.

use serde_json::Value;

use super::{AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, DIALOG, SESSION_END, SESSION_START};
use crate::edit::Syntax;
use crate::install::{Entry, Handler, HookFile, Layout, Plan, Scope, Site, check_event};

pub(super) const DISABLE_ALL: &str = "disableAllHooks";

/// Copilot loads every file in the folder, so ours shares none.
const FILE: &str = "hooks/interlock.json";
pub(super) const POLICY_FILE: &str = "policy.d/interlock.json";

/// Any failure of the hook but a timeout blocks the call, so the command needs no fallback.
pub(super) fn plan(site: &Site) -> Plan {
    let events = [
        BEFORE_TOOL,
        DIALOG,
        AFTER_TOOL,
        AFTER_FAILURE,
        SESSION_START,
        SESSION_END,
    ];
    let file = |path| HookFile {
        path,
        runtime: site.runtime,
        syntax: Syntax::JsonWithoutBom,
        layout: Layout::Versioned,
        entries: events
            .map(|event| Entry::new(event, Handler::typed()))
            .into(),
        check,
        switched_off,
    };
    match &site.scope {
        Scope::User => Plan::of(file(site.user_folder.join(FILE))),
        Scope::Managed(_) => Plan::of(file(site.folder().join(POLICY_FILE))),
        Scope::Project(project) => Plan {
            switches: Some(project.join(".github/copilot/settings.json")),
            note: Some(
                "Copilot CLI loads a project's hooks only in a folder that you have trusted.",
            ),
            ..Plan::of(file(project.join(".github").join(FILE)))
        },
    }
}

/// A mistake under any event costs the whole file.
fn check(file: &Value) -> Result<(), String> {
    if file.get("version").is_some_and(|version| version != 1) {
        return Err("`version` must be 1".to_owned());
    }
    let mut events = file["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.keys());
    events.try_for_each(|event| check_event(file, event, |_, _| Ok(())))
}

fn switched_off(settings: &Value) -> Option<String> {
    (settings[DISABLE_ALL] == true).then(|| format!("`{DISABLE_ALL}` is true"))
}
