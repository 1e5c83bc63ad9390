//! pi lets an extension replace any result, an error too.

use serde_json::{Value, json};

use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::Never,
    starts_relay: false,
    read: |_, payload, _| ToolOutput::at(payload, "tool_response", Recourse::Replace),
    revise,
    advise: |output, note| Some(revise(output.body(), note)),
    readable: |body| body["content"].clone(),
};

fn revise(body: &Value, note: &str) -> Value {
    let mut body = body.clone();
    if let Some(Value::Array(parts)) = body.get_mut("content") {
        parts.push(json!({"type": "text", "text": note}));
    }
    json!({"replacement": body})
}
