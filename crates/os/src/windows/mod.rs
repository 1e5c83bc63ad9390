//! Windows. `unix` has the same names.
//!
//! A file takes its access rules from its folder, so what lies in a profile is private already.

mod files;
pub mod metadata;
pub mod pipe;
pub mod process_group;
mod processes;
pub mod signals;

use std::path::PathBuf;

pub use files::*;
use known_folders::{KnownFolder, get_known_folder_path};
pub use processes::*;

/// Not ProgramData, where any user may make a folder.
pub const MANAGED_FOLDER: &str = r"C:\Program Files\interlock";
pub const HOME_VARIABLE: &str = "USERPROFILE";

pub fn home() -> Option<PathBuf> {
    get_known_folder_path(KnownFolder::Profile)
}

pub fn host_name() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}

pub fn user_name() -> String {
    std::env::var("USERNAME").unwrap_or_default()
}

/// An abort ends the process at once, and runs no handler.
pub fn answer_on_abort() {}
