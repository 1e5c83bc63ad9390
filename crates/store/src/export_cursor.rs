//! How far one destination has acknowledged the record.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use interlock_core::text::{sha256_hex, shown};
use interlock_os::write::{cautious, entries, open_making_folder};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Durability, document};

const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    version: u32,
    /// Nothing older is sent.
    pub since: Option<Timestamp>,
    pub receipt: Option<Mark>,
    /// The id of the last checkpoint.
    pub checkpoint: Option<String>,
    /// How many records the destination has rejected for good.
    pub rejected: u64,
    /// The [`destination_digest`] of its entry in `export.toml`, by which retention finds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written_as: Option<String>,
    /// The destination wants no request before then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_before: Option<Timestamp>,
    /// When a collector was last sent each policy that is in use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub policies: BTreeMap<String, Timestamp>,
    /// The loosenings that a webhook needs no further alert about. None before the first look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<BTreeSet<String>>,
}

pub fn destination_digest(kind: &str, url: &str) -> String {
    sha256_hex(format!("{kind}\n{url}").as_bytes())
}

/// The last receipt. It is known by its hash, since a ledger that was cut or started anew uses
/// numbers again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub seq: u64,
    pub hash: String,
    pub time: Timestamp,
}

/// Keeps other exporters from this destination for as long as it lives.
pub struct CursorFile {
    path: PathBuf,
    _lock: File,
}

pub struct ExportCursors {
    dir: PathBuf,
}

impl ExportCursors {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// Those that load.
    pub fn all(&self) -> std::io::Result<Vec<Cursor>> {
        let mut cursors = Vec::new();
        for entry in entries(&self.dir)? {
            let path = entry?.path();
            if path.extension().is_some_and(|ending| ending == "json") {
                cursors.extend(document::read::<Cursor>(&path, VERSION).ok().flatten());
            }
        }
        Ok(cursors)
    }

    /// `key` is the destination's digest.
    pub fn lock(&self, key: &str) -> Result<CursorFile> {
        let path = self.dir.join(format!("{key}.json"));
        let lock = open_making_folder(
            &path.with_extension("lock"),
            cautious().read(true).write(true).create(true),
        );
        let lock = lock.with_context(|| shown(&self.dir))?;
        match lock.try_lock() {
            Ok(()) => Ok(CursorFile { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another `interlock export` is sending here"),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| shown(&self.dir)),
        }
    }
}

impl CursorFile {
    /// A new cursor starts at `since`, and is stored at once so that an outage does not move its
    /// start.
    pub fn load(&self, since: Option<Timestamp>) -> Result<Cursor> {
        match document::read(&self.path, VERSION) {
            Ok(Some(cursor)) => Ok(cursor),
            Ok(None) => {
                let cursor = Cursor {
                    version: VERSION,
                    since,
                    receipt: None,
                    checkpoint: None,
                    rejected: 0,
                    written_as: None,
                    not_before: None,
                    policies: BTreeMap::new(),
                    known: None,
                };
                self.store(&cursor)?;
                Ok(cursor)
            }
            Err(error) => {
                Err(error.explain(&shown(&self.path), "remove it to send everything again"))
            }
        }
    }

    pub fn store(&self, cursor: &Cursor) -> Result<()> {
        Ok(document::write(&self.path, cursor, Durability::Synced)?)
    }
}
