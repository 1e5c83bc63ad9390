//! Attributes, entries and items.
//!
//! A field of a parsed secret file is a secret only if the file says so, which lets code print a
//! port from `.env`.

use interlock_core::secrets::Line;

use super::Walker;
use crate::files;
use crate::lang::scripts::value::{Closure, Entries, Value};
use crate::lang::shell;
use crate::value::holes::Origin;
use crate::value::secrets::Secret;
use crate::value::{SymStr, SymString, holes, secrets, sym};

/// Attributes that tell nothing of what a value holds.
const MEASURES: &[&str] = &[
    "length",
    "size",
    "byteLength",
    "status",
    "status_code",
    "statusCode",
    "returncode",
    "exitCode",
    "ok",
    "pid",
];

impl Walker<'_, '_> {
    pub fn member(&mut self, owner: &Value, name: &str) -> Value {
        match owner {
            Value::Named(library) => self.named(&format!("{library}.{name}")),
            Value::Module(scope) => self.module_member(*scope, name),
            Value::Object(scope) | Value::Class(scope) => {
                match self.scopes.variables(*scope).get(name).cloned() {
                    Some(Value::Function(closure)) if matches!(owner, Value::Object(_)) => {
                        Value::Function(Closure {
                            this: Some(owner.clone().into()),
                            ..closure
                        })
                    }
                    value => value.unwrap_or_else(Value::unknown),
                }
            }
            Value::Environment => self.environment_variable(name),
            Value::Map(entries) => self.entry(entries, SymStr::from_encoded(name)),
            _ if MEASURES.contains(&name) => Value::word(),
            Value::Process(_) if name == "stderr" => Value::text(holes::OUTPUT),
            Value::File(path, _) if name == "name" || name == "path" => Value::text(path),
            Value::Process(_) | Value::Connection(_) | Value::File(..) | Value::Opaque => {
                owner.clone()
            }
            Value::Path(path) => self.path_member(path, name),
            Value::Text(path) if path.contains(holes::is_glob) => self.path_member(path, name),
            Value::Text(text) => self.field(text, SymStr::from_encoded(name)),
            _ => self.derived(owner),
        }
    }

    pub fn index(&mut self, owner: &Value, key: &Value) -> Value {
        match (owner, key) {
            (Value::List(items), Value::Number(position)) => {
                let position = if *position < 0 {
                    position + items.len() as i64
                } else {
                    *position
                };
                match usize::try_from(position)
                    .ok()
                    .and_then(|position| items.get(position))
                {
                    Some(item) => item.clone(),
                    // A list that a loop has filled is longer than it looks.
                    None if self.has_secret(owner) => self.derived(owner),
                    None => Value::Nothing,
                }
            }
            (Value::List(_) | Value::Many(_), _) => self.any_item(owner),
            (Value::Map(entries), Value::Number(number)) => {
                self.entry(entries, &SymString::from_outside(&number.to_string()))
            }
            (_, Value::Text(key)) if key.is_known() => self.member(owner, key),
            (Value::Map(_) | Value::Environment, _) => {
                let key = self.text(key);
                let keys = self.cx.holes.alternatives(&key);
                let values = if keys.iter().all(|key| key.is_known()) {
                    keys.iter().map(|key| self.member(owner, key)).collect()
                } else {
                    self.entries(owner)
                        .into_iter()
                        .map(|(_, value)| value)
                        .collect()
                };
                self.any_item(&Value::List(values))
            }
            (Value::Opaque, _) => Value::Opaque,
            _ => self.derived(owner),
        }
    }

    fn entry(&mut self, entries: &Entries, key: &SymStr) -> Value {
        if let Some((_, value)) = entries.iter().rev().find(|(known, _)| known == key) {
            return value.clone();
        }
        let open = entries
            .iter()
            .filter(|(key, _)| !key.is_known())
            .map(|(_, value)| value.clone());
        match self.any_item(&Value::List(open.collect())) {
            Value::Nothing => Value::text(&self.unset),
            Value::Text(text) => self.field(&text, key),
            value => value,
        }
    }

    /// The keys and values of anything that has them.
    pub fn entries(&mut self, value: &Value) -> Entries {
        match value {
            Value::Map(entries) => entries.clone(),
            Value::Environment => {
                let listing = shell::environment(self.cx);
                let entries = listing
                    .lines()
                    .map(|line| line.split_once('=').unwrap_or((holes::WORD, line)));
                entries
                    .map(|(name, value)| (name.to_owned(), Value::text(value)))
                    .collect()
            }
            Value::List(_) | Value::Many(_) => {
                let pairs = self.spread(value);
                let entry = |pair: Value| {
                    let key = self.index(&pair, &Value::Number(0));
                    (self.text(&key), self.index(&pair, &Value::Number(1)))
                };
                pairs.into_iter().map(entry).collect()
            }
            Value::Nothing => Vec::new(),
            Value::Text(text) if !self.cx.holes.secrets(text).is_empty() => {
                vec![(holes::WORD.into(), value.clone())]
            }
            _ => vec![(holes::UNKNOWN.to_owned(), self.derived(value))],
        }
    }

    /// One field of parsed text. In a secret file it is a secret only if the file says so.
    pub fn field(&mut self, text: &SymStr, key: &SymStr) -> Value {
        let secrets = self.cx.holes.secrets(text);
        let [secret] = secrets.as_slice() else {
            return Value::Text(self.cx.holes.derived(text));
        };
        let is_env = secrets::is_env_file(&secret.source);
        let file = files::secret_file(self.cx, secret);
        let mentions = |line: &Line<'_>| {
            line.text
                .split(|it: char| !it.is_alphanumeric() && !"_-".contains(it))
                .any(|it| it == key)
        };
        let lines: Vec<Line<'_>> = file
            .iter()
            .flat_map(|file| file.lines())
            .filter(mentions)
            .collect();
        let is_plain = |line: &Line<'_>| {
            !line.has_credential
                && !line
                    .text
                    .trim_end()
                    .ends_with(['{', '[', ']', ':', '|', '>'])
        };
        if !lines.is_empty() && lines.iter().all(is_plain) {
            Value::text(holes::OUTPUT)
        } else if secret.file.is_some()
            && (is_env || secrets::is_secret_variable(&key.to_uppercase()))
        {
            let source = if is_env {
                sym!["$", key]
            } else {
                secret.source.clone()
            };
            let token = Secret {
                is_personal: secret.is_personal,
                ..Secret::token(&source)
            };
            Value::Text(self.cx.holes.add(Origin::Secret(token)))
        } else {
            Value::text(text)
        }
    }

    pub fn environment_variable(&mut self, name: &str) -> Value {
        Value::Text(shell::variable(self.cx, name).unwrap_or_else(|| self.unset.clone()))
    }

    pub fn export(&mut self, name: &str, value: &Value) {
        if SymStr::from_encoded(name).is_known() {
            let value = self.text(value);
            self.cx.state.shell.export(name, value);
        }
    }

    /// Whether a default would be taken in place of this value.
    pub fn is_absent(&self, value: &Value) -> bool {
        *value == Value::Nothing || value.as_text() == Some(&self.unset)
    }
}
