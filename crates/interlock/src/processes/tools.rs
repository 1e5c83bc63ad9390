//! Processes on systems without `/proc`. Their open files come from `lsof`, which macOS has.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::{Process, Source};

/// Not the inherited `PATH`, which whoever started this command chose.
const SYSTEM_PATH: &str = "/bin:/usr/bin:/usr/sbin";

pub struct Tools;

impl Source for Tools {
    fn look_up(&self, id: u32) -> io::Result<Option<Process>> {
        let id = Pid::from_u32(id);
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).with_exe(UpdateKind::Always);
        let mut system = System::new().map_err(io::Error::other)?;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, wanted);
        let Some(process) = system.process(id) else { return Ok(None) };
        let text = |word: &OsStr| word.to_string_lossy().into_owned();
        let names = [process.name()].into_iter().chain(process.exe().map(Path::as_os_str));
        Ok(Some(Process {
            id: id.as_u32(),
            parent: process.parent().map_or(0, Pid::as_u32),
            names: names.map(text).collect(),
            arguments: process.cmd().iter().map(|word| text(word)).collect(),
        }))
    }

    fn session_leader(&self) -> io::Result<u32> {
        Ok(rustix::process::getsid(None)?.as_raw_nonzero().get().unsigned_abs())
    }

    fn open_file(&self, id: u32, descriptor: u8) -> Option<PathBuf> {
        open_files(&["-a", "-p", &id.to_string(), "-d", &descriptor.to_string()]).pop().map(|(_, file)| file)
    }

    fn working_folders(&self) -> Vec<(u32, PathBuf)> {
        open_files(&["-d", "cwd"])
    }
}

fn output_of(program: &str, arguments: &[&str]) -> io::Result<String> {
    let output = Command::new(program).env_clear().env("PATH", SYSTEM_PATH).args(arguments).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// `lsof -F` gives a field a line, marked by its first letter: `p` starts a process, and `n` names one of its files.
fn open_files(selection: &[&str]) -> Vec<(u32, PathBuf)> {
    let fields = output_of("lsof", &[&["-n", "-P", "-w", "-Fpn"], selection].concat()).unwrap_or_default();
    let mut files = Vec::new();
    let mut process = None;
    for field in fields.lines() {
        match field.split_at_checked(1) {
            Some(("p", id)) => process = id.parse().ok(),
            Some(("n", name)) => files.extend(process.map(|id| (id, name.into()))),
            _ => {}
        }
    }
    files
}
