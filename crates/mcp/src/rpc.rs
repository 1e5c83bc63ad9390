//! JSON-RPC ids, and the messages that the gateway itself sends.

use std::io::Read;

use interlock_os::lines::Lines;
use serde_json::{Value, json};

use crate::json::Object;

#[derive(Clone, Copy, Debug)]
pub enum Code {
    Parse = -32700,
    InvalidRequest = -32600,
    InvalidParams = -32602,
    Internal = -32603,
    /// Outside the range that JSON-RPC and MCP reserve.
    Blocked = -31403,
}

/// What tells one request from another, however its id is spelt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Number(String),
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Id {
    pub key: Key,
    spelling: String,
}

impl Key {
    pub fn text(&self) -> &str {
        let (Self::Number(text) | Self::Text(text)) = self;
        text
    }

    /// Some clients take `"7"` for the answer to `7`.
    pub fn coerced(&self) -> Self {
        match self {
            Self::Number(text) => Self::Text(text.clone()),
            Self::Text(text) => Self::Number(text.clone()),
        }
    }
}

impl Id {
    pub fn parse(spelling: &str) -> Option<Self> {
        let key = match serde_json::from_str(spelling).ok()? {
            Value::String(text) => Key::Text(text),
            Value::Number(number) if number.is_f64() => Key::Number(number.as_f64()?.to_string()),
            Value::Number(number) => Key::Number(number.to_string()),
            _ => return None,
        };
        Some(Self {
            key,
            spelling: spelling.to_owned(),
        })
    }

    pub fn of(message: &Object<'_>) -> Option<Self> {
        Self::parse(message.get("id")?)
    }

    /// The id of a message that does not parse, if it comes before the flaw or last of all.
    pub fn salvage(head: &Object<'_>, tail: &[u8]) -> Option<Self> {
        Self::of(head).or_else(|| {
            let last = str::from_utf8(&tail[memchr::memmem::rfind(tail, b"\"id\"")?..]).ok()?;
            Self::of(&Object::parse(&format!("{{{last}"))?)
        })
    }
}

/// The end of an oversized message. It is waited for only if the id may stand there, as some SDKs
/// put it.
pub fn tail_for_id(head: &[u8], lines: &mut Lines<impl Read>) -> Vec<u8> {
    let head = String::from_utf8_lossy(head);
    let is_needed = head.trim_start().starts_with('{') && Id::of(&Object::salvage(&head)).is_none();
    if is_needed {
        lines.skip_to_tail().unwrap_or_default()
    } else {
        Vec::new()
    }
}

pub fn result(id: &Id, result: &Value) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#,
        id.spelling
    )
}

pub fn error(id: Option<&Id>, code: Code, message: &str) -> String {
    let id = id.map_or("null", |id| &id.spelling);
    let error = json!({"code": code as i32, "message": message});
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}
