//! The file that gets debug messages from processes whose standard error an agent reads.

use std::fs::{self, File};
use std::io;

use interlock_os::write::{cautious, open_making_folder};

use crate::DataFolder;

const MAX_BYTES: u64 = 8 << 20;

/// For appending. A log that has grown too large replaces the one before it, and a new one is
/// started.
pub fn open(data: &DataFolder) -> io::Result<File> {
    let path = data.debug_log();
    if fs::metadata(&path).is_ok_and(|log| log.len() > MAX_BYTES) {
        // Another process may have been first.
        drop(fs::rename(&path, path.with_extension("log.old")));
    }
    open_making_folder(&path, cautious().append(true).create(true))
}
