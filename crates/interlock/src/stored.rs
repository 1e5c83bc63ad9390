//! What the files in the data folder have in common.

use std::io;
use std::path::Path;

use anyhow::anyhow;
use interlock_os::write::{create_private_dir, write_atomically};
use interlock_store::format_version;
use serde::de::DeserializeOwned;

pub const PRIVATE: u32 = 0o600;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it has version {found}, and this interlock reads up to {known}")]
    Newer { found: u32, known: u32 },
    #[error(transparent)]
    Damaged(#[from] serde_json::Error),
}

impl Unusable {
    /// `remedy` is for a damaged file. A newer one must be kept.
    pub fn explain(self, name: &str, remedy: &str) -> anyhow::Error {
        match self {
            Self::Newer { found, known } => {
                anyhow!("{name} has version {found}, and this interlock reads up to {known}; upgrade interlock")
            }
            Self::Damaged(error) => anyhow!(error).context(format!("{name} is damaged; {remedy}")),
        }
    }
}

/// The version is read first, since the rest of a newer file may not parse.
pub fn parse<T: DeserializeOwned>(json: &[u8], known: u32) -> Result<T, Unusable> {
    match format_version(json)? {
        found if found > known => Err(Unusable::Newer { found, known }),
        _ => Ok(serde_json::from_slice(json)?),
    }
}

/// For the owner alone, and whole or not at all. Its folder is made if it is missing.
pub fn write(file: &Path, bytes: &[u8]) -> io::Result<()> {
    file.parent().map_or(Ok(()), create_private_dir)?;
    write_atomically(file, bytes, PRIVATE)
}
