//! `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`, which Codex may compress. A subagent's starts with a
//! copy of its parent.
//!
//! A rollout holds the model's names for tools, so calls are respelt as Codex respells them for a
//! hook.

use std::collections::BTreeMap;

use interlock_core::Runtime;
use interlock_core::text::shell_quote;
use serde::Deserialize;
use serde_json::json;

use crate::decode::folder;
use crate::fields::Fields;
use crate::file_url::path_of_file_url;
use crate::transcript::{Format, Found, Reader, Shown, Unjudged, has_ending, identity};

pub(crate) static FORMAT: Format = Format {
    runtime: Runtime::Codex,
    folders: &["sessions", "archived_sessions"],
    is_transcript: |file| has_ending(file, ".jsonl") || has_ending(file, ".jsonl.zst"),
    told_by_place: None,
    read,
};

/// How the id of a call starts if a script made it. Other completed items repeat a call of the
/// model's.
const FROM_SCRIPT: &str = "exec-";

enum Respelt {
    Call {
        tool: String,
        input: String,
        cwd: Option<String>,
    },
    Unjudged(Unjudged),
}

fn read(record: &Fields<'_>, reader: &mut Reader) -> Vec<Found> {
    let payload = record.object("payload");
    let (identity, respelt) = match record.text("type").as_deref() {
        // Only the first is this file's own.
        Some("session_meta") if reader.session.is_none() => {
            reader.session = payload.text("session_id").or_else(|| payload.text("id"));
            reader.start = folder(None, payload.text("cwd"));
            return Vec::new();
        }
        Some("turn_context") => {
            reader.cwd = folder(None, payload.text("cwd"));
            reader.start = reader.start.take().or_else(|| reader.cwd.clone());
            return Vec::new();
        }
        Some("response_item") => (
            identity(payload.text("id"), payload.text("call_id")),
            by_model(&payload),
        ),
        Some("event_msg")
            if payload
                .text("type")
                .is_some_and(|kind| kind == "item_completed") =>
        {
            let item = payload.object("item");
            let Some(id) = item.text("id").filter(|id| id.starts_with(FROM_SCRIPT)) else {
                return Vec::new();
            };
            (id, by_script(&item))
        }
        _ => return Vec::new(),
    };
    let found = respelt.map(|respelt| match respelt {
        Respelt::Unjudged(why) => Found::Unjudged { why, identity },
        Respelt::Call { tool, input, cwd } => {
            let runtime = FORMAT.runtime;
            let time = record.get("timestamp");
            reader.decode(Shown {
                runtime,
                identity,
                time,
                tool: &tool,
                input: &input,
                cwd: cwd.as_deref(),
            })
        }
    });
    found.into_iter().collect()
}

fn by_model(item: &Fields<'_>) -> Option<Respelt> {
    let name = item.text("name").unwrap_or_default();
    match item.text("type")?.as_str() {
        "function_call" => function(
            item.text("namespace"),
            &name,
            item.text("arguments").unwrap_or_default(),
        ),
        "custom_tool_call" => Some(match name.as_str() {
            "exec" => Respelt::Unjudged(Unjudged::Script),
            _ => with_command(&name, item.text("input"), None),
        }),
        "local_shell_call" => {
            let action = item.object("action");
            Some(with_command(
                "Bash",
                command(&action),
                action.text("working_directory"),
            ))
        }
        _ => None,
    }
}

fn function(namespace: Option<String>, name: &str, input: String) -> Option<Respelt> {
    let arguments = Fields::parse(&input).unwrap_or_default();
    let tool = match (
        namespace
            .as_deref()
            .filter(|namespace| *namespace != "functions"),
        name,
    ) {
        (None, "exec_command" | "shell" | "shell_command") => {
            let command = arguments.text("cmd").or_else(|| command(&arguments));
            return Some(with_command("Bash", command, arguments.text("workdir")));
        }
        (None, "apply_patch") => return Some(with_command(name, arguments.text("input"), None)),
        (None, "write_stdin") => {
            return arguments
                .text("chars")
                .map(|_| Respelt::Unjudged(Unjudged::Keystrokes));
        }
        (None, "wait") => return None,
        (Some(server), _) if server.starts_with("mcp__") => {
            format!("{}__{name}", server.trim_end_matches("__"))
        }
        (namespace, _) => format!("{}{name}", namespace.unwrap_or_default()),
    };
    Some(Respelt::Call {
        tool,
        input,
        cwd: None,
    })
}

fn by_script(item: &Fields<'_>) -> Option<Respelt> {
    let path = |key| {
        item.text(key)
            .map(|address| path_of_file_url(&address).unwrap_or(address))
    };
    let call = |tool, input| Respelt::Call {
        tool,
        input,
        cwd: None,
    };
    Some(match item.text("type")?.as_str() {
        "CommandExecution" => with_command("Bash", command(item), path("cwd")),
        "FileChange" => with_command("apply_patch", item.get("changes").map(patch), None),
        "ImageView" => call(
            "view_image".to_owned(),
            json!({ "path": path("path") }).to_string(),
        ),
        "McpToolCall" => call(
            format!("mcp__{}__{}", item.text("server")?, item.text("tool")?),
            item.raw("arguments").unwrap_or("{}").to_owned(),
        ),
        _ => return None,
    })
}

fn with_command(tool: &str, command: Option<String>, cwd: Option<String>) -> Respelt {
    Respelt::Call {
        tool: tool.to_owned(),
        input: json!({ "command": command }).to_string(),
        cwd,
    }
}

/// The text that a shell was given, or else the words of a command line.
fn command(holder: &Fields<'_>) -> Option<String> {
    let Some(words) = holder.get::<Vec<String>>("command") else {
        return holder.text("command");
    };
    let is_shell =
        |program: &str| matches!(program.rsplit('/').next(), Some("bash" | "zsh" | "sh"));
    Some(match words.as_slice() {
        [shell, option, text] if is_shell(shell) && matches!(option.as_str(), "-c" | "-lc") => {
            text.clone()
        }
        words => words
            .iter()
            .map(|word| shell_quote(word))
            .collect::<Vec<_>>()
            .join(" "),
    })
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Change {
    Add {
        content: String,
    },
    Delete {},
    Update {
        unified_diff: String,
        move_path: Option<String>,
    },
}

/// A patch that makes these changes, since a script's own is not recorded.
fn patch(changes: BTreeMap<String, Change>) -> String {
    let mut lines = vec!["*** Begin Patch".to_owned()];
    for (path, change) in changes {
        match change {
            Change::Add { content } => {
                lines.push(format!("*** Add File: {path}"));
                lines.extend(content.lines().map(|line| format!("+{line}")));
            }
            Change::Delete {} => lines.push(format!("*** Delete File: {path}")),
            Change::Update {
                unified_diff,
                move_path,
            } => {
                lines.push(format!("*** Update File: {path}"));
                lines.extend(move_path.map(|path| format!("*** Move to: {path}")));
                let hunks = unified_diff
                    .lines()
                    .filter(|line| line.starts_with([' ', '+', '-', '@']));
                lines.extend(
                    hunks.map(|line| if line.starts_with('@') { "@@" } else { line }.to_owned()),
                );
            }
        }
    }
    lines.join("\n") + "\n*** End Patch\n"
}
