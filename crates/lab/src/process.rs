//! Running a program that may hang, and that may leave children behind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, ioctl_tiocsctty, kill_process_group, setsid, waitid,
};

use crate::LabError;
use crate::error::Doing;

pub(crate) const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// A terminal interface does not end by itself. It was closed once its script had ended.
    Dismissed,
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        match self.ending {
            Ending::Exited(status) => status.success(),
            Ending::TimedOut => false,
            Ending::Dismissed => true,
        }
    }

    pub(crate) fn or_fail(self, what: String) -> Result<Self, LabError> {
        if self.succeeded() {
            Ok(self)
        } else {
            Err(LabError::Failed {
                what,
                output: self.to_string(),
            })
        }
    }
}

impl std::fmt::Display for Finished {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.ending {
            Ending::Exited(status) => writeln!(out, "{status}")?,
            Ending::TimedOut => writeln!(out, "timed out")?,
            Ending::Dismissed => writeln!(out, "closed")?,
        }
        write!(out, "{}{}", self.stdout, self.stderr)
    }
}

/// On this process's own `PATH`.
pub(crate) fn find_on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|file| file.is_file())
}

/// Runs `command` with no input, in a process group of its own that is killed when it ends or its
/// time is up.
pub(crate) fn run(command: &mut Command, timeout: Duration) -> Result<Finished, LabError> {
    supervise(command, timeout).doing(format_args!("run {}", command.get_program().display()))
}

fn supervise(command: &mut Command, timeout: Duration) -> io::Result<Finished> {
    let group = Group::start(command)?;
    group.exits_within(timeout)?;
    group.finish()
}

/// A program and all that it starts, which may outlive it until the group is finished or dropped.
pub(crate) struct Group {
    /// None once it is reaped, when its id may be a stranger's.
    leader: Option<Child>,
    stdout: File,
    stderr: File,
}

impl Group {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // Files, since a pipe stays open for as long as any stray descendant holds it.
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        command
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        Ok(Self {
            leader: Some(command.process_group(0).spawn()?),
            stdout,
            stderr,
        })
    }

    /// In a session of its own, with `terminal` for its streams and as its controlling terminal.
    pub fn start_on(command: &mut Command, terminal: File) -> io::Result<Self> {
        command
            .stdin(terminal.try_clone()?)
            .stdout(terminal.try_clone()?)
            .stderr(terminal.try_clone()?);
        #[allow(
            unsafe_code,
            reason = "two system calls, which are safe between fork and exec"
        )]
        unsafe {
            command.pre_exec(move || {
                setsid()?;
                Ok(ioctl_tiocsctty(&terminal)?)
            });
        }
        Ok(Self {
            leader: Some(command.spawn()?),
            stdout: tempfile::tempfile()?,
            stderr: tempfile::tempfile()?,
        })
    }

    pub fn exits_within(&self, timeout: Duration) -> io::Result<bool> {
        self.leader.as_ref().map_or(Ok(true), |leader| {
            exits_within(Pid::from_child(leader), timeout)
        })
    }

    pub fn finish(mut self) -> io::Result<Finished> {
        let exited = self.exits_within(Duration::ZERO)?;
        let ending = match self.kill()? {
            Some(status) if exited => Ending::Exited(status),
            _ => Ending::TimedOut,
        };
        Ok(Finished {
            ending,
            stdout: contents(&self.stdout)?,
            stderr: contents(&self.stderr)?,
        })
    }

    fn kill(&mut self) -> io::Result<Option<ExitStatus>> {
        let Some(mut leader) = self.leader.take() else {
            return Ok(None);
        };
        // It fails only where the group has no living member.
        let _ = kill_process_group(Pid::from_child(&leader), Signal::KILL);
        leader.wait().map(Some)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

/// Leaves the process unreaped, so that its id cannot pass to a stranger before its group is
/// killed.
fn exits_within(process: Pid, timeout: Duration) -> io::Result<bool> {
    let started = Instant::now();
    let only_look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    while waitid(WaitId::Pid(process), only_look)?.is_none() {
        if started.elapsed() >= timeout {
            return Ok(false);
        }
        std::thread::sleep(POLL);
    }
    Ok(true)
}

fn contents(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn status_and_both_streams_are_kept() {
        let finished = run(
            &mut shell("echo out; echo err >&2; exit 3"),
            Duration::from_secs(60),
        )
        .unwrap();
        assert_eq!(finished.to_string(), "exit status: 3\nout\nerr\n");
    }

    #[test]
    fn a_timeout_kills_the_children_too() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(
            Command::new("mkfifo")
                .arg(&pipe)
                .status()
                .unwrap()
                .success()
        );
        let mut command = shell("(sleep 30; echo survived) >pipe & wait");
        command.current_dir(folder.path());
        // Reading ends when the last writer has gone, whether it was killed or got to speak.
        let listener = std::thread::spawn({
            let pipe = pipe.clone();
            || std::fs::read_to_string(pipe).unwrap()
        });
        let own_end = File::create(pipe).unwrap();

        assert_eq!(
            run(&mut command, Duration::from_millis(500))
                .unwrap()
                .ending,
            Ending::TimedOut
        );
        drop(own_end);
        assert_eq!(listener.join().unwrap(), "");
    }
}
