//! A mistake in a policy file, with its line.

use std::path::{Path, PathBuf};

use super::PolicyFile;
use crate::text::nearest;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}:{line}: {problem}", file.display())]
pub struct PolicyError {
    pub file: PathBuf,
    pub line: usize,
    pub problem: String,
}

impl PolicyError {
    pub(super) fn at(file: &Path, text: &str, offset: usize, problem: String) -> Self {
        let line = 1 + text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count();
        Self {
            file: file.to_owned(),
            line,
            problem,
        }
    }

    pub(super) fn from_toml(file: &Path, text: &str, error: &toml::de::Error) -> Self {
        let message = error.message().trim();
        // serde words these as "unknown field `a`, expected one of `b`, `c`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let problem = match (message.split(" `").next(), quoted.next()) {
            (Some("unknown field"), Some(word)) if is_top_level_key(word) => format!(
                "`{word}` is below a table, so it is read as a part of that; move it above the first line that starts with `[`"
            ),
            (Some("unknown field"), Some(word)) => {
                unknown("key", word, &quoted.collect::<Vec<_>>())
            }
            (Some("unknown variant"), Some(word)) => {
                unknown("value", word, &quoted.collect::<Vec<_>>())
            }
            _ if message.contains("expected newtype variant") => {
                "this needs a value, as in `does = { destroy = \"data\" }`".to_owned()
            }
            _ if message.starts_with("expected table, found") => {
                "this takes no value, as in `does = \"change\"`".to_owned()
            }
            _ if message == "invalid type: map, expected a sequence" => {
                "expected a list; a table that can be repeated has double brackets, as in `[[rule]]`".to_owned()
            }
            _ => message
                .replace('\n', "; ")
                .replace("a nonzero u32", "a whole number above 0")
                .replace("expected usize", "expected a whole number")
                .replace("expected u32", "expected a whole number"),
        };
        let mut error = Self::at(
            file,
            text,
            error.span().map_or(0, |span| span.start),
            problem,
        );
        if text.contains('\0') {
            error.problem = "this looks like UTF-16; save the file as UTF-8".to_owned();
        } else if let Some(lookalike) = text.lines().nth(error.line - 1).and_then(lookalike) {
            error.problem += &format!("; this line has {lookalike}");
        }
        error
    }
}

fn is_top_level_key(word: &str) -> bool {
    let alone = toml::from_str::<PolicyFile>(&format!("{} = 0", toml::Value::from(word)));
    !alone.is_err_and(|error| error.message().starts_with("unknown field"))
}

/// What comes with text pasted from a page or a word processor, and is hard to see.
fn lookalike(line: &str) -> Option<&'static str> {
    line.chars().find_map(|letter| match letter {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '\u{200b}' | '\u{feff}' => Some("an invisible character"),
        '‘' | '’' | '“' | '”' | '„' => Some("a curly quote"),
        _ => None,
    })
}

pub(super) fn unknown(what: &str, word: &str, valid: &[&str]) -> String {
    match nearest(word, valid.iter().copied()) {
        Some(meant) => format!("unknown {what} `{word}`; did you mean `{meant}`?"),
        None if valid.len() > 30 => format!("unknown {what} `{word}`"),
        None => format!(
            "unknown {what} `{word}`; expected one of: {}",
            valid.join(", ")
        ),
    }
}
