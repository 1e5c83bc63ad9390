//! What lies in the worktree without being tracked.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use gix_index::{Entry, State};
use interlock_effects::UntrackedPath;

use super::{Repo, as_prefix, entries_among, on_disk, parallel};
use crate::machine::budget::Budget;

struct Found<'a> {
    /// The index's entries at or below it.
    tracked: &'a [Entry],
    path: Vec<u8>,
    is_folder: bool,
    /// By a folder above it, until it has been looked at.
    is_ignored: bool,
}

impl Repo {
    /// An ignored folder, or a repository within this one, is one entry and is not entered.
    pub fn untracked(&self, under: &str, budget: &Budget) -> Option<Vec<UntrackedPath>> {
        let index = self.index()?;
        let ignores = self.ignores();
        let is_folder = match self.root.join(under).symlink_metadata() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Some(Vec::new());
            }
            other => other.ok()?.is_dir(),
        };
        let in_ignored_folder = under
            .rsplit_once('/')
            .is_some_and(|(above, _)| ignores.exclude(above.as_bytes(), true));
        let top = Found::unless_tracked(
            index,
            index.entries(),
            under.into(),
            is_folder,
            in_ignored_folder,
        );
        let mut level = Vec::from_iter(top);
        let mut untracked = Vec::new();
        while !level.is_empty() {
            let mut folders = Vec::new();
            for found in level {
                let path = &found.path;
                let is_root = found.path.is_empty();
                let ignored = found.is_ignored || (!is_root && ignores.name(path, found.is_folder));
                let is_closed = || ignored || on_disk(&self.root, path).join(".git").exists();
                if !found.is_folder || (found.tracked.is_empty() && !is_root && is_closed()) {
                    untracked.push(UntrackedPath {
                        path: self.absolute(path),
                        ignored,
                    });
                } else {
                    folders.push(Found {
                        is_ignored: ignored,
                        ..found
                    });
                }
            }
            let root = &self.root;
            let files = folders.iter().map(|folder| folder.tracked.len()).sum();
            let looks = AtomicUsize::new(0);
            let allowed = budget.looks_left();
            let listed = parallel::each(&folders, files, |folder| {
                folder.list(root, index, &looks, allowed)
            });
            if !budget.looked(looks.into_inner()) {
                return None;
            }
            level = listed?
                .into_iter()
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect();
        }
        untracked.sort_by(|one, other| one.path.cmp(&other.path));
        Some(untracked)
    }
}

impl<'a> Found<'a> {
    fn unless_tracked(
        index: &State,
        among: &'a [Entry],
        path: Vec<u8>,
        is_folder: bool,
        is_ignored: bool,
    ) -> Option<Self> {
        let tracked = entries_among(index, among, &path);
        let is_it =
            |entry: &Entry| *entry.path(index) == path && (!is_folder || entry.mode.is_submodule());
        (!tracked.first().is_some_and(is_it)).then_some(Self {
            tracked,
            path,
            is_folder,
            is_ignored,
        })
    }

    /// A folder's contents but for tracked files. None if it cannot be read, or `looks` would pass
    /// `allowed`.
    fn list(
        &self,
        root: &Path,
        index: &State,
        looks: &AtomicUsize,
        allowed: usize,
    ) -> Option<Vec<Self>> {
        let room = allowed.checked_sub(looks.load(Ordering::Relaxed))?;
        let prefix = as_prefix(&self.path);
        let mut found = Vec::new();
        let mut count = 0;
        for entry in on_disk(root, &self.path).read_dir().ok()?.take(room + 1) {
            let entry = entry.ok()?;
            let name = entry.file_name();
            let kind = entry.file_type().ok()?;
            count += 1;
            if name != ".git" && (kind.is_dir() || kind.is_file() || kind.is_symlink()) {
                let path = [&prefix, name.as_encoded_bytes()].concat();
                found.extend(Self::unless_tracked(
                    index,
                    self.tracked,
                    path,
                    kind.is_dir(),
                    self.is_ignored,
                ));
            }
        }
        looks.fetch_add(count, Ordering::Relaxed);
        Some(found)
    }
}
