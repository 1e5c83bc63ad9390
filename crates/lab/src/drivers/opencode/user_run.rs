//! opencode runs on its real settings, with an empty data folder: no stored login, and no session
//! left behind. `OPENCODE_CONFIG_CONTENT` outranks every file but the managed ones.

use std::fs;
use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::{Value, json};

use super::INLINE;
use crate::user_run::{
    Declined, UserFolders, UserRun, decline_under_profile, managed_folders, read_json,
};

const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
const MANAGED_KEYS: [&str; 6] = [
    "provider",
    "enabled_providers",
    "small_model",
    "mcp",
    "share",
    "autoshare",
];

/// Plugins can add servers that no file names. This one loads after them, and has no say in any
/// call.
const NO_SERVERS: &str =
    "export const NoServers = async () => ({ config: async (all) => { all.mcp = {} } })\n";

pub(super) fn prepare(user_run: &mut UserRun, folders: UserFolders<'_>) -> Result<(), Declined> {
    decline_under_profile("ai.opencode.managed")?;
    let moved = user_run
        .variable("OPENCODE_TEST_MANAGED_CONFIG_DIR")
        .map(PathBuf::from);
    for file in managed_folders(Runtime::Opencode)
        .chain(moved)
        .flat_map(settings_in)
    {
        let settings = read_json(&file)?;
        let is_set = |key: &&str| {
            !settings[key].is_null() && settings[key] != "disabled" && settings[key] != false
        };
        if let Some(key) = MANAGED_KEYS.into_iter().find(is_set) {
            return Err(Declined::redirect(&file, key));
        }
    }

    let mut inline = inline_settings(user_run)?;
    let mut layers = settings_files(user_run, folders)
        .iter()
        .map(|file| read_json(file))
        .collect::<Result<Vec<_>, _>>()?;
    layers.push(inline.clone());
    let servers = layers
        .iter()
        .filter_map(|layer| layer["mcp"].as_object())
        .flatten();
    inline["mcp"] = servers
        .map(|(name, _)| (name.clone(), json!({ "enabled": false })))
        .collect();

    let plugin = folders.scratch.join("no-servers.js");
    fs::write(&plugin, NO_SERVERS).map_err(|error| Declined::unwritten(&plugin, error))?;
    let listed = inline["plugin"].as_array().into_iter().flatten().cloned();
    inline["plugin"] = listed.chain([plugin.to_string_lossy().into()]).collect();

    user_run.set(INLINE, inline.to_string());
    user_run.set("XDG_DATA_HOME", folders.scratch.join("data"));
    user_run.set("XDG_STATE_HOME", folders.scratch.join("state"));
    user_run.unset(|name| {
        name.starts_with("OTEL_")
            || [
                "OPENCODE_AUTH_CONTENT",
                "OPENCODE_AUTO_SHARE",
                "OPENCODE_DB",
                "OPENCODE_WORKSPACE_ID",
            ]
            .contains(&name)
    });
    Ok(())
}

/// Always an object.
fn inline_settings(user_run: &UserRun) -> Result<Value, Declined> {
    let text = user_run
        .variable(INLINE)
        .unwrap_or_default()
        .to_string_lossy();
    jsonc_parser::parse_to_serde_value::<Option<serde_json::Map<String, Value>>>(
        &text,
        &Default::default(),
    )
    .map(|settings| settings.unwrap_or_default().into())
    // The parser's own words may quote a credential.
    .map_err(|_| Declined::unreadable(Path::new(INLINE), "it is not a JSON object"))
}

fn settings_files(user_run: &UserRun, folders: UserFolders<'_>) -> Vec<PathBuf> {
    let named = |name| {
        user_run
            .variable(name)
            .map(|path| user_run.stage.project.join(path))
    };
    let mut searched = vec![
        folders.user_folder.to_owned(),
        folders.home.join(".opencode"),
    ];
    searched.extend(
        ["", ".opencode"]
            .iter()
            .flat_map(|name| user_run.project_files(name)),
    );
    searched.extend(named("OPENCODE_CONFIG_DIR"));
    let others = named("OPENCODE_CONFIG")
        .into_iter()
        .chain([folders.user_folder.join("config.json")]);
    searched
        .into_iter()
        .flat_map(settings_in)
        .chain(others)
        .collect()
}

fn settings_in(folder: PathBuf) -> [PathBuf; 2] {
    NAMES.map(|name| folder.join(name))
}
