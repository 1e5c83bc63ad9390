//! Copilot speaks its own dialect, or one that imitates Claude Code, by how the registration spells
//! the event.

use interlock_core::Runtime;
use jiff::Timestamp;

use super::{AFTER_FAILURE, AFTER_TOOL, BEFORE_TOOL, SESSION_END, SESSION_START};
use crate::fields::Fields;

fn is_native(payload: &Fields<'_>) -> bool {
    payload.raw("tool_name").is_none()
        && payload
            .raw("toolName")
            .or(payload.raw("sessionId"))
            .is_some()
}

/// Whether Copilot sent this through another runtime's registration: it runs a project's Claude
/// Code hooks. Its environment cannot tell, since a Claude Code that was started from Copilot's
/// shell inherits that.
pub(super) fn is_caller(entry: Runtime, payload: &Fields<'_>) -> bool {
    let lacks = |key| payload.raw(key).is_none();
    let imitates = !lacks("timestamp") && lacks("tool_use_id") && lacks("transcript_path");
    let is_geminis = payload
        .text("hook_event_name")
        .is_some_and(|name| name.ends_with("Tool"));
    entry == Runtime::ClaudeCode && (is_native(payload) || (imitates && !is_geminis))
}

/// Gives either dialect the keys that other runtimes use, and a subagent its parent's session.
pub(super) fn normalise(payload: &mut Fields<'_>) -> Option<&'static str> {
    for (own, usual) in [
        ("toolName", "tool_name"),
        ("toolArgs", "tool_input"),
        ("sessionId", "session_id"),
        ("parentAgentId", "session_id"),
        ("parent_agent_id", "session_id"),
    ] {
        payload.copy(own, usual);
    }
    unnamed_event(payload)
}

/// A native payload does not name its event. One about a tool is taken to come before it unless it
/// shows otherwise.
fn unnamed_event(payload: &Fields<'_>) -> Option<&'static str> {
    let has = |key| payload.raw(key).is_some();
    Some(match has("tool_name") || has("tool_input") {
        true if has("toolResult") => AFTER_TOOL,
        true if has("error") => AFTER_FAILURE,
        true if !has("tool_input") && has("permissionSuggestions") => "permissionRequest",
        true if !has("tool_input") && has("serverName") => "preMcpToolCall",
        true => BEFORE_TOOL,
        false if has("source") => SESSION_START,
        false if has("reason") => SESSION_END,
        false if has("prompt") || has("transcriptPath") => "other",
        false => return None,
    })
}

/// Milliseconds in one dialect and text in the other, but the same moment in both.
pub(super) fn moment(payload: &Fields<'_>) -> Option<Timestamp> {
    match payload.get("timestamp") {
        Some(milliseconds) => Timestamp::from_millisecond(milliseconds).ok(),
        None => payload.text("timestamp")?.parse().ok(),
    }
}
