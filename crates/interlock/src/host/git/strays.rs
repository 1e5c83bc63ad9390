//! What lies in the worktree without being tracked.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use gix_index::Entry;
use interlock_effects::Stray;

use super::{Repo, as_prefix, entries_among, on_disk};
use crate::host::budget::Budget;

struct Found<'a> {
    /// The index's entries for the folder that it is in.
    among: &'a [Entry],
    path: Vec<u8>,
    is_folder: bool,
    in_ignored_folder: bool,
}

impl Repo {
    /// An ignored folder, or a repository within this one, is one stray and is not entered.
    pub fn strays(&self, under: &str, budget: &Budget) -> Option<Vec<Stray>> {
        let (index, ignores) = (self.index()?, self.ignores());
        let is_folder = match self.root.join(under).symlink_metadata() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Some(Vec::new());
            }
            other => other.ok()?.is_dir(),
        };
        let in_ignored_folder =
            under.rsplit_once('/').is_some_and(|(above, _)| ignores.exclude(above.as_bytes(), true));
        let mut waiting = vec![Found { among: index.entries(), path: under.into(), is_folder, in_ignored_folder }];
        let mut strays = Vec::new();
        while let Some(Found { among, path, is_folder, in_ignored_folder }) = waiting.pop() {
            let among = entries_among(index, among, &path);
            let tracked = among.first();
            if tracked.is_some_and(|entry| *entry.path(index) == path && (!is_folder || entry.mode.is_submodule())) {
                continue;
            }
            let is_root = path.is_empty();
            let ignored = in_ignored_folder || (!is_root && ignores.name(&path, is_folder));
            let folder = on_disk(&self.root, &path);
            if !is_folder || (tracked.is_none() && !is_root && (ignored || folder.join(".git").exists())) {
                strays.push(Stray { path: self.absolute(&path), ignored });
                continue;
            }
            let prefix = as_prefix(&path);
            for entry in folder.read_dir().ok()? {
                let entry = entry.ok().filter(|_| budget.look())?;
                let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
                if name != ".git" && (kind.is_dir() || kind.is_file() || kind.is_symlink()) {
                    let path = [&prefix, name.as_bytes()].concat();
                    waiting.push(Found { among, path, is_folder: kind.is_dir(), in_ignored_folder: ignored });
                }
            }
        }
        strays.sort_by(|one, other| one.path.cmp(&other.path));
        Some(strays)
    }
}
