//! The digests of a server's tool descriptions, as first seen or last approved.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use interlock_core::text::{sha256_hex, shown};
use interlock_os::file_cache::FileCache;
use interlock_os::read;
use interlock_os::write::create_private_dir;
use serde::{Deserialize, Serialize};

use crate::stored::{self, PRIVATE};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;

/// The digests of all that a server has said of one tool.
#[derive(Clone)]
pub struct ToolDigest {
    /// Of its title, description and input schema.
    pub text: String,
    /// Of its output schema and annotations. A pin may lack it, until the tool is listed again.
    pub extras: Option<String>,
}

/// `latest` is what the server listed last, for a client that calls without listing.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pinned: String,
    latest: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pinned_extras: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    latest_extras: Option<String>,
}

impl ToolDigest {
    /// Short enough to show.
    pub fn version(&self) -> String {
        format!(
            "{:.16}",
            sha256_hex(format!("{} {}", self.text, self.extras.as_deref().unwrap_or_default()).as_bytes())
        )
    }

    /// Stands for two tools that have one name.
    pub fn and(&self, twin: &Self) -> Self {
        let both = |one: &String, other: &String| sha256_hex(format!("{one}{other}").as_bytes());
        let extras = self.extras.as_ref().zip(twin.extras.as_ref()).map(|(one, other)| both(one, other));
        Self { text: both(&self.text, &twin.text), extras }
    }
}

impl Pin {
    pub fn new(ToolDigest { text, extras }: &ToolDigest) -> Self {
        Self {
            pinned: text.clone(),
            latest: text.clone(),
            pinned_extras: extras.clone(),
            latest_extras: extras.clone(),
        }
    }

    pub fn see(&mut self, listed: &ToolDigest) {
        self.latest = listed.text.clone();
        self.latest_extras = listed.extras.clone();
        self.pinned_extras = self.pinned_extras.take().or_else(|| listed.extras.clone());
    }

    pub fn approve(&mut self, edition: &ToolDigest) {
        self.pinned = edition.text.clone();
        self.pinned_extras = edition.extras.clone();
    }

    pub fn latest(&self) -> ToolDigest {
        ToolDigest { text: self.latest.clone(), extras: self.latest_extras.clone() }
    }

    pub fn has_text_of(&self, edition: &ToolDigest) -> bool {
        self.pinned == edition.text
    }

    pub fn holds(&self, edition: &ToolDigest) -> bool {
        self.has_text_of(edition) && (self.pinned_extras.is_none() || self.pinned_extras == edition.extras)
    }
}

pub type Tools = BTreeMap<String, Pin>;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    server: String,
    tools: Tools,
}

pub struct Pins {
    server: String,
    folder: PathBuf,
    file: PathBuf,
    kept: FileCache<Result<Tools, String>>,
}

impl Pins {
    pub fn new(data: &Path, server: &str) -> Self {
        let folder = data.join("tools");
        let file = folder.join(sha256_hex(server.as_bytes()) + ".json");
        Self { server: server.to_owned(), folder, file, kept: FileCache::new() }
    }

    pub fn current(&self) -> Arc<Result<Tools, String>> {
        self.kept.get(|| (self.read().map_err(|error| self.blame(&error)), vec![self.file.clone()]))
    }

    /// One process at a time. A file that does not load is left as it is.
    pub fn update(&self, change: impl FnOnce(&mut Tools)) -> Result<(), String> {
        let update = || -> Result<()> {
            create_private_dir(&self.folder)?;
            let lock = File::options().append(true).create(true).mode(PRIVATE).open(self.folder.join("lock"))?;
            lock.lock()?;
            let before = self.read()?;
            let mut stored = Stored { version: VERSION, server: self.server.clone(), tools: before.clone() };
            change(&mut stored.tools);
            if stored.tools != before {
                stored::write(&self.file, &serde_json::to_vec(&stored)?)?;
            }
            Ok(())
        };
        update().map_err(|error| self.blame(&error))
    }

    fn read(&self) -> Result<Tools> {
        let Some(json) = read::read_whole(&self.file, MAX_FILE_BYTES)? else { return Ok(Tools::new()) };
        Ok(stored::parse::<Stored>(&json, VERSION)?.tools)
    }

    fn blame(&self, error: &anyhow::Error) -> String {
        format!("{}: {error}", shown(&self.file))
    }
}
