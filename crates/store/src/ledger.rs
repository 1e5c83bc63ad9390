//! The hash-chained record. Its methods are in the modules that append, read, seal and verify.

use std::path::{Path, PathBuf};

pub(crate) const DATE_BYTES: usize = "2000-01-01".len();

/// The receipts in a data folder. Nothing is created until the first is appended, and reading takes
/// no lock.
#[derive(Clone, Debug)]
pub struct Ledger {
    pub(crate) dir: PathBuf,
}

impl Ledger {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// The folder that holds the segments.
    pub fn dir(&self) -> &Path {
        &self.dir
    }
}
