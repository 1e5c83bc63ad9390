//! The bytes and the exit status that Gemini CLI obeys for each verdict.

use interlock_core::{Answer, Verdict};
use serde_json::json;

use crate::gate::{FittedReply, Point};

/// Valid JSON on standard output decides, whatever the status; a status of 0 keeps the shell
/// fallback out of it.
pub(super) fn encode(_: Point, response: &FittedReply<'_>) -> Answer {
    match response.verdict {
        Verdict::Pass => response.silence(),
        // The dialog shows `systemMessage` and not `reason`.
        Verdict::Ask => response.print(
            &json!({"decision": "ask", "reason": response.reason, "systemMessage": response.reason_and_warning()}),
        ),
        Verdict::Deny => response.print_with_warning(json!({"decision": "deny", "reason": response.reason})),
    }
}
