//! Starts Qwen Code against the scripted model, and spells calls as its tools take them.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Driver, permission_decision};
use crate::client::{Launch, PROMPT, PermissionMode};
use crate::model::MADE_UP_KEY;
use crate::plugin_probe::PluginLoading;
use crate::wire::Wire;
use crate::{Declined, Finished, ToolCall, UserFolders, UserRun};

mod user_run;
mod wire;

const MODE: &str = "--approval-mode";
const ALL_TOOLS: &str = "--allowed-tools=run_shell_command,write_file,edit,read_file,grep_search";
/// Plan mode is left out: it refuses nearly every such call before any hook is asked.
const STRICTER_MODES: [PermissionMode; 3] = [
    PermissionMode::new("default", &[ALL_TOOLS, MODE, "default"]),
    PermissionMode::new("auto-edit", &[ALL_TOOLS, MODE, "auto-edit"]),
    PermissionMode::new("auto", &[ALL_TOOLS, MODE, "auto"]),
];

pub(super) struct QwenCode;

impl Driver for QwenCode {
    fn wire(&self) -> &'static dyn Wire {
        &wire::ChatWithClassifier
    }

    fn shell(&self, command: &str) -> ToolCall {
        ToolCall::json("run_shell_command", json!({ "command": command }))
    }

    fn read(&self, path: &str) -> ToolCall {
        ToolCall::json("read_file", json!({ "file_path": path }))
    }

    fn write(&self, path: &str, content: &str) -> ToolCall {
        ToolCall::json(
            "write_file",
            json!({ "file_path": path, "content": content }),
        )
    }

    fn bypass(&self) -> PermissionMode {
        PermissionMode::new("yolo", &[MODE, "yolo"])
    }

    fn stricter_modes(&self) -> &'static [PermissionMode] {
        &STRICTER_MODES
    }

    fn dialog_texts(&self) -> &'static [&'static str] {
        &["Yes, allow once"]
    }

    fn configure(&self, command: &mut Command, url: &str, launch: Launch) {
        let prompting = if launch.is_headless() {
            "--prompt"
        } else {
            "--prompt-interactive"
        };
        command
            .env("QWEN_USAGE_STATISTICS_ENABLED", "false")
            .env("QWEN_TELEMETRY_ENABLED", "false")
            .env("QWEN_CODE_NO_RELAUNCH", "true")
            .args(["--auth-type", "openai", "--openai-api-key", MADE_UP_KEY])
            .args(["--openai-base-url", &format!("{url}/v1")])
            .args(launch.mode.arguments)
            .args(["--model", "interlock-stand-in", prompting, PROMPT]);
    }

    fn reports_bypass(&self, finished: &Finished) -> bool {
        finished.stderr.contains("approval-mode=yolo")
    }

    fn first_run_files(&self, _: &Path) -> Vec<(&'static str, Value)> {
        let settings = json!({
            "general": { "enableAutoUpdate": false },
            "model": { "skipLoopDetection": true, "maxToolCallsPerTurn": 0 },
            "memory": { "enableManagedAutoMemory": false },
        });
        vec![(".qwen/settings.json", settings)]
    }

    fn prepare_user_run(
        &self,
        run: &mut UserRun,
        folders: UserFolders<'_>,
    ) -> Result<(), Declined> {
        user_run::prepare(run, folders)
    }

    fn plugin_loading(&self) -> PluginLoading {
        PluginLoading::UsualFolders("qwen mcp list")
    }

    fn hook_decision(&self, word: &str, reason: &str) -> Value {
        permission_decision(word, reason)
    }
}
