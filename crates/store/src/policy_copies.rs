//! The copy of a policy file from when it last loaded.

use std::path::PathBuf;

use interlock_os::read;
use interlock_os::write::write_private;

use crate::Durability;

pub const MAX_POLICY_BYTES: u64 = 1 << 20;

pub struct PolicyCopy {
    file: PathBuf,
}

impl PolicyCopy {
    pub(crate) fn at(file: PathBuf) -> Self {
        Self { file }
    }

    pub fn text(&self) -> Option<String> {
        String::from_utf8(read::read_whole(&self.file, MAX_POLICY_BYTES).ok()??).ok()
    }

    /// `None` says that the original is gone, and must not come back when a later one is broken.
    ///
    /// A failure is not reported: without a copy, a broken policy only becomes stricter.
    pub fn keep(&self, text: Option<&str>) {
        if self.text().as_deref() == text {
            return;
        }
        // An older copy may be looser than the policy that it would stand in for.
        if text.is_none_or(|text| {
            write_private(&self.file, text.as_bytes(), Durability::Synced).is_err()
        }) {
            let _ = std::fs::remove_file(&self.file);
        }
    }
}
