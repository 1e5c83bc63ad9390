//! Which secrets the relays of a session have masked, until a hook records them.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use interlock_core::{ExposedSecret, ReceiptId};
use interlock_os::random;
use serde::{Deserialize, Serialize};

use crate::{Durability, StoreError, document};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct RelayNote {
    version: u32,
    pub relay: ReceiptId,
    pub found: BTreeSet<ExposedSecret>,
}

/// The notes of one session.
pub struct RelayNotes {
    dir: PathBuf,
}

impl RelayNotes {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn add(
        &self,
        relay: &ReceiptId,
        found: &BTreeSet<ExposedSecret>,
    ) -> Result<(), StoreError> {
        let note = RelayNote {
            version: VERSION,
            relay: relay.clone(),
            found: found.clone(),
        };
        document::write(
            &self.dir.join(random::receipt_id().as_str()),
            &note,
            Durability::Synced,
        )
    }

    /// Removes the notes. Of several hooks that try at once, one gets each.
    pub fn take(&self) -> Vec<RelayNote> {
        let mut notes = Vec::new();
        for entry in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let is_draft = entry.file_name().as_encoded_bytes().starts_with(b".");
            if !is_draft
                && let Ok(Some(note)) = document::read(&entry.path(), VERSION)
                && fs::remove_file(entry.path()).is_ok()
            {
                notes.push(note);
            }
        }
        notes
    }

    /// Removes the session's folder, if it is empty.
    pub fn close(&self) {
        drop(fs::remove_dir(&self.dir));
    }
}
