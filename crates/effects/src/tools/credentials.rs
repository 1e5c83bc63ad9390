//! Credentials among the arguments of an MCP call. Where a server takes them is not known, so it
//! counts as outside.

use interlock_core::mask::is_credential_member;
use interlock_core::text::name_words;
use serde_json::Value;

use super::arguments::{ArgumentUse, COMMAND_KEYS};
use crate::context::Context;
use crate::value::{SymStr, SymString};
use crate::{literal_secrets, network};

/// A tool with one of these in its name exists to be given credentials.
#[rustfmt::skip]
const TAKES_CREDENTIALS: &[&str] = &[
    "secret", "secrets", "env", "environment", "variable", "variables", "credential", "credentials",
    "login", "auth", "authenticate", "connect", "configure",
];
/// A request is judged by its own host, from these.
const REQUEST_KEYS: &[&str] = &[
    "url", "urls", "uri", "endpoint", "webhook", "headers", "body", "data", "json", "payload",
];

#[derive(Default)]
struct Texts {
    /// Given as credentials.
    presented: String,
    other: String,
}

pub fn check(
    cx: &mut Context,
    recipient: &SymStr,
    tool: &str,
    arguments: &Value,
    argument_use: ArgumentUse,
) {
    let mut texts = Texts::default();
    let judged = if argument_use == ArgumentUse::Request {
        REQUEST_KEYS
    } else {
        &[]
    };
    texts.collect(arguments, judged);
    literal_secrets::check_for_placeholder(
        cx,
        recipient,
        &SymString::from_outside(&texts.presented),
    );
    if name_words(tool)
        .iter()
        .any(|word| TAKES_CREDENTIALS.contains(&word.as_str()))
    {
        literal_secrets::check_for_placeholder(
            cx,
            recipient,
            &SymString::from_outside(&texts.other),
        );
    } else {
        network::post(cx, recipient, &SymString::from_outside(&texts.other));
    }
}

impl Texts {
    /// A command is judged by what it does, and so are the members under `judged`.
    fn collect(&mut self, value: &Value, judged: &[&str]) {
        match value {
            Value::String(text) => self.other.extend([text, "\n"]),
            Value::Array(items) => {
                for item in items {
                    self.collect(item, judged);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    if COMMAND_KEYS.contains(&key.as_str()) || judged.contains(&key.as_str()) {
                        continue;
                    }
                    match member.as_str() {
                        Some(text) if is_credential_member(key, member, members) => {
                            self.presented.extend([text, "\n"])
                        }
                        _ => self.collect(member, judged),
                    }
                }
            }
            _ => {}
        }
    }
}
