//! The driver's `--settings` outrank every file but the managed ones.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Declined, Premises, Visit, decline_under_profile, is_proxy_variable, read_json};

const MANAGED_FOLDERS: [&str; 2] = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
const MANAGED_KEYS: [&str; 6] = [
    "apiKeyHelper",
    "forceLoginMethod",
    "forceLoginGatewayUrl",
    "managedMcpServers",
    "otelHeadersHelper",
    "policyHelper",
];

pub(super) fn prepare(visit: &mut Visit, premises: Premises<'_>) -> Result<(), Declined> {
    decline_under_profile("com.anthropic.claudecode")?;
    for file in managed_files(premises.user_folder) {
        let settings = read_json(&file)?;
        let key = MANAGED_KEYS.into_iter().find(|key| !settings[key].is_null()).map(str::to_owned);
        if let Some(key) = key.or_else(|| routing_variables(&settings).next().map(|name| format!("env.{name}"))) {
            return Err(Declined::redirect(&file, &key));
        }
    }

    visit.unset(is_routing_variable);
    let mut files = vec![premises.home.join(".claude.json")];
    files.extend([".claude.json", "settings.json"].map(|name| premises.user_folder.join(name)));
    files.extend([".claude/settings.json", ".claude/settings.local.json"].iter().flat_map(|n| visit.project_files(n)));
    for file in files {
        // The driver pins each variable that is empty, so that no file can fill it again.
        routing_variables(&read_json(&file)?).for_each(|name| visit.set(name, ""));
    }
    Ok(())
}

fn managed_files(user_folder: &Path) -> Vec<PathBuf> {
    let mut files = vec![user_folder.join("remote-settings.json")];
    for folder in MANAGED_FOLDERS.map(Path::new) {
        files.push(folder.join("managed-settings.json"));
        let fragments = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
        files.extend(fragments.map(|entry| entry.path()).filter(|file| file.extension() == Some("json".as_ref())));
    }
    files
}

fn routing_variables(settings: &Value) -> impl Iterator<Item = &str> {
    let names = settings["env"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    names.filter(|name| is_routing_variable(name))
}

/// Whether it chooses where requests go, or which credential goes with them.
pub(crate) fn is_routing_variable(name: &str) -> bool {
    const STARTS: [&str; 6] =
        ["ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_OAUTH", "CLAUDE_CODE_API_", "CLAUDE_CODE_PROVIDER", "OTEL_"];
    let chooses_model = name.starts_with("ANTHROPIC_") && name.ends_with("_MODEL");
    (STARTS.iter().any(|start| name.starts_with(start)) && !chooses_model)
        || name == "CLAUDE_CODE_ENABLE_TELEMETRY"
        || is_proxy_variable(name)
}
