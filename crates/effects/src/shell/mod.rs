//! bash and zsh, interpreted without running anything.

mod array;
mod assign;
pub mod builtins;
mod descriptors;
mod env_files;
mod expand;
mod fields;
pub mod file_text;
mod loops;
mod lower;
mod outline;
mod parameters;
mod read;
mod run;
mod skim;
mod state;
mod tree;
mod variables;

pub use descriptors::Stream;
pub use fields::SPLIT;
pub use loops::Leaps;
pub use outline::outline;
pub use state::Shell;
