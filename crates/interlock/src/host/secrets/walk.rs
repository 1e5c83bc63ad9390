//! Walks a tree for the files that may hold credentials, and lists again only the folders that have changed.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use interlock_core::secrets::paths::{Naming, naming};
use serde::{Deserialize, Serialize};

/// For all the walks of one call.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_TIME: Duration = Duration::from_secs(3);
/// File times are coarse, so a folder that has just changed could change again unseen.
const SETTLING: Duration = Duration::from_secs(2);

/// Only tools fill these.
#[rustfmt::skip]
const TOOL_FOLDERS: &[&str] = &[
    ".git", "node_modules", "site-packages", ".venv", "__pycache__", ".next", ".nuxt", ".cache", ".tox", ".mypy_cache",
    ".pytest_cache", ".ruff_cache", ".turbo", ".parcel-cache", ".svelte-kit", ".pnpm-store", ".rustup", ".npm",
    "bower_components", "DerivedData",
];
/// These can be source too, so they count as build output only where git ignores them.
#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    "build", "dist", "target", "out", "vendor", "venv", "_build", "bin", "obj", "deps", "coverage", "Pods", ".gradle",
    ".terraform", ".yarn",
];

/// What one folder holds, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Folder {
    /// Its inode, and the time of its last change in nanoseconds. None if it must be listed again.
    #[serde(skip_serializing_if = "Option::is_none")]
    stamp: Option<(u64, i64)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    folders: Vec<String>,
    /// Those whose names say that they may hold credentials.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    /// Those under an ordinary name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<String>,
}

/// By absolute path.
pub type Folders = BTreeMap<String, Folder>;

pub struct Budget {
    entries: Cell<usize>,
    deadline: Cell<Option<Instant>>,
}

impl Budget {
    pub fn new() -> Self {
        Self::of(MAX_ENTRIES)
    }

    pub fn of(entries: usize) -> Self {
        Self { entries: Cell::new(entries), deadline: Cell::new(None) }
    }

    pub fn renew(&self) {
        self.entries.set(MAX_ENTRIES);
        self.deadline.set(None);
    }

    /// False once it has run out. The time counts from the first use.
    fn spend_one(&self) -> bool {
        let left = self.entries.get();
        self.entries.set(left.saturating_sub(1));
        // Asking for the time costs more than an entry does.
        if left.is_multiple_of(256) {
            let deadline = self.deadline.get().unwrap_or_else(|| Instant::now() + MAX_TIME);
            self.deadline.set(Some(deadline));
            if Instant::now() > deadline {
                self.entries.set(0);
            }
        }
        left > 0
    }
}

#[derive(Debug, Default)]
pub struct Walk {
    pub folders: Folders,
    pub unsearched: Vec<String>,
    /// How many folders had to be listed.
    pub listed: usize,
}

impl Walk {
    /// Nearest first. Of build output only the top is listed, where a build leaves its copy of an env file.
    pub fn of(root: &str, earlier: &Folders, budget: &Budget, is_ignored: &dyn Fn(&str) -> bool) -> Self {
        let mut walk = Self::default();
        let mut pending = VecDeque::from([(root.to_owned(), Depth::Whole)]);
        while let Some((path, depth)) = pending.pop_front() {
            let Some(folder) = walk.look_at(&path, earlier, budget) else {
                walk.unsearched.extend((depth == Depth::Whole).then_some(path));
                continue;
            };
            for name in folder.folders.iter().filter(|_| depth == Depth::Whole) {
                let inner = join(&path, name);
                if name.contains(char::REPLACEMENT_CHARACTER) {
                    walk.unsearched.push(inner);
                } else if !["/proc", "/sys", "/dev"].contains(&inner.as_str()) {
                    let depth = if is_build_output(&inner, is_ignored) { Depth::Top } else { Depth::Whole };
                    pending.push_back((inner, depth));
                }
            }
            walk.folders.insert(path, folder);
        }
        walk
    }

    /// None if the budget does not reach. A folder that cannot be read is empty, to the agent's commands too.
    fn look_at(&mut self, path: &str, earlier: &Folders, budget: &Budget) -> Option<Folder> {
        if !budget.spend_one() {
            return None;
        }
        let stamp = stamp(path);
        if let Some(folder) = earlier.get(path).filter(|folder| stamp.is_some() && folder.stamp == stamp) {
            return Some(folder.clone());
        }
        self.listed += 1;
        Some(Folder { stamp, ..Folder::list(path, budget)? })
    }

    pub fn files(&self) -> impl Iterator<Item = String> {
        self.folders.iter().flat_map(|(path, folder)| folder.files_in(path))
    }

    pub fn links(&self) -> impl Iterator<Item = String> {
        self.folders.iter().flat_map(|(path, folder)| folder.links.iter().map(|name| join(path, name)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Whole,
    Top,
}

impl Folder {
    pub fn list(path: &str, budget: &Budget) -> Option<Self> {
        let mut folder = Self::default();
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if !budget.spend_one() {
                return None;
            }
            let Ok(kind) = entry.file_type() else { continue };
            let name = entry.file_name().to_string_lossy().into_owned();
            if kind.is_dir() {
                folder.folders.push(name);
            } else if naming(&join(path, &name)) != Naming::Ordinary {
                folder.files.push(name);
            } else if kind.is_symlink() {
                folder.links.push(name);
            }
        }
        Some(folder)
    }

    pub fn files_in(&self, path: &str) -> impl Iterator<Item = String> {
        self.files.iter().map(move |name| join(path, name))
    }
}

pub fn is_build_output(folder: &str, is_ignored: &dyn Fn(&str) -> bool) -> bool {
    let name = folder.rsplit('/').next().unwrap_or(folder);
    TOOL_FOLDERS.contains(&name) || (OUTPUT_FOLDERS.contains(&name) && is_ignored(folder))
}

/// The time of the last change to the inode, which unlike the other times cannot be set back.
fn stamp(folder: &str) -> Option<(u64, i64)> {
    let metadata = fs::metadata(folder).ok()?;
    let changed = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    let has_settled = UNIX_EPOCH + changed + SETTLING < SystemTime::now();
    has_settled.then_some((metadata.ino(), changed.as_nanos().try_into().ok()?))
}

fn join(folder: &str, name: &str) -> String {
    [folder.trim_end_matches('/'), "/", name].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[&str]) -> (tempfile::TempDir, String) {
        let scratch = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| scratch.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let root = scratch.path().to_str().unwrap().to_owned();
        (scratch, root)
    }

    #[test]
    fn build_output_takes_none_of_the_budget_and_is_no_gap() {
        let output: Vec<String> = (0..200).map(|number| format!("build/cache/{number}/a.o")).collect();
        let mut files: Vec<&str> = output.iter().map(String::as_str).collect();
        files.extend(["a/b/c/d/e/.env", "build/.env"]);
        let (_scratch, root) = tree(&files);

        let walk = Walk::of(&root, &Folders::new(), &Budget::of(50), &|_| true);
        assert_eq!(walk.files().collect::<Vec<_>>(), [join(&root, "a/b/c/d/e/.env"), join(&root, "build/.env")]);
        assert_eq!(walk.unsearched, [""; 0]);

        let as_source = Walk::of(&root, &Folders::new(), &Budget::of(50), &|_| false);
        assert!(as_source.unsearched.contains(&join(&root, "build/cache")), "{as_source:?}");
    }

    #[test]
    fn only_a_folder_that_has_changed_is_listed_again() {
        let (scratch, root) = tree(&["a/b/c.rs", "d/e.rs"]);
        let walk = |earlier: &Folders| Walk::of(&root, earlier, &Budget::new(), &|_| false);
        std::thread::sleep(SETTLING + Duration::from_millis(100));
        let first = walk(&Folders::new());
        assert_eq!((first.listed, walk(&first.folders).listed), (4, 0));

        fs::write(scratch.path().join("a/b/.env"), "").unwrap();
        let second = walk(&first.folders);
        assert_eq!((second.listed, second.files().count()), (1, 1));
    }
}
