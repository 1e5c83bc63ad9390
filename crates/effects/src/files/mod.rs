//! Files: where a path leads, what it is to the person, and what happens to it.

mod delete;
mod disk;
mod display;
mod edit;
mod ignored;
mod listing;
mod locate;
mod places;
mod read;
mod secret_files;
mod secret_search;
mod settings;
mod transfer;
mod write;

pub use delete::{Depth, is_disposable};
pub use disk::FRESH_NAME;
pub use edit::Edit;
pub use listing::{FileTest, Listing, RegexTest};
pub use locate::{Follow, Located, MatchKind};
pub use read::Exclusions;
pub use secret_files::SecretFiles;
pub use settings::{LivePath, LiveSettings, Owner};
pub use transfer::{Destination, Transfer};
pub use write::WriteMode;
