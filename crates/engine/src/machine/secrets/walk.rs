//! Walks a tree for the files that may hold credentials, and lists again only the folders that have
//! changed.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use interlock_core::secrets::paths::{Naming, is_env_file, naming};
use interlock_os::metadata;
use serde::{Deserialize, Serialize};

/// For all the walks of one call.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_TIME: Duration = Duration::from_secs(3);
/// File times are coarse, so a folder that has just changed could change again unseen.
const SETTLING: Duration = Duration::from_secs(2);

/// Below the tops of all folders of build output, this many entries are looked at for env files,
/// nearest first.
const MAX_ENTRIES_IN_OUTPUT: usize = 2000;

/// Only tools fill these.
#[rustfmt::skip]
const TOOL_FOLDERS: &[&str] = &[
    ".git", "node_modules", "site-packages", ".venv", "__pycache__", ".tox", ".mypy_cache",
    ".pytest_cache", ".ruff_cache", ".parcel-cache", ".pnpm-store", ".rustup", ".npm",
    "bower_components", "DerivedData",
];
/// These can hold a person's files too, so they count as build output only where git ignores them.
#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    "build", "dist", "target", "out", "vendor", "venv", "_build", "bin", "obj", "deps", "coverage",
    "Pods", ".gradle", ".terraform", ".yarn", ".next", ".nuxt", ".cache", ".turbo", ".svelte-kit",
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
        Self {
            entries: Cell::new(entries),
            deadline: Cell::new(None),
        }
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
            let deadline = self
                .deadline
                .get()
                .unwrap_or_else(|| Instant::now() + MAX_TIME);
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
    /// The folders deep in build output. Other people's packages bring test keys, so only env files
    /// count there.
    in_output: BTreeSet<String>,
    /// How many folders had to be listed.
    pub listed: usize,
}

impl Walk {
    /// Nearest first. Build output comes last, with a small budget of its own, and what that misses
    /// is no gap.
    pub fn of(
        root: &str,
        earlier: &Folders,
        budget: &Budget,
        is_ignored: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut walk = Self::default();
        let mut pending = VecDeque::from([(root.to_owned(), Depth::Whole)]);
        let mut in_output = VecDeque::new();
        while let Some((path, depth)) = pending.pop_front() {
            let Some(folder) = walk.look_at(&path, earlier, budget) else {
                if depth == Depth::Whole {
                    walk.unsearched.push(path);
                }
                continue;
            };
            for name in &folder.folders {
                let inner = join(&path, name);
                if depth == Depth::Top {
                    if !is_tool_folder(&path) {
                        in_output.push_back(inner);
                    }
                } else if name.contains(char::REPLACEMENT_CHARACTER) {
                    walk.unsearched.push(inner);
                } else if !["/proc", "/sys", "/dev"].contains(&inner.as_str()) {
                    let depth = if is_build_output(&inner, is_ignored) {
                        Depth::Top
                    } else {
                        Depth::Whole
                    };
                    pending.push_back((inner, depth));
                }
            }
            walk.folders.insert(path, folder);
        }
        walk.go_into_output(in_output, earlier);
        walk
    }

    fn go_into_output(&mut self, mut pending: VecDeque<String>, earlier: &Folders) {
        let budget = Budget::of(MAX_ENTRIES_IN_OUTPUT);
        while let Some(path) = pending.pop_front() {
            if is_tool_folder(&path) {
                continue;
            }
            let Some(folder) = self.look_at(&path, earlier, &budget) else {
                return;
            };
            pending.extend(folder.folders.iter().map(|name| join(&path, name)));
            self.in_output.insert(path.clone());
            self.folders.insert(path, folder);
        }
    }

    /// None if the budget does not reach. A folder that cannot be read is empty, to the agent's
    /// commands too.
    fn look_at(&mut self, path: &str, earlier: &Folders, budget: &Budget) -> Option<Folder> {
        if !budget.spend_one() {
            return None;
        }
        let stamp = stamp(path);
        if let Some(folder) = earlier
            .get(path)
            .filter(|folder| stamp.is_some() && folder.stamp == stamp)
        {
            // Or each walk of build output would reach further than the last.
            return (0..folder.folders.len())
                .all(|_| budget.spend_one())
                .then(|| folder.clone());
        }
        self.listed += 1;
        Some(Folder {
            stamp,
            ..Folder::list(path, budget)?
        })
    }

    pub fn files(&self) -> impl Iterator<Item = String> {
        self.folders.iter().flat_map(|(path, folder)| {
            folder
                .files_in(path)
                .filter(|file| !self.in_output.contains(path) || is_env_file(file))
        })
    }

    pub fn links(&self) -> impl Iterator<Item = String> {
        let folders = self
            .folders
            .iter()
            .filter(|(path, _)| !self.in_output.contains(*path));
        folders.flat_map(|(path, folder)| folder.links.iter().map(|name| join(path, name)))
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
            let Ok(kind) = entry.file_type() else {
                continue;
            };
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
    is_tool_folder(folder) || (OUTPUT_FOLDERS.contains(&name(folder)) && is_ignored(folder))
}

fn is_tool_folder(folder: &str) -> bool {
    TOOL_FOLDERS.contains(&name(folder))
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The time of the last change to the inode, which unlike the other times cannot be set back.
fn stamp(folder: &str) -> Option<(u64, i64)> {
    let folder = fs::metadata(folder).ok()?;
    let changed = metadata::changed_at(&folder);
    let has_settled = UNIX_EPOCH + changed + SETTLING < SystemTime::now();
    has_settled.then_some((
        metadata::id(&folder).inode,
        changed.as_nanos().try_into().ok()?,
    ))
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
        let output: Vec<String> = (0..200)
            .map(|number| format!("build/cache/{number}/a.o"))
            .collect();
        let mut files: Vec<&str> = output.iter().map(String::as_str).collect();
        files.extend([
            "a/b/c/d/e/.env",
            "build/.env",
            "vendor/acme/.env",
            "vendor/acme/test.key",
        ]);
        let (_scratch, root) = tree(&files);

        let walk = Walk::of(&root, &Folders::new(), &Budget::of(50), &|_| true);
        assert_eq!(
            walk.files().collect::<Vec<_>>(),
            ["a/b/c/d/e/.env", "build/.env", "vendor/acme/.env"].map(|file| join(&root, file))
        );
        assert_eq!(walk.unsearched, [""; 0]);

        let as_source = Walk::of(&root, &Folders::new(), &Budget::of(50), &|_| false);
        assert!(
            as_source.unsearched.contains(&join(&root, "build/cache")),
            "{as_source:?}"
        );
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
