//! The account that this process runs as, and its machine.

use std::path::PathBuf;

use crate::system;

/// The variable by which agents find the home.
pub const HOME_VARIABLE: &str = system::HOME_VARIABLE;

/// The home folder that the system has on record for this user, whatever a variable says.
pub fn home() -> Option<PathBuf> {
    system::home()
}

pub fn host_name() -> String {
    system::host_name()
}

/// The account's login name.
pub fn user_name() -> String {
    system::user_name()
}
