use super::plugin;
use crate::install::{Footprint, HookFile, Layout, Plan, Site, Syntax, XDG_CONFIG_HOME};

pub(super) const FOOTPRINT: Footprint =
    Footprint { programs: &["opencode"], folder: ".opencode", moved_by: Some((XDG_CONFIG_HOME, "opencode")) };

/// opencode loads every `.js` file in this folder, so none of its settings need an edit.
pub(super) fn plan(site: &Site) -> Plan {
    Plan::of(HookFile {
        path: site.folder().join("plugins").join(plugin::FILE),
        runtime: site.runtime,
        syntax: Syntax::Lenient,
        layout: Layout::Plugin,
        entries: Vec::new(),
        check: |_| Ok(()),
        switched_off: |_| None,
    })
}
