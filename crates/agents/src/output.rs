//! What a tool gave back, and how a hook can change what the model gets of it.

use std::path::Path;

use interlock_core::{Action, strings_mut};
use serde_json::{Value, json};

use crate::Inspector;
use crate::bulk::parse_output;
use crate::fields::Fields;

/// Members that tell an agent how to read their neighbours. It ignores a replacement in which they
/// differ.
const LABELS: &[&str] = &["type", "mimeType", "media_type", "mode", "status", "uri"];
const MAX_LABEL_LENGTH: usize = 64;
const BINARY: &[&str] = &["base64", "image_data", "blob"];

/// The output of a finished or a failed call, in the agent's own shape.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolOutput {
    body: Value,
    pub recourse: Recourse,
    kind: OutputKind,
    /// Text that the agent will give the model by a route that no hook can change.
    pub unmaskable: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum OutputKind {
    Result,
    Error,
    Repeat,
}

/// What this agent lets a hook do about this very output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recourse {
    Replace,
    /// The agent will show the same output again, and take a replacement then.
    ReplaceInRepeat,
    Withhold,
    None,
}

/// What the model is to get in place of an output. It must never be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    /// Not sent by an agent that can only withhold.
    pub output: ToolOutput,
    /// Tells the model what was done.
    pub note: String,
}

/// A note that the model is to get beside an output, in its agent's shape. It may hold the output,
/// so it is never stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice(pub(crate) Value);

impl Advice {
    /// The bare note, where the agent is one that has no hooks.
    pub fn note(&self) -> Option<&str> {
        self.0["note"].as_str()
    }
}

/// Whether the agent shows a hook a call's failure once more, and takes a replacement then.
#[derive(Clone, Copy)]
pub enum FailureRepeats {
    Never,
    /// As a result, which only its call tells from any other.
    ToManagedHook,
    /// In an event of its own, for the calls that this finds in the session's transcript.
    When(fn(transcript: &Path, call_id: &str, &dyn Inspector) -> bool),
}

/// What each agent's folder supplies about output.
pub(crate) struct OutputContract {
    /// Called for after-events only.
    pub read: fn(event: &str, &Fields<'_>, &Action) -> Option<ToolOutput>,
    /// The object that has the agent use this body, or this note alone.
    pub revise: fn(body: &Value, note: &str) -> Value,
    /// The object that has the agent add this note and keep the output. None where it cannot.
    pub advise: fn(&ToolOutput, note: &str) -> Option<Value>,
    pub repeats_failures: FailureRepeats,
    /// Whether the agent runs a script of the hook's before each command, which can start the
    /// [relay](crate::relay).
    pub starts_relay: bool,
    /// The body without what only this agent adds: its own bookkeeping and its form of binary data.
    pub readable: fn(body: &Value) -> Value,
}

/// The note in the envelope that Claude Code defined.
pub(crate) fn additional_context(event: &str, note: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": note}})
}

impl ToolOutput {
    pub fn new(body: Value, recourse: Recourse) -> Self {
        Self {
            body,
            recourse,
            kind: OutputKind::Result,
            unmaskable: Vec::new(),
        }
    }

    pub(crate) fn at(payload: &Fields<'_>, key: &str, recourse: Recourse) -> Option<Self> {
        Some(Self::of_json(payload.raw(key)?, recourse))
    }

    /// What cannot be parsed is scanned as it is written. Its shape is then unknown, so it cannot
    /// be replaced.
    fn of_json(json: &str, recourse: Recourse) -> Self {
        match (parse_output(json), recourse) {
            (Some(body), _) => Self::new(body, recourse),
            (None, Recourse::Withhold) => Self::new(json.into(), recourse),
            (None, Recourse::Replace | Recourse::ReplaceInRepeat | Recourse::None) => {
                Self::new(json.into(), Recourse::None)
            }
        }
    }

    /// An error's text, which no agent lets a hook change.
    pub(crate) fn of_failure(payload: &Fields<'_>) -> Option<Self> {
        Some(Self {
            kind: OutputKind::Error,
            ..Self::at(payload, "error", Recourse::None)?
        })
    }

    /// Whether the agent reported it as an error's text, and not as a result.
    pub fn is_error(&self) -> bool {
        self.kind == OutputKind::Error
    }

    /// An error that was reported before, and can now be replaced.
    pub(crate) fn of_repeat(body: Value) -> Self {
        Self {
            kind: OutputKind::Repeat,
            ..Self::new(body, Recourse::Replace)
        }
    }

    pub fn is_repeat(&self) -> bool {
        self.kind == OutputKind::Repeat
    }

    /// The same shape, with `placeholder` for every text.
    #[must_use]
    pub fn emptied(&self, placeholder: &str) -> Self {
        Self {
            body: emptied(&self.body, placeholder),
            unmaskable: Vec::new(),
            ..*self
        }
    }

    pub fn body(&self) -> &Value {
        &self.body
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Value> {
        self.body.as_object_mut()?.remove(key)
    }

    pub fn texts(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        let mut pending = vec![&self.body];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => texts.push(text.as_str()),
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => pending.extend(members.values()),
                _ => {}
            }
        }
        texts
    }

    /// Every string in it, to scan or to change. The shape stays, since agents ignore a replacement
    /// in another.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        strings_mut(&mut self.body)
    }
}

fn emptied(value: &Value, placeholder: &str) -> Value {
    match value {
        Value::String(text) if !text.is_empty() => placeholder.into(),
        Value::Array(items) => items
            .iter()
            .map(|item| emptied(item, placeholder))
            .collect(),
        Value::Object(members) => {
            let is_media = matches!(
                members.get("type").and_then(Value::as_str),
                Some("image" | "audio" | "base64")
            );
            let member = |(key, member): (&String, &Value)| {
                let word = || {
                    member
                        .as_str()
                        .filter(|text| text.bytes().all(|byte| byte.is_ascii_graphic()))
                };
                let is_label = LABELS.contains(&key.as_str())
                    && word().is_some_and(|word| word.len() <= MAX_LABEL_LENGTH);
                let is_binary = (BINARY.contains(&key.as_str()) || (is_media && key == "data"))
                    && word().is_some();
                (
                    key.clone(),
                    if is_label || is_binary {
                        member.clone()
                    } else {
                        emptied(member, placeholder)
                    },
                )
            };
            Value::Object(members.iter().map(member).collect())
        }
        _ => value.clone(),
    }
}
