//! Arithmetic is not worked out. What counts is what it runs, and which variables it changes.

use super::Lowering;
use crate::lang::shell::tree::{Operation, Part, Word};

impl Lowering<'_> {
    pub(super) fn arithmetic(&mut self, text: &str) -> Word {
        let count = |name: &str| Part::Parameter {
            name: name.to_owned(),
            index: None,
            operation: Operation::Count,
        };
        self.embedded(text)
            .into_iter()
            .chain(assigned_in(text).into_iter().map(count))
            .collect()
    }
}

/// The variables that an arithmetic expression assigns to.
pub fn assigned_in(arithmetic: &str) -> Vec<&str> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut names = Vec::new();
    let mut rest = arithmetic;
    while let Some(start) = rest.find(is_in_name) {
        let (before, from_name) = rest.split_at(start);
        let (name, after) = from_name.split_at(
            from_name
                .find(|letter| !is_in_name(letter))
                .unwrap_or(from_name.len()),
        );
        let before = before.trim_end();
        let sign = after.trim_start();
        let operated = ["<<", ">>", "+", "-", "*", "/", "%", "&", "|", "^"]
            .iter()
            .find_map(|it| sign.strip_prefix(it));
        let is_assigned = operated.unwrap_or(sign).starts_with('=') && !sign.starts_with("==");
        if is_assigned
            || ["++", "--"]
                .iter()
                .any(|step| before.ends_with(step) || sign.starts_with(step))
        {
            names.push(name);
        }
        rest = after;
    }
    names
}
