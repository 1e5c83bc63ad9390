//! The agent's own process, which tells what its events do not: its version, and whether it has a
//! terminal.

use std::path::Path;

use interlock_core::Runtime;
use interlock_os::processes::{self, Process};

use crate::{agent_processes, client_version};

/// A registration can put shells between the client and the hook.
const SHELLS: [&str; 8] = [
    "bash",
    "sh",
    "dash",
    "zsh",
    "fish",
    "pwsh",
    "powershell",
    "cmd",
];
const MAX_SHELLS: usize = 3;

pub fn is_terminal(descriptor: u8) -> bool {
    client().is_some_and(|client| processes::is_terminal(client.id, descriptor))
}

pub fn arguments() -> Vec<String> {
    client()
        .map(|process| process.arguments)
        .unwrap_or_default()
}

/// False where that is in doubt.
pub fn is_headless(runtime: Runtime, mode: Option<&str>) -> bool {
    let Some(headless) = &runtime.profile().command_line.headless else {
        return false;
    };
    if mode.is_some_and(|mode| headless.modes.contains(&mode)) {
        return true;
    }
    let Some(process) = client().filter(|it| agent_processes::run_by(it) == Some(runtime)) else {
        return false;
    };
    let has = |options: &[&str]| {
        let mut names = process
            .arguments
            .iter()
            .filter_map(|it| it.split('=').next());
        names.any(|name| options.contains(&name))
    };
    has(headless.options) && !has(headless.unless)
}

pub fn version(runtime: Runtime) -> Option<String> {
    let process = client()?;
    let mut programs = process
        .programs()
        .map(Path::new)
        .filter(|program| program.is_absolute());
    programs.find_map(|program| client_version::of_program(program, runtime))
}

fn client() -> Option<Process> {
    let mut id = processes::parent_id();
    for _ in 0..=MAX_SHELLS {
        let process = processes::look_up(id)?;
        let program = processes::stem(process.arguments.first()?);
        if !SHELLS
            .iter()
            .any(|shell| program.eq_ignore_ascii_case(shell))
        {
            return Some(process);
        }
        id = process.parent;
    }
    None
}
