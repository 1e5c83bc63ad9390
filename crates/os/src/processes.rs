//! Facts about other processes: what they run, who started them, and where they work.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const INTERPRETERS: &[&str] = &["node", "nodejs", "bun", "deno"];
/// Ends a walk that reused process ids have made circular.
const MAX_DEPTH: usize = 4096;

#[derive(Debug, Default)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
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
        let text = |word: &OsStr| word.to_string_lossy().into_owned();
        let names = [process.name()]
            .into_iter()
            .chain(process.exe().map(Path::as_os_str));
        Self {
            id: process.pid().as_u32(),
            parent: process.parent().map_or(0, Pid::as_u32),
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
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(which, true, wanted);
    Some(system)
}

fn inspect<T>(id: u32, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let id = Pid::from_u32(id);
    list(ProcessesToUpdate::Some(&[id]))?.process(id).map(read)
}

/// None if it has gone or is hidden.
pub fn look_up(id: u32) -> Option<Process> {
    inspect(id, |process| Process::from(process))
}

pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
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
    let own = look_up(std::process::id()).ok_or_else(unreadable)?;
    if own.arguments.is_empty() {
        return Err(unreadable());
    }
    let session_leader = inspect(own.id, sysinfo::Process::session_id).flatten();
    let mut above = Vec::new();
    for mut id in [own.parent, session_leader.map_or(0, Pid::as_u32)] {
        while id != 0 && above.len() < MAX_DEPTH {
            match look_up(id) {
                Some(process) => {
                    id = process.parent;
                    above.push(process);
                }
                None if is_own_and_alive(id) => return Err(unreadable()),
                // One that is hidden belongs to another user, and one that has gone has no ancestors.
                None => break,
            }
        }
    }
    Ok(above)
}

fn is_own_and_alive(id: u32) -> bool {
    let id = id.try_into().ok().and_then(rustix::process::Pid::from_raw);
    id.is_some_and(|id| rustix::process::test_kill_process(id).is_ok())
}

/// Runs a program in the place of this process. It returns only if that fails.
pub fn replace_with(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn is_terminal(id: u32, descriptor: u8) -> bool {
    let device = if cfg!(target_os = "linux") {
        std::fs::read_link(format!("/proc/{id}/fd/{descriptor}")).ok()
    } else {
        open_file_from_lsof(id, descriptor)
    };
    let device = device.unwrap_or_default();
    device
        .to_str()
        .is_some_and(|device| device.starts_with("/dev/pts/") || device.starts_with("/dev/tty"))
}

/// `lsof -F` gives a field a line, marked by its first letter: `n` names a file.
fn open_file_from_lsof(id: u32, descriptor: u8) -> Option<PathBuf> {
    let mut lsof = Command::new("lsof");
    // Not the inherited `PATH`, which whoever started this command chose.
    lsof.env_clear().env("PATH", "/bin:/usr/bin:/usr/sbin");
    lsof.args([
        "-n",
        "-P",
        "-w",
        "-Fn",
        "-a",
        "-p",
        &id.to_string(),
        "-d",
        &descriptor.to_string(),
    ]);
    let fields = String::from_utf8(lsof.output().ok()?.stdout).ok()?;
    fields
        .lines()
        .find_map(|field| field.strip_prefix('n'))
        .map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_process_is_known_by_its_parent_arguments_streams_and_folder() {
        let scratch = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", "echo; read -r line", "word"])
            .current_dir(&folder);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.join("log")).unwrap());
        let mut child = shell.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let id = child.id();
        let process = look_up(id).unwrap();
        assert_eq!(process.parent, std::process::id());
        assert_eq!(
            process.arguments,
            ["/bin/sh", "-c", "echo; read -r line", "word"]
        );
        assert_eq!(open_file_from_lsof(id, 2), Some(folder.join("log")));
        assert_eq!(open_file_from_lsof(id, 99), None);
        assert!(!is_terminal(id, 0));
        assert!(running_in(&folder).iter().any(|process| process.id == id));

        child.wait().unwrap();
        assert!(look_up(id).is_none());
    }

    #[test]
    fn a_process_s_name_cannot_hide_its_parent() {
        let scratch = tempfile::tempdir().unwrap();
        let program = scratch.path().join("a) S 1 1 1 (b");
        crate::write::symlink(Path::new("/bin/sh"), &program).unwrap();
        let mut shell = Command::new(&program);
        shell
            .args(["-c", "echo; read -r line"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

        assert_eq!(look_up(child.id()).unwrap().parent, std::process::id());
        child.wait().unwrap();
    }
}
