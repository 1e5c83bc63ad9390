//! The processes above this one: from `/proc` on Linux, and from `ps` elsewhere.

use std::process::Command;
use std::{fs, io};

/// Ends a walk that reused process ids have made circular.
const DEEPEST: usize = 4096;

#[derive(Debug, Default)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    /// What the system calls it, and its executable where that is known.
    pub names: Vec<String>,
    pub arguments: Vec<String>,
}

/// Includes the leader of the terminal's session and those above it, since a background job can outlive its parent.
pub fn of_this_process() -> io::Result<Vec<Process>> {
    let look_up = if cfg!(target_os = "linux") { from_proc } else { from_ps };
    let own = look_up(std::process::id())?.ok_or_else(|| io::Error::other("the list of processes is not readable"))?;
    let mut above = Vec::new();
    for mut id in [own.parent, session_leader()?] {
        // One that is hidden belongs to another user, and one that has gone has no ancestors.
        while id != 0
            && above.len() < DEEPEST
            && let Some(process) = look_up(id)?
        {
            id = process.parent;
            above.push(process);
        }
    }
    Ok(above)
}

/// Zero if it is outside this process's namespace, which `getsid` has no way to say.
fn session_leader() -> io::Result<u32> {
    if cfg!(target_os = "linux") {
        Ok(Stat::parse(&fs::read("/proc/self/stat")?)?.session)
    } else {
        Ok(rustix::process::getsid(None)?.as_raw_nonzero().get().unsigned_abs())
    }
}

struct Stat {
    name: String,
    parent: u32,
    session: u32,
}

impl Stat {
    /// `ID (NAME) STATE PARENT GROUP SESSION ..`, where the name can hold anything.
    fn parse(line: &[u8]) -> io::Result<Self> {
        let line = String::from_utf8_lossy(line);
        let parsed = line.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).and_then(|(name, rest)| {
            let number = |place| rest.split_whitespace().nth(place)?.parse().ok();
            Some(Self { name: name.to_owned(), parent: number(1)?, session: number(3)? })
        });
        parsed.ok_or_else(|| io::Error::other("a process's status has an unknown form"))
    }
}

fn from_proc(id: u32) -> io::Result<Option<Process>> {
    let Stat { name, parent, .. } = match fs::read(format!("/proc/{id}/stat")) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {
            return Ok(None);
        }
        line => Stat::parse(&line?)?,
    };
    // An agent that has updated itself runs a file that is gone.
    let executable = fs::read_link(format!("/proc/{id}/exe"))
        .map(|path| path.to_string_lossy().trim_end_matches(" (deleted)").to_owned());
    let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
    let arguments = String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect();
    Ok(Some(Process { id, parent, names: [name].into_iter().chain(executable).collect(), arguments }))
}

fn from_ps(id: u32) -> io::Result<Option<Process>> {
    // One column at a time, since each can hold spaces. Whoever started this command chose `PATH`.
    let column = |name: &str| {
        let output = Command::new("/bin/ps").env_clear().args(["-ww", "-o", name, "-p", &id.to_string()]).output()?;
        io::Result::Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let Ok(parent) = column("ppid=")?.parse() else { return Ok(None) };
    let arguments = column("args=")?.split_whitespace().map(str::to_owned).collect();
    Ok(Some(Process { id, parent, names: vec![column("comm=")?], arguments }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pose_as_the_fields_after_it() {
        let stat = Stat::parse(b"7 (a) S 1 1 1 (b) S 42 7 40 0").unwrap();
        assert_eq!((stat.name.as_str(), stat.parent, stat.session), ("a) S 1 1 1 (b", 42, 40));
    }

    #[test]
    fn ps_tells_a_process_s_parent_and_arguments() {
        let own = from_ps(std::process::id()).unwrap().unwrap();
        assert_eq!(own.parent, std::os::unix::process::parent_id());
        assert!(own.arguments.join(" ").starts_with(&std::env::args().next().unwrap()), "{own:?}");
    }
}
