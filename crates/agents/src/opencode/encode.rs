//! The bytes and the exit status that opencode obeys for each verdict.

use interlock_core::{Answer, Verdict};
use serde_json::json;

use crate::gate::{FittedReply, Point};

/// The plugin lets a call run after silence or a bare warning, and after nothing else.
pub(super) fn encode(_: Point, response: &FittedReply<'_>) -> Answer {
    match response.verdict {
        Verdict::Pass => response.silence(),
        Verdict::Ask | Verdict::Deny => response.and_exit_blocking(
            response.print_with_warning(json!({"decision": "deny", "reason": response.reason})),
        ),
    }
}
