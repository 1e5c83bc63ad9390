//! Where opencode reports a tool's output, and how far a hook can change what the model gets.

use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::Never,
    starts_relay: false,
    read,
    revise,
    advise,
    readable,
};

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    ToolOutput::at(payload, "tool_response", Recourse::Replace)
        .or_else(|| ToolOutput::of_failure(payload))
}

fn revise(body: &Value, note: &str) -> Value {
    let mut body = body.clone();
    if let Some(Value::String(text)) = body.get_mut("output") {
        *text += &format!("\n{note}");
    } else if let Some(Value::Array(parts)) = body.get_mut("content") {
        parts.push(json!({"type": "text", "text": note}));
    }
    json!({"replacement": body})
}

/// The plugin learns of an error only once the model has it.
fn advise(output: &ToolOutput, note: &str) -> Option<Value> {
    (output.recourse == Recourse::Replace).then(|| revise(output.body(), note))
}

fn readable(body: &Value) -> Value {
    body.get("output")
        .or_else(|| body.get("content"))
        .unwrap_or(body)
        .clone()
}
