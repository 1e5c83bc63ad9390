//! What the call's earlier git commands have done.
//!
//! Most of it excuses a later loss: work that was added, committed or stashed. That counts only
//! where every path has done it. What was staged or configured can also do harm, and counts for
//! that if any path has.

use super::extend_distinct;
use super::shared_map::SharedMap;
use crate::state::definitions::Definitions;
use crate::state::revision::Revisions;
use crate::value::{AbsPath, Glob, SymStr, SymString};

#[derive(Clone, Debug, Default)]
pub struct GitState {
    /// Those that every path has added.
    pub worktrees: PathSet,
    /// Those that any path has.
    pub possible_worktrees: PathSet,
    /// The folders that the call may have cloned into, or made a repository of. One excuses a loss
    /// only if it was not there before, and then a path on which the clone failed has nothing in it
    /// to lose.
    pub new_repositories: Vec<AbsPath>,
    /// By their keys in lower case.
    settings: Definitions<SymString>,
    pub branch: CurrentBranch,
    /// What every path has added, and so would go with `reset --hard` until it is committed.
    pub added: PathSet,
    /// What any path has added. A commit leaves this alone, so that it stays cheap to join.
    pub ever_added: PathSet,
    /// What any path has named in a commit.
    pub ever_committed: PathSet,
    /// The contents of secret files that were added.
    pub exposed: Vec<SymString>,
    /// What was taken out of the index.
    pub unstaged: Vec<Pathspec>,
    pub revisions: Revisions,
    pub committed: SavedPaths,
    /// The call's own, with the newest last.
    stashes: Vec<Stash>,
    /// What every path has saved, though one may have committed it and another stashed it.
    saved_either_way: SavedPaths,
}

/// Files and folders, each with all that lies below it.
#[derive(Clone, Debug, Default)]
pub struct PathSet(SharedMap<AbsPath, ()>);

/// Paths at or below which git holds the work.
#[derive(Clone, Debug, Default)]
pub struct SavedPaths {
    pub tracked: PathSet,
    pub untracked: PathSet,
}

#[derive(Clone, Debug)]
pub enum Stash {
    Holds(SavedPaths),
    /// It holds nothing that the tree does not.
    Applied,
}

/// The files that a command's pathspecs pick, as absolute paths and globs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pathspec {
    pub paths: Vec<AbsPath>,
    pub globs: Vec<Glob>,
    pub excluded: Vec<Glob>,
}

/// Each branch that may be checked out. `None` is the one from before the call.
#[derive(Clone, Debug)]
pub struct CurrentBranch(pub Vec<Option<SymString>>);

impl Default for CurrentBranch {
    fn default() -> Self {
        Self(vec![None])
    }
}

impl PathSet {
    pub fn extend(&mut self, paths: &[AbsPath]) {
        for path in paths {
            if self.0.get(path).is_none() {
                self.0.insert(path.clone(), ());
            }
        }
    }

    pub fn extend_from(&mut self, other: &Self) {
        // Building on the larger set shares its buckets, which keeps the next join cheap.
        if other.0.len() > self.0.len() {
            let smaller = std::mem::replace(self, other.clone());
            return self.extend_from(&smaller);
        }
        self.extend(&other.0.keys_missing_from(&self.0));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &AbsPath> {
        self.0.iter().map(|(path, ())| path)
    }

    pub fn holds(&self, path: &AbsPath) -> bool {
        path.ancestors()
            .chain([path.machine_root()])
            .any(|folder| self.0.get(&folder).is_some())
    }

    /// Takes out whatever holds the path or lies below it.
    pub fn remove_overlapping(&mut self, path: &AbsPath) {
        for (own, ()) in self.0.clone().iter() {
            if own.is_within(path) || path.is_within(own) {
                self.0.remove(own);
            }
        }
    }

    fn intersect(&mut self, other: &Self) {
        if self.is_empty() || other.is_empty() {
            *self = Self::default();
            return;
        }
        let ours = self.clone();
        for path in ours.0.differing_keys(&other.0) {
            if ours.holds(&path) && other.holds(&path) {
                self.0.insert(path, ());
            } else {
                self.0.remove(&path);
            }
        }
    }
}

impl SavedPaths {
    fn join(&mut self, other: &Self) {
        self.tracked.intersect(&other.tracked);
        self.untracked.intersect(&other.untracked);
    }
}

impl Stash {
    fn join(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Holds(ours), Self::Holds(theirs)) => ours.join(theirs),
            (Self::Applied, Self::Applied) => {}
            // It can neither be relied on nor dropped without loss.
            _ => *self = Self::Holds(SavedPaths::default()),
        }
    }
}

impl GitState {
    /// Whether the changes to a tracked file are certainly in a commit or a stash.
    pub fn has_saved(&self, path: &AbsPath) -> bool {
        self.saved().any(|saved| saved.tracked.holds(path))
    }

    pub fn has_saved_untracked(&self, path: &AbsPath) -> bool {
        self.saved().any(|saved| saved.untracked.holds(path))
    }

    fn saved(&self) -> impl Iterator<Item = &SavedPaths> {
        let stashed = self.stashes.iter().filter_map(|stash| match stash {
            Stash::Holds(saved) => Some(saved),
            Stash::Applied => None,
        });
        stashed.chain([&self.committed, &self.saved_either_way])
    }

    fn all_saved(&self) -> SavedPaths {
        let mut all = self.committed.clone();
        for saved in self.saved() {
            all.tracked.extend_from(&saved.tracked);
            all.untracked.extend_from(&saved.untracked);
        }
        all
    }

    pub fn has_stash(&self) -> bool {
        !self.stashes.is_empty()
    }

    pub fn push_stash(&mut self, stash: Stash) {
        self.stashes.push(stash);
    }

    pub fn pop_stash(&mut self) -> Option<Stash> {
        self.saved_either_way = SavedPaths::default();
        self.stashes.pop()
    }

    pub fn configure(&mut self, key: &str, value: &SymStr) {
        self.settings.define(&key.to_lowercase(), value.to_owned());
    }

    /// The values that a setting may have. `None` is the stored one.
    pub fn configured(&self, key: &str) -> Vec<Option<SymString>> {
        self.settings.meanings(&key.to_lowercase())
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.saved_either_way = self.all_saved();
        self.saved_either_way.join(&other.all_saved());
        self.worktrees.intersect(&other.worktrees);
        self.possible_worktrees
            .extend_from(&other.possible_worktrees);
        extend_distinct(&mut self.new_repositories, &other.new_repositories);
        extend_distinct(&mut self.branch.0, &other.branch.0);
        self.added.intersect(&other.added);
        self.ever_added.extend_from(&other.ever_added);
        self.ever_committed.extend_from(&other.ever_committed);
        extend_distinct(&mut self.exposed, &other.exposed);
        self.unstaged
            .retain(|pathspec| other.unstaged.contains(pathspec));
        self.revisions.join(&other.revisions);
        self.committed.join(&other.committed);
        self.join_stashes(&other.stashes);

        self.settings.join(&other.settings);
    }

    /// Stashes are paired from the newest, since that is the one that a later command takes.
    fn join_stashes(&mut self, theirs: &[Stash]) {
        let unpaired = self.stashes.len().saturating_sub(theirs.len());
        self.stashes.drain(..unpaired);
        for (ours, theirs) in self.stashes.iter_mut().rev().zip(theirs.iter().rev()) {
            ours.join(theirs);
        }
    }
}
