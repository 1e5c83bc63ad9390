//! From what an agent sent to the texts that threat rules read.

use interlock_core::Action;
use interlock_threats::Subject;
use interlock_threats::mapping::{Input, Json, failure_text};
use serde_json::{Value, json};

/// The name by which rules know a shell.
const SHELL: &str = "Bash";

/// `input` is the tool's input as the agent wrote it. A command that comes without one is given the
/// usual form.
pub fn call(tool: Option<&str>, input: Option<&str>, action: &Action) -> Subject {
    let (tool, input) = match (parse(input), action) {
        (None, Action::Shell { command, .. }) => (
            tool.or(Some(SHELL)),
            Some(Json::from(&json!({"command": command}))),
        ),
        (None, Action::Mcp { arguments, .. } | Action::Unrecognised { arguments, .. }) => {
            (tool, Some(Json::from(arguments)))
        }
        (input, _) => (tool, input),
    };
    Subject::call(Input::new(tool.unwrap_or_default(), input.as_ref()).call())
}

pub fn output_text(tool: &str, input: Option<&str>, output: &Value, is_error: bool) -> String {
    match output.as_str() {
        Some(error) if is_error => failure_text(error).to_owned(),
        _ => Input::new(tool, parse(input).as_ref()).output_text(&Json::from(output)),
    }
}

fn parse(input: Option<&str>) -> Option<Json> {
    Json::parse(input?).ok()
}
