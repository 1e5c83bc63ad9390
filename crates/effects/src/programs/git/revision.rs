//! Revisions, translated past what the call has done so far into names that the repository on disk knows.

use std::collections::BTreeMap;

use super::selection::Pathspec;
use crate::value::holes;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Revision {
    Named(String),
    Unknown,
}

impl Revision {
    /// The commit that was checked out before the call.
    pub fn original_head() -> Self {
        Self::Named("HEAD".to_owned())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Named(text) => Some(text),
            Self::Unknown => None,
        }
    }

    /// `steps` are such as `^` and `~2`.
    pub fn ancestor(&self, steps: &str) -> Self {
        self.text().map_or(Self::Unknown, |text| Self::Named(format!("{text}{steps}")))
    }

    pub fn merge_base(&self, other: &Self) -> Self {
        other.text().map_or(Self::Unknown, |other| self.ancestor(&format!("...{other}")))
    }
}

/// How the call has moved `HEAD`, branches and the index.
#[derive(Debug, Default)]
pub(super) struct Revisions {
    /// The call's own commits are left out, so this is the commit on which they build.
    head: Option<Revision>,
    previous: Option<Revision>,
    branches: BTreeMap<String, Revision>,
    has_new_commit: bool,
    /// The files whose entries in the index were set from a revision, with the worktree left as it was.
    pub index_resets: Vec<(Pathspec, Revision)>,
}

impl Revisions {
    pub fn head(&self) -> Revision {
        self.head.clone().unwrap_or_else(Revision::original_head)
    }

    pub fn has_new_commit(&self) -> bool {
        self.has_new_commit
    }

    pub fn translate(&self, word: &str) -> Revision {
        if !holes::is_known(word) {
            return Revision::Unknown;
        }
        let word = holes::plain(word);
        let (start, steps) = word.split_at(word.find(['~', '^']).unwrap_or(word.len()));
        let has_moved = self.head.is_some() || self.has_new_commit;
        let start = match start {
            "HEAD" | "@" if self.has_new_commit && !steps.is_empty() => Revision::Unknown,
            "HEAD" | "@" => self.head(),
            "-" | "@{-1}" => self.previous.clone().unwrap_or_else(|| Revision::Named("@{-1}".to_owned())),
            _ if has_moved && (start.starts_with("HEAD@") || start.starts_with('@')) => Revision::Unknown,
            "ORIG_HEAD" if has_moved => Revision::Unknown,
            name => self.branches.get(name).cloned().unwrap_or_else(|| Revision::Named(name.to_owned())),
        };
        start.ancestor(steps)
    }

    pub fn note_commit(&mut self) {
        self.has_new_commit = true;
    }

    pub fn note_branch(&mut self, name: &str, start: Revision) {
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
