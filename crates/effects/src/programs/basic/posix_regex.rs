//! The POSIX patterns that pick lines.

use regex_lite::{Regex, RegexBuilder};

use crate::value::holes;

const MAX_PATTERN_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum RegexFlavor {
    Fixed,
    Basic,
    Extended,
}

/// A POSIX pattern in the syntax of `regex_lite`.
pub fn translate(pattern: &str, flavor: RegexFlavor) -> String {
    let pattern = holes::plain(pattern);
    if flavor == RegexFlavor::Fixed {
        return regex_lite::escape(&pattern);
    }
    let is_swapped = |letter| flavor == RegexFlavor::Basic && "(){}|+?".contains(letter);
    let mut translated = String::new();
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match (letter, (letter == '\\').then(|| letters.next()).flatten()) {
            (_, Some('<' | '>')) => translated += r"\b",
            (_, Some(escaped)) if is_swapped(escaped) => translated.push(escaped),
            (_, Some(escaped)) => translated.extend(['\\', escaped]),
            (letter, None) if is_swapped(letter) => translated.extend(['\\', letter]),
            (letter, None) => translated.push(letter),
        }
    }
    translated
}

pub fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).size_limit(MAX_PATTERN_BYTES).build().ok().filter(|_| holes::is_known(pattern))
}
