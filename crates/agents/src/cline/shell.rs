//! Cline's commands get its own environment, which a plugin cannot change from its thread.

use super::commands;
use crate::install::Refusal;
use crate::shell::{
    Inherited, KnownBy, LAUNCHED_VARIABLE, Launch, Scripts, ShellContract, Way, whole,
};

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Launcher,
    known_by: KnownBy::Command {
        in_call: commands::split,
        in_script: whole,
    },
    // It gives its tool's shells nothing of their own, so every `bash -c` that it starts is confined.
    marker: LAUNCHED_VARIABLE,
    session_variable: None,
    own_file: |_| None,
    takes_grant: |_| true,
    plugin: None,
    launch,
};

fn launch(scripts: &Scripts, inherited: Inherited<'_>) -> Result<Launch, Refusal> {
    let mut launch = Launch::by_variables(scripts, inherited)?;
    // Otherwise the session may run in a hub that was started earlier, without these variables.
    launch
        .variables
        .push(("CLINE_SESSION_BACKEND_MODE", "local".to_owned()));
    Ok(launch)
}
