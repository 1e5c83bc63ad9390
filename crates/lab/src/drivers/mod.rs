//! One folder for each client that can be driven: how it is started, scripted and kept from real
//! services.

mod claude_code;
mod cline;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod pi;
mod qwen;

use std::io;
use std::path::Path;
use std::process::Command;

use interlock_core::Runtime;
use serde_json::Value;

use crate::client::{Choice, Launch, PermissionMode};
use crate::plugin_probe::PluginLoading;
use crate::wire::Wire;
use crate::{Declined, Finished, ToolCall, UserFolders, UserRun};

pub(crate) fn of(runtime: Runtime) -> Option<&'static dyn Driver> {
    match runtime {
        Runtime::ClaudeCode => Some(&claude_code::ClaudeCode),
        Runtime::Codex => Some(&codex::Codex),
        Runtime::Gemini => Some(&gemini::GeminiCli),
        Runtime::Copilot => Some(&copilot::Copilot),
        Runtime::Opencode => Some(&opencode::Opencode),
        Runtime::Pi => Some(&pi::Pi),
        Runtime::Qwen => Some(&qwen::QwenCode),
        Runtime::Cline => Some(&cline::Cline),
        Runtime::Cursor | Runtime::Generic | Runtime::Mcp => None,
    }
}

/// All that is particular to one client.
pub(crate) trait Driver: Sync {
    fn wire(&self) -> &'static dyn Wire;

    fn shell(&self, command: &str) -> ToolCall;
    fn read(&self, path: &str) -> ToolCall;
    fn write(&self, path: &str, content: &str) -> ToolCall;

    fn bypass(&self) -> PermissionMode;
    fn stricter_modes(&self) -> &'static [PermissionMode];

    /// What marks a permission dialog on its screen. One that ends with `$` must come last there.
    /// Empty if interlock never asks for one.
    fn dialog_texts(&self) -> &'static [&'static str] {
        &[]
    }

    /// What a person types at that dialog.
    #[cfg_attr(windows, expect(dead_code, reason = "no terminal is driven there"))]
    fn dialog_keys(&self, choice: Choice) -> &'static str {
        match choice {
            Choice::Allow => "\r",
            Choice::Refuse => "\x1b",
        }
    }

    /// Whether a person who has refused a call must ask for the rest of the script.
    #[cfg_attr(windows, expect(dead_code, reason = "no terminal is driven there"))]
    fn refusal_ends_turn(&self) -> bool {
        true
    }

    /// For a client that takes the model's address only from a file: writes that in `scratch`.
    fn write_provider(
        &self,
        _command: &mut Command,
        _url: &str,
        _scratch: &Path,
    ) -> io::Result<()> {
        Ok(())
    }

    /// Adds the arguments and variables for one run against the model at `url`.
    fn configure(&self, command: &mut Command, url: &str, launch: Launch);

    /// The option that keeps a headless run out of the client's history.
    fn forgetting(&self) -> Option<&'static str> {
        None
    }

    /// Whether the client itself said that it ran in bypass mode.
    fn reports_bypass(&self, finished: &Finished) -> bool;

    /// The files that an empty home needs before the client will run in `project`, relative to that
    /// home.
    fn first_run_files(&self, _project: &Path) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    /// Those that it needs besides, to open its terminal interface without a question.
    fn terminal_files(&self, _project: &Path) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    /// Overrides or declines whatever in a person's own settings could take a run to a real
    /// service.
    fn prepare_user_run(&self, run: &mut UserRun, folders: UserFolders<'_>)
    -> Result<(), Declined>;

    /// A hook's answer with any word for its decision, in the client's own form.
    fn hook_decision(&self, word: &str, reason: &str) -> Value;

    fn plugin_loading(&self) -> PluginLoading;

    /// False for a client that reads files through its shell.
    fn has_read_tool(&self) -> bool {
        true
    }

    /// Whether in bypass mode interlock refuses it the held calls that are compound or on a
    /// sensitive path.
    fn drops_some_asks_in_bypass(&self) -> bool {
        false
    }

    /// What a person should do about a client that ended with this status before the script did.
    fn advice_on_exit(&self, _status: i32) -> Option<&'static str> {
        None
    }
}

/// The `PreToolUse` answer that Claude Code defined and Codex adopted.
fn permission_decision(word: &str, reason: &str) -> Value {
    serde_json::json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": word,
        "permissionDecisionReason": reason,
    }})
}
