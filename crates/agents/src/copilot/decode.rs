//! Reads Copilot CLI's events, and turns each of its tools into an action.

use interlock_core::{
    Action, Dialect, Dialog, Event, Lifecycle, Operation, Outcome, Phase, Runtime,
};
use serde_json::value::RawValue;

use super::dialect::moment;
use super::{AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, BEFORE_TOOL_COMPATIBLE};
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed, fix_surrogates};
use crate::tools::{ToolUse, listing, web_search};

const INPUT: &str = "tool_input";

/// `sql` works on the session's own database. What a subagent or a skill does comes through the
/// hook as calls.
const BOOKKEEPING: &[&str] = &[
    "Agent",
    "AskUserQuestion",
    "TodoWrite",
    "ask_user",
    "exit_plan_mode",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "list_powershell",
    "read_agent",
    "read_bash",
    "read_powershell",
    "report_intent",
    "session_store_sql",
    "skill",
    "sql",
    "stop_bash",
    "stop_powershell",
    "task",
    "task_complete",
    "update_todo",
    "write_agent",
];

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let unwrapped = arguments_in_text(payload);
    let payload = &payload.with(INPUT, unwrapped.as_deref());
    let call = ToolUse::of(payload);
    let phase = match name {
        BEFORE_TOOL | BEFORE_TOOL_COMPATIBLE => Phase::Before(action(&call)?),
        AFTER_TOOL | "PostToolUse" => call.after(action(&call), outcome(payload)),
        AFTER_FAILURE | "PostToolUseFailure" => call.after(action(&call), Outcome::Failed),
        // This event names itself in both dialects.
        "Notification"
            if payload.text("notification_type").as_deref() == Some("permission_prompt") =>
        {
            let reason = payload.text("message").unwrap_or_default();
            Phase::Lifecycle(Lifecycle::Dialog(Dialog::Reason(reason)))
        }
        _ => lifecycle(name),
    };
    // A `cd` never carries over, so `cwd` is the folder that the person chose.
    let cwd = folder(ambient.process_dir.as_deref(), payload.text("cwd"));
    Ok(Event {
        fired_at: moment(payload),
        ..event(Runtime::Copilot, payload, phase, cwd.clone(), cwd)
    })
}

/// The documented form of the arguments, which earlier versions send, is a string that holds a JSON
/// object.
fn arguments_in_text(payload: &Fields<'_>) -> Option<Box<RawValue>> {
    let text = payload
        .text(INPUT)
        .filter(|text| text.trim_start().starts_with('{'))?;
    RawValue::from_string(fix_surrogates(&text).into_owned()).ok()
}

/// A command that exits with an error is still a "success".
fn outcome(payload: &Fields<'_>) -> Outcome {
    let said = payload.object("toolResult").text("resultType");
    match said
        .or_else(|| payload.object("tool_result").text("result_type"))
        .as_deref()
    {
        Some("denied" | "rejected") => Outcome::Refused,
        Some("failure" | "timeout") => Outcome::Failed,
        _ => Outcome::Ran,
    }
}

/// The compatible dialect has Claude Code's names for tools, and Copilot's own for their arguments.
fn action(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let input = &call.input;
    let create = || call.change(Operation::Write, "path", "file_text");
    let edit = || call.edit("path", "old_str", "new_str");
    match call.tool.as_str() {
        "bash" | "Bash" => call.shell(Dialect::Bash),
        "powershell" => call.shell(Dialect::Powershell),
        "view" | "Read" => call.read("path"),
        "create" | "Write" => create(),
        "apply_patch" => patch(call),
        "Edit" if input.raw("path").is_none() => patch(call),
        "edit" | "Edit" | "str_replace" | "str_replace_editor" => {
            match input.text("command").as_deref() {
                Some("view") if call.tool == "str_replace_editor" => call.read("path"),
                Some("create") => create(),
                _ => edit(),
            }
        }
        "grep" | "rg" | "Grep" => call.ripgrep(search_paths(call)?, "files_with_matches"),
        "glob" | "Glob" => Ok(listing(
            search_paths(call)?,
            Some(input.required("pattern")?),
        )),
        "web_fetch" | "WebFetch" => Ok(Action::Fetch {
            urls: vec![input.required("url")?],
        }),
        "web_search" | "WebSearch" => Ok(web_search()),
        tool if BOOKKEEPING.contains(&tool) => Ok(Action::Bookkeeping),
        tool => match server_and_tool(tool) {
            Some((server, tool)) => call.mcp(Some(server.to_owned()), tool),
            None => call.unrecognised(),
        },
    }
}

/// A bare string, or an object around it for a model that has no free-form tools.
fn patch(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let text = call
        .payload
        .text(INPUT)
        .or_else(|| call.input.text("input"))
        .or_else(|| call.input.text("patch"));
    Ok(Action::Patch {
        text: text.ok_or(Malformed::Missing("input"))?,
    })
}

/// `paths` is a string or a list. The tools also obey `path`, which they do not declare.
fn search_paths(call: &ToolUse<'_>) -> Result<Vec<String>, Malformed> {
    let mut paths = Vec::new();
    for key in ["paths", "path"]
        .into_iter()
        .filter(|key| call.input.raw(key).is_some())
    {
        let named = call
            .input
            .get(key)
            .or_else(|| call.input.get(key).map(|one: String| vec![one]));
        let named: Vec<String> =
            named.ok_or(Malformed::WrongType(key, "a string or a list of strings"))?;
        // Beside another path, one that names nothing must still stand for the event's directory.
        paths.extend(if named.is_empty() {
            vec![String::new()]
        } else {
            named
        });
    }
    Ok(paths
        .into_iter()
        .map(|path| {
            if path.is_empty() {
                ".".to_owned()
            } else {
                path
            }
        })
        .collect())
}

/// Only an MCP tool's name, `SERVER-TOOL`, has a hyphen. Either part may hold more, but a tool in
/// snake case has none.
fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-')
        .filter(|(_, tool)| tool.contains('_'))
        .or_else(|| name.split_once('-'))
}
