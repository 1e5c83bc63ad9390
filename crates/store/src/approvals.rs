//! Calls that wait for a person, and the approvals that a person gave.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_core::{Approved, ReceiptId};
use interlock_os::write::{cautious, create_private_dir, entries, unless_missing};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::About;
use crate::keyed::{is_old, remove_if_old};
use crate::lock::Lock;
use crate::{Durability, StoreError, document};

const APPROVAL_VERSION: u32 = 1;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Looking for expired calls at every ask would make asks slower as more of them wait.
const PRUNE_INTERVAL: Duration = Duration::from_secs(60 * 60);

/// How long a held call waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Usual,
    /// For a person who is away, perhaps over a weekend.
    Queued,
}

impl Wait {
    const ALL: [Self; 2] = [Self::Usual, Self::Queued];

    fn limit(self) -> Duration {
        match self {
            Self::Usual => DAY,
            Self::Queued => 7 * DAY,
        }
    }
}

/// What an approval is bound to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// SHA-256, in hex, of the unmasked action, its folder and its project.
    pub digest: String,
    /// Each rule that held the call, with what it objected to. A retry that raises another is held
    /// again.
    pub objections: BTreeSet<String>,
}

/// A held call. The rest is in its receipt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub held: ReceiptId,
    pub time: Timestamp,
    pub binding: Binding,
    /// Where the call would run.
    pub folder: Option<PathBuf>,
    /// The name under which its session's state is stored.
    pub session_key: String,
    /// The action for a person to read: masked, but with the contents that a receipt leaves out.
    pub text: String,
    pub is_masked: bool,
    /// How many bytes of a very long action are not in `text`.
    pub bytes_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    /// The receipt of the approving.
    pub receipt: ReceiptId,
    pub approved: Approved,
    pub binding: Binding,
    /// The action in a line, masked.
    pub summary: String,
    /// The marks of the call that used up a single approval, which its agent may show again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used_by: Vec<String>,
    /// For the approval of a folder: the name under which its session's state is stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_key: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

#[derive(Clone, Debug)]
pub struct Approvals {
    dir: PathBuf,
    granted: PathBuf,
    lock: PathBuf,
}

impl Approvals {
    pub(crate) fn at(dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
            granted: dir.join("granted"),
            lock: dir.join("lock"),
        }
    }

    pub fn hold(&self, call: &Waiting, wait: Wait) -> Result<(), StoreError> {
        let name = format!("{}-{}", call.binding.digest, call.held);
        write(&self.folder(wait), &name, call, Durability::Buffered)?;
        self.prune_if_due();
        Ok(())
    }

    /// What it fails to remove is only clutter.
    fn prune_if_due(&self) {
        let stamp = self.dir.join("pruned");
        drop(remove_if_old(&stamp, PRUNE_INTERVAL));
        if cautious()
            .write(true)
            .create_new(true)
            .open(&stamp)
            .is_err()
        {
            return;
        }
        for wait in Wait::ALL {
            for path in files(&self.folder(wait)).into_iter().flatten() {
                drop(remove_if_old(&path, wait.limit()));
            }
        }
    }

    fn folder(&self, wait: Wait) -> PathBuf {
        self.dir.join(match wait {
            Wait::Usual => "waiting",
            Wait::Queued => "queued",
        })
    }

    /// In no order. A file that does not load hides no other.
    pub fn waiting(&self) -> Result<Vec<Result<Waiting, StoreError>>, StoreError> {
        let mut calls = Vec::new();
        for wait in Wait::ALL {
            for path in files(&self.folder(wait))? {
                if !is_old(&path, wait.limit()).unwrap_or(false) {
                    calls.extend(read(&path).transpose());
                }
            }
        }
        Ok(calls)
    }

    pub fn is_anything_waiting(&self) -> bool {
        let has_entry =
            |wait| entries(&self.folder(wait)).is_ok_and(|mut all| all.next().is_some());
        Wait::ALL.into_iter().any(has_entry)
    }

    /// Ends the wait of every call with this digest. False if there was none.
    pub fn dismiss(&self, digest: &str) -> Result<bool, StoreError> {
        let mut found = false;
        let [usual, queued] = Wait::ALL.map(|wait| files(&self.folder(wait)));
        for path in usual?.into_iter().chain(queued?) {
            if path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(digest.as_bytes()))
            {
                found |= unless_missing(fs::remove_file(&path))
                    .about(&path)?
                    .is_some();
            }
        }
        Ok(found)
    }

    pub fn grant(&self, grant: &Grant) -> Result<(), StoreError> {
        let _lock = Lock::take(&self.lock)?;
        self.store(grant)
    }

    /// Those that have not expired, used or not, in no order.
    pub fn grants(&self, now: Timestamp) -> Result<Vec<Result<Grant, StoreError>>, StoreError> {
        let mut grants = Vec::new();
        for path in files(&self.granted)? {
            match read::<Grant>(&path) {
                Ok(Some(grant)) if grant.approved.expires <= now => drop(fs::remove_file(path)),
                other => grants.extend(other.transpose()),
            }
        }
        Ok(grants)
    }

    /// Lets `choose` pick a grant and mark it as used, one process at a time. It is given only once
    /// that is on disk.
    pub fn consume(
        &self,
        now: Timestamp,
        choose: impl FnOnce(Vec<Grant>) -> Option<Grant>,
    ) -> Result<Option<Grant>, StoreError> {
        if files(&self.granted)?.is_empty() {
            return Ok(None);
        }
        let _lock = Lock::take(&self.lock)?;
        // One that does not load approves nothing; listing them names it.
        let grants: Vec<Grant> = self.grants(now)?.into_iter().flatten().collect();
        let chosen = choose(grants.clone());
        chosen
            .iter()
            .filter(|grant| !grants.contains(grant))
            .try_for_each(|grant| self.store(grant))?;
        Ok(chosen)
    }

    pub fn revoke(&self, grant: &Grant) -> Result<(), StoreError> {
        let _lock = Lock::take(&self.lock)?;
        let path = self.granted.join(format!("{}.json", grant.receipt));
        unless_missing(fs::remove_file(&path))
            .map(drop)
            .about(&path)
    }

    fn store(&self, grant: &Grant) -> Result<(), StoreError> {
        write(
            &self.granted,
            grant.receipt.as_str(),
            grant,
            Durability::Synced,
        )
    }
}

/// Leaves out the drafts of writers that are still at work.
fn files(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let paths: Result<Vec<_>, _> = entries(folder)
        .about(folder)?
        .map(|entry| entry.map(|it| it.path()))
        .collect();
    Ok(paths
        .about(folder)?
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .collect())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    Ok(document::read(path, APPROVAL_VERSION)
        .map_err(|error| error.in_file(path))?
        .map(|stored: Stored<T>| stored.contents))
}

fn write(
    folder: &Path,
    name: &str,
    contents: &impl Serialize,
    durability: Durability,
) -> Result<(), StoreError> {
    let path = folder.join(format!("{name}.json"));
    create_private_dir(folder).about(&path)?;
    document::write(
        &path,
        &Stored {
            version: APPROVAL_VERSION,
            contents,
        },
        durability,
    )
}
