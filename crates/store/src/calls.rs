//! The decisions whose calls have not been reported on yet: one small file for each, so that
//! finding one costs the same however long the ledger or the session is.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_core::{CallKey, Pairing};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::About;
use crate::keyed::{file_name, lock_stripe, prune_folder};
use crate::{Durability, StoreError, document};

const CALLS_VERSION: u32 = 1;
/// Of identical calls. Most refusals are never reported, so some must give way.
const MAX_WAITING: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub time: Timestamp,
    #[serde(flatten)]
    pub decision: Pairing,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    waiting: Vec<OpenCall>,
}

#[derive(Clone, Debug)]
pub struct Calls {
    dir: PathBuf,
}

impl Calls {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// Puts a decision behind any others that wait under `key`.
    pub fn add(&self, key: &CallKey, call: OpenCall) -> Result<(), StoreError> {
        let name = file_name(&key.to_string());
        let path = self.dir.join(&name);
        let _lock = lock_stripe(&self.dir, &name)?;
        // Nearly always no other call waits under this key, and a new file costs less than a
        // replaced one.
        if document::create(
            &path,
            &Stored {
                version: CALLS_VERSION,
                waiting: vec![call.clone()],
            },
        )? {
            return Ok(());
        }
        let mut waiting = match read(&path) {
            // What a loss of power left of older notes must not cost this one.
            Err(StoreError::Damaged { .. }) => Vec::new(),
            read => read?,
        };
        if waiting.len() >= MAX_WAITING {
            waiting.remove(0);
        }
        waiting.push(call);
        write(&path, waiting)
    }

    /// Takes the decision of the lowest `rank` that waits under `key`; of equals, the oldest.
    pub fn take<R: Ord>(
        &self,
        key: &CallKey,
        rank: impl Fn(&OpenCall) -> R,
    ) -> Result<Option<OpenCall>, StoreError> {
        let name = file_name(&key.to_string());
        let path = self.dir.join(&name);
        let _lock = lock_stripe(&self.dir, &name)?;
        let mut waiting = read(&path)?;
        let Some((index, _)) = waiting
            .iter()
            .enumerate()
            .min_by_key(|(_, call)| rank(call))
        else {
            return Ok(None);
        };
        let taken = waiting.remove(index);
        write(&path, waiting)?;
        Ok(Some(taken))
    }

    /// Gives up on the calls that were last added to at least this long ago.
    pub fn prune(&self, older_than: Duration) -> Result<(), StoreError> {
        prune_folder(&self.dir, older_than)
    }
}

fn read(path: &Path) -> Result<Vec<OpenCall>, StoreError> {
    Ok(document::read(path, CALLS_VERSION)
        .map_err(|error| error.in_file(path))?
        .map(|stored: Stored| stored.waiting)
        .unwrap_or_default())
}

fn write(path: &Path, waiting: Vec<OpenCall>) -> Result<(), StoreError> {
    if waiting.is_empty() {
        return fs::remove_file(path).about(path);
    }
    document::write(
        path,
        &Stored {
            version: CALLS_VERSION,
            waiting,
        },
        Durability::Buffered,
    )
}
