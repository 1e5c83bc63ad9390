//! The driver's `--settings` outrank every file but the managed ones.

use std::fs;
use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::Value;

use crate::user_run::{
    Declined, UserFolders, UserRun, decline_under_profile, is_proxy_variable, managed_folders,
    read_json,
};

const MANAGED_KEYS: [&str; 6] = [
    "apiKeyHelper",
    "forceLoginMethod",
    "forceLoginGatewayUrl",
    "managedMcpServers",
    "otelHeadersHelper",
    "policyHelper",
];
const PROJECT_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
/// What a project can start a program with.
const RUNNING_KEYS: [&str; 3] = ["hooks", "env", "enabledPlugins"];

pub(super) fn prepare(user_run: &mut UserRun, folders: UserFolders<'_>) -> Result<(), Declined> {
    decline_under_profile("com.anthropic.claudecode")?;
    for file in managed_files(folders.user_folder) {
        let settings = read_json(&file)?;
        let key = MANAGED_KEYS
            .into_iter()
            .find(|key| !settings[key].is_null())
            .map(str::to_owned);
        if let Some(key) = key.or_else(|| {
            routing_variables(&settings)
                .next()
                .map(|name| format!("env.{name}"))
        }) {
            return Err(Declined::redirect(&file, &key));
        }
    }

    let is_moved = folders.user_folder != folders.home.join(".claude");
    let state = if is_moved {
        folders.user_folder
    } else {
        folders.home
    }
    .join(".claude.json");
    decline_untrusted_project(&user_run.stage.project, folders, &read_json(&state)?)?;

    user_run.unset(is_routing_variable);
    user_run.set("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1");
    let mut files = vec![state, folders.user_folder.join("settings.json")];
    files.extend(
        PROJECT_FILES
            .iter()
            .flat_map(|name| user_run.project_files(name)),
    );
    for file in files {
        // The driver pins each variable that is empty, so that no file can fill it again.
        for name in routing_variables(&read_json(&file)?) {
            user_run.set(name, "");
        }
    }
    Ok(())
}

/// A headless run skips the question of trust, which a person who uses the client interactively
/// relies on.
fn decline_untrusted_project(
    project: &Path,
    folders: UserFolders<'_>,
    state: &Value,
) -> Result<(), Declined> {
    let trusts = |folder: &Path| {
        state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true
    };
    if state["hasCompletedOnboarding"] != true
        || project == folders.home
        || project.ancestors().any(trusts)
    {
        return Ok(());
    }
    for file in PROJECT_FILES.map(|name| project.join(name)) {
        let settings = read_json(&file)?;
        if let Some(key) = RUNNING_KEYS.iter().find(|key| !settings[key].is_null()) {
            let file = file.display();
            return Err(Declined(format!(
                "{file} sets `{key}`; start `claude` here and trust the folder first"
            )));
        }
    }
    Ok(())
}

fn managed_files(user_folder: &Path) -> Vec<PathBuf> {
    let mut files = vec![user_folder.join("remote-settings.json")];
    for folder in managed_folders(Runtime::ClaudeCode) {
        files.push(folder.join("managed-settings.json"));
        let fragments = fs::read_dir(folder.join("managed-settings.d"))
            .into_iter()
            .flatten()
            .flatten();
        files.extend(
            fragments
                .map(|entry| entry.path())
                .filter(|file| file.extension() == Some("json".as_ref())),
        );
    }
    files
}

fn routing_variables(settings: &Value) -> impl Iterator<Item = &str> {
    let names = settings["env"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str());
    names.filter(|name| is_routing_variable(name))
}

/// Whether it chooses where requests go, or which credential goes with them.
pub(crate) fn is_routing_variable(name: &str) -> bool {
    const STARTS: [&str; 6] = [
        "ANTHROPIC_",
        "CLAUDE_CODE_USE_",
        "CLAUDE_CODE_OAUTH",
        "CLAUDE_CODE_API_",
        "CLAUDE_CODE_PROVIDER",
        "OTEL_",
    ];
    let chooses_model = name.starts_with("ANTHROPIC_") && name.ends_with("_MODEL");
    (STARTS.iter().any(|start| name.starts_with(start)) && !chooses_model)
        || name == "CLAUDE_CODE_ENABLE_TELEMETRY"
        || is_proxy_variable(name)
}
