//! Starts pi against the scripted model, and spells calls as its tools take them.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::{Value, json};

use super::Driver;
use crate::client::{Launch, PROMPT, PermissionMode};
use crate::model::MADE_UP_KEY;
use crate::plugin_probe::PluginLoading;
use crate::wire::{Chat, Wire};
use crate::{Declined, Finished, ToolCall, UserFolders, UserRun};

const PROVIDER: &str = "interlock-stand-in";
const MODEL: &str = "stand-in";

pub(super) struct Pi;

impl Driver for Pi {
    fn wire(&self) -> &'static dyn Wire {
        &Chat
    }

    fn shell(&self, command: &str) -> ToolCall {
        ToolCall::json("bash", json!({ "command": command }))
    }

    fn read(&self, path: &str) -> ToolCall {
        ToolCall::json("read", json!({ "path": path }))
    }

    fn write(&self, path: &str, content: &str) -> ToolCall {
        ToolCall::json("write", json!({ "path": path, "content": content }))
    }

    /// It has no permissions of its own.
    fn bypass(&self) -> PermissionMode {
        PermissionMode::new("default", &[])
    }

    fn stricter_modes(&self) -> &'static [PermissionMode] {
        &[]
    }

    fn dialog_texts(&self) -> &'static [&'static str] {
        &["interlock: run this call?"]
    }

    fn refusal_ends_turn(&self) -> bool {
        false
    }

    fn write_provider(&self, command: &mut Command, url: &str, scratch: &Path) -> io::Result<()> {
        let model = json!({
            "id": MODEL, "name": MODEL, "reasoning": false, "input": ["text"],
            "contextWindow": 10_000_000, "maxTokens": 4096,
            "cost": { "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0 },
        });
        let provider = json!({
            "baseUrl": format!("{url}/v1"), "api": "openai-completions", "apiKey": MADE_UP_KEY,
            "models": [model],
        });
        let file = scratch.join("provider.js");
        command.arg("--extension").arg(&file);
        fs::write(
            file,
            format!("export default (pi) => pi.registerProvider('{PROVIDER}', {provider})\n"),
        )
    }

    fn configure(&self, command: &mut Command, _url: &str, launch: Launch) {
        command
            .env("PI_TELEMETRY", "0")
            .args(["--offline", "--model", &format!("{PROVIDER}/{MODEL}")])
            .args(["--tools", "+bash,+read,+write,+edit,+grep"])
            .args(launch.is_headless().then_some("--print"))
            .arg(PROMPT);
    }

    fn forgetting(&self) -> Option<&'static str> {
        Some("--no-session")
    }

    fn reports_bypass(&self, finished: &Finished) -> bool {
        finished.succeeded()
    }

    /// The model is named in full, so no setting can choose another.
    fn prepare_user_run(&self, run: &mut UserRun, _: UserFolders<'_>) -> Result<(), Declined> {
        run.arguments.push("--no-mcp".into());
        Ok(())
    }

    fn plugin_loading(&self) -> PluginLoading {
        PluginLoading::UsualFolders("pi mcp list")
    }

    fn hook_decision(&self, word: &str, reason: &str) -> Value {
        json!({ "decision": word, "reason": reason })
    }
}
