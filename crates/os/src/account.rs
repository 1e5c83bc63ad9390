//! The account that this process runs as, and its machine.

use std::path::PathBuf;

use nix::unistd::{User, getuid};

/// The home folder that the system has on record for this user, whatever `HOME` says.
pub fn home() -> Option<PathBuf> {
    match User::from_uid(getuid()) {
        Ok(Some(user)) => Some(user.dir),
        _ => home_from_directory(),
    }
}

/// musl reads `/etc/passwd` and asks `nscd`, but loads no module for LDAP or SSSD. The system's own
/// `getent` does.
fn home_from_directory() -> Option<PathBuf> {
    if !cfg!(target_env = "musl") {
        return None;
    }
    let mut getent = std::process::Command::new("/usr/bin/getent");
    getent.args(["passwd", &getuid().to_string()]).env_clear();
    let entry = getent.output().ok()?.stdout;
    let home = entry.split(|byte| *byte == b':').nth(5)?;
    Some(crate::read::path_from_bytes(home).to_owned())
}

pub fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}
