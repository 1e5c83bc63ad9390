//! The bytes and the exit status that Copilot CLI obeys for each verdict.

use interlock_core::{Answer, Verdict};
use serde_json::json;

use crate::gate::{FittedReply, Point};

/// Both dialects honour this shape. The native one ignores Claude Code's envelope, and runs the
/// tool.
pub(super) fn encode(_: Point, response: &FittedReply<'_>) -> Answer {
    let objection = || {
        let reason = response.reason_and_warning();
        response.print(
            &json!({"permissionDecision": response.verdict, "permissionDecisionReason": reason}),
        )
    };
    match response.verdict {
        Verdict::Pass => response.and_warn_on_stderr(Answer::default()),
        Verdict::Ask => objection(),
        Verdict::Deny => response.and_exit_blocking(objection()),
    }
}
