//! Where Gemini CLI reports a tool's output, and how far a hook can change what the model gets.

use interlock_core::Action;
use serde_json::{Value, json};

use crate::bulk::parse_output;
use crate::fields::Fields;
use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput, additional_context};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::Never,
    starts_relay: false,
    read,
    revise,
    advise,
    readable,
};

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    // `returnDisplay` is for the person alone.
    let response = payload.object("tool_response");
    let parts = ["llmContent", "error"]
        .iter()
        .filter_map(|key| response.raw(key));
    let parts = parts.map(|json| parse_output(json).unwrap_or_else(|| json.into()));
    Some(ToolOutput::new(parts.collect(), Recourse::Withhold))
}

fn revise(_: &Value, note: &str) -> Value {
    json!({"decision": "block", "reason": note})
}

fn advise(_: &ToolOutput, note: &str) -> Option<Value> {
    Some(additional_context("AfterTool", note))
}

fn readable(body: &Value) -> Value {
    match body {
        Value::Array(parts) => parts.iter().map(readable).collect(),
        part if part.get("inlineData").is_some() => Value::Null,
        part => part.clone(),
    }
}
