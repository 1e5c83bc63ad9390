//! A shell's variables. After a join, each may have the value from either path.

use std::rc::Rc;

use super::array::Array;
use super::shared_map::SharedMap;
use crate::value::holes::Holes;

pub type Variables = SharedMap<Rc<str>, Rc<Array>>;

impl Variables {
    /// The variables that a new process inherits.
    pub fn only<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut kept = Self::default();
        for name in names {
            if let Some(values) = self.get(name.as_str()) {
                kept.insert(name.as_str().into(), values.clone());
            }
        }
        kept
    }

    pub fn join(&mut self, other: &Self, holes: &mut Holes) {
        for (name, theirs) in other.differing_from(self) {
            let joined = match self.get(name) {
                Some(ours) => Rc::new(ours.merged(theirs, holes)),
                None => theirs.clone(),
            };
            self.insert(name.clone(), joined);
        }
    }
}
