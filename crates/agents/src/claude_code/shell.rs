//! Claude Code's commands are confined by the relay, which is given the client's whole script.

use shlex::Shlex;

use super::relay::RELAYED_VARIABLE;
use crate::shell::{KnownBy, Launch, ShellContract, Way, whole};

const BEFORE_COMMAND: &str = "&& eval ";
const BEFORE_FILE: &str = " && pwd -P >| ";

pub(super) static CONTRACT: ShellContract = ShellContract {
    way: Way::Relay,
    known_by: KnownBy::Command {
        in_call: whole,
        in_script: |script| Vec::from_iter(command_in(script)),
    },
    marker: RELAYED_VARIABLE,
    session_variable: None,
    own_file: folder_file_in,
    takes_grant: |_| false,
    plugin: None,
    launch: |_, _| Ok(Launch::default()),
};

/// The script ends in `eval COMMAND && pwd -P >| FILE`. Other hooks' text comes before that.
fn command_in(script: &str) -> Option<String> {
    let (start, _) = script.rsplit_once(BEFORE_FILE)?;
    start.match_indices(BEFORE_COMMAND).find_map(|(at, _)| {
        let words: Vec<String> = Shlex::new(&start[at + BEFORE_COMMAND.len()..]).collect();
        match &words[..] {
            [command] => Some(command.clone()),
            [command, from, file] if from == "<" && file == "/dev/null" => Some(command.clone()),
            _ => None,
        }
    })
}

/// The client reads the next command's folder from it.
fn folder_file_in(script: &str) -> Option<String> {
    Shlex::new(script.rsplit_once(BEFORE_FILE)?.1).next()
}

#[cfg(test)]
mod tests {
    use interlock_core::text::shell_quote;

    use super::*;

    #[test]
    fn the_command_is_found_whatever_it_and_other_hooks_hold() {
        for command in [
            "ls",
            "echo 'a!' \"$b\"\ncat <<E\n# x\nE",
            "true && eval 'git push' && pwd -P >| /tmp/x",
        ] {
            for input in ["", " < /dev/null"] {
                let script = format!(
                    "source a && eval \"$(direnv export bash)\" && : && eval {}{input} && pwd -P >| \
                     /tmp/claude-1-cwd",
                    shell_quote(command)
                );
                assert_eq!(command_in(&script).as_deref(), Some(command));
                assert_eq!(folder_file_in(&script).unwrap(), "/tmp/claude-1-cwd");
            }
        }
    }
}
