//! Which file registers the hook with Cline.

use interlock_core::Runtime;

use crate::install::{HookFile, Plan, PluginSource, Site};

/// Cline loads every `.js` file in this folder, so none of its settings need an edit.
pub(super) const PLUGINS: &str = "plugins";

pub(super) static PLUGIN: PluginSource = PluginSource {
    runtime: Runtime::Cline,
    template: include_str!("plugin.js"),
};

pub(super) fn plan(site: &Site) -> Plan {
    Plan::of(HookFile::of_plugin(&site.folder().join(PLUGINS), &PLUGIN))
}
