//! bash and zsh, interpreted without running anything.

mod assign;
pub mod builtins;
pub mod descriptors;
mod env_files;
mod expand;
mod fields;
pub mod file_text;
mod jumps;
mod loops;
mod lower;
mod outline;
mod parameters;
mod past_limit;
mod read;
mod run;
pub mod tree;

pub use descriptors::Stream;
pub use fields::SPLIT;

pub use outline::outline;
