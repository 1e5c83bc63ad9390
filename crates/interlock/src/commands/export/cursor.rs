//! How far one destination has acknowledged the record.

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use interlock_core::text::shown;
use interlock_os::read;
use interlock_os::write::create_private_dir;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::stored::{self, PRIVATE};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 64 * 1024;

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
}

/// The last receipt. It is known by its hash, since a ledger that was cut or started anew uses numbers again.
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

impl CursorFile {
    pub fn lock(data: &Path, key: &str) -> Result<Self> {
        let folder = data.join("export");
        let path = folder.join(format!("{key}.json"));
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(PRIVATE);
        let lock = create_private_dir(&folder).and_then(|()| options.open(path.with_extension("lock")));
        let lock = lock.with_context(|| shown(&folder))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another `interlock export` is sending here"),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| shown(&folder)),
        }
    }

    /// A new cursor starts at `since`, and is stored at once so that an outage does not move its start.
    pub fn load(&self, since: Option<Timestamp>) -> Result<Cursor> {
        let name = shown(&self.path);
        let Some(bytes) = read::read_whole(&self.path, MAX_FILE_BYTES).context(name.clone())? else {
            let cursor = Cursor { version: VERSION, since, receipt: None, checkpoint: None, rejected: 0 };
            return self.store(&cursor).map(|()| cursor);
        };
        stored::parse(&bytes, VERSION).map_err(|error| error.explain(&name, "remove it to send everything again"))
    }

    pub fn store(&self, cursor: &Cursor) -> Result<()> {
        stored::write(&self.path, &serde_json::to_vec(cursor)?).with_context(|| shown(&self.path))
    }
}
