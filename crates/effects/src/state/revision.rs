//! Revisions, translated past what the call has done so far into names that the repository on disk
//! knows.
//!
//! The host can only read the repository as it was. After `git checkout x`, `HEAD` must therefore
//! be asked for as `x`.

use std::collections::BTreeMap;

use crate::state::git::Pathspec;
use crate::value::{SymStr, SymString, sym};

/// More names than this for one revision are not followed.
const MAX_NAMES: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Revision {
    /// One name for each path through the code.
    OneOf(Vec<SymString>),
    Unknown,
}

impl Revision {
    pub fn named(name: &SymStr) -> Self {
        Self::OneOf(vec![name.to_owned()])
    }

    /// The commit that was checked out before the call.
    pub fn original_head() -> Self {
        Self::named(sym("HEAD"))
    }

    /// None for a revision that is unknown.
    pub fn names(&self) -> &[SymString] {
        match self {
            Self::OneOf(names) => names,
            Self::Unknown => &[],
        }
    }

    /// `steps` are such as `^` and `~2`.
    pub fn ancestor(&self, steps: &SymStr) -> Self {
        Self::one_of(self.names().iter().map(|name| sym![name, steps]).collect())
    }

    pub fn merge_base(&self, other: &Self) -> Self {
        let mut names = Vec::new();
        for theirs in other.names() {
            names.extend(self.names().iter().map(|ours| sym![ours, "...", theirs]));
        }
        Self::one_of(names)
    }

    fn one_of(names: Vec<SymString>) -> Self {
        if (1..=MAX_NAMES).contains(&names.len()) {
            Self::OneOf(names)
        } else {
            Self::Unknown
        }
    }

    fn joined(self, other: &Self) -> Self {
        let (Self::OneOf(mut names), Self::OneOf(theirs)) = (self, other) else {
            return Self::Unknown;
        };
        super::extend_distinct(&mut names, theirs);
        Self::one_of(names)
    }
}

/// How the call has moved `HEAD`, branches and the index.
#[derive(Clone, Debug, Default)]
pub struct Revisions {
    /// The call's own commits are left out, so this is the commit on which they build.
    head: Option<Revision>,
    previous: Option<Revision>,
    branches: BTreeMap<SymString, Revision>,
    has_new_commit: bool,
    /// The files whose entries in the index were set from a revision, with the worktree left as it
    /// was.
    pub index_resets: Vec<(Pathspec, Revision)>,
}

impl Revisions {
    pub fn head(&self) -> Revision {
        self.head.clone().unwrap_or_else(Revision::original_head)
    }

    fn previous(&self) -> Revision {
        self.previous
            .clone()
            .unwrap_or_else(|| Revision::named(sym("@{-1}")))
    }

    fn branch(&self, name: &SymStr) -> Revision {
        self.branches
            .get(name)
            .cloned()
            .unwrap_or_else(|| Revision::named(name))
    }

    pub(super) fn join(&mut self, other: &Self) {
        if self.head != other.head {
            self.head = Some(self.head().joined(&other.head()));
        }
        if self.previous != other.previous {
            self.previous = Some(self.previous().joined(&other.previous()));
        }
        let names: Vec<SymString> = self
            .branches
            .keys()
            .chain(other.branches.keys())
            .cloned()
            .collect();
        for name in names {
            let joined = self.branch(&name).joined(&other.branch(&name));
            self.branches.insert(name, joined);
        }
        self.has_new_commit |= other.has_new_commit;
        super::extend_distinct(&mut self.index_resets, &other.index_resets);
    }

    pub fn has_new_commit(&self) -> bool {
        self.has_new_commit
    }

    pub fn translate(&self, word: &SymStr) -> Revision {
        if !word.is_known() {
            return Revision::Unknown;
        }
        let word = word.without_globs();
        let (start, steps) = word.split_at(word.find(['~', '^']).unwrap_or(word.len()));
        let has_moved = self.head.is_some() || self.has_new_commit;
        let start = match start.as_str() {
            "HEAD" | "@" if self.has_new_commit && !steps.is_empty() => Revision::Unknown,
            "HEAD" | "@" => self.head(),
            "-" | "@{-1}" => self.previous(),
            _ if has_moved && (start.starts_with("HEAD@") || start.starts_with('@')) => {
                Revision::Unknown
            }
            "ORIG_HEAD" if has_moved => Revision::Unknown,
            _ => self.branch(start),
        };
        start.ancestor(steps)
    }

    pub fn note_commit(&mut self) {
        self.has_new_commit = true;
    }

    pub fn note_branch(&mut self, name: &SymStr, start: Revision) {
        self.branches.insert(name.to_owned(), start);
    }

    pub fn note_reset(&mut self, revision: Revision) {
        if revision != self.head() {
            self.head = Some(revision);
        }
    }

    pub fn note_switch(&mut self, revision: Revision) {
        self.previous = Some(self.head());
        self.note_reset(revision);
    }
}
