use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{OutputContract, Recourse, ToolOutput};

pub(super) const CONTRACT: OutputContract = OutputContract { read, revise };

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    ToolOutput::at(payload, "tool_response", Recourse::Replace).or_else(|| ToolOutput::of_failure(payload))
}

fn revise(body: &Value, note: &str) -> Value {
    let mut body = body.clone();
    if let Some(Value::String(text)) = body.get_mut("output") {
        *text += &format!("\n{note}");
    }
    json!({"replacement": body})
}
