use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract { read, revise };

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    ToolOutput::at(payload, "tool_response", Recourse::Withhold)
}

fn revise(_: &Value, note: &str) -> Value {
    // After `continue: false`, a script in code mode would still get the output.
    json!({"decision": "block", "reason": note})
}
