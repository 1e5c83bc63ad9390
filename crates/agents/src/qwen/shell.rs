//! Qwen Code's commands get its own environment, and it refuses BASH_ENV from its settings.

use crate::shell::{KnownBy, Launch, ShellContract, Way};

/// How the lines begin that it adds to a commit's message and to a pull request's body.
const ATTRIBUTIONS: [&str; 2] = ["\n\nCo-authored-by: ", "\n\nGenerated with Qwen Code"];

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Launcher,
    known_by: KnownBy::Command {
        in_call: without_additions,
        in_script: without_additions,
    },
    marker: "QWEN_CODE",
    session_variable: None,
    own_file: |_| None,
    // It carries out a simple `sed -i` by itself.
    takes_grant: |_| false,
    plugin: None,
    launch: Launch::by_variables,
};

/// It also takes the `&` from the end of a background command.
fn without_additions(command: &str) -> Vec<String> {
    let mut command = command.trim().trim_end_matches('&').to_owned();
    for opening in ATTRIBUTIONS {
        while let Some(start) = command.find(opening) {
            let line = start + opening.len();
            let length = command[line..].find(['"', '\'', '\n']).unwrap_or(0);
            command.replace_range(start..line + length, "");
        }
    }
    vec![command]
}
