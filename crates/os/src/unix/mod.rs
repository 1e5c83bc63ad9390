//! Linux and macOS. `windows` has the same names.

mod abort;
mod account;
mod files;
pub mod metadata;
pub mod pipe;
pub mod process_group;
mod processes;
pub mod signals;

pub use abort::answer_on_abort;
pub use account::{HOME_VARIABLE, home, host_name, user_name};
pub use files::*;
pub use processes::*;

pub const MANAGED_FOLDER: &str = "/etc/interlock";
