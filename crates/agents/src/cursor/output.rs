//! Where Cursor reports a tool's output, and how far a hook can change what the model gets.

use interlock_core::Action;
use serde_json::{Value, json};

use crate::bulk::parse_output;
use crate::fields::Fields;
use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::Never,
    starts_relay: false,
    read,
    revise,
    advise,
    readable: Value::clone,
};

fn read(event: &str, payload: &Fields<'_>, action: &Action) -> Option<ToolOutput> {
    match event {
        "postToolUse" => {
            let recourse = if matches!(action, Action::Mcp { .. }) {
                Recourse::Replace
            } else {
                Recourse::None
            };
            // It comes as a string that holds JSON.
            let parsed = payload
                .text("tool_output")
                .and_then(|text| parse_output(&text));
            parsed
                .map(|body| ToolOutput::new(body, recourse))
                .or_else(|| ToolOutput::at(payload, "tool_output", recourse))
        }
        "postToolUseFailure" => ToolOutput::at(payload, "error_message", Recourse::None),
        // The other after-events repeat these, and take no answer.
        _ => None,
    }
}

fn revise(body: &Value, note: &str) -> Value {
    json!({"updated_mcp_tool_output": body, "additional_context": note})
}

fn advise(_: &ToolOutput, note: &str) -> Option<Value> {
    Some(json!({"additional_context": note}))
}
