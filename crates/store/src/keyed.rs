//! Folders that hold one short-lived file for each key: its name, its lock, and its removal when it
//! is old.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use interlock_core::text::sha256_hex;
use interlock_os::write::{entries, unless_missing};

use crate::StoreError;
use crate::error::About;
use crate::lock::Lock;

const LOCK_PREFIX: &str = "lock-";

/// A key holds the agent's text, so none of it goes into a path.
pub(crate) fn file_name(key: &str) -> String {
    sha256_hex(key.as_bytes()) + ".json"
}

/// A folder's files share a few locks that are never removed, since removing a lock file lets two
/// processes hold it.
pub(crate) fn lock_stripe(folder: &Path, file_name: &str) -> Result<Lock, StoreError> {
    let stripe = file_name
        .chars()
        .next()
        .filter(char::is_ascii_hexdigit)
        .unwrap_or('0');
    Lock::take(&folder.join(format!("{LOCK_PREFIX}{stripe}")))
}

/// Removes the old files of a folder whose writers take [`lock_stripe`].
pub(crate) fn prune_folder(folder: &Path, older_than: Duration) -> Result<(), StoreError> {
    for entry in entries(folder).about(folder)? {
        let entry = entry.about(folder)?;
        let path = entry.path();
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if !name.starts_with(LOCK_PREFIX) && is_old(&path, older_than).about(&path)? {
            // The age is read again under the lock, in case the file has just been written.
            let _lock = lock_stripe(folder, &name)?;
            remove_if_old(&path, older_than)?;
        }
    }
    Ok(())
}

pub(crate) fn is_old(path: &Path, older_than: Duration) -> io::Result<bool> {
    let Some(metadata) = unless_missing(fs::symlink_metadata(path))? else {
        return Ok(false);
    };
    Ok(!metadata.is_dir()
        && metadata
            .modified()?
            .elapsed()
            .is_ok_and(|age| age >= older_than))
}

pub(crate) fn remove_if_old(path: &Path, older_than: Duration) -> Result<(), StoreError> {
    if is_old(path, older_than).about(path)? {
        unless_missing(fs::remove_file(path)).about(path)?;
    }
    Ok(())
}
