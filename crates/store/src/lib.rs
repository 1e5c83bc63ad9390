//! Everything in the data folder: the hash-chained record, what sessions remember, approvals,
//! markers and caches.
//!
//! [`DataFolder`] leads to each part. Every hook call is its own short-lived process, and any of
//! them can be killed at any moment. `docs/formats.md` describes the files.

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
mod data_folder;
pub mod debug_log;
mod document;
mod dropped_asks;
mod error;
mod export_cursor;
mod forward;
mod gaps;
mod in_order;
mod install_record;
mod keyed;
mod keys;
mod ledger;
mod locations;
mod lock;
mod markers;
pub mod moved_folders;
mod policy_archive;
mod policy_copies;
mod proofs;
mod receipt_line;
mod recent;
mod record;
mod relay_notes;
mod retention;
mod rule_cache;
mod seal;
mod search;
mod secret_index;
mod segment;
mod sessions;
mod shell_grants;
pub mod snapshots;
mod tickets;
mod tool_pins;
mod trust;
mod verify;

pub use approvals::{Approvals, Binding, Grant, Wait, Waiting};
pub use asks::{AskEvent, Asks, DialogReport};
pub use bookmark::Bookmark;
pub use calls::{Calls, OpenCall};
pub use checkpoint::{Checkpoint, Dropped, SignedCheckpoint};
pub use checkpoints::Checkpoints;
pub use data_folder::DataFolder;
pub use dropped_asks::{DroppedAsks, is_version};
pub use error::{Damage, Flaw, Place, StoreError};
pub use export_cursor::{Cursor, CursorFile, DestinationKind, ExportCursors, Mark};
pub use forward::Follower;
pub use gaps::Gap;
pub use install_record::{InstallRecord, Touched};
pub use interlock_os::write::Durability;
pub use keys::{KeyError, Keys, PublicKey, Purpose, Signer};
pub use ledger::Ledger;
pub use locations::{Locations, absolute_variable, project_policy};
pub use markers::{EventStage, Marker, Markers, Registrant};
pub use policy_archive::{ArchivedFile, ArchivedPolicy, PolicyArchive};
pub use policy_copies::{MAX_POLICY_BYTES, PolicyCopy};
pub use proofs::{ManualCheck, Proof, ProofVerdict, Proofs};
pub use receipt_line::ReceiptLine;
pub use recent::LastDecisions;
pub use record::Record;
pub use relay_notes::{RelayNote, RelayNotes};
pub use retention::Retention;
pub use rule_cache::RuleCache;
pub use seal::{Sealed, seal};
pub use search::StoredLine;
pub use secret_index::SecretIndex;
pub use sessions::Sessions;
pub use shell_grants::{GrantState, ShellGrant};
pub use tickets::{AskedIn, Ticket, Tickets};
pub use tool_pins::{Pin, PinnedTools, ToolDigest, ToolPins};
pub use trust::{TrustFile, TrustedPolicies};
pub use verify::{Verified, Verifier, Witnessed};
