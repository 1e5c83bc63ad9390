//! The real disk and environment, for the checks in `interlock-agents`.

use std::path::{Path, PathBuf};

use interlock_agents::health::Machine;
use interlock_os::read;

/// Claude Code's state file grows with every project.
const MAX_FILE_BYTES: u64 = 32 << 20;

pub struct Disk;

impl Machine for Disk {
    fn read(&self, file: &Path) -> Result<Option<String>, String> {
        let bytes = read::read_whole(file, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
        if bytes.as_deref().is_some_and(is_utf16) {
            return Err("it is UTF-16; save it as UTF-8".to_owned());
        }
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut entries: Vec<PathBuf> = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        entries.sort();
        entries
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        read::resolve(path).unwrap_or_else(|_| path.to_owned())
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|value| !value.is_empty())
    }
}

/// By its mark, or by the zero in a first letter that is ASCII.
fn is_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 1..=255, ..] | [1..=255, 0, ..]
    )
}
