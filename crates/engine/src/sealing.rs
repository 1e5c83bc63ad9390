//! Sealing the record under the retention that the policy sets.

use std::path::Path;

use anyhow::Result;
use interlock_core::text::without_bom;
use interlock_os::read;
use interlock_store::{DestinationKind, Locations, Retention, Sealed, StoreError};
use jiff::Timestamp;
use serde::Deserialize;

use crate::policies::{Copies, Policies};

const MAX_SETTINGS_BYTES: u64 = 4 << 20;

/// As much of `export.toml` as tells which cursors are in use.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportSettings {
    #[serde(default)]
    destination: Vec<Destination>,
}

#[derive(Deserialize)]
struct Destination {
    kind: DestinationKind,
    url: String,
}

/// None if there are no receipts.
pub fn seal(locations: &Locations) -> Result<Option<Sealed>, StoreError> {
    interlock_store::seal(&locations.data, Timestamp::now(), retention(locations))
}

/// The warning for a seal that had to keep expired receipts.
pub fn overdue(sealed: &Sealed) -> String {
    format!(
        "retention keeps {} expired receipts until every destination in export.toml has them. \
         Run: interlock export --send",
        sealed.unsent
    )
}

/// A file that does not load may ask for longer, and what is dropped does not come back.
fn retention(locations: &Locations) -> Option<Retention> {
    let policies = Policies::load(locations, &[], Copies::Leave);
    if !policies.problems.is_empty() {
        return None;
    }
    Some(Retention {
        keep_days: policies.policy.keep_days()?,
        sent: sent_everywhere(locations).unwrap_or(0),
    })
}

/// The number of the last receipt that no configured destination still waits for.
fn sent_everywhere(locations: &Locations) -> Result<u64> {
    let cursors = locations.data.export_cursors();
    let mut sent = u64::MAX;
    for file in locations.export_settings() {
        for Destination { kind, url } in export_settings(&file)?.destination {
            let key = kind.address(&url).map(|address| kind.cursor_key(&address));
            let last = key.and_then(|key| cursors.get(&key)?.receipt);
            sent = sent.min(last.map_or(0, |last| last.seq));
        }
    }
    Ok(sent)
}

fn export_settings(file: &Path) -> Result<ExportSettings> {
    match read::read_whole(file, MAX_SETTINGS_BYTES)? {
        Some(bytes) => Ok(toml::from_str(without_bom(str::from_utf8(&bytes)?))?),
        None => Ok(ExportSettings::default()),
    }
}
