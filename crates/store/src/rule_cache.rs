//! The newest indexes of the folders that `guard --rules` has named, each with its warnings about
//! bad files.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use interlock_os::read::{open_regular, read_start};
use interlock_os::write::{Durability, write_private};

const MAX_INDEXES: usize = 8;
const MAX_WARNINGS_BYTES: u64 = 1 << 20;
const INDEX: &str = "index";
const WARNINGS: &str = "left-out";

/// A key is a digest.
pub struct RuleCache {
    dir: PathBuf,
}

impl RuleCache {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn open(&self, key: &str) -> io::Result<File> {
        open_regular(&self.file(key, INDEX))
    }

    pub fn warnings(&self, key: &str) -> String {
        let bytes = read_start(&self.file(key, WARNINGS), MAX_WARNINGS_BYTES).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn add(&self, key: &str, index: &[u8], warnings: &str) -> io::Result<()> {
        if !warnings.is_empty() {
            write_private(
                &self.file(key, WARNINGS),
                warnings.as_bytes(),
                Durability::Synced,
            )?;
        }
        write_private(&self.file(key, INDEX), index, Durability::Synced)?;
        self.remove_oldest()
    }

    fn remove_oldest(&self) -> io::Result<()> {
        let mut indexes: Vec<_> = fs::read_dir(&self.dir)?
            .flatten()
            .map(|entry| entry.path())
            .collect();
        indexes.retain(|path| path.extension().is_some_and(|extension| extension == INDEX));
        indexes.sort_by_cached_key(|path| {
            Reverse(fs::metadata(path).and_then(|it| it.modified()).ok())
        });
        for old in indexes.iter().skip(MAX_INDEXES) {
            // Another guard may have been first, and most indexes have no warnings.
            drop(fs::remove_file(old));
            drop(fs::remove_file(old.with_extension(WARNINGS)));
        }
        Ok(())
    }

    fn file(&self, key: &str, extension: &str) -> PathBuf {
        self.dir.join(key).with_extension(extension)
    }
}
