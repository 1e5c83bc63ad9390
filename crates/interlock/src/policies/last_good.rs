//! The copy of a policy file from when it last loaded.

use std::path::{Path, PathBuf};

use interlock_core::text::sha256_hex;
use interlock_os::read;

use super::{Copies, MAX_POLICY_BYTES};
use crate::locations::Locations;
use crate::stored;

pub struct LastGood {
    file: PathBuf,
    copies: Copies,
}

impl LastGood {
    pub fn of(locations: &Locations, original: &Path, copies: Copies) -> Self {
        let folder = locations.data.join("policies");
        Self { file: folder.join(sha256_hex(original.as_os_str().as_encoded_bytes()) + ".toml"), copies }
    }

    pub fn text(&self) -> Option<String> {
        String::from_utf8(read::read_whole(&self.file, MAX_POLICY_BYTES).ok()??).ok()
    }

    /// `None` says that the original is gone, and must not come back when a later one is broken.
    ///
    /// A failure is not reported: without a copy, a broken policy only becomes stricter.
    pub fn keep(&self, text: Option<&str>) {
        if self.copies == Copies::Leave || self.text().as_deref() == text {
            return;
        }
        // An older copy may be looser than the policy that it would stand in for.
        if text.is_none_or(|text| stored::write(&self.file, text.as_bytes()).is_err()) {
            let _ = std::fs::remove_file(&self.file);
        }
    }
}
