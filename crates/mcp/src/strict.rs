//! Admits a client's message only if every parser would read it as the gateway does.

use std::collections::HashSet;

use serde_json::Value;

use crate::json::{Object, items};
use crate::rpc::{Code, Id};

const MAX_DEPTH: usize = 64;
const ENVELOPE: &[&str] = &["jsonrpc", "id", "method", "params", "result", "error"];
const PARAMS: &[&str] = &["name", "arguments", "uri", "requestState", "inputResponses"];

pub struct Flaw(pub Code, pub &'static str);

pub struct Message<'a> {
    pub json: &'a str,
    pub id: Option<Id>,
    /// None for a response.
    pub method: Option<String>,
    pub body: Value,
}

/// The line as text, without the space around it.
pub fn text(line: &[u8]) -> Result<&str, Flaw> {
    let text = str::from_utf8(line).map_err(|_| Flaw(Code::Parse, "it is not UTF-8"))?;
    let text = text.trim_matches([' ', '\t', '\r', '\n']);
    if text.starts_with('\u{feff}') {
        return Err(Flaw(
            Code::Parse,
            "it starts with a byte-order mark, which JSON-RPC does not allow",
        ));
    }
    if text.contains('\r') {
        return Err(Flaw(
            Code::Parse,
            "it holds a carriage return, at which some servers end a message",
        ));
    }
    Ok(text)
}

pub fn message(json: &str) -> Result<Message<'_>, Flaw> {
    let invalid = |why| Flaw(Code::InvalidRequest, why);
    let body: Value = serde_json::from_str(json)
        .map_err(|_| Flaw(Code::Parse, "it is not valid JSON, or is nested too deeply"))?;
    let envelope = Object::parse(json).ok_or(invalid("it is not a JSON object"))?;
    check_keys(json, 0).map_err(invalid)?;
    let params = envelope
        .get("params")
        .and_then(Object::parse)
        .unwrap_or_default();
    if has_miscased(&envelope, ENVELOPE) || has_miscased(&params, PARAMS) {
        return Err(invalid("a key of the protocol is in the wrong case"));
    }
    if body["jsonrpc"] != "2.0" {
        return Err(invalid("it is not JSON-RPC 2.0"));
    }
    let id = Id::of(&envelope);
    let is_answer = body.get("result").or(body.get("error")).is_some();
    let method = match body.get("method") {
        None if is_answer => None,
        Some(Value::String(method)) if !is_answer => Some(method.clone()),
        _ => {
            return Err(invalid(
                "it is neither a request, a notification nor a response",
            ));
        }
    };
    if let Some(method) = &method {
        if method.contains(char::is_control) || envelope.get("method").is_some_and(is_disguised) {
            return Err(invalid("its method is written with escapes"));
        }
        if id.is_none() && body.get("id").is_some() {
            return Err(invalid("its id is neither a string nor a number"));
        }
    }
    Ok(Message {
        json,
        id,
        method,
        body,
    })
}

fn check_keys(json: &str, depth: usize) -> Result<(), &'static str> {
    let values = match json.as_bytes().first() {
        Some(b'{' | b'[') if depth >= MAX_DEPTH => return Err("it is nested too deeply"),
        Some(b'[') => items(json).unwrap_or_default(),
        Some(b'{') => {
            let Object(members) = Object::salvage(json);
            let mut seen = HashSet::new();
            for member in &members {
                if !seen.insert(folded(&member.key)) {
                    return Err("it has a duplicate key, or keys that differ only by case");
                }
                if is_disguised(member.spelling) || member.key.contains('\0') {
                    return Err("a key is written with escapes");
                }
            }
            members.iter().map(|member| member.value).collect()
        }
        _ => return Ok(()),
    };
    values
        .into_iter()
        .try_for_each(|value| check_keys(value, depth + 1))
}

fn has_miscased(object: &Object<'_>, keys: &[&str]) -> bool {
    let is_miscased = |key: &str| {
        !keys.contains(&key) && keys.iter().any(|it| it.eq_ignore_ascii_case(&folded(key)))
    };
    object.0.iter().any(|member| is_miscased(&member.key))
}

/// Through upper case, since Go also takes `ſ` for `s`.
fn folded(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

/// Encoders write `\/`, and escape markup and letters beyond ASCII. None writes a plain letter as
/// `\uXXXX`.
fn is_disguised(spelling: &str) -> bool {
    let is_plain = |code: u8| code.is_ascii_alphanumeric() || b"/_".contains(&code);
    let mut codes = spelling
        .split("\\\\")
        .flat_map(|part| part.split("\\u").skip(1));
    codes.any(|rest| {
        rest.get(..4)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok())
            .is_some_and(is_plain)
    })
}
