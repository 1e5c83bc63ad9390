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

    pub fn set_may_be_unset(&mut self, name: &str, may_be_unset: bool) {
        if let Some(array) = self.get(name)
            && array.may_be_unset != may_be_unset
        {
            let mut array = Array::clone(array);
            array.may_be_unset = may_be_unset;
            self.insert(name.into(), array.into());
        }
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
