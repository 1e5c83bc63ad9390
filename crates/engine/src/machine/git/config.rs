//! The user's and the repository's git config, as one list in which later entries win.

use std::path::{Path, PathBuf};

use gix_config::file::Metadata;
use interlock_os::read;
use interlock_store::absolute_variable;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Includes can form a loop.
const MAX_FILES: usize = 32;

pub struct Config {
    home: PathBuf,
    entries: Vec<(String, String)>,
    files_read: usize,
}

impl Config {
    pub fn load(home: &Path, common_dir: &Path, git_dir: &Path) -> Self {
        let mut config = Self {
            home: home.to_owned(),
            entries: Vec::new(),
            files_read: 0,
        };
        for file in [
            config.user_folder().join("config"),
            home.join(".gitconfig"),
            common_dir.join("config"),
        ] {
            config.read(&file);
        }
        if config.flag("extensions.worktreeconfig") == Some(true) {
            config.read(&git_dir.join("config.worktree"));
        }
        config
    }

    /// Names are as `git config --list` prints them.
    pub fn entries(&self) -> &[(String, String)] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.entries
            .iter()
            .rev()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        Some(matches!(
            self.get(name)?.to_lowercase().as_str(),
            "true" | "yes" | "on" | "1"
        ))
    }

    pub fn hash(&self) -> gix_hash::Kind {
        self.get("extensions.objectformat")
            .and_then(|name| name.parse().ok())
            .unwrap_or(gix_hash::Kind::Sha1)
    }

    pub fn excludes_file(&self, root: &Path) -> PathBuf {
        self.get("core.excludesfile").map_or_else(
            || self.user_folder().join("ignore"),
            |file| self.path(root, file),
        )
    }

    fn user_folder(&self) -> PathBuf {
        absolute_variable("XDG_CONFIG_HOME")
            .unwrap_or_else(|| self.home.join(".config"))
            .join("git")
    }

    fn path(&self, base: &Path, value: &str) -> PathBuf {
        value
            .strip_prefix("~/")
            .map_or_else(|| base.join(value), |rest| self.home.join(rest))
    }

    /// Includes are followed here, not by the library, which would wait on a FIFO.
    fn read(&mut self, file: &Path) {
        self.files_read += 1;
        let Ok(Some(bytes)) = read::read_whole(file, MAX_FILE_BYTES) else {
            return;
        };
        let Ok(parsed) =
            gix_config::File::from_bytes_no_includes(&bytes, Metadata::api(), Default::default())
        else {
            return;
        };
        for section in parsed.sections() {
            let header = section.header();
            let subsection = header
                .subsection_name()
                .map(|name| format!(".{name}"))
                .unwrap_or_default();
            let mut keys: Vec<String> = section
                .value_names()
                .map(|key| key.to_lowercase())
                .collect();
            keys.sort();
            keys.dedup();
            for key in keys {
                let name = format!(
                    "{}{subsection}.{key}",
                    header.name().to_string().to_lowercase()
                );
                let is_bare = section.value_implicit(&key) == Some(None);
                for value in section.values(&key) {
                    let value = if is_bare {
                        "true".to_owned()
                    } else {
                        value.to_string()
                    };
                    let included = (name == "include.path")
                        .then(|| self.path(file.parent().unwrap_or(file), &value));
                    self.entries.push((name.clone(), value));
                    if let Some(included) = included
                        && self.files_read < MAX_FILES
                    {
                        self.read(&included);
                    }
                }
            }
        }
    }
}
