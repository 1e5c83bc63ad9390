//! Which files and events register the hook with Gemini CLI.

use serde_json::Value;

use super::{BEFORE_TOOL, DIALOG};
use crate::edit::Syntax;
use crate::install::fallback::{FAIL_CLOSED, FAIL_OPEN};
use crate::install::{
    Entry, Handler, HookFile, Layout, Package, Pin, Plan, Scope, Setting, Site, TIMEOUT_SECONDS,
};

pub(super) const NAME: &str = "interlock";

const MANIFEST: &str = concat!(
    "{\n  \"name\": \"interlock\",\n  \"version\": \"",
    env!("CARGO_PKG_VERSION"),
    "\"\n}\n"
);

/// Hooks in the user's settings are off in untrusted folders, and an extension's are not. Projects
/// have no extensions.
pub(super) fn plan(site: &Site) -> Plan {
    let handler = Handler {
        name: Some(NAME),
        timeout: TIMEOUT_SECONDS * 1000,
        ..Handler::typed()
    };
    let entry = |event, fallback| Entry {
        fallback,
        ..Entry::new(event, handler.clone())
    };
    let mut entries = vec![entry(BEFORE_TOOL, FAIL_CLOSED)];
    entries.extend(
        [DIALOG, "AfterTool", "SessionStart", "SessionEnd"].map(|event| entry(event, FAIL_OPEN)),
    );
    let file = |path, syntax| HookFile {
        path,
        runtime: site.runtime,
        syntax,
        layout: Layout::Grouped,
        entries,
        check: |_| Ok(()),
        switched_off,
    };
    match site.scope {
        Scope::User => {
            let extension = site.folder().join("extensions").join(NAME);
            let hooks = file(extension.join("hooks/hooks.json"), Syntax::JsonWithoutBom);
            let manifest = extension.join("gemini-extension.json");
            Plan {
                package: Some(Package {
                    folder: extension,
                    manifest,
                    manifest_text: MANIFEST,
                }),
                switches: Some(site.folder().join("settings.json")),
                ..Plan::of(hooks)
            }
        }
        Scope::Managed(_) => {
            let path = site.folder().join("settings.json");
            let setting = Setting::JsonFlag {
                object: "hooksConfig",
                key: "enabled",
            };
            Plan {
                pin: Some(Pin {
                    path: path.clone(),
                    setting,
                }),
                note: Some(
                    "Gemini CLI has no place that holds: it skips this hook in an untrusted \
                     folder, and a user or project can list it in `hooksConfig.disabled`.",
                ),
                ..Plan::of(file(path, Syntax::JsonWithComments))
            }
        }
        Scope::Project(_) => Plan {
            note: Some(
                "Gemini CLI loads a project's hooks only in a folder that you have trusted.",
            ),
            ..Plan::of(file(
                site.folder().join("settings.json"),
                Syntax::JsonWithComments,
            ))
        },
    }
}

fn switched_off(settings: &Value) -> Option<String> {
    let config = &settings["hooksConfig"];
    if config["enabled"] == false {
        return Some("`hooksConfig.enabled` is false".to_owned());
    }
    let listed = config["disabled"]
        .as_array()?
        .iter()
        .any(|name| name == NAME);
    listed.then(|| format!("`hooksConfig.disabled` lists {NAME}"))
}
