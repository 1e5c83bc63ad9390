use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{OutputContract, Recourse, ToolOutput, additional_context};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures_to_managed_hook: true,
    starts_relay: true,
    read,
    revise,
    advise,
    readable: Value::clone,
};

fn read(event: &str, payload: &Fields<'_>, action: &Action) -> Option<ToolOutput> {
    match event {
        // The report of an edit holds the whole file, and the model is only told that it worked.
        "PostToolUse" if matches!(action, Action::Change { .. }) => None,
        // An administrator's hook is shown a failure again as a string, but must answer in the tool's own shape.
        "PostToolUse" if matches!(action, Action::Shell { .. }) && payload.raw("tool_response")?.starts_with('"') => {
            let text = payload.text("tool_response")?;
            let stdout = text.strip_prefix("Error: ").unwrap_or(&text);
            Some(ToolOutput::new(json!({"stdout": stdout, "stderr": "", "interrupted": false}), Recourse::Replace))
        }
        "PostToolUse" => ToolOutput::at(payload, "tool_response", Recourse::Replace),
        _ => ToolOutput::of_failure(payload),
    }
}

fn revise(body: &Value, note: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PostToolUse",
        "updatedToolOutput": body,
        "additionalContext": note,
    }})
}

fn advise(output: &ToolOutput, note: &str) -> Option<Value> {
    Some(additional_context(if output.is_error() { "PostToolUseFailure" } else { "PostToolUse" }, note))
}
