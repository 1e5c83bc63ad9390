//! The response actions that have an effect: each writes a JSON line to standard error.

use std::io::Write;

use interlock_core::mask::mask;
use interlock_threats::Scan;
use serde_json::{Value, json};

use super::Event;
use super::answer::{Judgement, outcome};

const PREVIEW: usize = 200;

/// Each action runs once, however many of the matching rules ask for it.
pub fn run(scan: &Scan, judgement: &Judgement, event: Event, content: &str) {
    let Some(first) = scan.findings.first() else {
        return;
    };
    let is_wanted = |action: &str| {
        scan.findings
            .iter()
            .any(|found| found.rule.actions.iter().any(|it| it == action))
    };
    let severity = first.rule.severity;
    let reason = &judgement.reason;
    let count = scan.findings.len();
    let now = || format!("{:.3}", jiff::Timestamp::now());
    for (action, kind) in [("alert", "alert"), ("escalate", "escalation")] {
        if is_wanted(action) {
            write(
                &json!({"type": kind, "severity": severity, "reason": reason, "matchCount": count}),
            );
        }
    }
    if is_wanted("snapshot") {
        // Masked before it is cut, since the start of a secret may not look like one.
        let preview: String = mask(content).chars().take(PREVIEW).collect();
        let kind = if event == Event::ToolCall {
            "tool_call"
        } else {
            "tool_response"
        };
        write(&json!({
            "type": "snapshot", "event": {"type": kind, "contentPreview": preview},
            "verdict": outcome(judgement.verdict), "matchCount": count, "timestamp": now(),
        }));
    }
    if is_wanted("shadow")
        && std::env::var_os("ATR_SHADOW_LOG").is_some_and(|value| !value.is_empty())
    {
        write(&json!({
            "type": "shadow", "severity": severity, "reason": reason, "matchCount": count,
            "ruleIds": judgement.rules, "timestamp": now(),
        }));
    }
}

fn write(line: &Value) {
    // The answer must go out even if nobody reads these.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
