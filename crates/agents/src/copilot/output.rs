//! Where Copilot CLI reports a tool's output, and how far a hook can change what the model gets.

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
    readable: Value::clone,
};

fn read(_: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    let native = ToolOutput::at(
        &payload.object("toolResult"),
        "textResultForLlm",
        Recourse::Replace,
    );
    native
        .or_else(|| {
            ToolOutput::at(
                &payload.object("tool_result"),
                "text_result_for_llm",
                Recourse::Replace,
            )
        })
        .or_else(|| ToolOutput::of_failure(payload))
}

fn revise(body: &Value, note: &str) -> Value {
    let text = format!("{}\n{note}", body.as_str().unwrap_or_default());
    json!({"modifiedResult": {"resultType": "success", "textResultForLlm": text}})
}

fn advise(_: &ToolOutput, note: &str) -> Option<Value> {
    Some(json!({"additionalContext": note}))
}
