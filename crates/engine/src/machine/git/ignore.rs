//! Ignore patterns, with each folder's file read when a path in it is first asked about.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gix_glob::pattern::Case;
use gix_ignore::Search;
use interlock_os::read;

use super::config::Config;
use super::on_disk;

const MAX_FILE_BYTES: u64 = 4 << 20;

pub struct Ignores {
    root: PathBuf,
    case: Case,
    /// The user's and the repository's excludes, which every `.gitignore` overrides.
    excludes: Search,
    by_folder: RefCell<HashMap<Vec<u8>, Search>>,
}

impl Ignores {
    pub fn new(root: &Path, common_dir: &Path, config: &Config) -> Self {
        Self {
            root: root.to_owned(),
            case: if config.flag("core.ignorecase") == Some(true) {
                Case::Fold
            } else {
                Case::Sensitive
            },
            excludes: patterns([config.excludes_file(root), common_dir.join("info/exclude")]),
            by_folder: RefCell::default(),
        }
    }

    /// Whether patterns exclude the path or a folder above it; nothing in such a folder can be
    /// taken back.
    pub fn exclude(&self, path: &[u8], is_folder: bool) -> bool {
        !path.is_empty()
            && (slashes(path).any(|end| self.name(&path[..end], true))
                || self.name(path, is_folder))
    }

    /// Whether patterns exclude this very path. The nearest file that mentions it decides.
    pub fn name(&self, path: &[u8], is_folder: bool) -> bool {
        let verdict = |search: &Search, path: &[u8]| {
            let found =
                search.pattern_matching_relative_path(path.into(), Some(is_folder), self.case)?;
            Some(!found.pattern.is_negative())
        };
        let mut by_folder = self.by_folder.borrow_mut();
        let nearest = slashes(path)
            .rev()
            .map(|slash| slash + 1)
            .chain([0])
            .find_map(|start| {
                let (folder, rest) = path.split_at(start);
                let search = by_folder.entry(folder.to_vec()).or_insert_with(|| {
                    // Git does not follow a link here.
                    patterns(
                        Some(on_disk(&self.root, folder).join(".gitignore"))
                            .filter(|file| !file.is_symlink()),
                    )
                });
                verdict(search, rest)
            });
        nearest
            .or_else(|| verdict(&self.excludes, path))
            .unwrap_or(false)
    }
}

fn slashes(path: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    (0..path.len()).filter(|at| path[*at] == b'/')
}

/// A file that cannot be read ignores nothing, which is the careful reading.
fn patterns(files: impl IntoIterator<Item = PathBuf>) -> Search {
    let mut search = Search::default();
    for file in files {
        if let Ok(Some(bytes)) = read::read_whole(&file, MAX_FILE_BYTES) {
            let _ = search.add_patterns_buffer(&bytes, file, None, Default::default());
        }
    }
    search
}
