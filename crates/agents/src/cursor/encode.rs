//! The bytes and the exit status that Cursor obeys for each verdict.

use interlock_core::{Answer, Verdict};
use serde_json::json;

use crate::gate::{FittedReply, Point};

pub(super) fn encode(point: Point, response: &FittedReply<'_>) -> Answer {
    let objection = || {
        response.print(&json!({
            "permission": response.verdict,
            "user_message": response.reason_and_warning(),
            "agent_message": response.reason,
        }))
    };
    match response.verdict {
        Verdict::Pass => {
            // Silence is a failure under `failClosed`, and this "allow" does not skip Cursor's own
            // prompt.
            let body = if point == Point::Notice {
                json!({})
            } else {
                json!({"permission": "allow"})
            };
            // A message beside it would be joined into another hook's denial.
            response.and_warn_on_stderr(response.print(&body))
        }
        Verdict::Ask => objection(),
        Verdict::Deny => response.and_exit_blocking(objection()),
    }
}
