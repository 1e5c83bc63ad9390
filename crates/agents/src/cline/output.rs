//! Cline lets a plugin replace any result, an error too.

use serde_json::{Value, json};

use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::Never,
    starts_relay: false,
    read: |_, payload, _| ToolOutput::at(payload, "tool_response", Recourse::Replace),
    revise,
    advise: |output, note| Some(revise(output.body(), note)),
    readable,
};

fn revise(body: &Value, note: &str) -> Value {
    json!({"replacement": {"output": body, "note": note}})
}

/// Each result repeats the model's own request as its `query`.
fn readable(body: &Value) -> Value {
    match body {
        Value::Array(results) => results.iter().map(readable).collect(),
        result if result.get("query").is_some() => json!([result["result"], result["error"]]),
        result => result.get("content").unwrap_or(result).clone(),
    }
}
