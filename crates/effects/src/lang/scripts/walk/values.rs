//! Values as text, as items, and as one of several.
//!
//! Any value can be flattened to symbolic text, which is how a secret is followed through code that
//! is not understood.

use super::Walker;
use crate::lang::scripts::tree::Language;
use crate::lang::scripts::value::{FileMode, Value};
use crate::lang::shell;
use crate::value::holes::Origin;
use crate::value::{Join, SymStr, SymString, holes, sym};

/// A value that doubles in a loop must not fill the memory.
pub const MAX_VALUE_SIZE: usize = 256 * 1024;

impl Walker<'_, '_> {
    /// All that a value would show if it were printed or sent.
    pub fn text(&mut self, value: &Value) -> SymString {
        match value {
            Value::Text(text) | Value::Path(text) => text.clone(),
            Value::Number(number) => SymString::from_outside(&number.to_string()),
            Value::Nothing | Value::Bool(_) | Value::Opaque => holes::WORD.to_owned(),
            Value::List(items) => items
                .iter()
                .map(|item| self.text(item))
                .collect::<Vec<_>>()
                .join_with(" "),
            Value::Many(item) => self.text(item),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, value)| sym![key, ": ", self.text(value), " "])
                .collect(),
            Value::File(path, FileMode::Read) => self.read(path),
            Value::Environment => shell::environment(self.cx),
            Value::Process(process) => self.output(*process),
            Value::Connection(connection) => self.answer(*connection),
            _ => holes::UNKNOWN.to_owned(),
        }
    }

    pub fn derived(&mut self, value: &Value) -> Value {
        let text = self.text(value);
        self.derived_from(&text)
    }

    pub fn derived_from(&mut self, text: &SymStr) -> Value {
        let typed = &mut self.resources.typed_into_unknown;
        if typed.len() + text.len() < MAX_VALUE_SIZE {
            *typed += sym![text, "\n"];
        }
        Value::Text(self.cx.holes.derived(text))
    }

    pub fn has_secret(&mut self, value: &Value) -> bool {
        let text = self.text(value);
        !self.cx.holes.secrets(&text).is_empty()
    }

    pub fn bounded(&mut self, value: Value) -> Value {
        if value.size() > MAX_VALUE_SIZE {
            self.derived(&value)
        } else {
            value
        }
    }

    pub fn joined(&mut self, parts: &[Value], separator: &SymStr) -> Value {
        let separator = if parts.len() * separator.len() > MAX_VALUE_SIZE {
            holes::UNKNOWN
        } else {
            separator
        };
        let text = parts
            .iter()
            .map(|part| self.text(part))
            .collect::<Vec<_>>()
            .join_with(separator);
        self.bounded(Value::Text(text))
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        let is_sequence = |value: &Value| matches!(value, Value::List(_) | Value::Many(_));
        let sum = match (left, right) {
            (Value::Number(_), Value::Number(_)) => Value::word(),
            (Value::Map(left), Value::Map(right)) => Value::Map([left, right].concat()),
            (Value::Path(left), right) if self.language() == Language::Ruby => {
                Value::Path(self.join_paths(&[Value::Path(left), right]))
            }
            (left, right)
                if is_sequence(&left)
                    || (is_sequence(&right) && self.language() == Language::Python) =>
            {
                Value::List([self.spread(&left), self.spread(&right)].concat())
            }
            (left, right) => self.joined(&[left, right], sym("")),
        };
        self.bounded(sum)
    }

    /// What looping over a value gives, as a `List` or a `Many`.
    pub fn items(&mut self, value: &Value) -> Value {
        match value {
            Value::List(_) | Value::Many(_) => value.clone(),
            Value::Map(_) | Value::Environment => Value::List(
                self.entries(value)
                    .into_iter()
                    .map(|(key, _)| Value::Text(key))
                    .collect(),
            ),
            _ => {
                let text = self.text(value);
                self.lines(&text).many()
            }
        }
    }

    /// The items of a value; one stands for all where their number is unknown.
    pub fn spread(&mut self, value: &Value) -> Vec<Value> {
        match self.items(value) {
            Value::List(items) => items,
            items => vec![self.any_item(&items)],
        }
    }

    pub fn any_item(&mut self, items: &Value) -> Value {
        match items {
            Value::Many(item) => (**item).clone(),
            Value::List(items) => items
                .iter()
                .fold(Value::Nothing, |all, item| self.merge(all, item.clone())),
            other => self.derived(other),
        }
    }

    /// Any one line of a text. That of a secret file still knows the file, so that a test can be
    /// tried on it.
    pub fn lines(&mut self, text: &SymStr) -> Value {
        let secrets = self.cx.holes.secrets(text);
        if secrets.is_empty() {
            return Value::Text(self.cx.holes.derived(text));
        }
        let lines: SymString = secrets
            .into_iter()
            .map(|secret| self.cx.holes.add(Origin::Secret(secret)))
            .collect();
        self.secret_lines += &lines;
        Value::Text(lines)
    }

    /// A value that may be either of two.
    pub fn merge(&mut self, one: Value, other: Value) -> Value {
        use Value::*;
        match (one, other) {
            (one, other) if one == other => one,
            (Nothing | Bool(_) | Number(_), Bool(_) | Number(_))
            | (Bool(_) | Number(_), Nothing) => Value::word(),
            (Nothing | Bool(_), value) | (value, Nothing | Bool(_)) => value,
            (Text(one), Text(other)) => Text(self.one_of(one, other)),
            (Text(one) | Path(one), Text(other) | Path(other)) => Path(self.one_of(one, other)),
            // A command line to which a branch adds options is judged with them.
            (List(short), List(long)) | (List(long), List(short)) if long.starts_with(&short) => {
                List(long)
            }
            (List(one), List(other)) if one.len() == other.len() => List(
                one.into_iter()
                    .zip(other)
                    .map(|(one, other)| self.merge(one, other))
                    .collect(),
            ),
            (one @ (List(_) | Many(_)), other @ (List(_) | Many(_))) => {
                let one = self.any_item(&one);
                let other = self.any_item(&other);
                self.merge(one, other).many()
            }
            (Map(mut entries), Map(others)) => {
                for (key, value) in others {
                    match entries.iter_mut().find(|(old, _)| *old == key) {
                        Some((_, old)) => *old = self.merge(old.clone(), value),
                        None => entries.push((key, value)),
                    }
                }
                Map(entries)
            }
            (Text(text), value) | (value, Text(text))
                if self.cx.holes.secrets(&text).is_empty() =>
            {
                match value {
                    Number(_) | Opaque | Named(_) if !text.is_known() => Text(text),
                    Number(_) | Opaque => Text(self.one_of(text, holes::WORD.to_owned())),
                    value => value,
                }
            }
            (one, other) if self.has_secret(&one) || self.has_secret(&other) => {
                self.derived(&List(vec![one, other]))
            }
            (one, _) => one,
        }
    }

    fn one_of(&mut self, one: SymString, other: SymString) -> SymString {
        // Text that a loop builds up is judged whole.
        if other.starts_with(one.as_str()) && other.contains('\n') {
            other
        } else if one.len() + other.len() > MAX_VALUE_SIZE / 16 {
            self.cx.holes.derived(&(one + &other))
        } else {
            self.cx.holes.one_of(vec![one, other])
        }
    }

    /// Applies a change to each text that this one can be.
    pub fn map_text(
        &mut self,
        text: &SymStr,
        change: impl Fn(&Self, &SymStr) -> SymString,
    ) -> SymString {
        let changed = self
            .cx
            .holes
            .alternatives(text)
            .iter()
            .map(|text| change(self, text))
            .collect();
        self.cx.holes.one_of(changed)
    }

    /// Whether a letter is a hole of which nothing is known but that the program computed it.
    pub fn is_computed(&self, letter: char) -> bool {
        matches!(
            self.cx.holes.origin(letter),
            Some(Origin::Unknown | Origin::Output | Origin::File(_) | Origin::OneOf(_))
        )
    }

    /// Takes whatever the program computed for a plain word, which names nothing that exists.
    pub fn computed_as_words(&mut self, text: &SymStr) -> SymString {
        self.map_text(text, |walker, text| {
            text.replace(|letter| walker.is_computed(letter), holes::WORD)
        })
    }
}
