//! Keeps what was read from files for as long as they stay the same, for processes that outlive a
//! call.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::metadata::{self, FileId};
use crate::worker::locked;

/// File times are coarse, so a file that has just changed could change again unseen.
const SETTLING: Duration = Duration::from_millis(50);

#[derive(PartialEq)]
struct Stamp {
    id: FileId,
    length: u64,
    changed: Duration,
}

struct Loaded<T> {
    value: Arc<T>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

pub struct FileCache<T>(Mutex<Option<Arc<Loaded<T>>>>);

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> FileCache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// `load` gives the value, and every file or folder that it depends on. One that hangs blocks
    /// nobody else.
    pub fn get(&self, load: impl FnOnce() -> (T, Vec<PathBuf>)) -> Arc<T> {
        let slot = || locked(&self.0);
        let kept = slot().clone();
        if let Some(kept) = kept.filter(|kept| {
            kept.stamps
                .iter()
                .all(|(path, known)| stamp(path) == *known)
        }) {
            return Arc::clone(&kept.value);
        }
        let started = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let (value, paths) = load();
        let stamps: Vec<_> = paths
            .into_iter()
            .map(|path| (path.clone(), stamp(&path)))
            .collect();
        let has_settled = stamps
            .iter()
            .flat_map(|(_, stamp)| stamp)
            .all(|stamp| stamp.changed + SETTLING < started);
        let value = Arc::new(value);
        *slot() = has_settled.then(|| {
            Arc::new(Loaded {
                value: Arc::clone(&value),
                stamps,
            })
        });
        value
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let own = fs::symlink_metadata(path).ok()?;
    let file = if own.is_symlink() {
        fs::metadata(path).unwrap_or(own)
    } else {
        own
    };
    Some(Stamp {
        id: metadata::id(&file),
        length: file.len(),
        changed: metadata::changed_at(&file),
    })
}
