//! The project policies whose exact bytes a person has trusted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::disk;
use crate::locations::Locations;

const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 4 << 20;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
struct Pins {
    /// For each project's folder, the SHA-256 of its policy file.
    projects: BTreeMap<PathBuf, String>,
}

pub fn of_project(locations: &Locations, project: &Path) -> Result<Option<String>> {
    let file = locations.data.join("trust.json");
    let read = || {
        let Some(json) = disk::read_whole(&file, LARGEST_FILE)? else { return Ok(None) };
        let Versioned { version } = serde_json::from_slice(&json)?;
        ensure!(version <= VERSION, "it has version {version}, and this interlock reads up to {VERSION}");
        Ok(serde_json::from_slice::<Pins>(&json)?.projects.remove(project))
    };
    read().with_context(|| file.display().to_string())
}
