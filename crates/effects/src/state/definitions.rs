//! Names that the call gives a meaning: functions, aliases and git's settings.
//!
//! A name that only one path defines may still mean what it did before, such as the program.

use std::rc::Rc;

use super::shared_map::SharedMap;
use crate::lang::shell::tree::Statement;

/// What each name can mean. `None` is what it meant before the call.
#[derive(Clone, Debug)]
pub struct Definitions<T>(SharedMap<String, Vec<Option<T>>>);

/// Two bodies are the same if they come from one definition.
#[derive(Clone, Debug)]
pub struct FunctionBody(pub Rc<Statement>);

impl PartialEq for FunctionBody {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Default for Definitions<T> {
    fn default() -> Self {
        Self(SharedMap::default())
    }
}

impl<T: Clone + PartialEq> Definitions<T> {
    pub fn define(&mut self, name: &str, meaning: T) {
        self.0.insert(name.to_owned(), vec![Some(meaning)]);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn meanings(&self, name: &str) -> Vec<Option<T>> {
        self.0.get(name).cloned().unwrap_or_else(|| vec![None])
    }

    pub(super) fn join(&mut self, other: &Self) {
        for name in self.0.differing_keys(&other.0) {
            let mut meanings = self.meanings(&name);
            super::extend_distinct(&mut meanings, &other.meanings(&name));
            self.0.insert(name, meanings);
        }
    }
}
