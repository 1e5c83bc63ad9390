//! Small JSON files that carry a version and are replaced whole.

use std::io::Read;
use std::path::Path;

use interlock_os::write::{PRIVATE_FILE, open_if_present, replace};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{About, Flaw};
use crate::{Durability, Place, StoreError};

/// The `version` of a stored JSON file, which is read first because a newer format may have any other shape.
pub fn format_version(json: &[u8]) -> serde_json::Result<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    serde_json::from_slice(json).map(|Versioned { version }| version)
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8], known_version: u32) -> Result<T, Flaw> {
    Flaw::unless_known(format_version(json)?, known_version)?;
    Ok(serde_json::from_slice(json)?)
}

/// None if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, known_version: u32) -> Result<Option<T>, StoreError> {
    let Some((file, len)) = open_if_present(path).about(path)? else { return Ok(None) };
    let mut json = Vec::with_capacity(usize::try_from(len).unwrap_or_default());
    file.take(len).read_to_end(&mut json).about(path)?;
    parse(&json, known_version).map(Some).map_err(|flaw| flaw.at(Place { file: path.to_owned(), line: 1 }))
}

pub(crate) fn write(path: &Path, document: &impl Serialize, durability: Durability) -> Result<(), StoreError> {
    let json = serde_json::to_vec(document).map_err(StoreError::Unstorable)?;
    replace(path, &json, PRIVATE_FILE, durability).about(path)
}
