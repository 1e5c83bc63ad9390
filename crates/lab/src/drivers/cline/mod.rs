//! Starts Cline against the scripted model, and spells calls as its tools take them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde_json::{Value, json};

use super::Driver;
use crate::client::{Choice, Launch, PROMPT, PermissionMode};
use crate::model::MADE_UP_KEY;
use crate::plugin_probe::PluginLoading;
use crate::user_run::read;
use crate::wire::Wire;
use crate::{Declined, Finished, ToolCall, UserFolders, UserRun};

mod wire;

const PROVIDER: &str = "openai-compatible";
const GLOBAL_SETTINGS: &str = "CLINE_GLOBAL_SETTINGS_PATH";

/// With `--auto-approve false` it asks about every call by itself, or refuses it.
const STRICTER_MODES: [PermissionMode; 2] = [
    PermissionMode::new("yolo", &["--yolo"]),
    PermissionMode::new("plan", &["--plan"]),
];

pub(super) struct Cline;

impl Driver for Cline {
    fn wire(&self) -> &'static dyn Wire {
        &wire::ChatWithEnding
    }

    fn shell(&self, command: &str) -> ToolCall {
        ToolCall::json("run_commands", json!({ "commands": [command] }))
    }

    fn read(&self, path: &str) -> ToolCall {
        ToolCall::json("read_files", json!({ "files": [{ "path": path }] }))
    }

    fn write(&self, path: &str, content: &str) -> ToolCall {
        ToolCall::json("editor", json!({ "path": path, "new_text": content }))
    }

    /// It approves as much as yolo mode, and has more tools.
    fn bypass(&self) -> PermissionMode {
        PermissionMode::new("act", &["--act"])
    }

    fn stricter_modes(&self) -> &'static [PermissionMode] {
        &STRICTER_MODES
    }

    fn dialog_texts(&self) -> &'static [&'static str] {
        &["[y/N]$"]
    }

    fn dialog_keys(&self, choice: Choice) -> &'static str {
        match choice {
            Choice::Allow => "y\r",
            Choice::Refuse => "n\r",
        }
    }

    fn refusal_ends_turn(&self) -> bool {
        false
    }

    fn write_provider(&self, command: &mut Command, url: &str, scratch: &Path) -> io::Result<()> {
        let settings = json!({
            "provider": PROVIDER, "apiKey": MADE_UP_KEY, "model": "stand-in",
            "baseUrl": format!("{url}/v1"),
        });
        let entry = json!({ "settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual" });
        let file = scratch.join("providers.json");
        command.env("CLINE_PROVIDER_SETTINGS_PATH", &file);
        fs::write(
            file,
            json!({ "version": 1, "providers": { PROVIDER: entry } }).to_string(),
        )
    }

    fn configure(&self, command: &mut Command, _url: &str, launch: Launch) {
        command
            .env("CLINE_NO_AUTO_UPDATE", "1")
            .env("CLINE_TELEMETRY_DISABLED", "1")
            // A hub would outlive the run.
            .env("CLINE_SESSION_BACKEND_MODE", "local")
            // Each refused call counts as a mistake.
            .args([
                "--retries",
                "100000",
                "--auto-approve",
                "true",
                "--provider",
                PROVIDER,
            ])
            .args(launch.mode.arguments)
            .arg(PROMPT);
    }

    fn reports_bypass(&self, finished: &Finished) -> bool {
        finished.succeeded()
    }

    /// Its logins, servers and sessions are in its data folder. Of that the run gets only a copy of
    /// the file that can switch a plugin off.
    fn prepare_user_run(
        &self,
        run: &mut UserRun,
        folders: UserFolders<'_>,
    ) -> Result<(), Declined> {
        let data = run
            .variable("CLINE_DATA_DIR")
            .map_or(folders.user_folder.join("data"), PathBuf::from);
        let usual = data.join("settings/global-settings.json");
        let settings = read(&run.variable(GLOBAL_SETTINGS).map_or(usual, PathBuf::from))?;
        let copy = folders.scratch.join("global-settings.json");
        if !settings.is_empty() {
            fs::write(&copy, settings).map_err(|error| Declined::unwritten(&copy, error))?;
        }
        run.unset(|name| {
            name.starts_with("CLINE_")
                && (name.ends_with("_DATA_DIR") || name.ends_with("_SETTINGS_PATH"))
        });
        run.set("CLINE_DATA_DIR", folders.scratch.join("data"));
        run.set(GLOBAL_SETTINGS, copy);
        Ok(())
    }

    fn plugin_loading(&self) -> PluginLoading {
        PluginLoading::UsualFolders("cline config mcp")
    }

    fn hook_decision(&self, word: &str, reason: &str) -> Value {
        json!({ "decision": word, "reason": reason })
    }
}
