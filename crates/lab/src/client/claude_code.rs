use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use super::{Driver, MADE_UP_KEY, PROMPT};
use crate::visit::{is_proxy_variable, is_routing_variable};
use crate::wire::{Messages, Wire};
use crate::{Finished, ToolCall};

const BYPASS: &str = "bypassPermissions";

pub(super) struct ClaudeCode;

impl Driver for ClaudeCode {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn wire(&self) -> &'static dyn Wire {
        &Messages
    }

    fn shell(&self, command: &str) -> ToolCall {
        ToolCall::json("Bash", json!({ "command": command }))
    }

    fn read(&self, path: &str) -> ToolCall {
        ToolCall::json("Read", json!({ "file_path": path }))
    }

    fn write(&self, path: &str, content: &str) -> ToolCall {
        ToolCall::json("Write", json!({ "file_path": path, "content": content }))
    }

    fn configure(&self, command: &mut Command, url: &str) {
        let variables = BTreeMap::from([
            ("ANTHROPIC_BASE_URL", url),
            ("ANTHROPIC_API_KEY", MADE_UP_KEY),
            ("ANTHROPIC_AUTH_TOKEN", ""),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ]);
        // A person's settings outrank the environment, and could name another server or fetch a real key.
        let given = command.get_envs().filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?)));
        let mut pinned: BTreeMap<_, _> = given
            .filter(|(name, value)| is_routing_variable(name) && (value.is_empty() || is_proxy_variable(name)))
            .collect();
        pinned.extend(&variables);
        let settings = json!({ "env": pinned, "apiKeyHelper": "", "otelHeadersHelper": "" });
        command
            .envs(variables)
            .args(["--print", PROMPT, "--permission-mode", BYPASS, "--settings", &settings.to_string()])
            .arg("--strict-mcp-config")
            .args(["--output-format", "stream-json", "--verbose", "--include-hook-events"]);
    }

    fn forgetting(&self) -> Option<&'static str> {
        Some("--no-session-persistence")
    }

    fn reports_bypass(&self, finished: &Finished) -> bool {
        let mut events = finished.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        events.any(|event| event["subtype"] == "init" && event["permissionMode"] == BYPASS)
    }
}
