//! Where Copilot CLI keeps a hook's ask. In assisted mode a model answers it, and no person is
//! asked if that allows.
//!
//! No event names the mode, and `/permissions` changes it in mid-session. The session's own log has
//! each change.

use std::path::{Component, Path};

use interlock_core::Runtime;
use serde_json::Value;

use crate::HeldCall;

const MODE_CHANGE: &str = "session.permissions_changed";
/// The mode that a session starts in is logged before its first prompt.
const PROMPT: &str = "user.message";
/// The key that the client writes, and the one in its published schema.
const MODE_KEYS: [&str; 2] = ["allowAllPermissionMode", "mode"];
const MODES_THAT_ASK: [&str; 4] = ["off", "on", "manual", "allow-all"];

pub(super) fn keeps_ask(call: &HeldCall<'_>) -> bool {
    !is_started_assisted(call) && log_shows_mode_that_asks(call)
}

/// A headless run writes its log late, so that of a resumed session may not yet have the change.
fn is_started_assisted(call: &HeldCall<'_>) -> bool {
    let arguments = call.inspector.client_arguments();
    call.inspector
        .variable("COPILOT_ASSISTED_APPROVAL")
        .is_some()
        || arguments
            .iter()
            .any(|argument| argument.starts_with("--assisted-approval"))
}

fn log_shows_mode_that_asks(call: &HeldCall<'_>) -> bool {
    if !matches!(
        Path::new(call.session).components().collect::<Vec<_>>()[..],
        [Component::Normal(_)]
    ) {
        return false;
    }
    let folder = call.moved_settings.map_or_else(
        || {
            call.home
                .join(Runtime::Copilot.profile().settings.user_folder)
        },
        Path::to_owned,
    );
    let log = folder
        .join("session-state")
        .join(call.session)
        .join("events.jsonl");
    // The client writes its log in the background, so a session's first call can come before it.
    call.inspector.wait_for_line(&log, PROMPT);
    let Some(lines) = call.inspector.lines_with(&log, MODE_CHANGE) else {
        return false;
    };
    let mut events = lines
        .iter()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let Some(change) = events.rfind(|event| event["type"] == MODE_CHANGE) else {
        return true;
    };
    let mut modes = MODE_KEYS
        .iter()
        .filter_map(|key| change["data"][key].as_str());
    modes.all(|mode| MODES_THAT_ASK.contains(&mode))
}
