//! What interlock keeps on disk: the hash-chained record of decisions, and what each session remembers.
//!
//! Every hook call is its own short-lived process, and any of them can be killed at any moment.
//! `docs/formats.md` describes the files.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod append;
mod approvals;
mod asks;
mod backward;
mod bookmark;
mod brief;
mod calls;
mod chain;
mod checkpoint;
mod checkpoints;
mod document;
mod error;
mod forward;
mod in_order;
mod keyed;
mod keys;
mod lock;
mod recent;
mod record;
mod retention;
mod seal;
mod search;
mod segment;
mod sessions;
mod verify;

use std::path::{Path, PathBuf};

pub use approvals::{Approvals, Binding, Grant, Waiting};
pub use asks::{AskEvent, Asks, DialogReport};
pub use bookmark::Bookmark;
pub use calls::{Calls, OpenCall};
pub use checkpoint::{Checkpoint, Dropped, SignedCheckpoint};
pub use checkpoints::Checkpoints;
pub use document::format_version;
pub use error::{Damage, Place, StoreError};
pub use forward::Follower;
pub use interlock_os::write::Durability;
pub use keys::{KeyError, Keys, PublicKey, Purpose, Signer};
pub use recent::LastDecisions;
pub use record::Record;
pub use seal::{Sealed, seal};
pub use search::Stored;
pub use sessions::Sessions;
pub use verify::{Verified, Verifier, Witnessed};

const DATE_BYTES: usize = "2000-01-01".len();

/// The receipts in a data folder. Nothing is created until the first is appended, and reading takes no lock.
#[derive(Clone, Debug)]
pub struct Ledger {
    dir: PathBuf,
}

impl Ledger {
    pub fn new(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("ledger") }
    }

    /// The folder that holds the segments.
    pub fn dir(&self) -> &Path {
        &self.dir
    }
}
