//! A variable's elements. A scalar is an array of one.
//!
//! After a glob or a branch the places of some elements are not known. Those are kept apart, and a
//! subscript that could mean one of them gives them all.

use std::collections::HashSet;

use crate::context::WORD_SIZE;
use crate::value::SymString;
use crate::value::holes::Holes;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ArrayKind {
    #[default]
    Indexed,
    Associative,
    /// Its value is the name of the variable that it stands for.
    Reference,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Number(i64),
    Name(SymString),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subscript {
    /// `@` or `*`.
    All,
    At(Key),
    Unknown,
}

impl Subscript {
    pub const FIRST: Self = Self::At(Key::Number(0));
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    pub kind: ArrayKind,
    /// Some path has not set the variable, and there it is whatever the shell inherited.
    pub may_be_unset: bool,
    /// In the order of their keys.
    keyed: Vec<(Key, SymString)>,
    /// What follows them at places that cannot be counted, as after a glob or a branch.
    tail: Vec<SymString>,
    /// Assigned under a key that is not known, so any element may be one of these.
    unkeyed: Vec<SymString>,
}

impl Array {
    pub fn empty(kind: ArrayKind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    pub fn scalar(value: SymString) -> Self {
        Self::list([value])
    }

    pub fn list(values: impl IntoIterator<Item = SymString>) -> Self {
        Self {
            keyed: (0..).map(Key::Number).zip(values).collect(),
            ..Self::default()
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &SymString> {
        self.keyed
            .iter()
            .map(|(_, value)| value)
            .chain(&self.tail)
            .chain(&self.unkeyed)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.keyed.iter().map(|(key, _)| key)
    }

    /// Whether every element's key is known.
    pub fn is_counted(&self) -> bool {
        self.tail.is_empty() && self.unkeyed.is_empty()
    }

    pub fn size(&self) -> usize {
        self.values().map(|value| value.len() + WORD_SIZE).sum()
    }

    /// The elements that a subscript gives, or of which it gives one.
    pub fn select(&self, subscript: &Subscript) -> Vec<&SymString> {
        match self.key(subscript).map(|key| self.position(&key)) {
            Some(Ok(at)) => [&self.keyed[at].1]
                .into_iter()
                .chain(&self.unkeyed)
                .collect(),
            Some(Err(_)) => self.tail.iter().chain(&self.unkeyed).collect(),
            None => self.values().collect(),
        }
    }

    pub fn set(&mut self, subscript: &Subscript, value: SymString) {
        if *subscript == Subscript::FIRST {
            self.may_be_unset = false;
        }
        match self.key(subscript).map(|key| (self.position(&key), key)) {
            Some((Ok(at), _)) => self.keyed[at].1 = value,
            Some((Err(at), key)) => self.keyed.insert(at, (key, value)),
            None => self.unkeyed.push(value),
        }
    }

    pub fn unset(&mut self, subscript: &Subscript) {
        if *subscript == Subscript::All {
            *self = Self::empty(self.kind);
        } else if let Some(Ok(at)) = self.key(subscript).map(|key| self.position(&key)) {
            self.keyed.remove(at);
        }
    }

    pub fn push(&mut self, value: SymString) {
        match self.end() {
            Some(end) => self.keyed.push((Key::Number(end), value)),
            None => self.tail.push(value),
        }
    }

    /// Adds what stands for any number of elements.
    pub fn push_uncounted(&mut self, values: impl IntoIterator<Item = SymString>) {
        self.tail.extend(values);
    }

    /// The array after a branch, in which it may have become `other`.
    pub fn merged(&self, other: &Self, holes: &mut Holes) -> Self {
        let mut merged = Self::empty(if self.kind == ArrayKind::Indexed {
            other.kind
        } else {
            self.kind
        });
        merged.may_be_unset = self.may_be_unset || other.may_be_unset;
        let is_scalar = [self, other]
            .iter()
            .all(|it| it.is_counted() && it.keyed.len() <= 1);
        for (key, ours) in &self.keyed {
            match other.position(key).map(|at| &other.keyed[at].1) {
                Ok(theirs) if theirs == ours => merged.keyed.push((key.clone(), ours.clone())),
                Ok(theirs) => merged.keyed.push((
                    key.clone(),
                    holes.one_of(vec![ours.clone(), theirs.clone()]),
                )),
                Err(_) => {}
            }
        }
        for (one, another) in [(self, other), (other, self)] {
            for (key, value) in one
                .keyed
                .iter()
                .filter(|(key, _)| another.position(key).is_err())
            {
                match key {
                    Key::Name(_) => merged.set(&Subscript::At(key.clone()), value.clone()),
                    // Where the other side has no such element, its tail may stand in that place.
                    Key::Number(_) => merged.tail.push(value.clone()),
                }
            }
        }
        if is_scalar && !merged.tail.is_empty() {
            // Unset on one side, which reads as empty.
            merged.tail.push(SymString::new());
            merged.tail = vec![holes.one_of(std::mem::take(&mut merged.tail))];
        }
        merged.tail.extend(union(&self.tail, &other.tail));
        merged.unkeyed = union(&self.unkeyed, &other.unkeyed);
        merged
    }

    fn position(&self, key: &Key) -> Result<usize, usize> {
        self.keyed.binary_search_by(|(own, _)| own.cmp(key))
    }

    /// The number after the highest, if that is known.
    fn end(&self) -> Option<i64> {
        match self.keyed.last() {
            _ if !self.is_counted() => None,
            Some((Key::Number(last), _)) => last.checked_add(1),
            Some((Key::Name(_), _)) => None,
            None => Some(0),
        }
    }

    fn key(&self, subscript: &Subscript) -> Option<Key> {
        match subscript {
            Subscript::At(Key::Number(back))
                if *back < 0 && self.kind != ArrayKind::Associative =>
            {
                Some(Key::Number(self.end()?.saturating_add(*back)))
            }
            // In an indexed array a name is an arithmetic expression.
            Subscript::At(Key::Name(_)) if self.kind != ArrayKind::Associative => None,
            Subscript::At(key) => Some(key.clone()),
            Subscript::All | Subscript::Unknown => None,
        }
    }
}

fn union(ours: &[SymString], theirs: &[SymString]) -> Vec<SymString> {
    let (longer, shorter) = if ours.len() >= theirs.len() {
        (ours, theirs)
    } else {
        (theirs, ours)
    };
    let held: HashSet<&SymString> = longer.iter().collect();
    longer
        .iter()
        .chain(shorter.iter().filter(|value| !held.contains(value)))
        .cloned()
        .collect()
}
