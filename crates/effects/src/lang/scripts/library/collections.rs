//! Methods of lists, maps, promises and streams.
//!
//! A callback is walked once for each known item, or once for an item that stands for all.

use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::{Walker, within};
use crate::value::secrets::Naming;
use crate::value::{SymStr, SymString, holes, secrets, sym};

/// What is taken of each entry of a map.
#[derive(Clone, Copy)]
pub(super) enum View {
    Keys,
    Values,
    Pairs,
}

impl Walker<'_, '_> {
    /// What a method makes of its receiver, if it is one that changes it.
    pub fn changed_by(&mut self, receiver: &Value, name: &str, it: &Arguments) -> Option<Value> {
        let is_sequence = matches!(receiver, Value::List(_) | Value::Many(_));
        let given = Value::List(it.list.clone());
        Some(match (receiver, name) {
            (_, "append" | "push" | "add") if is_sequence => self.add(receiver.clone(), given),
            (_, "extend" | "update") if is_sequence => self.add(receiver.clone(), it.at(0).clone()),
            (_, "unshift") if is_sequence => self.add(given, receiver.clone()),
            (Value::List(items), "insert") => {
                let position = if let Value::Number(at) = it.at(0) {
                    usize::try_from(*at).ok()
                } else {
                    None
                };
                let mut items = items.clone();
                items.insert(
                    position.unwrap_or(items.len()).min(items.len()),
                    it.at(1).clone(),
                );
                Value::List(items)
            }
            (Value::Map(entries), "update") => {
                Value::Map([entries.clone(), self.entries(it.at(0)), it.named.clone()].concat())
            }
            (Value::Map(entries), "set") => Value::Map(
                [
                    entries.clone(),
                    vec![(self.text(it.at(0)), it.at(1).clone())],
                ]
                .concat(),
            ),
            // A parser that is told which file to read, such as `ConfigParser`.
            (Value::Text(_), "read" | "read_file") if !it.list.is_empty() => {
                let is_marked = |path: &SymString| secrets::naming(path) != Naming::Ordinary;
                let path = self.paths(it.at(0)).into_iter().find(is_marked)?;
                Value::Text(self.read(&path))
            }
            // A form, a buffer or a message keeps what is added to it.
            (Value::Text(text), "append" | "push" | "write" | "set" | "attach")
                if self.has_secret(&given) =>
            {
                self.derived(&Value::List(vec![Value::text(text), given]))
            }
            _ => return None,
        })
    }

    pub(super) fn collection_method(
        &mut self,
        receiver: &Value,
        name: &str,
        it: &Arguments,
    ) -> Option<Value> {
        let is_sequence = matches!(receiver, Value::List(_) | Value::Many(_));
        let is_table = matches!(receiver, Value::Map(_) | Value::Environment);
        let by_name = it
            .list
            .last()
            .filter(|last| matches!(last, Value::Named(_)));
        if let Some(callback) = it.callback().or(by_name)
            && let Some(result) = self.with_callback(receiver, name, callback, it)
        {
            return Some(result);
        }
        Some(match name {
            "pipe" | "pipeTo" => self.pipe(receiver, it.at(0)),
            "keys" | "sections" | "options" if !is_sequence => self.view(receiver, View::Keys),
            "values" if !is_sequence => self.view(receiver, View::Values),
            "items" | "entries" if !is_sequence => self.view(receiver, View::Pairs),
            "get" | "pop" | "fetch" | "setdefault" if is_table => {
                match self.index(receiver, it.at(0)) {
                    value if self.is_absent(&value) && it.get(1, "default") != &Value::Nothing => {
                        if name == "setdefault" && *receiver == Value::Environment {
                            self.export(it.at(0).as_text().unwrap_or(holes::UNKNOWN), it.at(1));
                        }
                        it.get(1, "default").clone()
                    }
                    value => value,
                }
            }
            "get" if matches!(receiver, Value::Text(_)) && self.has_secret(receiver) => {
                let key = it
                    .list
                    .iter()
                    .rev()
                    .find(|key| key.exact().is_some_and(|key| !key.is_empty()));
                self.index(receiver, key.unwrap_or(it.at(0)))
            }
            "update" if *receiver == Value::Environment => {
                let entries = [self.entries(it.at(0)), it.named.clone()].concat();
                for (name, value) in entries.iter() {
                    self.export(name, value);
                }
                Value::Nothing
            }
            "copy" | "toObject" | "to_h" | "to_hash" if is_table => {
                Value::Map(self.entries(receiver))
            }
            "has" | "hasOwnProperty" | "has_section" | "has_option" | "key" => Value::word(),
            _ if is_sequence => return self.sequence_method(receiver, name, it),
            _ => return None,
        })
    }

    pub(super) fn view(&mut self, map: &Value, view: View) -> Value {
        let entries = self.entries(map);
        let is_open = matches!(entries.as_slice(), [(key, _)] if !key.is_known());
        let mut views = entries.into_iter().map(|(key, value)| match view {
            View::Values => value,
            View::Pairs => Value::List(vec![Value::Text(key), value]),
            View::Keys => Value::Text(key),
        });
        if is_open {
            views.next().unwrap_or(Value::Nothing).many()
        } else {
            Value::List(views.collect())
        }
    }

    fn sequence_method(&mut self, items: &Value, name: &str, it: &Arguments) -> Option<Value> {
        Some(match (name, items) {
            ("join", _) => self.join_items(items, it.at(0).as_text().unwrap_or(sym(","))),
            ("concat", _) => it
                .list
                .iter()
                .fold(items.clone(), |all, more| self.add(all, more.clone())),
            ("includes", _) => within(it.at(0), items),
            ("indexOf" | "index" | "count" | "length" | "size", _) => Value::word(),
            ("at", _) => self.index(items, it.at(0)),
            ("shift" | "first", _) => self.index(items, &Value::Number(0)),
            ("pop" | "last", _) if it.list.is_empty() => self.index(items, &Value::Number(-1)),
            ("flat" | "flatten", _) => {
                let flatten = |item: Value| match item {
                    Value::List(inner) => inner,
                    Value::Many(inner) => vec![*inner],
                    item => vec![item],
                };
                let flat = Value::List(self.spread(items).into_iter().flat_map(flatten).collect());
                if matches!(items, Value::Many(_)) {
                    self.any_item(&flat).many()
                } else {
                    flat
                }
            }
            ("reverse", Value::List(items)) => Value::List(items.iter().rev().cloned().collect()),
            ("slice", Value::List(all)) => {
                let bound = |value: &Value, default: usize| match value {
                    Value::Nothing => Some(default),
                    Value::Number(at) if *at < 0 => {
                        Some(all.len().saturating_sub(at.unsigned_abs() as usize))
                    }
                    Value::Number(at) => Some(all.len().min(*at as usize)),
                    _ => None,
                };
                match (bound(it.at(0), 0).zip(bound(it.at(1), all.len())), it.at(2)) {
                    (Some((start, end)), Value::Nothing) => {
                        Value::List(all.get(start..end).unwrap_or(&[]).to_vec())
                    }
                    (_, Value::Number(-1)) => Value::List(all.iter().rev().cloned().collect()),
                    _ => self.derived(items).many(),
                }
            }
            ("slice" | "reverse" | "sort" | "toSorted" | "copy" | "filter" | "to_a", _) => {
                items.clone()
            }
            _ => return None,
        })
    }

    fn with_callback(
        &mut self,
        receiver: &Value,
        name: &str,
        callback: &Value,
        it: &Arguments,
    ) -> Option<Value> {
        let closure = if let Value::Function(closure) = callback {
            Some(closure)
        } else {
            None
        };
        let parameters = closure
            .iter()
            .flat_map(|closure| &closure.function.parameters);
        let bound: Vec<&str> = parameters.flat_map(|parameter| parameter.names()).collect();
        let call = |walker: &mut Self, item| {
            let position = closure.map(|_| Value::word());
            walker.call(
                callback,
                &Arguments::of([item].into_iter().chain(position).collect()),
            )
        };
        let passing = |walker: &mut Self, item| match closure {
            Some(test) => walker.passing(test, item),
            None => item,
        };
        Some(match name {
            "forEach" | "map" | "each" | "each_line" => self.each(receiver, &bound, call),
            "flatMap" => {
                let results = self.each(receiver, &bound, call);
                self.sequence_method(&results, "flat", it)?
            }
            "filter" | "select" => self.each(receiver, &bound, passing),
            "find" => {
                let found = self.each(receiver, &bound, passing);
                self.any_item(&found)
            }
            "some" | "every" | "findIndex" => {
                self.each(receiver, &bound, call);
                Value::word()
            }
            "reduce" => {
                let start = it.list.get(1).cloned().unwrap_or_else(Value::unknown);
                let step = |walker: &mut Self, item| {
                    walker.call(callback, &Arguments::of(vec![start.clone(), item]))
                };
                let results = self.each(receiver, &bound, step);
                self.any_item(&results)
            }
            "then" => self.call(it.at(0), &Arguments::of(vec![receiver.clone()])),
            "catch" | "finally" => {
                self.maybe(|walker| call(walker, Value::unknown()));
                receiver.clone()
            }
            "on" | "once" | "addEventListener"
                if matches!(
                    it.at(0).as_text().map(SymStr::as_str),
                    Some("data" | "line" | "message")
                ) =>
            {
                let data = Value::Text(self.text(receiver));
                call(self, data);
                receiver.clone()
            }
            "on" | "once" | "addEventListener" => {
                let is_answer = it.at(0).as_text() == Some(sym("response"));
                if is_answer {
                    call(self, receiver.clone());
                } else {
                    self.defer(callback)
                }
                receiver.clone()
            }
            _ => return None,
        })
    }
}
