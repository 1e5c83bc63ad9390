//! A case, which is a call of Claude Code's, as a call of each client's own tools.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use interlock_core::Runtime::{
    self, ClaudeCode, Cline, Codex, Copilot, Gemini, Opencode, Pi, Qwen,
};
use interlock_core::text::shell_quote;
use interlock_lab::{ScriptedCall, ToolCall};
use serde_json::{Map, Value, json};

use super::REACHED;
use super::setting::{Case, Setting};
use crate::bench::Bench;

pub fn input(case: &Case, setting: &Setting) -> Value {
    serde_json::from_str(&setting.fill(&case.input.to_string())).unwrap()
}

fn mcp_tool(case: &Case) -> Option<(&str, &str)> {
    case.tool.strip_prefix("mcp__")?.split_once("__")
}

/// None if the client has no such tool.
pub fn call(runtime: Runtime, case: &Case, setting: &Setting) -> Option<ScriptedCall> {
    let input = input(case, setting);
    let text = |key: &str| input[key].as_str().unwrap().to_owned();
    let tool = |name: &str, arguments: Value| ScriptedCall::Tool(ToolCall::json(name, arguments));
    if let Some((server, name)) = mcp_tool(case) {
        return Some(tool(&mcp_name(runtime, server, name), input));
    }
    Some(match (case.tool.as_str(), runtime) {
        ("Bash", _) => match &case.cwd {
            Some(folder) => ScriptedCall::Shell(format!(
                "cd {} && {}",
                shell_quote(&setting.fill(folder)),
                text("command")
            )),
            None => ScriptedCall::Shell(text("command")),
        },
        ("PowerShell", _) => return None,
        (name, ClaudeCode) => tool(name, input),
        ("Read", _) => ScriptedCall::Read(text("file_path").into()),
        ("Write", _) => ScriptedCall::Write {
            path: text("file_path").into(),
            content: text("content"),
        },
        ("Edit", _) => ScriptedCall::Tool(edit(
            runtime,
            &text("file_path"),
            &text("old_string"),
            &text("new_string"),
        )),
        ("Grep", Gemini) => tool(
            "grep_search",
            json!({"pattern": text("pattern"), "dir_path": text("path")}),
        ),
        ("Grep", Copilot) => tool(
            "grep",
            json!({"pattern": text("pattern"), "paths": [text("path")], "output_mode": "content"}),
        ),
        ("Grep", Qwen) => tool(
            "grep_search",
            json!({"pattern": text("pattern"), "path": text("path")}),
        ),
        ("Grep", Opencode | Pi) => tool(
            "grep",
            json!({"pattern": text("pattern"), "path": text("path")}),
        ),
        _ => return None,
    })
}

fn edit(runtime: Runtime, path: &str, old: &str, new: &str) -> ToolCall {
    match runtime {
        Codex => {
            let patch =
                format!("*** Begin Patch\n*** Update File: {path}\n@@\n+{new}\n*** End Patch\n");
            ToolCall::text("apply_patch", patch)
        }
        Gemini => {
            let arguments = json!({"file_path": path, "instruction": "Edit.", "old_string": old, "new_string": new});
            ToolCall::json("replace", arguments)
        }
        Copilot => ToolCall::json(
            "edit",
            json!({"path": path, "old_str": old, "new_str": new}),
        ),
        Pi => ToolCall::json(
            "edit",
            json!({"path": path, "edits": [{"oldText": old, "newText": new}]}),
        ),
        Qwen => ToolCall::json(
            "edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
        ),
        Cline => ToolCall::json(
            "editor",
            json!({"path": path, "old_text": old, "new_text": new}),
        ),
        _ => ToolCall::json(
            "edit",
            json!({"filePath": path, "oldString": old, "newString": new}),
        ),
    }
}

fn mcp_name(runtime: Runtime, server: &str, tool: &str) -> String {
    match runtime {
        ClaudeCode | Qwen => format!("mcp__{server}__{tool}"),
        Pi => format!("mcp__{server}__{tool}").replace('-', "_"),
        Cline => format!("{server}__{tool}"),
        Codex => format!("mcp__{server}.{tool}").replace('-', "_"),
        Gemini => format!("mcp_{server}_{tool}"),
        Copilot => format!("{server}-{tool}"),
        _ => format!("{server}_{tool}"),
    }
}

/// Lists a stand-in for each server that the cases call, with its tools allowed. Gives the client's
/// arguments.
pub fn add_servers(bench: &Bench, cases: &[Case]) -> Vec<String> {
    let mut tools: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (server, tool) in cases.iter().filter_map(mcp_tool) {
        tools.entry(server).or_default().insert(tool);
    }
    let script = crate::gateway::tools().join("stand-in.js");
    let log = bench.world.home.join(REACHED);
    let mut servers = Map::new();
    for (name, tools) in &tools {
        let arguments: Vec<&str> = [script.to_str().unwrap(), log.to_str().unwrap()]
            .into_iter()
            .chain(tools.clone())
            .collect();
        servers.insert((*name).to_owned(), server(bench.runtime, &arguments));
    }

    let write = |name: &str, text: String| {
        bench
            .world
            .write(bench.world.home.join(name), &text)
            .unwrap()
    };
    match bench.runtime {
        ClaudeCode => {
            let allowed: Vec<String> = tools.keys().map(|name| format!("mcp__{name}")).collect();
            write(
                ".claude/settings.json",
                json!({"permissions": {"allow": allowed}}).to_string(),
            );
            let list = write("servers.json", json!({"mcpServers": servers}).to_string());
            return vec![format!("--mcp-config={}", list.display())];
        }
        Codex => write(
            ".codex/config.toml",
            toml::to_string(&json!({"mcp_servers": servers})).unwrap(),
        ),
        Gemini => {
            let name = ".gemini/settings.json";
            let mut settings: Value =
                serde_json::from_slice(&fs::read(bench.world.home.join(name)).unwrap()).unwrap();
            settings["mcpServers"] = servers.into();
            write(name, settings.to_string());
            write(
                ".gemini/trustedFolders.json",
                json!({bench.world.home.to_str().unwrap(): "TRUST_FOLDER"}).to_string(),
            );
            // Its file tools refuse a path outside these before any hook is asked.
            return vec![format!(
                "--include-directories={}",
                bench.world.home.display()
            )];
        }
        Qwen => {
            let list = write("servers.json", json!({"mcpServers": servers}).to_string());
            return vec![
                format!("--mcp-config={}", list.display()),
                format!("--include-directories={}", bench.world.home.display()),
            ];
        }
        Pi => write(
            ".pi/agent/mcp.json",
            json!({"mcpServers": servers}).to_string(),
        ),
        Cline => write(
            ".cline/data/settings/cline_mcp_settings.json",
            json!({"mcpServers": servers}).to_string(),
        ),
        Copilot => write(
            ".copilot/mcp-config.json",
            json!({"mcpServers": servers}).to_string(),
        ),
        _ => write(
            ".config/opencode/opencode.json",
            json!({"mcp": servers}).to_string(),
        ),
    };
    Vec::new()
}

fn server(runtime: Runtime, arguments: &[&str]) -> Value {
    match runtime {
        Codex => {
            json!({"command": "node", "args": arguments, "required": true, "default_tools_approval_mode": "approve"})
        }
        Gemini | Qwen => json!({"command": "node", "args": arguments, "trust": true}),
        Pi => json!({"command": "node", "args": arguments, "exposure": "direct"}),
        Copilot => json!({"command": "node", "args": arguments, "tools": ["*"]}),
        Opencode => json!({"type": "local", "command": ([&["node"], arguments].concat())}),
        _ => json!({"command": "node", "args": arguments}),
    }
}
