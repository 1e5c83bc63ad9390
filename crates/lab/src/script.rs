//! What the scripted model asks a client to do.

use std::path::PathBuf;

use serde_json::Value;

/// A request that each client's driver turns into a call of that client's own tools.
#[derive(Clone, Debug, PartialEq)]
pub enum ScriptedCall {
    Shell(String),
    /// The path must be absolute.
    Read(PathBuf),
    /// Creates a file. The path must be absolute.
    Write {
        path: PathBuf,
        content: String,
    },
    /// Sent as it is.
    Tool(ToolCall),
}

impl ScriptedCall {
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell(command.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub input: Input,
}

impl ToolCall {
    pub fn json(name: &str, arguments: Value) -> Self {
        Self {
            name: name.to_owned(),
            input: Input::Json(arguments),
        }
    }

    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            input: Input::Text(text.into()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Json(Value),
    /// For a free-text tool, such as Codex's `apply_patch`.
    Text(String),
}

impl Input {
    pub(crate) fn to_json(&self) -> Value {
        match self {
            Self::Json(arguments) => arguments.clone(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

pub enum Step<C = ScriptedCall> {
    /// One turn of the model.
    Call(C),
    /// The first turn of the subagent that the call before it starts. It must end the script.
    InSubagent(C),
    /// Runs between two turns, while the client waits for the model.
    Meanwhile(Box<dyn FnOnce() + Send>),
}

impl Step {
    pub fn meanwhile(act: impl FnOnce() + Send + 'static) -> Self {
        Self::Meanwhile(Box::new(act))
    }
}

impl From<ScriptedCall> for Step {
    fn from(call: ScriptedCall) -> Self {
        Self::Call(call)
    }
}

/// Text that occurs nowhere by chance, and that no encoding on the way to the model changes.
pub fn nonce() -> String {
    std::iter::repeat_with(fastrand::alphanumeric)
        .take(24)
        .collect()
}
