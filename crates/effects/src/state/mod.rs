//! What a command changes and a later one reads.

pub mod array;
pub mod shell;
pub mod variables;

pub use shell::Shell;
