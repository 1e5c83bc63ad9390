//! opencode lets a plugin add to each command's environment.

use super::install::file_url;
use crate::install::{Pin, Refusal, Scope, Setting, Site};
use crate::shell::{Inherited, KnownBy, Launch, Scripts, ShellContract, ShellSetting, Way};

const TEMPLATE: &str = include_str!("confine.js");
const CALL_VARIABLE: &str = "INTERLOCK_CALL";
const INLINE_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Setting(setting),
    known_by: KnownBy::CallId(CALL_VARIABLE),
    marker: CALL_VARIABLE,
    session_variable: None,
    own_file: |_| None,
    takes_grant: |_| true,
    plugin: Some(plugin),
    launch,
};

fn plugin(scripts: &Scripts) -> String {
    scripts.fill_in(TEMPLATE)
}

/// The plugin beside the scripts, as an entry of a list of plugins.
fn listed(scripts: &Scripts) -> Pin {
    Pin {
        path: scripts.plugin(),
        setting: Setting::JsonElement {
            list: "plugin",
            element: file_url(&scripts.plugin()),
        },
    }
}

fn launch(scripts: &Scripts, inherited: Inherited<'_>) -> Result<Launch, Refusal> {
    let inline = listed(scripts)
        .add(&inherited(INLINE_VARIABLE).unwrap_or_default())
        .map_err(|why| Refusal(format!("{INLINE_VARIABLE} cannot be added to: {why}")))?;
    Ok(Launch {
        arguments: Vec::new(),
        variables: vec![(INLINE_VARIABLE, inline)],
    })
}

fn setting(site: &Site, scripts: &Scripts) -> ShellSetting {
    if matches!(site.scope, Scope::Managed(_)) {
        let added = listed(scripts);
        let removed = added.clone();
        return ShellSetting {
            path: site.folder().join("opencode.json"),
            add: Box::new(move |text| added.add(text)),
            remove: Box::new(move |text| removed.remove(text, "")),
        };
    }
    let path = site.folder().join("plugins/interlock-confine.js");
    ShellSetting::of_plugin(path, plugin(scripts))
}
