//! What the last walk of a project found. It holds paths alone, and may be deleted.
//!
//! The first line names the secret files, so that a call can read those without the rest. The
//! second has the folders.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use interlock_os::read;
use interlock_os::write::write_private;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Durability, document};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Head {
    version: u32,
    /// Another release may take other names for secrets.
    release: String,
    files: Vec<String>,
}

pub struct SecretIndex(PathBuf);

impl SecretIndex {
    pub(crate) fn at(file: PathBuf) -> Self {
        Self(file)
    }

    /// None if there is no index that this release can use.
    pub fn files(&self) -> Option<Vec<String>> {
        Some(self.open()?.0)
    }

    pub fn files_and_folders<F: DeserializeOwned>(&self) -> Option<(Vec<String>, F)> {
        let (files, mut rest) = self.open()?;
        let mut json = String::new();
        rest.read_to_string(&mut json).ok()?;
        Some((files, serde_json::from_str(&json).ok()?))
    }

    fn open(&self) -> Option<(Vec<String>, impl Read)> {
        let mut reader = BufReader::new(read::open_regular(&self.0).ok()?).take(MAX_BYTES);
        let mut line = String::new();
        reader.read_line(&mut line).ok()?;
        let head: Head = document::parse(line.as_bytes(), VERSION).ok()?;
        (head.release == env!("CARGO_PKG_VERSION")).then_some((head.files, reader))
    }

    pub fn save(&self, files: Vec<String>, folders: &impl Serialize) -> std::io::Result<()> {
        let head = Head {
            version: VERSION,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            files,
        };
        let text = format!(
            "{}\n{}\n",
            serde_json::to_string(&head)?,
            serde_json::to_string(folders)?
        );
        write_private(&self.0, text.as_bytes(), Durability::Buffered)
    }
}
