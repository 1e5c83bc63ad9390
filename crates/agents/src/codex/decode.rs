//! Reads Codex's events, and turns each of its tools into an action.

use interlock_core::{Action, Dialect, Event, Outcome, Phase, Runtime};

use super::BEFORE_TOOL;
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::tools::{LIST_RESOURCES, READ_RESOURCE, ToolUse, web_search};

/// Codex joins a tool's namespace to its name with nothing between them.
const NAMESPACES: &[&str] = &[
    "clock",
    "collaboration",
    "goals",
    "message_user",
    "multi_agent_v1",
];

const BOOKKEEPING: &[&str] = &[
    "close_agent",
    "create_goal",
    "curr_time",
    "followup_task",
    "get_goal",
    "interrupt_agent",
    "list_agent_models",
    "list_agents",
    "request_user_input",
    "request_user_input_async",
    "resume_agent",
    "send_input",
    "send_message",
    "send_message_to_user_async",
    "sleep",
    "spawn_agent",
    "tool_search",
    "update_goal",
    "update_plan",
    "wait_agent",
];

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let call = ToolUse::of(payload);
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action(&call, ambient.dialect)?),
        "PostToolUse" => call.after(action(&call, ambient.dialect), Outcome::Ran),
        _ => lifecycle(name),
    };
    // The model chooses `cwd`, so it never stands in for the folder that the session started in.
    let start = ambient
        .process_dir
        .clone()
        .or_else(|| folder(None, payload.text("workspace_cwd")));
    Ok(event(
        Runtime::Codex,
        payload,
        phase,
        folder(start.as_deref(), payload.text("cwd")),
        start,
    ))
}

fn action(call: &ToolUse<'_>, dialect: Dialect) -> Result<Action, Malformed> {
    match call.tool.as_str() {
        "Bash" => call.shell(dialect),
        "apply_patch" => Ok(Action::Patch {
            text: call.input.required("command")?,
        }),
        "view_image" => call.read("path"),
        "web_search" => Ok(web_search()),
        "read_mcp_resource" => call.mcp_resource(READ_RESOURCE),
        "list_mcp_resources" | "list_mcp_resource_templates" => call.mcp_resource(LIST_RESOURCES),
        tool if tool.starts_with("mcp__") => call.prefixed_mcp(None),
        tool if is_bookkeeping(tool) => Ok(Action::Bookkeeping),
        _ => call.unrecognised(),
    }
}

fn is_bookkeeping(tool: &str) -> bool {
    BOOKKEEPING.contains(
        &NAMESPACES
            .iter()
            .find_map(|namespace| tool.strip_prefix(namespace))
            .unwrap_or(tool),
    )
}
