//! Small JSON files that carry a version and are replaced whole.

use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::anyhow;
use interlock_os::write::{Durability, cautious, open_if_present, write_private};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{About, Flaw};
use crate::{Place, StoreError};

const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("it has version {found}, and this interlock reads up to {known}")]
    Newer { found: u32, known: u32 },
    #[error(transparent)]
    Damaged(#[from] serde_json::Error),
    #[error(transparent)]
    Unreadable(#[from] io::Error),
}

impl Unusable {
    pub fn at(self, place: Place) -> StoreError {
        match self {
            Self::Newer { found, known } => StoreError::NewerVersion {
                place,
                found,
                known,
            },
            Self::Damaged(error) => Flaw::from(error).at(place),
            Self::Unreadable(cause) => StoreError::Io {
                path: place.file,
                cause,
            },
        }
    }

    pub fn in_file(self, path: &Path) -> StoreError {
        self.at(Place {
            file: path.to_owned(),
            line: 1,
        })
    }

    /// For a person. `remedy` is not given for a newer file, which must be kept.
    pub fn explain(self, name: &str, remedy: &str) -> anyhow::Error {
        match self {
            Self::Newer { found, known } => {
                anyhow!(
                    "{name} has version {found}, and this interlock reads up to {known}; upgrade \
                     interlock"
                )
            }
            Self::Damaged(error) => anyhow!(error).context(format!("{name} is damaged; {remedy}")),
            Self::Unreadable(error) => {
                anyhow!(error).context(format!("{name} cannot be used; {remedy}"))
            }
        }
    }
}

/// The version is read first, since a newer format may have any other shape.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8], known: u32) -> Result<T, Unusable> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version: found } = serde_json::from_slice(json)?;
    if found > known {
        return Err(Unusable::Newer { found, known });
    }
    Ok(serde_json::from_slice(json)?)
}

/// None if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, known: u32) -> Result<Option<T>, Unusable> {
    let Some((file, length)) = open_if_present(path)? else {
        return Ok(None);
    };
    let length = length.min(MAX_BYTES);
    let mut json = Vec::with_capacity(usize::try_from(length).unwrap_or_default());
    file.take(length).read_to_end(&mut json)?;
    parse(&json, known).map(Some)
}

/// Its folder is made if it is missing.
pub(crate) fn write(
    path: &Path,
    document: &impl Serialize,
    durability: Durability,
) -> Result<(), StoreError> {
    let json = serde_json::to_vec(document).map_err(StoreError::Unstorable)?;
    write_private(path, &json, durability).about(path)
}

/// False if the file exists. It is written in place, so its readers must take the lock that the
/// caller holds.
pub(crate) fn create(path: &Path, document: &impl Serialize) -> Result<bool, StoreError> {
    let json = serde_json::to_vec(document).map_err(StoreError::Unstorable)?;
    let mut file = match cautious().write(true).create_new(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        opened => opened.about(path)?,
    };
    if let Err(error) = file.write_all(&json) {
        drop(std::fs::remove_file(path));
        return Err(error).about(path);
    }
    Ok(true)
}
