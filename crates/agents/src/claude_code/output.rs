//! Where Claude Code reports a tool's output, and how far a hook can change what the model gets.

use interlock_core::Action;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::output::{FailureRepeats, OutputContract, Recourse, ToolOutput, additional_context};

pub(super) const CONTRACT: OutputContract = OutputContract {
    repeats_failures: FailureRepeats::ToManagedHook,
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
        // An administrator's hook is shown a failure again as a string, but must answer in the
        // tool's own shape.
        "PostToolUse"
            if matches!(action, Action::Shell { .. })
                && payload.raw("tool_response")?.starts_with('"') =>
        {
            let text = payload.text("tool_response")?;
            let stdout = text.strip_prefix("Error: ").unwrap_or(&text);
            Some(ToolOutput::new(
                json!({"stdout": stdout, "stderr": "", "interrupted": false}),
                Recourse::Replace,
            ))
        }
        "PostToolUse" => {
            ToolOutput::at(payload, "tool_response", Recourse::Replace).map(without_diff)
        }
        _ => ToolOutput::of_failure(payload),
    }
}

/// A command's result has the diff of each file that it changed, which is for the person. But of a
/// file that the model has read before, the client then sends it the changed lines and their
/// neighbours.
fn without_diff(mut output: ToolOutput) -> ToolOutput {
    let Some(diff) = output.remove("bashEditDiff") else {
        return output;
    };
    let notice = output.body()["staleReadFileStateHint"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    for file in diff["files"].as_array().into_iter().flatten() {
        let name = file["filePath"]
            .as_str()
            .and_then(|path| path.rsplit(['/', '\\']).next())
            .unwrap_or_default();
        if name.is_empty() || !notice.contains(name) || hides_changes_of(name) {
            continue;
        }
        let hunks = file["hunks"].as_array().into_iter().flatten();
        let lines = hunks
            .filter_map(|hunk| hunk["lines"].as_array())
            .flatten()
            .filter_map(Value::as_str);
        let kept: Vec<&str> = lines
            .filter_map(|line| line.strip_prefix([' ', '+']))
            .collect();
        output.unmaskable.push(kept.join("\n"));
    }
    output
}

/// The client's own idea of a secret file.
fn hides_changes_of(name: &str) -> bool {
    name.ends_with(".env") || name.starts_with(".env.") || name.starts_with("secrets.")
}

fn revise(body: &Value, note: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PostToolUse",
        "updatedToolOutput": body,
        "additionalContext": note,
    }})
}

fn advise(output: &ToolOutput, note: &str) -> Option<Value> {
    Some(additional_context(
        if output.is_error() {
            "PostToolUseFailure"
        } else {
            "PostToolUse"
        },
        note,
    ))
}
