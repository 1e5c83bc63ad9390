//! JSON files, and the shapes of their values.

use std::collections::BTreeSet;
use std::path::Path;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::finding::{breach, quoted};
use crate::root::PathProblem;
use crate::{Concern, Package, VERSION};

pub type Object = Map<String, Value>;

impl Package {
    pub(crate) fn json(&mut self, file: &Path, clause: &'static str) -> Result<Value, PathProblem> {
        let text = self.text(file, clause)?;
        let value = serde_json::from_str(&text).map_err(PathProblem::NotJson)?;
        for key in serde_json::from_str::<Repeats>(&text)
            .map_err(PathProblem::NotJson)?
            .0
        {
            let message = format!(
                "the key {} is a duplicate: only its last value was checked, and a client may \
                 take another; keep one",
                quoted(&key)
            );
            self.warn(Concern::Portability, file, breach(clause, message));
        }
        Ok(value)
    }
}

/// What is wrong with `$schema` in a `plugin` or an `mcp` file.
pub fn schema_problem(object: &Object, kind: &str) -> Option<String> {
    let wanted = format!("https://agent-plugins.org/schemas/{VERSION}/{kind}.schema.json");
    let found = match object.get("$schema") {
        Some(Value::String(schema)) if *schema == wanted => return None,
        Some(Value::String(schema)) => format!(
            "{}, which is not that of Agent Plugins {VERSION}",
            quoted(schema)
        ),
        Some(_) => "not a string".to_owned(),
        None => "missing".to_owned(),
    };
    Some(format!("`$schema` is {found}; set it to {wanted}"))
}

pub fn is_string_list(value: &Value) -> bool {
    value
        .as_array()
        .is_some_and(|items| items.iter().all(Value::is_string))
}

pub fn is_string_map(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|members| members.values().all(Value::is_string))
}

pub fn string<'a>(object: &'a Object, field: &str) -> Option<&'a str> {
    object.get(field)?.as_str()
}

/// The strings in a list, whatever else it holds.
pub fn strings<'a>(object: &'a Object, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    object
        .get(field)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// The members of an object that are strings.
pub fn pairs<'a>(
    object: &'a Object,
    field: &str,
) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let members = object
        .get(field)
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    members.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
}

/// The keys that stand twice in one object, at any depth, which `Value` would hide.
#[derive(Default)]
struct Repeats(BTreeSet<String>);

impl<'de> Deserialize<'de> for Repeats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! scalars {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Repeats {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("JSON")
    }

    scalars!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(inner)) = items.next_element()? {
            self.0.extend(inner);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        let mut seen = BTreeSet::<String>::new();
        while let Some((key, Self(inner))) = members.next_entry()? {
            self.0.extend(inner.into_iter().chain(seen.replace(key)));
        }
        Ok(self)
    }
}
