//! A hook's word to the MCP gateway that a person was asked about a call. A ticket lasts a few
//! minutes.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use interlock_core::text::sha256_hex;
use interlock_core::{Consent, Runtime};
use serde::{Deserialize, Serialize};

use crate::{Durability, StoreError, document};

const VERSION: u32 = 1;
const LIFETIME: Duration = Duration::from_secs(5 * 60);

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    version: u32,
    #[serde(flatten)]
    pub consent: Consent,
    /// For a call that the hook asked about. The consent counts only once that client has reported
    /// its dialog.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_in: Option<AskedIn>,
}

#[derive(Serialize, Deserialize)]
pub struct AskedIn {
    pub runtime: Runtime,
    pub session: String,
}

impl Ticket {
    pub fn new(consent: Consent, asked_in: Option<AskedIn>) -> Self {
        Self {
            version: VERSION,
            consent,
            asked_in,
        }
    }
}

/// A ticket is named by a digest of its call, and by the session that left it.
pub struct Tickets {
    dir: PathBuf,
}

impl Tickets {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn add(
        &self,
        call: &str,
        runtime: Runtime,
        session: &str,
        ticket: &Ticket,
    ) -> Result<(), StoreError> {
        document::write(
            &self.file(call, runtime, session),
            ticket,
            Durability::Synced,
        )
    }

    pub fn remove(&self, call: &str, runtime: Runtime, session: &str) {
        drop(fs::remove_file(self.file(call, runtime, session)));
    }

    pub fn remove_all_of(&self, runtime: Runtime, session: &str) {
        for file in self.named(|name| name.contains(&session_digest(runtime, session))) {
            drop(fs::remove_file(file));
        }
    }

    /// Uses up a ticket for one of these calls. Of two processes, only one gets it.
    pub fn take(&self, calls: &[String], is_good: impl Fn(&Ticket) -> bool) -> Option<Ticket> {
        for file in self.named(|name| calls.iter().any(|call| name.starts_with(call))) {
            if let Ok(Some(ticket)) = document::read::<Ticket>(&file, VERSION)
                && is_good(&ticket)
                && fs::remove_file(&file).is_ok()
            {
                return Some(ticket);
            }
        }
        None
    }

    fn file(&self, call: &str, runtime: Runtime, session: &str) -> PathBuf {
        self.dir
            .join(format!("{call}-{}.json", session_digest(runtime, session)))
    }

    /// Removes the expired ones on its way.
    fn named(&self, fits: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let Ok(written) = entry.metadata().and_then(|file| file.modified()) else {
                continue;
            };
            if !written.elapsed().is_ok_and(|age| age < LIFETIME) {
                drop(fs::remove_file(entry.path()));
            } else if entry.file_name().to_str().is_some_and(&fits) {
                files.push(entry.path());
            }
        }
        files
    }
}

fn session_digest(runtime: Runtime, session: &str) -> String {
    sha256_hex(format!("{runtime}\n{session}").as_bytes())
}
