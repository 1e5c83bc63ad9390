//! The project policies whose exact bytes a person has trusted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use interlock_os::read;
use serde::{Deserialize, Serialize};

use crate::locations::Locations;
use crate::stored;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct Pins {
    version: u32,
    /// For each project's folder, the SHA-256 of its policy file.
    pub projects: BTreeMap<PathBuf, String>,
}

impl Pins {
    pub fn file(locations: &Locations) -> PathBuf {
        locations.data.join("trust.json")
    }

    pub fn load(locations: &Locations) -> Result<Self> {
        let file = Self::file(locations);
        let read = || Self::parse(read::read_whole(&file, MAX_FILE_BYTES)?.as_deref());
        read().with_context(|| file.display().to_string())
    }

    /// `None`: there is no file yet.
    pub fn parse(json: Option<&[u8]>) -> Result<Self> {
        let Some(json) = json else { return Ok(Self { version: VERSION, projects: BTreeMap::new() }) };
        Ok(stored::parse(json, VERSION)?)
    }
}

pub fn of_project(locations: &Locations, project: &Path) -> Result<Option<String>> {
    Ok(Pins::load(locations)?.projects.remove(project))
}
