//! How the relay tells the hook what it has masked, for the hook to record.
//!
//! The relay leaves a note in the data folder, and ends the output with a line that names the note. The hook that gets
//! that output records the note with its call. Any other note is from a background job, or from output that the client
//! has cut short, and is recorded by itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use interlock_core::text::sha256_hex;
use interlock_core::{CredentialKind, ExposedSecret, Exposure, Handling, ReceiptId, VariantArray};
use interlock_os::{random, read};
use serde::{Deserialize, Serialize};

use crate::{exposures, stored};

pub const FOLDER: &str = "relayed";
const VERSION: u32 = 1;
const MAX_NOTE_BYTES: u64 = 1 << 20;
/// In the client's own sandbox, the relay can write nothing.
const UNSTORED: &str = "(interlock relay, with no note)";

#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    relay: ReceiptId,
    found: BTreeSet<ExposedSecret>,
}

/// What the relays of a session have masked since the hook last looked.
#[derive(Default)]
pub struct Relayed {
    /// In the output that the hook has now.
    pub own: BTreeSet<ExposedSecret>,
    pub background: BTreeSet<ExposedSecret>,
}

/// The notes of one session.
pub struct Notes(PathBuf);

impl Notes {
    pub fn of(data: &Path, session: &str) -> Self {
        Self(data.join(FOLDER).join(sha256_hex(session.as_bytes())))
    }

    pub(super) fn add(&self, relay: &ReceiptId, found: &BTreeSet<ExposedSecret>) -> io::Result<()> {
        let note = Note { version: VERSION, relay: relay.clone(), found: found.clone() };
        stored::write(&self.0.join(random::receipt_id().as_str()), &serde_json::to_vec(&note)?)
    }

    /// Removes the notes. Of several hooks that try at once, one gets each.
    pub fn take(&self, output: &[&str]) -> Relayed {
        let holds = |part: &str| output.iter().any(|text| text.contains(part));
        let mut relayed = Relayed::default();
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let is_draft = entry.file_name().as_encoded_bytes().starts_with(b".");
            let json = read::read_start(&entry.path(), MAX_NOTE_BYTES).unwrap_or_default();
            let Ok(note) = stored::parse::<Note>(&json, VERSION) else { continue };
            if !is_draft && fs::remove_file(entry.path()).is_ok() {
                let list = if holds(&signature(&note.relay)) { &mut relayed.own } else { &mut relayed.background };
                list.extend(note.found);
            }
        }
        if holds(UNSTORED) {
            let kinds = CredentialKind::VARIANTS.iter().filter(|kind| holds(&kind.placeholder()));
            relayed.own.extend(kinds.map(|kind| ExposedSecret::of_kind(*kind)));
        }
        relayed
    }

    /// Removes the session's folder, if it is empty.
    pub fn close(&self) {
        drop(fs::remove_dir(&self.0));
    }
}

/// The line that ends an output. `relay` is None if a note could not be stored.
pub(super) fn trailer(found: &BTreeSet<ExposedSecret>, relay: Option<&ReceiptId>) -> String {
    let note = exposures::note_for_model(&Exposure::of(found.clone(), Handling::Masked)).unwrap_or_default();
    format!("{note} {}", relay.map_or_else(|| UNSTORED.to_owned(), signature))
}

fn signature(relay: &ReceiptId) -> String {
    format!("(interlock relay, note {relay})")
}
