//! The paths that a call has looked at before it acts, as in `[ -f .env ] || cp .env.example .env`.
//!
//! A test excuses the change that it guards, so it counts only if every path has made it.

use super::shared_map::SharedMap;
use crate::value::AbsPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tested {
    /// Whether it is there, with either answer.
    Existence,
    /// It may have been found missing, and was not found to be there.
    Absence,
    /// It was searched.
    Contents,
    /// It was removed with all below it, which settles the question as a test would.
    Removal,
}

#[derive(Clone, Debug, Default)]
pub struct TestedPaths(SharedMap<(AbsPath, Tested), ()>);

impl TestedPaths {
    pub fn insert(&mut self, path: AbsPath, tested: Tested) {
        self.0.insert((path, tested), ());
    }

    pub fn contains(&self, path: &AbsPath, tested: Tested) -> bool {
        self.0.get(&(path.to_owned(), tested)).is_some()
    }

    pub(super) fn join(&mut self, other: &Self) {
        for key in self.0.keys_missing_from(&other.0) {
            self.0.remove(&key);
        }
    }
}
