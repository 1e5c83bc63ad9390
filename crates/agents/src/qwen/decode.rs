//! Reads Qwen Code's events, and turns each of its tools into an action.

use std::path::Path;

use interlock_core::os::System;
use interlock_core::{
    Action, Dialect, Dialog, Event, Lifecycle, Operation, Outcome, Phase, Runtime, Search, Shows,
};

use super::{AFTER_BATCH, AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, DIALOG};
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::tools::{READ_RESOURCE, ToolUse, listing, single_glob, web_search};

const SHELLS: [&str; 2] = ["run_shell_command", "monitor"];

const BOOKKEEPING: &[&str] = &[
    "agent",
    "ask_user_question",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_goal",
    "list_agents",
    "propose_goal",
    "send_message",
    "skill",
    "structured_output",
    "task_create",
    "task_list",
    "task_stop",
    "task_update",
    "todo_write",
    "tool_search",
    "update_goal",
];

/// The model's id for a call is the one that every event has. A batch stands for its last call,
/// whose result alone can be replaced.
pub(super) fn normalise(payload: &mut Fields<'_>) -> Option<&'static str> {
    if let Some(last) = payload.objects("tool_calls").pop() {
        payload.extend(last);
    }
    payload.copy("tool_call_id", "tool_use_id");
    payload
        .raw("tool_name")
        .or(payload.raw("tool_input"))
        .map(|_| BEFORE_TOOL)
}

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let call = ToolUse::of(payload);
    let has_failed = || {
        let response = payload.object("tool_response");
        // A result that a hook has replaced is an error too, of a call that succeeded.
        response.text("execution_status").as_deref() == Some("error")
    };
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action(&call, ambient)?),
        AFTER_TOOL => call.after(action(&call, ambient), Outcome::Ran),
        AFTER_FAILURE => call.after(action(&call, ambient), Outcome::Failed),
        AFTER_BATCH if has_failed() => call.after(action(&call, ambient), Outcome::Failed),
        DIALOG => Phase::Lifecycle(dialog(payload).map_or(Lifecycle::Other, Lifecycle::Dialog)),
        _ => lifecycle(name),
    };
    // Here `cwd` is the agent's own word: the model's choice comes as `directory`.
    let project = ambient.project_dir(Runtime::Qwen);
    let start = folder(
        project.or(ambient.process_dir.as_deref()),
        payload.text("cwd"),
    );
    let chosen = if SHELLS.contains(&call.tool.as_str()) {
        call.input.text("directory")
    } else {
        None
    };
    let cwd = folder(start.as_deref(), chosen);
    let root = project.map(Path::to_owned).or(start);
    Ok(event(Runtime::Qwen, payload, phase, cwd, root))
}

/// Its message ends with the tool's name, and tells no more.
fn dialog(payload: &Fields<'_>) -> Option<Dialog> {
    if payload.text("notification_type")? != "permission_prompt" {
        return None;
    }
    let message = payload.text("message")?;
    Some(Dialog::Tool(message.rsplit(' ').next()?.to_owned()))
}

fn action(call: &ToolUse<'_>, ambient: &Ambient) -> Result<Action, Malformed> {
    let input = &call.input;
    match call.tool.as_str() {
        // The folder goes into the event, but one that cannot be read must stop the call.
        tool if SHELLS.contains(&tool) => input
            .optional("directory")
            .and_then(|_| call.shell(dialect(ambient))),
        "read_file" => call.read("file_path"),
        "write_file" => call.change(Operation::Write, "file_path", "content"),
        "edit"
            if input
                .optional("old_string")?
                .is_some_and(|old| old.is_empty()) =>
        {
            call.change(Operation::Write, "file_path", "new_string")
        }
        "edit" => call.edit("file_path", "old_string", "new_string"),
        "notebook_edit" => call.change(Operation::Edit, "notebook_path", "new_source"),
        "grep_search" => Ok(Action::Search(Search {
            pattern: format!("(?i){}", input.required("pattern")?),
            paths: call.paths("path")?,
            glob: single_glob(input.optional("glob")?),
            shows: Shows::MatchingLines,
        })),
        "glob" => Ok(listing(
            call.paths("path")?,
            Some(input.required("pattern")?),
        )),
        "list_directory" => Ok(listing(call.paths("path")?, None)),
        "web_fetch" => Ok(Action::Fetch {
            urls: vec![input.required("url")?],
        }),
        "web_search" => Ok(web_search()),
        "read_mcp_resource" => call.mcp(input.text("server_name"), READ_RESOURCE),
        tool if BOOKKEEPING.contains(&tool) => Ok(Action::Bookkeeping),
        tool if tool.starts_with("mcp__") => call.prefixed_mcp(None),
        _ => call.unrecognised(),
    }
}

fn dialect(ambient: &Ambient) -> Dialect {
    if System::THIS.has_posix_shell() {
        Dialect::Bash
    } else {
        ambient.windows_dialect
    }
}
