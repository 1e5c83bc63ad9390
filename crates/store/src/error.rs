//! What can go wrong with a stored file, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::KeyError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is held by another process", lock.display())]
    Busy { lock: PathBuf },
    #[error(
        "{place}: written in format version {found}, and this interlock knows {known}; upgrade \
         interlock"
    )]
    NewerVersion {
        place: Place,
        found: u32,
        known: u32,
    },
    #[error("{place}: {damage}")]
    Damaged { place: Place, damage: Damage },
    #[error("cannot be stored as JSON: {0}")]
    Unstorable(serde_json::Error),
    #[error(transparent)]
    Key(#[from] KeyError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file.display(), self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("the line is cut short")]
    Unfinished,
    #[error("the line does not end with a sequence number and hashes")]
    NoLink,
    /// Holds the parser's complaint, escaped for a terminal.
    #[error("the contents cannot be read: {0}")]
    Unreadable(String),
    #[error("record {seq} does not match its hash")]
    Altered { seq: u64 },
    #[error("record {found} stands where record {expected} belongs")]
    OutOfSequence { expected: u64, found: u64 },
    #[error("record {seq} was not chained to the record before it")]
    Unchained { seq: u64 },
    #[error("record {seq} is in a segment older than itself")]
    Misfiled { seq: u64 },
    #[error("record {from} is missing: a checkpoint covers the records up to {sealed}")]
    Missing { from: u64, sealed: u64 },
    #[error(
        "record {sealed} is not the one that was sealed: the chain was rewritten at or after \
         record {from}"
    )]
    Rewritten { from: u64, sealed: u64 },
    #[error("records {from} to {to} were dropped sooner than the checkpoint kept elsewhere allows")]
    DroppedEarly { from: u64, to: u64 },
    #[error(
        "retention has dropped this segment's day, so nothing vouches for it; the next seal \
         removes it"
    )]
    LeftBehind,
    #[error("the checkpoint is not valid: {0}")]
    Unsigned(KeyError),
    #[error("there is a checkpoint, but its public key is gone")]
    NoKey,
    #[error("the checkpoint covers less than the one before it")]
    CheckpointOutOfOrder,
}

impl Damage {
    /// The number of the first record that cannot be relied on, where the damage itself tells it.
    pub fn first_bad(&self) -> Option<u64> {
        match self {
            Self::Altered { seq } | Self::Unchained { seq } | Self::Misfiled { seq } => Some(*seq),
            Self::OutOfSequence { expected, .. } => Some(*expected),
            Self::Missing { from, .. }
            | Self::Rewritten { from, .. }
            | Self::DroppedEarly { from, .. } => Some(*from),
            _ => None,
        }
    }
}

/// What is wrong with some stored bytes. Their place is added later, since finding a line's number
/// is costly.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error(
        "written in format version {found}, and this interlock knows {known}; upgrade interlock"
    )]
    NewerVersion { found: u32, known: u32 },
    #[error(transparent)]
    Damaged(Damage),
}

impl Flaw {
    pub fn at(self, place: Place) -> StoreError {
        match self {
            Self::NewerVersion { found, known } => StoreError::NewerVersion {
                place,
                found,
                known,
            },
            Self::Damaged(damage) => StoreError::Damaged { place, damage },
        }
    }

    pub fn unless_known(found: u32, known: u32) -> Result<(), Self> {
        if found > known {
            Err(Self::NewerVersion { found, known })
        } else {
            Ok(())
        }
    }
}

impl From<Damage> for Flaw {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}

impl From<serde_json::Error> for Flaw {
    fn from(error: serde_json::Error) -> Self {
        Damage::Unreadable(interlock_core::text::escape(&error.to_string())).into()
    }
}

/// Gives an I/O error the path that it is about.
pub(crate) trait About<T> {
    fn about(self, path: &Path) -> Result<T, StoreError>;
}

impl<T> About<T> for io::Result<T> {
    fn about(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|cause| StoreError::Io {
            path: path.to_owned(),
            cause,
        })
    }
}
