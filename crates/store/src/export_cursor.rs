//! How far one destination has acknowledged the record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use http::Uri;
use interlock_core::text::{sha256_hex, shown};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::lock::{Lock, Sharing};
use crate::{Durability, Record, StoreError, document};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DestinationKind {
    Otlp,
    Webhook,
    Slack,
}

impl DestinationKind {
    /// Where requests go, for the URL that a person wrote. None unless it is http:// or https://.
    pub fn address(self, written: &str) -> Option<Uri> {
        let url: Uri = written.parse().ok()?;
        let scheme = url.scheme_str()?;
        let authority = url.authority()?;
        if !matches!(scheme, "http" | "https") || authority.host().is_empty() {
            return None;
        }
        if self == Self::Otlp && url.path() == "/" && url.query().is_none() {
            return format!("{scheme}://{authority}/v1/logs").parse().ok();
        }
        Some(url)
    }

    /// Names a destination's cursor. Headers are left out, so that a new token does not start it over.
    pub fn cursor_key(self, address: &Uri) -> String {
        sha256_hex(format!("{self}\n{address}").as_bytes())
    }
}

/// The last receipt. It is known by its hash, since a ledger that was cut or started anew uses
/// numbers again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub seq: u64,
    pub hash: String,
    pub time: Timestamp,
}

impl Mark {
    pub fn of(record: &Record) -> Self {
        Self {
            seq: record.seq,
            hash: record.hash.clone(),
            time: record.receipt.time,
        }
    }
}

/// Keeps other exporters from this destination for as long as it lives.
pub struct CursorFile {
    path: PathBuf,
    _lock: Lock,
}

pub struct ExportCursors {
    dir: PathBuf,
}

impl ExportCursors {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// None if there is none, or it does not load.
    pub fn get(&self, key: &str) -> Option<Cursor> {
        document::read(&self.dir.join(format!("{key}.json")), VERSION).ok()?
    }

    pub fn lock(&self, key: &str, wait: Duration) -> Result<CursorFile> {
        let path = self.dir.join(format!("{key}.json"));
        match Lock::wait(&path.with_extension("lock"), Sharing::Exclusive, wait) {
            Ok(lock) => Ok(CursorFile { path, _lock: lock }),
            Err(StoreError::Busy { .. }) => bail!("another `interlock export` is sending here"),
            Err(error) => Err(error.into()),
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
