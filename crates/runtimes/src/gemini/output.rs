use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract { read, revise };

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    // `returnDisplay` is for the person alone.
    let response = payload.object("tool_response");
    let parts = ["llmContent", "error"].iter().filter_map(|key| response.get::<Value>(key));
    Some(ToolOutput::new(parts.collect(), Recourse::Withhold))
}

fn revise(_: &Value, note: &str) -> Value {
    json!({"decision": "block", "reason": note})
}
