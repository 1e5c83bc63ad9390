//! The least of each model API that its client accepts.

mod chat;
mod gemini;
mod messages;
mod responses;

pub(crate) use chat::Chat;
pub(crate) use gemini::Gemini;
pub(crate) use messages::Messages;
pub(crate) use responses::Responses;
use serde_json::Value;

use crate::Exchange;

pub(crate) trait Wire: Sync {
    /// Whether the request asks for the agent's next turn, and not for something on the side such
    /// as a title.
    fn is_conversation(&self, path: &str, request: &Value) -> bool;

    /// What the request says came of the call with this id.
    fn result(&self, request: &Value, id: &str) -> Option<String>;

    fn reply(&self, request: &Value, turn: Turn<'_>) -> Reply;

    /// The answer to a request that is not the conversation, where the client needs one.
    fn aside(&self, _path: &str, _request: &Value) -> Option<Reply> {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Turn<'a> {
    Call(&'a Exchange),
    /// Words that end the turn.
    Say(&'static str),
}

impl Turn<'_> {
    pub const DONE: Self = Self::Say("done");
}

pub(crate) struct Reply {
    pub content_type: &'static str,
    pub body: String,
}

impl Reply {
    pub fn json(value: &Value) -> Self {
        Self {
            content_type: "application/json",
            body: value.to_string(),
        }
    }

    /// Server-sent events, each named after its `type` if it has one.
    fn events(events: &[Value]) -> Self {
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        Self {
            content_type: "text/event-stream",
            body: events.iter().map(frame).collect(),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The text of content that may be a string, a part or a list of parts.
fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        part => part.get("text").map_or_else(|| part.to_string(), text_of),
    }
}
