//! Counting the receipts that could not be stored, until a `gap` receipt can say so.
//!
//! The count is the length of a file that has no contents, since that can grow on a full disk.

use std::fs::Metadata;
use std::path::PathBuf;
use std::time::Duration;

use interlock_core::{Entry, Receipt, ReceiptId};
use jiff::Timestamp;
use serde::Serialize;

use crate::error::About;
use crate::lock::{Lock, Sharing};
use crate::{Durability, Ledger, StoreError};

/// Receipts that were never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Gap {
    pub receipts: u64,
    /// When the last of them was lost.
    pub latest: Timestamp,
}

impl Gap {
    pub fn recorded_in(receipt: &Receipt) -> Option<Self> {
        match receipt.entry {
            Entry::Gap { receipts, latest } => Some(Self { receipts, latest }),
            _ => None,
        }
    }

    fn counted_by(file: &Metadata) -> Option<Self> {
        Some(Self {
            receipts: Some(file.len()).filter(|count| *count > 0)?,
            latest: file.modified().ok()?.try_into().ok()?,
        })
    }
}

impl Ledger {
    /// The losses that no receipt tells of yet.
    pub fn open_gap(&self) -> Option<Gap> {
        let file = self.count_path().symlink_metadata().ok()?;
        file.is_file().then(|| Gap::counted_by(&file))?
    }

    /// Gives those losses their receipt.
    pub fn close_gap(&self) -> Result<(), StoreError> {
        if self.open_gap().is_none() {
            return Ok(());
        }
        let path = self.count_path();
        // Whoever holds the lock is at this work, or has just failed to store a receipt.
        let Ok(lock) = Lock::wait(&path, Sharing::Exclusive, Duration::ZERO) else {
            return Ok(());
        };
        let Some(Gap { receipts, latest }) = Gap::counted_by(&lock.file().metadata().about(&path)?)
        else {
            return Ok(());
        };
        let id = ReceiptId::from_bits(fastrand::u64(..));
        let receipt = Receipt::new(id, Timestamp::now(), Entry::Gap { receipts, latest });
        self.store(&receipt, Durability::Synced)?;
        lock.file().set_len(0).about(&path)
    }

    pub(crate) fn count_loss(&self) -> Result<(), StoreError> {
        let path = self.count_path();
        let lock = Lock::take(&path)?;
        let count = lock.file().metadata().about(&path)?.len();
        lock.file().set_len(count + 1).about(&path)
    }

    fn count_path(&self) -> PathBuf {
        self.dir.join("lost")
    }
}
