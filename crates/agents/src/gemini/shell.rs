//! Gemini CLI's commands get its own environment. `~/.gemini/.env` could add to that, but any
//! project's `.env` displaces the file.

use crate::shell::{KnownBy, Launch, ShellContract, Way, whole};

const BEFORE_COMMAND: &str = "\"$_bgpids_file\"' EXIT\n";
const AFTER_COMMAND: &str = "\n)\n__code=";

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Launcher,
    known_by: KnownBy::Command {
        in_call: whole,
        in_script: |script| Vec::from_iter(command_in(script)),
    },
    marker: "GEMINI_CLI_IN_SHELL",
    session_variable: None,
    own_file: |_| None,
    takes_grant: |_| false,
    plugin: None,
    launch: Launch::by_variables,
};

fn command_in(script: &str) -> Option<String> {
    let (_, rest) = script.split_once(BEFORE_COMMAND)?;
    Some(rest.rsplit_once(AFTER_COMMAND)?.0.to_owned())
}
