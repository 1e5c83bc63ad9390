//! The folders that XDG variables had moved when `install` ran.
//!
//! A registration that is shared between machines can pin none, and the hook must not follow the
//! variables, which a project can set. So each home keeps its own in a fixed place.

use std::path::PathBuf;

use anyhow::Result;
use interlock_os::edits::{Edit, Readers};
use interlock_os::read::read_whole;
use serde::{Deserialize, Serialize};

use crate::{DataFolder, Locations, document};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
struct MovedFolders {
    version: u32,
    config: PathBuf,
    data: PathBuf,
}

/// The folders for a hook whose command pins these.
pub fn applied(pinned: Locations) -> Locations {
    if is_moved(&pinned) {
        return pinned;
    }
    let stored = read_whole(&file(&pinned), MAX_BYTES).ok().flatten();
    match stored.and_then(|json| document::parse(&json, VERSION).ok()) {
        Some(MovedFolders { config, data, .. }) if config.is_absolute() && data.is_absolute() => {
            Locations {
                config,
                data: DataFolder::new(data),
                ..pinned
            }
        }
        _ => pinned,
    }
}

/// There is no file while nothing is moved.
pub fn saving(locations: &Locations) -> Result<Edit> {
    let removal = removing(locations)?;
    if !is_moved(locations) {
        return Ok(removal);
    }
    let moved = MovedFolders {
        version: VERSION,
        config: locations.config.clone(),
        data: locations.data.path().to_owned(),
    };
    removal.to_text(serde_json::to_string(&moved).map(|text| text + "\n"))
}

pub fn removing(locations: &Locations) -> Result<Edit> {
    Ok(Edit::open(&file(locations), Readers::Owner)?.to(None))
}

fn is_moved(locations: &Locations) -> bool {
    let usual = Locations::under(locations.home.clone());
    locations.config != usual.config || locations.data != usual.data
}

fn file(locations: &Locations) -> PathBuf {
    locations.usual_data().moved_folders()
}
