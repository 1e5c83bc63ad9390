//! A setting that an administrator's registration needs besides its handlers.

use std::path::PathBuf;

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use super::{JsonType, Refusal, edit_toml, parse_toml};
use crate::edit::Step::{Index, Key};
use crate::edit::{JsonText, Syntax};

#[derive(Clone, Debug)]
pub struct Pin {
    pub path: PathBuf,
    pub(crate) setting: Setting,
}

#[derive(Clone, Debug)]
pub(crate) enum Setting {
    /// A flag that is true, which outranks a user's or a project's false.
    TomlFlag {
        table: &'static str,
        key: &'static str,
    },
    JsonFlag {
        object: &'static str,
        key: &'static str,
    },
    /// A switch that is false, which outranks a user's or a project's true.
    JsonOff {
        key: &'static str,
    },
    JsonElement {
        list: &'static str,
        element: String,
    },
}

impl Pin {
    /// The text with the setting. An administrator's own word to the contrary is not overwritten.
    pub fn add(&self, text: &str) -> Result<String, Refusal> {
        let contrary = |parent, key| {
            Refusal(format!(
                "`{parent}.{key}` turns hooks off; remove it and try again"
            ))
        };
        match &self.setting {
            Setting::TomlFlag { table, key } => edit_toml(text, |file| {
                let members = file
                    .entry(table)
                    .or_insert_with(toml_edit::table)
                    .as_table_like_mut();
                let members =
                    members.ok_or_else(|| Refusal(format!("`{table}` must be a table")))?;
                let flag = members.entry(key).or_insert(toml_edit::value(true));
                if flag.as_bool() == Some(true) {
                    Ok(())
                } else {
                    Err(contrary(table, key))
                }
            }),
            Setting::JsonFlag { object, key } => edit_json(text, |file| {
                let Some(members) = file.value().get(object) else {
                    return file.add_member(&[], object, &json!({*key: true}));
                };
                JsonType::Object.check(members, object).map_err(Refusal)?;
                match members.get(key) {
                    None => file.add_member(&[Key(object)], key, &true),
                    Some(Value::Bool(true)) => Ok(()),
                    Some(_) => Err(contrary(object, key)),
                }
            }),
            Setting::JsonOff { key } => edit_json(text, |file| match file.value().get(key) {
                None => file.add_member(&[], key, &false),
                Some(Value::Bool(false)) => Ok(()),
                Some(_) => Err(Refusal(format!(
                    "`{key}` turns hooks off; remove it and try again"
                ))),
            }),
            Setting::JsonElement { list, element } => edit_json(text, |file| {
                let Some(elements) = file.value().get(list) else {
                    return file.add_member(&[], list, &[element]);
                };
                JsonType::List.check(elements, list).map_err(Refusal)?;
                if position(elements, element).is_some() {
                    Ok(())
                } else {
                    file.push(&[Key(list)], element)
                }
            }),
        }
    }

    /// The text without the setting. A flag or a container that `original` had stays.
    pub fn remove(&self, text: &str, original: &str) -> Result<String, Refusal> {
        let original_json = || {
            JsonText::parse(original, Syntax::JsonWithComments)
                .map(JsonText::into_value)
                .unwrap_or_default()
        };
        match &self.setting {
            Setting::TomlFlag { table, key } => edit_toml(text, |file| {
                let original = parse_toml(original).unwrap_or_default();
                let flag = |file: &DocumentMut| file.get(table)?.get(key)?.as_bool();
                let is_ours = flag(file) == Some(true) && flag(&original).is_none();
                if let Some(members) = file.get_mut(table).and_then(Item::as_table_like_mut)
                    && is_ours
                {
                    members.remove(key);
                    if members.is_empty() && !original.contains_key(table) {
                        file.remove(table);
                    }
                }
                Ok(())
            }),
            Setting::JsonFlag { object, key } => edit_json(text, |file| {
                let original = original_json();
                if file.value()[object][key] != true || original[object].get(key).is_some() {
                    return Ok(());
                }
                file.remove(&[Key(object), Key(key)])?;
                remove_if_bare(file, object, &original)
            }),
            Setting::JsonOff { key } => edit_json(text, |file| {
                if file.value()[key] != false || original_json().get(key).is_some() {
                    return Ok(());
                }
                file.remove(&[Key(key)])
            }),
            Setting::JsonElement { list, element } => edit_json(text, |file| {
                let Some(index) = position(&file.value()[list], element) else {
                    return Ok(());
                };
                file.remove(&[Key(list), Index(index)])?;
                remove_if_bare(file, list, &original_json())
            }),
        }
    }
}

fn edit_json(
    text: &str,
    edit: impl FnOnce(&mut JsonText) -> Result<(), Refusal>,
) -> Result<String, Refusal> {
    let mut file = JsonText::parse(text, Syntax::JsonWithComments)?;
    let before = file.value().clone();
    edit(&mut file)?;
    Ok(if *file.value() == before {
        text.to_owned()
    } else {
        file.into_text()
    })
}

fn position(list: &Value, element: &str) -> Option<usize> {
    list.as_array()?.iter().position(|listed| listed == element)
}

fn remove_if_bare(file: &mut JsonText, key: &str, original: &Value) -> Result<(), Refusal> {
    let is_bare = [json!({}), json!([])].contains(&file.value()[key]);
    if is_bare && original.get(key).is_none() {
        file.remove(&[Key(key)])
    } else {
        Ok(())
    }
}
