//! Finds the mistakes for which an agent drops a whole file, our hook with it.

use interlock_core::text::escape;
use serde_json::Value;

use super::layout::{HOOKS, elements};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonType {
    Flag,
    List,
    Number,
    Object,
    Text,
}

impl JsonType {
    pub fn check(self, value: &Value, name: &str) -> Result<(), String> {
        let (fits, wanted) = match self {
            Self::Flag => (value.is_boolean(), "true or false"),
            Self::List => (value.is_array(), "a list"),
            Self::Number => (value.is_number(), "a number"),
            Self::Object => (value.is_object(), "an object"),
            Self::Text => (value.is_string(), "a string"),
        };
        if fits {
            Ok(())
        } else {
            Err(format!("`{name}` must be {wanted}"))
        }
    }
}

/// Checks those of the keys that are present. `name` is the object's own, and empty for the file.
pub(crate) fn check_kinds(
    object: &Value,
    name: &str,
    keys: &[(&str, JsonType)],
) -> Result<(), String> {
    let dot = if name.is_empty() { "" } else { "." };
    let check = |(key, kind): &(&str, JsonType)| {
        object
            .get(key)
            .map(|value| kind.check(value, &format!("{name}{dot}{key}")))
    };
    keys.iter().filter_map(check).collect()
}

/// Checks each element of an event's list, if the file has that event.
pub(crate) fn check_event(
    file: &Value,
    event: &str,
    check: impl Fn(&Value, &str) -> Result<(), String>,
) -> Result<(), String> {
    file[HOOKS].get(event).map_or(Ok(()), |list| {
        check_list(list, &format!("{HOOKS}.{}", escape(event)), check)
    })
}

pub(crate) fn check_group(group: &Value, name: &str) -> Result<(), String> {
    check_kinds(group, name, &[("matcher", JsonType::Text)])?;
    check_list(
        &group[HOOKS],
        &format!("{name}.{HOOKS}"),
        |handler, name| {
            JsonType::Text.check(&handler["type"], &format!("{name}.type"))?;
            check_handler(handler, name)
        },
    )
}

pub(crate) fn check_handler(handler: &Value, name: &str) -> Result<(), String> {
    if handler.get("type").is_none_or(|kind| kind == "command") {
        JsonType::Text.check(&handler["command"], &format!("{name}.command"))?;
    }
    check_kinds(
        handler,
        name,
        &[("timeout", JsonType::Number), ("async", JsonType::Flag)],
    )
}

fn check_list(
    list: &Value,
    name: &str,
    check: impl Fn(&Value, &str) -> Result<(), String>,
) -> Result<(), String> {
    JsonType::List.check(list, name)?;
    elements(list)
        .iter()
        .enumerate()
        .try_for_each(|(index, element)| {
            let name = format!("{name}[{index}]");
            JsonType::Object
                .check(element, &name)
                .and_then(|()| check(element, &name))
        })
}
