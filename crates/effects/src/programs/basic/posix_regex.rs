//! The POSIX patterns that pick lines.
//!
//! They are translated for `regex_lite`. A pattern that does not compile is taken to match
//! anything.

use regex_lite::{Regex, RegexBuilder};

use crate::value::{SymStr, SymString};

const MAX_PATTERN_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum RegexFlavor {
    Fixed,
    Basic,
    Extended,
}

/// A POSIX pattern in the syntax of `regex_lite`.
pub fn translate(pattern: &SymStr, flavor: RegexFlavor) -> SymString {
    let pattern = pattern.without_globs();
    if flavor == RegexFlavor::Fixed {
        return pattern.rewrite(regex_lite::escape);
    }
    let is_swapped = |letter| flavor == RegexFlavor::Basic && "(){}|+?".contains(letter);
    let mut translated = SymString::new();
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match (letter, if letter == '\\' { letters.next() } else { None }) {
            (_, Some('<' | '>')) => translated += r"\b",
            (_, Some(escaped)) if is_swapped(escaped) => translated.push(escaped),
            (_, Some(escaped)) => translated.push_letters(['\\', escaped]),
            (letter, None) if is_swapped(letter) => translated.push_letters(['\\', letter]),
            (letter, None) => translated.push(letter),
        }
    }
    translated
}

pub fn compile(pattern: &SymStr) -> Option<Regex> {
    if !pattern.is_known() {
        return None;
    }
    RegexBuilder::new(pattern)
        .size_limit(MAX_PATTERN_BYTES)
        .build()
        .ok()
}
