//! The versions of an agent that have run a held call without asking. They get refusals until
//! `prove` passes on them.
//!
//! Each is an empty file, which a full disk still takes.

use std::path::PathBuf;
use std::{fs, io};

use interlock_os::write::create_private_dir;

/// It stands for every version.
const UNKNOWN_VERSION: &str = "unknown";

pub struct DroppedAsks {
    pub folder: PathBuf,
}

impl DroppedAsks {
    pub fn add(&self, version: Option<&str>) -> io::Result<()> {
        create_private_dir(&self.folder)?;
        fs::write(self.file(version), "")
    }

    /// A client whose version cannot be told may be any of them. Its version is looked up only if
    /// there are some.
    pub fn includes(&self, version: impl FnOnce() -> Option<String>) -> bool {
        let listed = self.versions();
        if listed.is_empty() {
            return false;
        }
        let Some(version) = version() else {
            return true;
        };
        listed
            .iter()
            .any(|name| *name == version || name == UNKNOWN_VERSION)
    }

    /// For a version that has passed a proof. That also answers for a client whose version could
    /// not be told.
    pub fn remove(&self, version: Option<&str>) -> io::Result<()> {
        for file in [self.file(version), self.file(None)] {
            match fs::remove_file(file) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn versions(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.retain(|name| is_version(name) || name == UNKNOWN_VERSION);
        names.sort();
        names
    }

    fn file(&self, version: Option<&str>) -> PathBuf {
        self.folder.join(
            version
                .filter(|version| is_version(version))
                .unwrap_or(UNKNOWN_VERSION),
        )
    }
}

/// Whether it is a client's version. Such a text is also safe as a file's name.
pub fn is_version(text: &str) -> bool {
    text.len() <= 40
        && text.starts_with(|first: char| first.is_ascii_digit())
        && text.matches('.').count() >= 2
        && text
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || ".-+".contains(letter))
}
