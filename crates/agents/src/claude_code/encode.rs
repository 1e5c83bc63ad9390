//! The bytes and the exit status that Claude Code obeys for each verdict.

use interlock_core::{Answer, Verdict};
use serde_json::json;

use crate::gate::{FittedReply, Point};

pub(super) fn encode(point: Point, response: &FittedReply<'_>) -> Answer {
    match (response.verdict, point) {
        (Verdict::Pass, _) => response.silence(),
        (_, Point::ConfigChange) => {
            let body = json!({"decision": "block", "reason": response.reason});
            response.and_exit_blocking(response.print_with_warning(body))
        }
        (Verdict::Ask, _) => response.permission_decision(),
        (Verdict::Deny, _) => response.and_exit_blocking(response.permission_decision()),
    }
}
