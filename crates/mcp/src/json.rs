//! Reads and edits JSON as it is spelt, so that whatever is not edited keeps its bytes.

use interlock_agents::{has_too_many_values, unparsed};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// A crowded message is taken apart down to the members of a task's result, to find the part that
/// is crowded.
const MAX_OPENED_DEPTH: usize = 3;
const MAX_OPENED_MEMBERS: usize = 12;

pub struct Member<'a> {
    pub key: String,
    pub spelling: &'a str,
    pub value: &'a str,
}

/// An object's members in their order, duplicates included.
#[derive(Default)]
pub struct Object<'a>(pub Vec<Member<'a>>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        let (object, is_whole) = Self::read(json);
        is_whole.then_some(object)
    }

    /// The members that come before any flaw.
    pub fn salvage(json: &'a str) -> Self {
        Self::read(json).0
    }

    fn read(json: &'a str) -> (Self, bool) {
        let mut object = Self::default();
        let mut reader = serde_json::Deserializer::from_str(json);
        let is_whole = reader
            .deserialize_map(&mut object)
            .and_then(|()| reader.end())
            .is_ok();
        (object, is_whole)
    }

    /// Of duplicates, the last, as most parsers have it.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0
            .iter()
            .rev()
            .find(|member| member.key == key)
            .map(|member| member.value)
    }

    /// The object with this member set, or left out for `None`.
    pub fn with(&self, key: &str, value: Option<&str>) -> String {
        let others = self.0.iter().filter(|member| member.key != key);
        let others = others.map(|member| format!("{}:{}", member.spelling, member.value));
        let own = value.map(|value| format!("{}:{value}", Value::from(key)));
        format!("{{{}}}", others.chain(own).collect::<Vec<_>>().join(","))
    }
}

impl<'a> Visitor<'a> for &mut Object<'a> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let spelling = key.get();
            let key = serde_json::from_str(spelling).unwrap_or_else(|_| spelling.to_owned());
            self.0.push(Member {
                key,
                spelling,
                value: value.get(),
            });
        }
        Ok(())
    }
}

/// None for anything but an array.
pub fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

/// Parses a message, but gives each part that has too many values as one string of its
/// [strings](unparsed::strings).
pub fn parse_lightly(json: &str) -> Option<Value> {
    parse_part(json, 0)
}

fn parse_part(json: &str, depth: usize) -> Option<Value> {
    if !has_too_many_values(json) {
        return serde_json::from_str(json).ok();
    }
    let members = Object::parse(json)
        .filter(|object| depth < MAX_OPENED_DEPTH && object.0.len() <= MAX_OPENED_MEMBERS);
    match members {
        Some(Object(members)) => {
            let parsed = members
                .into_iter()
                .map(|member| Some((member.key, parse_part(member.value, depth + 1)?)));
            parsed.collect::<Option<_>>().map(Value::Object)
        }
        None => (depth > 0).then(|| unparsed::strings(json).into()),
    }
}

/// Spells `new`, given that `json` spells `old`. Only what differs is spelt afresh.
pub fn patched(json: &str, old: &Value, new: &Value) -> String {
    match (old, new) {
        _ if old == new => json.to_owned(),
        (Value::Object(old), Value::Object(new)) => {
            let members = Object::salvage(json).0.into_iter().filter_map(|member| {
                let Member {
                    key,
                    spelling,
                    value,
                } = member;
                Some(format!(
                    "{spelling}:{}",
                    patched(value, old.get(&key)?, new.get(&key)?)
                ))
            });
            let added = new.iter().filter(|(key, _)| !old.contains_key(*key));
            let added = added.map(|(key, value)| format!("{}:{value}", Value::from(key.as_str())));
            format!("{{{}}}", members.chain(added).collect::<Vec<_>>().join(","))
        }
        (Value::Array(old), Value::Array(new)) => {
            let spelt = items(json).unwrap_or_default();
            let item = |(at, new): (usize, &Value)| match spelt.get(at).zip(old.get(at)) {
                Some((json, old)) => patched(json, old, new),
                None => new.to_string(),
            };
            format!(
                "[{}]",
                new.iter()
                    .enumerate()
                    .map(item)
                    .collect::<Vec<_>>()
                    .join(",")
            )
        }
        (Value::String(_), Value::String(new)) if !json.starts_with('"') => {
            unparsed::with_strings(json, new)
        }
        _ => new.to_string(),
    }
}
