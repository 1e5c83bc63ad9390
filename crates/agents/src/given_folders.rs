//! Reads the folders that a user's own settings give an agent.

use interlock_core::profiles::FolderSetting;
use interlock_core::text::without_bom;
use serde_json::Value;

use crate::edit::{JsonText, Syntax, parse_toml};

/// Empty if the file does not parse, as the agent would then not use it either.
pub fn folders_in_settings(setting: &FolderSetting, text: &str) -> Vec<String> {
    let folders = if setting.file.ends_with(".toml") {
        in_toml(without_bom(text), setting.key)
    } else {
        in_json(text, setting.key)
    };
    folders.unwrap_or_default()
}

fn in_json(text: &str, key: &str) -> Option<Vec<String>> {
    let settings = JsonText::parse(text, Syntax::Lenient).ok()?;
    let list = settings.value().pointer(key)?.as_array()?;
    Some(
        list.iter()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect(),
    )
}

fn in_toml(text: &str, key: &str) -> Option<Vec<String>> {
    let settings = parse_toml(text).ok()?;
    let mut item = settings.as_item();
    for name in key.split('/').skip(1) {
        item = item.get(name)?;
    }
    let list = item.as_array()?;
    Some(
        list.iter()
            .filter_map(|it| it.as_str())
            .map(str::to_owned)
            .collect(),
    )
}
