//! Which files and events register the hook with opencode.

use std::path::{Path, PathBuf};

use crate::install::{HookFile, Pin, Plan, PluginSource, Scope, Setting, Site};
use interlock_core::Runtime;
use interlock_core::text::slashed;

pub(super) static PLUGIN: PluginSource = PluginSource {
    runtime: Runtime::Opencode,
    template: include_str!("plugin.js"),
};

pub(super) fn plan(site: &Site) -> Plan {
    let file = |folder: PathBuf| HookFile::of_plugin(&folder, &PLUGIN);
    if !matches!(site.scope, Scope::Managed(_)) {
        // opencode loads every `.js` file in this folder, so none of its settings need an edit.
        return Plan::of(file(site.folder().join("plugins")));
    }
    let setting = Setting::JsonElement {
        list: "plugin",
        element: file_url(&site.user_folder.join(PluginSource::FILE)),
    };
    Plan {
        pin: Some(Pin {
            path: site.folder().join("opencode.json"),
            setting,
        }),
        note: Some(
            "opencode has no place that holds against `--pure` or OPENCODE_PURE, which turn \
             every plugin off.",
        ),
        ..Plan::of(file(site.folder()))
    }
}

pub(super) fn file_url(file: &Path) -> String {
    format!("file:///{}", slashed(file).trim_start_matches('/')).replace(' ', "%20")
}
