//! The hook as Copilot CLI calls it.

use interlock_core::Runtime::{ClaudeCode, Copilot};
use interlock_core::Verdict::{Deny, Pass};
use jiff::Timestamp;
use serde_json::json;

use crate::support::{DENIED, HARMLESS, Home};

#[test]
fn a_call_shown_in_both_dialects_is_judged_each_time_and_recorded_and_counted_once() {
    let home = Home::with_policy("session.call_budget = 2");
    for (moment, command, verdict) in [
        (1001, HARMLESS, Pass),
        (1002, HARMLESS, Pass),
        (1003, DENIED, Deny),
    ] {
        let native = json!({
            "sessionId": "one", "timestamp": moment, "cwd": home.project,
            "toolName": "bash", "toolArgs": {"command": command},
        });
        let compatible = json!({
            "session_id": "one", "timestamp": Timestamp::from_millisecond(moment).unwrap().to_string(),
            "cwd": home.project, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command},
        });
        for said in [
            home.hook(Copilot, &native),
            home.hook(ClaudeCode, &compatible),
        ] {
            assert_eq!(said.verdict(), verdict);
            assert!(
                verdict == Pass || said.json()["permissionDecision"] == "deny",
                "{said:?}"
            );
        }
    }
    let recorded: Vec<_> = home
        .decisions()
        .iter()
        .map(|decided| (decided.runtime, decided.answer.verdict))
        .collect();
    assert_eq!(
        recorded,
        [(Copilot, Pass), (Copilot, Pass), (Copilot, Deny)]
    );
}
