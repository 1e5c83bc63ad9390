//! Copilot CLI's commands get its own environment, and `BASH_ENV` only if an option says so.

use crate::shell::{KnownBy, Launch, ShellContract, Way, whole};

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Launcher,
    known_by: KnownBy::Command {
        in_call: whole,
        in_script: whole,
    },
    marker: "COPILOT_AGENT_SESSION_ID",
    session_variable: None,
    own_file: |_| None,
    takes_grant: |_| false,
    plugin: None,
    launch: |scripts, inherited| {
        Ok(Launch {
            arguments: vec!["--bash-env=on".to_owned()],
            variables: scripts.bash_variables(inherited),
        })
    },
};
