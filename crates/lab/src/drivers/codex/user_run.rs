//! Codex runs on its real home, since a hook's trust is tied to the path. `-c` outranks all but
//! managed files.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::user_run::{Declined, UserFolders, UserRun, decline_under_profile, read};

const MANAGED_KEYS: [&str; 6] = [
    "model_provider",
    "model_providers",
    "profile",
    "mcp_servers",
    "otel",
    "notify",
];
const QUIET: [&str; 6] = [
    "notify=[]",
    "features.memories=false",
    "features.apps=false",
    r#"otel.exporter="none""#,
    r#"otel.trace_exporter="none""#,
    r#"otel.metrics_exporter="none""#,
];

pub(super) fn prepare(user_run: &mut UserRun, folders: UserFolders<'_>) -> Result<(), Declined> {
    decline_under_profile("com.openai.codex")?;
    let system = Path::new("/etc/codex");
    for (file, keys) in [
        (system.join("managed_config.toml"), &MANAGED_KEYS[..]),
        (
            folders.user_folder.join("managed_config.toml"),
            &MANAGED_KEYS[..],
        ),
        (
            system.join("requirements.toml"),
            &["model_provider", "model_providers"][..],
        ),
    ] {
        let settings = read_toml(&file)?;
        if let Some(key) = keys.iter().find(|key| settings.contains_key(**key)) {
            return Err(Declined::redirect(&file, key));
        }
    }

    let mut files = vec![
        system.join("config.toml"),
        folders.user_folder.join("config.toml"),
    ];
    files.extend(user_run.project_files(".codex/config.toml"));
    let servers = format!(
        "mcp_servers={}",
        Value::Table(servers_switched_off(&files)?)
    );
    for setting in QUIET.into_iter().chain([servers.as_str()]) {
        user_run.arguments.extend(["-c".into(), setting.into()]);
    }
    Ok(())
}

/// Tables are merged, so each server must be named. It needs a transport too, in case its own file
/// is not loaded.
fn servers_switched_off(files: &[PathBuf]) -> Result<Table, Declined> {
    let mut servers = Table::new();
    for file in files {
        let settings = read_toml(file)?;
        for (name, server) in settings
            .get("mcp_servers")
            .and_then(Value::as_table)
            .into_iter()
            .flatten()
        {
            let (key, nowhere) = if server.get("url").is_some() {
                ("url", "http://off.invalid")
            } else {
                ("command", "false")
            };
            let off = Table::from_iter([
                ("enabled".to_owned(), false.into()),
                (key.to_owned(), nowhere.into()),
            ]);
            servers.entry(name).or_insert(off.into());
        }
    }
    Ok(servers)
}

fn read_toml(file: &Path) -> Result<Table, Declined> {
    // The message alone: the whole error quotes a line, which may hold a credential.
    read(file)?
        .parse()
        .map_err(|error: toml::de::Error| Declined::unreadable(file, error.message()))
}
