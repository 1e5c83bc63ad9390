//! Facts about other processes. Both sources are compiled and tested on Linux, so only the choice differs by system.

mod proc_files;
mod tools;

use std::io;
use std::path::{Path, PathBuf};

const SYSTEM: &dyn Source = if cfg!(target_os = "linux") { &proc_files::ProcFiles } else { &tools::Tools };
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
        if programs.iter().any(|program| INTERPRETERS.contains(&stem(program))) {
            programs.extend(self.arguments.iter().skip(1).find(|word| !word.starts_with('-')));
        }
        programs.into_iter()
    }
}

/// `claude` of `/bin/claude.exe`, and of Nix's `.claude-wrapped`.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path).trim_start_matches('.').trim_end_matches("-wrapped");
    name.split('.').next().unwrap_or(name)
}

trait Source {
    fn look_up(&self, id: u32) -> io::Result<Option<Process>>;
    /// Of this process.
    fn session_leader(&self) -> io::Result<u32>;
    fn open_file(&self, id: u32, descriptor: u8) -> Option<PathBuf>;
    fn working_folders(&self) -> Vec<(u32, PathBuf)>;
}

/// None if it has gone or is hidden.
pub fn look_up(id: u32) -> Option<Process> {
    SYSTEM.look_up(id).ok().flatten()
}

pub fn is_terminal(id: u32, descriptor: u8) -> bool {
    let device = SYSTEM.open_file(id, descriptor).unwrap_or_default();
    device.to_str().is_some_and(|device| device.starts_with("/dev/pts/") || device.starts_with("/dev/tty"))
}

pub fn running_in(folder: &Path) -> Vec<Process> {
    let within = SYSTEM.working_folders().into_iter().filter(|(_, working)| working.starts_with(folder));
    within.filter_map(|(id, _)| look_up(id)).collect()
}

/// Includes the leader of the terminal's session and those above it, since a background job can outlive its parent.
pub fn ancestors() -> io::Result<Vec<Process>> {
    let own =
        SYSTEM.look_up(std::process::id())?.ok_or_else(|| io::Error::other("the list of processes is not readable"))?;
    let mut above = Vec::new();
    for mut id in [own.parent, SYSTEM.session_leader()?] {
        // One that is hidden belongs to another user, and one that has gone has no ancestors.
        while id != 0
            && above.len() < MAX_DEPTH
            && let Some(process) = SYSTEM.look_up(id)?
        {
            id = process.parent;
            above.push(process);
        }
    }
    Ok(above)
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn each_source_tells_a_process_s_parent_arguments_streams_and_folder() {
        let scratch = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "echo; read -r line", "word"]).current_dir(&folder);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(folder.join("log")).unwrap());
        let mut child = shell.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let id = child.id();
        for source in [SYSTEM, &tools::Tools] {
            let process = source.look_up(id).unwrap().unwrap();
            assert_eq!(process.parent, std::process::id());
            assert_eq!(process.arguments, ["/bin/sh", "-c", "echo; read -r line", "word"]);
            assert_eq!(source.open_file(id, 2), Some(folder.join("log")));
            assert_eq!(source.open_file(id, 99), None);
            assert!(source.working_folders().contains(&(id, folder.clone())));
        }
        child.wait().unwrap();
        assert!(look_up(id).is_none() && tools::Tools.look_up(id).unwrap().is_none());
    }
}
