//! Which file and events register the hook with Qwen Code.

use interlock_core::os::System;
use serde_json::Value;

use super::{AFTER_BATCH, AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, DIALOG};
use crate::edit::Syntax;
use crate::install::fallback::{FAIL_CLOSED, FAIL_OPEN};
use crate::install::{
    Entry, Handler, HookFile, Layout, Pin, Plan, Scope, Setting, Site, TIMEOUT_SECONDS,
};

pub(super) const SETTINGS: &str = "settings.json";
pub(super) const ALL_OFF: &str = "disableAllHooks";

const REPORTS: [&str; 6] = [
    DIALOG,
    AFTER_TOOL,
    AFTER_FAILURE,
    AFTER_BATCH,
    "SessionStart",
    "SessionEnd",
];

pub(super) fn plan(site: &Site) -> Plan {
    // It has no name, since Qwen Code runs only the first of the hooks that share one.
    let handler = Handler {
        shell: (!System::THIS.has_posix_shell()).then_some("powershell"),
        // Older versions read milliseconds, and newer ones do from 1000 up.
        timeout: TIMEOUT_SECONDS * 1000,
        ..Handler::typed()
    };
    let entry = |event, fallback| Entry {
        fallback,
        ..Entry::new(event, handler.clone())
    };
    let mut entries = vec![entry(BEFORE_TOOL, FAIL_CLOSED)];
    entries.extend(REPORTS.map(|event| entry(event, FAIL_OPEN)));
    let path = site.folder().join(SETTINGS);
    let plan = Plan::of(HookFile {
        path: path.clone(),
        runtime: site.runtime,
        syntax: Syntax::JsonWithComments,
        layout: Layout::Grouped,
        entries,
        check: |_| Ok(()),
        switched_off,
    });
    if !matches!(site.scope, Scope::Managed(_)) {
        return plan;
    }
    Plan {
        pin: Some(Pin {
            path,
            setting: Setting::JsonOff { key: ALL_OFF },
        }),
        note: Some(
            "Qwen Code has no place that holds against `--safe-mode`, `--bare` or their \
             variables, which a project's `.env` can set.",
        ),
        ..plan
    }
}

fn switched_off(settings: &Value) -> Option<String> {
    (settings[ALL_OFF] == true).then(|| format!("`{ALL_OFF}` is true"))
}
