//! An action as it may be stored or shown: without credentials, and without text that goes into a
//! file.
//!
//! The command is cut by its syntax and never run, so what remains still shows every program that
//! it starts.

use interlock_core::mask::{MASK, credential_ranges, replace};
use interlock_core::text::name_words;
use interlock_core::{Action, Dialect, strings_mut};
use serde_json::Value;

use crate::lang::shell::file_text;
use crate::lang::shell::file_text::TextFilter;
use crate::tools::{COMMAND_KEYS, PATH_KEYS};

/// Beside a path, a member with one of these words in its name holds a file's text.
const CONTENT_WORDS: &[&str] = &[
    "content", "contents", "text", "string", "str", "edits", "diff", "patch", "data", "body",
    "source", "lines",
];

pub fn redacted(action: &Action) -> Action {
    let mut action = action.clone();
    match &mut action {
        Action::Shell { command, dialect } => {
            *command = redacted_command(command, *dialect);
            return action;
        }
        Action::Mcp { arguments, .. } | Action::Unrecognised { arguments, .. } => {
            remove_file_text(arguments)
        }
        _ => {}
    }
    action.masked()
}

pub fn redacted_command(command: &str, dialect: Dialect) -> String {
    replace(
        command,
        [
            file_text::find(command, dialect, TextFilter::All),
            credential_ranges(command),
        ]
        .concat(),
    )
}

/// For a person who is to approve it, and so with the text that it writes to files.
pub fn command_without_credentials(command: &str, dialect: Dialect) -> String {
    replace(
        command,
        [
            file_text::find(command, dialect, TextFilter::Credentials),
            credential_ranges(command),
        ]
        .concat(),
    )
}

fn remove_file_text(value: &mut Value) {
    let has_word = |key: &str, words: &[&str]| {
        name_words(key)
            .last()
            .is_some_and(|word| words.contains(&word.as_str()))
    };
    match value {
        Value::Array(items) => {
            for item in items {
                remove_file_text(item);
            }
        }
        Value::Object(members) => {
            let names_file = members
                .iter()
                .any(|(key, member)| member.is_string() && has_word(key, PATH_KEYS));
            for (key, member) in members {
                match member {
                    Value::String(text) if text.trim_start().starts_with("*** Begin Patch") => {
                        *text = Action::Patch {
                            text: std::mem::take(text),
                        }
                        .masked()
                        .to_string();
                    }
                    Value::String(command) if has_word(key, COMMAND_KEYS) => {
                        *command = redacted_command(command, Dialect::Bash);
                    }
                    _ if names_file && has_word(key, CONTENT_WORDS) => {
                        for text in strings_mut(member) {
                            MASK.clone_into(text);
                        }
                    }
                    _ => remove_file_text(member),
                }
            }
        }
        _ => {}
    }
}
