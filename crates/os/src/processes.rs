//! Facts about other processes: what they run, who started them, and where they work.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use interlock_core::text::slashed;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::system;
pub use crate::system::{discard_input, is_terminal, parent_id, replace_with};

const INTERPRETERS: &[&str] = &["node", "nodejs", "bun", "deno"];
/// Ends a walk that reused process ids have made circular.
const MAX_DEPTH: usize = 4096;

#[derive(Debug, Default)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    /// In seconds since the epoch.
    pub started: u64,
    /// What the system calls it, and its executable where that is known.
    pub names: Vec<String>,
    pub arguments: Vec<String>,
}

impl Process {
    /// The names and paths of what it runs, an interpreter's script included.
    ///
    /// Other programs' arguments say nothing: `tmux new -s claude` is a person's terminal.
    pub fn programs(&self) -> impl Iterator<Item = &String> {
        let mut programs: Vec<&String> = self.names.iter().chain(self.arguments.first()).collect();
        if programs
            .iter()
            .any(|program| INTERPRETERS.contains(&stem(program)))
        {
            programs.extend(
                self.arguments
                    .iter()
                    .skip(1)
                    .find(|word| !word.starts_with('-')),
            );
        }
        programs.into_iter()
    }
}

/// `claude` of `/bin/claude.exe`, and of Nix's `.claude-wrapped`.
pub fn stem(path: &str) -> &str {
    let name = path
        .rsplit('/')
        .next()
        .unwrap_or(path)
        .trim_start_matches('.')
        .trim_end_matches("-wrapped");
    name.split('.').next().unwrap_or(name)
}

impl From<&sysinfo::Process> for Process {
    fn from(process: &sysinfo::Process) -> Self {
        let text = |word: &OsStr| slashed(Path::new(word)).into_owned();
        let names = [process.name()]
            .into_iter()
            .chain(process.exe().map(Path::as_os_str));
        Self {
            id: process.pid().as_u32(),
            parent: process.parent().map_or(0, Pid::as_u32),
            started: process.start_time(),
            names: names.map(text).collect(),
            arguments: process.cmd().iter().map(|word| text(word)).collect(),
        }
    }
}

fn list(which: ProcessesToUpdate<'_>) -> Option<System> {
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always)
        .with_exe(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    let mut listed = System::new().ok()?;
    listed.refresh_processes_specifics(which, true, wanted);
    Some(listed)
}

fn inspect<T>(id: u32, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let id = Pid::from_u32(id);
    list(ProcessesToUpdate::Some(&[id]))?.process(id).map(read)
}

/// Starts a program that may outlive this one, and holds none of its streams open.
pub fn start_in_background(command: &mut Command) -> io::Result<()> {
    system::keep_streams_from_children();
    system::process_group::detach(command);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut child = command.spawn()?;
    // A process that stays must not collect dead children.
    std::thread::Builder::new().spawn(move || child.wait())?;
    Ok(())
}

/// None if it has gone or is hidden.
pub fn look_up(id: u32) -> Option<Process> {
    inspect(id, |process| Process::from(process))
}

pub fn running_in(folder: &Path) -> Vec<Process> {
    let Some(system) = list(ProcessesToUpdate::All) else {
        return Vec::new();
    };
    let works_there =
        |process: &&sysinfo::Process| process.cwd().is_some_and(|cwd| cwd.starts_with(folder));
    system
        .processes()
        .values()
        .filter(works_there)
        .map(Process::from)
        .collect()
}

/// Includes the leader of the terminal's session and those above it, since a background job can
/// outlive its parent.
pub fn ancestors() -> io::Result<Vec<Process>> {
    let unreadable = || io::Error::other("the list of processes is not readable");
    // If its own arguments cannot be read, as when files cannot be opened, nor can an agent's.
    // Windows gives the programs' paths in any case, and wine never gives arguments.
    let own = look_up(std::process::id()).ok_or_else(unreadable)?;
    if cfg!(unix) && own.arguments.is_empty() {
        return Err(unreadable());
    }
    let session_leader = inspect(own.id, system::session_leader).flatten();
    let mut above = Vec::new();
    for mut id in [own.parent, session_leader.unwrap_or(0)] {
        let mut child_started = own.started;
        while id != 0 && above.len() < MAX_DEPTH {
            match look_up(id) {
                // Windows keeps the id of a parent that has gone, which may be a newer process's by now.
                Some(process) if cfg!(windows) && process.started > child_started => break,
                Some(process) => {
                    child_started = process.started;
                    id = process.parent;
                    above.push(process);
                }
                None if system::is_own_and_alive(id) => return Err(unreadable()),
                // One that is hidden belongs to another user, and one that has gone has no ancestors.
                None => break,
            }
        }
    }
    Ok(above)
}
