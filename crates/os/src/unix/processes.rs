//! What is particular to processes, their limits and their terminal.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Resource, getrlimit};
use rustix::termios::{QueueSelector, tcflush};

pub fn session_leader(process: &sysinfo::Process) -> Option<u32> {
    process.session_id().map(sysinfo::Pid::as_u32)
}

/// Drops what has been typed or pasted and not yet read.
pub fn discard_input() -> io::Result<()> {
    Ok(tcflush(io::stdin(), QueueSelector::IFlush)?)
}

/// A child gets only the streams that it is given.
pub fn keep_streams_from_children() {}

pub fn address_space_limit() -> Option<usize> {
    getrlimit(Resource::As).current?.try_into().ok()
}

pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

pub fn is_own_and_alive(id: u32) -> bool {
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
    use crate::processes::*;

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
        crate::write::symlink(std::path::Path::new("/bin/sh"), &program).unwrap();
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
