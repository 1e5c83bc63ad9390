//! The agent's own process, which tells what its events do not: its version, and whether it has a terminal.

use std::path::Path;

use interlock_agents::gemini_is_interactive;
use interlock_core::Runtime;
use interlock_os::processes::{self, Process, is_terminal};

use crate::client_version;

/// A registration can put shells between the client and the hook.
const SHELLS: [&str; 5] = ["bash", "sh", "dash", "zsh", "fish"];
const MAX_SHELLS: usize = 3;

/// False when it cannot be told.
pub fn gemini_can_prompt() -> bool {
    let Some(Process { id, arguments, .. }) = client() else { return false };
    let in_ci = ["CI", "GITHUB_ACTIONS"].iter().any(|name| std::env::var_os(name).is_some_and(|value| value == "true"));
    gemini_is_interactive(&arguments, is_terminal(id, 0), is_terminal(id, 1), in_ci)
}

pub fn arguments() -> Vec<String> {
    client().map(|process| process.arguments).unwrap_or_default()
}

pub fn version(runtime: Runtime) -> Option<String> {
    let process = client()?;
    let mut programs = process.programs().map(Path::new).filter(|program| program.is_absolute());
    programs.find_map(|program| client_version::of_program(program, runtime))
}

fn client() -> Option<Process> {
    let mut id = processes::parent_id();
    for _ in 0..=MAX_SHELLS {
        let process = processes::look_up(id)?;
        let program = Path::new(process.arguments.first()?);
        if !SHELLS.iter().any(|shell| program.ends_with(shell)) {
            return Some(process);
        }
        id = process.parent;
    }
    None
}
