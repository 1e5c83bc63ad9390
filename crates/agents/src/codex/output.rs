//! Where Codex reports a tool's output, and how far a hook can change what the model gets.

use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput, additional_context};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::Never,
    starts_relay: false,
    read,
    revise,
    advise,
    readable: Value::clone,
};

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    ToolOutput::at(payload, "tool_response", Recourse::Withhold)
}

fn revise(_: &Value, note: &str) -> Value {
    // After `continue: false`, a script in code mode would still get the output.
    json!({"decision": "block", "reason": note})
}

fn advise(_: &ToolOutput, note: &str) -> Option<Value> {
    Some(additional_context("PostToolUse", note))
}
