//! The asks that a session's agent was sent and the dialogs that it reported, in the order in which
//! they happened.
//!
//! Order takes the place of time, since clocks are set back.

use std::path::PathBuf;
use std::time::Duration;

use interlock_core::{ReceiptId, Runtime};
use serde::{Deserialize, Serialize};

use crate::keyed::{file_name, lock_stripe, prune_folder};
use crate::{Durability, StoreError, document};

const ASKS_VERSION: u32 = 1;
const MAX_EVENTS: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum AskEvent {
    /// `subjects` are the digests by which a dialog may name this call.
    Ask {
        receipt: ReceiptId,
        subjects: Vec<String>,
        report: DialogReport,
    },
    Dialog {
        subject: String,
    },
}

/// Whether the client, as it was set up when the ask was sent, would report a dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DialogReport {
    Due,
    NotRegistered,
    /// The session may still run on the settings that it started with.
    Uncertain,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    events: Vec<AskEvent>,
}

#[derive(Clone, Debug)]
pub struct Asks {
    dir: PathBuf,
}

impl Asks {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn add(&self, runtime: Runtime, session: &str, event: AskEvent) -> Result<(), StoreError> {
        let name = name(runtime, session);
        let _lock = lock_stripe(&self.dir, &name)?;
        let mut events = match self.history(runtime, session) {
            // What a loss of power left of older events must not cost this one.
            Err(StoreError::Damaged { .. }) => Vec::new(),
            read => read?,
        };
        if events.len() >= MAX_EVENTS {
            events.remove(0);
        }
        events.push(event);
        document::write(
            &self.dir.join(name),
            &Stored {
                version: ASKS_VERSION,
                events,
            },
            Durability::Buffered,
        )
    }

    /// The latest events, oldest first.
    pub fn history(&self, runtime: Runtime, session: &str) -> Result<Vec<AskEvent>, StoreError> {
        let file = self.dir.join(name(runtime, session));
        let stored: Option<Stored> =
            document::read(&file, ASKS_VERSION).map_err(|error| error.in_file(&file))?;
        Ok(stored.map(|stored| stored.events).unwrap_or_default())
    }

    pub fn prune(&self, older_than: Duration) -> Result<(), StoreError> {
        prune_folder(&self.dir, older_than)
    }
}

fn name(runtime: Runtime, session: &str) -> String {
    file_name(&format!("{runtime}\n{session}"))
}
