//! What is known of a value. Anything unknown is text with holes, so it keeps its origins.

use std::rc::Rc;

use super::tree::Function;
use crate::value::{SymStr, SymString, holes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(pub usize);

pub type Entries = Vec<(SymString, Value)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Nothing,
    Bool(bool),
    Number(i64),
    Text(SymString),
    /// A path object, which has methods of its own.
    Path(SymString),
    List(Vec<Value>),
    /// Any number of items like this one.
    Many(Box<Value>),
    /// A key with a hole stands for any key.
    Map(Entries),
    /// Something from a library, by its dotted name.
    Named(String),
    Function(Closure),
    Class(ScopeId),
    /// An instance of a class in the code.
    Object(ScopeId),
    Module(ScopeId),
    File(SymString, FileMode),
    Environment,
    Connection(usize),
    Process(usize),
    /// Keeps what goes into it, and is of no account: a digest, a throwaway database.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    pub function: Rc<Function>,
    pub scope: ScopeId,
    pub this: Option<Box<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileMode {
    Read,
    Write,
    /// Written after it was read: an edit.
    Rewrite,
    /// What is written to it are the names of files to pack.
    Archive,
}

impl Value {
    pub fn text(text: &SymStr) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn unknown() -> Self {
        Self::text(holes::UNKNOWN)
    }

    pub fn word() -> Self {
        Self::text(holes::WORD)
    }

    pub fn many(self) -> Self {
        Self::Many(self.into())
    }

    pub fn as_text(&self) -> Option<&SymStr> {
        match self {
            Self::Text(text) | Self::Path(text) => Some(text),
            _ => None,
        }
    }

    /// The text, if every letter of it is known.
    pub fn exact(&self) -> Option<&SymStr> {
        self.as_text().filter(|text| text.is_exact())
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Nothing => Some(false),
            _ => None,
        }
    }

    /// The entry of a map under any of these keys.
    pub fn entry(&self, keys: &str) -> Option<&Self> {
        if let Self::Map(entries) = self {
            find(entries, keys)
        } else {
            None
        }
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) | Self::Path(text) | Self::File(text, _) => text.len(),
                Self::Named(name) => name.len(),
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Many(item) => item.size(),
                Self::Map(entries) => entries
                    .iter()
                    .map(|(key, value)| key.len() + value.size())
                    .sum(),
                _ => 0,
            }
    }
}

fn find<'a>(entries: &'a Entries, keys: &str) -> Option<&'a Value> {
    entries
        .iter()
        .rev()
        .find(|(key, _)| keys.split(' ').any(|wanted| wanted == key))
        .map(|(_, value)| value)
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub list: Vec<Value>,
    pub named: Entries,
}

impl Arguments {
    pub fn of(list: Vec<Value>) -> Self {
        Self {
            list,
            named: Vec::new(),
        }
    }

    pub fn at(&self, position: usize) -> &Value {
        self.list.get(position).unwrap_or(&Value::Nothing)
    }

    /// The argument given by one of these names, or else at this position.
    pub fn get(&self, position: usize, names: &str) -> &Value {
        find(&self.named, names).unwrap_or(self.at(position))
    }

    /// A setting given by name, or in an options object.
    pub fn option(&self, names: &str) -> Option<&Value> {
        let given = find(&self.named, names)
            .or_else(|| self.list.iter().rev().find_map(|value| value.entry(names)));
        given.filter(|value| value.truth() != Some(false))
    }

    /// The same, without the first arguments.
    pub fn after(&self, count: usize) -> Self {
        Self {
            list: self.list.iter().skip(count).cloned().collect(),
            named: self.named.clone(),
        }
    }

    /// The same, for a method that is handled as a function of its receiver.
    pub fn with_first(&self, first: Value) -> Self {
        Self {
            list: [first]
                .into_iter()
                .chain(self.list.iter().cloned())
                .collect(),
            named: self.named.clone(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.list
            .iter()
            .chain(self.named.iter().map(|(_, value)| value))
    }

    pub fn callback(&self) -> Option<&Value> {
        self.list
            .iter()
            .rev()
            .find(|value| matches!(value, Value::Function(_)))
    }
}
