//! A hook can put an error's text in the place of a result, so the masked output is sent as that.
//! An error itself can be replaced only at the end of its batch, and only if it is the last.

use std::path::Path;

use interlock_core::Action;
use serde_json::{Value, json};

use super::asking::lacks_options;
use super::transcript::calls_in;
use super::{AFTER_BATCH, AFTER_FAILURE, AFTER_TOOL};
use crate::Inspector;
use crate::fields::Fields;
use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput, additional_context};

/// Driven by an editor, it reports no batch.
const WITHOUT_BATCHES: [&str; 3] = ["--acp", "--experimental-acp", "--experimentalAcp"];

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::When(is_last_of_batch),
    starts_relay: false,
    read,
    revise,
    advise,
    readable: |body| text_of(body).into(),
};

fn read(event: &str, payload: &Fields<'_>, _: &Action) -> Option<ToolOutput> {
    let response = payload.object("tool_response");
    match event {
        AFTER_FAILURE => ToolOutput::of_failure(payload),
        AFTER_BATCH => {
            let part = response.objects("response_parts").into_iter().next()?;
            let error = part
                .object("functionResponse")
                .object("response")
                .text("error")?;
            Some(ToolOutput::of_repeat(error.into()))
        }
        // `returnDisplay` is for the person alone.
        _ => ToolOutput::at(&response, "llmContent", Recourse::Replace),
    }
}

fn revise(body: &Value, note: &str) -> Value {
    json!({"continue": false, "stopReason": format!("The call ran. Its output:\n{}\n{note}", text_of(body))})
}

/// An error has had its note by the end of its batch.
fn advise(output: &ToolOutput, note: &str) -> Option<Value> {
    let event = if output.is_error() {
        AFTER_FAILURE
    } else {
        AFTER_TOOL
    };
    Some(if output.is_repeat() {
        json!({})
    } else {
        additional_context(event, note)
    })
}

/// Of a string, a part or a list of parts.
fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        part => part.get("text").map(text_of).unwrap_or_default(),
    }
}

/// False for a subagent's call, which is in another file.
fn is_last_of_batch(transcript: &Path, call_id: &str, inspector: &dyn Inspector) -> bool {
    if !lacks_options(inspector, &WITHOUT_BATCHES) {
        return false;
    }
    let lines = inspector.lines_with(transcript, &json!(call_id).to_string());
    let last_id = |line: &String| calls_in(&Fields::parse(line).ok()?).pop()?.text("id");
    let newest = lines.unwrap_or_default().iter().rev().find_map(last_id);
    newest.as_deref() == Some(call_id)
}
