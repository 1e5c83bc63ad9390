//! The bytes that Qwen Code obeys for each verdict.

use interlock_core::{Answer, Verdict};

use crate::gate::{FittedReply, Point};

/// Of several hooks' `permissionDecision`s the last counts, even an approval. `continue` is false if
/// any says so, and stops a call that is neither denied nor asked about.
pub(super) fn encode(_: Point, reply: &FittedReply<'_>) -> Answer {
    if reply.verdict == Verdict::Pass {
        return reply.silence();
    }
    let mut body = reply.permission_decision_body();
    body["continue"] = false.into();
    body["stopReason"] = reply.reason.into();
    reply.print_with_warning(body)
}
