//! The project policies whose exact bytes a person has trusted.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use interlock_os::read;
use serde::{Deserialize, Serialize};

use crate::document;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct TrustedPolicies {
    version: u32,
    /// For each project's folder, the SHA-256 of its policy file.
    pub projects: BTreeMap<PathBuf, String>,
}

impl TrustedPolicies {
    /// `None`: there is no file yet.
    pub fn parse(json: Option<&[u8]>) -> Result<Self> {
        let Some(json) = json else {
            return Ok(Self {
                version: VERSION,
                projects: BTreeMap::new(),
            });
        };
        Ok(document::parse(json, VERSION)?)
    }
}

/// It may be a link, since people keep it with their policy. `interlock trust` changes it as it
/// changes that.
pub struct TrustFile {
    pub path: PathBuf,
}

impl TrustFile {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn load(&self) -> Result<TrustedPolicies> {
        let read =
            || TrustedPolicies::parse(read::read_whole(&self.path, MAX_FILE_BYTES)?.as_deref());
        read().with_context(|| self.path.display().to_string())
    }
}
