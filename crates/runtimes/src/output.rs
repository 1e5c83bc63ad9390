//! What a tool gave back, and how a hook can change what the model gets of it.

use interlock_core::Action;
use serde_json::Value;

use crate::fields::Fields;

/// The output of a finished or a failed call, in the host's own shape.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolOutput {
    body: Value,
    pub recourse: Recourse,
}

/// What this host lets a hook do about this very output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recourse {
    Replace,
    Withhold,
    None,
}

/// What the model is to get in place of an output. It must never be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    /// Not sent by a host that can only withhold.
    pub output: ToolOutput,
    /// Tells the model what was done.
    pub note: String,
}

/// What each agent's folder supplies about output.
pub(crate) struct OutputContract {
    /// Called for after-events only.
    pub read: fn(event: &str, &Fields<'_>, &Action) -> Option<ToolOutput>,
    /// The object that has the host use this body, or this note alone.
    pub revise: fn(body: &Value, note: &str) -> Value,
}

impl ToolOutput {
    pub(crate) fn new(body: Value, recourse: Recourse) -> Self {
        Self { body, recourse }
    }

    pub(crate) fn at(payload: &Fields<'_>, key: &str, recourse: Recourse) -> Option<Self> {
        Some(Self::new(payload.get(key)?, recourse))
    }

    /// An error's text, which no host lets a hook change.
    pub(crate) fn of_failure(payload: &Fields<'_>) -> Option<Self> {
        Self::at(payload, "error", Recourse::None)
    }

    pub(crate) fn body(&self) -> &Value {
        &self.body
    }

    /// Every string in it, to scan or to change. The shape stays, since hosts ignore a replacement in another.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        fn within(value: &mut Value) -> Vec<&mut String> {
            match value {
                Value::String(text) if !text.is_empty() => vec![text],
                Value::Array(items) => items.iter_mut().flat_map(within).collect(),
                Value::Object(members) => members.values_mut().flat_map(within).collect(),
                _ => Vec::new(),
            }
        }
        within(&mut self.body)
    }
}
