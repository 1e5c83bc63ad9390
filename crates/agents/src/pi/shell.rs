//! pi's commands get its own environment, which an extension can add to.

use super::install::EXTENSIONS;
use crate::install::Site;
use crate::shell::{KnownBy, Launch, Scripts, ShellContract, ShellSetting, Way, whole};

/// The most lines of a `shellCommandPrefix`.
const MAX_PREFIX_LINES: usize = 32;

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Setting(setting),
    known_by: KnownBy::Command {
        in_call: whole,
        in_script: after_any_prefix,
    },
    marker: "PI_SESSION_ID",
    session_variable: None,
    own_file: |_| None,
    takes_grant: |_| true,
    plugin: None,
    launch: Launch::by_variables,
};

fn setting(site: &Site, scripts: &Scripts) -> ShellSetting {
    let path = site.folder().join(EXTENSIONS).join("interlock-confine.js");
    ShellSetting::of_plugin(path, scripts.fill_in(include_str!("confine.js")))
}

/// The user's `shellCommandPrefix` comes first, on lines of its own.
fn after_any_prefix(script: &str) -> Vec<String> {
    let tails = std::iter::successors(Some(script), |rest| Some(rest.split_once('\n')?.1));
    tails
        .take(1 + MAX_PREFIX_LINES)
        .map(str::to_owned)
        .collect()
}
