//! Which file registers the hook with pi.

use interlock_core::Runtime;

use crate::install::{HookFile, Plan, PluginSource, Scope, Site};

/// pi finds the `.js` files in this folder, so none of its settings need an edit.
pub(super) const EXTENSIONS: &str = "extensions";

pub(super) static EXTENSION: PluginSource = PluginSource {
    runtime: Runtime::Pi,
    template: include_str!("extension.js"),
};

pub(super) fn plan(site: &Site) -> Plan {
    let is_projects = matches!(site.scope, Scope::Project(_));
    Plan {
        note: is_projects
            .then_some("pi loads a project's extensions only once you trust the project."),
        ..Plan::of(HookFile::of_plugin(
            &site.folder().join(EXTENSIONS),
            &EXTENSION,
        ))
    }
}
