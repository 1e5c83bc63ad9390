//! The bytes and the exit status that Codex obeys for each verdict.

use interlock_core::{Answer, Verdict};

use crate::gate::{FittedReply, Point};

/// Codex takes an ask, an approval or a key that it does not know for a failed hook.
pub(super) fn encode(_: Point, response: &FittedReply<'_>) -> Answer {
    match response.verdict {
        Verdict::Pass => response.silence(),
        Verdict::Ask | Verdict::Deny => response.and_exit_blocking(response.permission_decision()),
    }
}
