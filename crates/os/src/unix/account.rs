//! The account, from the system's directory of users.

use std::path::PathBuf;

use nix::unistd::{User, getuid};

pub const HOME_VARIABLE: &str = "HOME";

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
    Some(super::path_from_bytes(home))
}

pub fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

pub fn user_name() -> String {
    match User::from_uid(getuid()) {
        Ok(Some(user)) => user.name,
        _ => std::env::var("USER").unwrap_or_else(|_| getuid().to_string()),
    }
}
