//! Recognises the passwords that people make up: a word or a few, then digits, and perhaps a mark.
//!
//! `release-2025` has that form too. So it counts only with a capital or a mark, or in a text that
//! deals in credentials.

use std::ops::Range;

use super::random_words::runs;

const MIN_LENGTH: usize = 8;
const MAX_LENGTH: usize = 40;
const MARKS: &[char] = &['!', '#', '*', '$'];
/// Parts of the words by which a command shows that it deals in credentials.
const CUES: &[&str] = &["passw", "secret", "login", "auth", "credential", "token"];

pub(super) fn looks_chosen(word: &str) -> bool {
    let unmarked = word.trim_end_matches(MARKS);
    let letters = unmarked.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let digits = unmarked.len() - letters.len();
    (MIN_LENGTH..=MAX_LENGTH).contains(&word.len())
        && (digits >= 2 || (digits == 1 && unmarked.len() < word.len()))
        && digits <= 6
        && letters.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && letters.contains(|letter: char| letter.is_ascii_lowercase())
        && letters.chars().all(|letter| {
            letter.is_ascii_alphabetic() || "-_@".contains(letter) || MARKS.contains(&letter)
        })
}

/// Those that make a whole argument, or follow a user's name in one.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut has_cue = None;
    for run in runs(text, |byte| {
        !byte.is_ascii_whitespace() && !b"\"'`=,;:()[]{}<>|&?%\\".contains(&byte)
    }) {
        let word = &text[run.clone()];
        if !looks_chosen(word) {
            continue;
        }
        let is_quoted = text[..run.start].ends_with(['"', '\'', ':', '=']);
        let has_capital = word.contains(|letter: char| letter.is_ascii_uppercase());
        let is_likely =
            word.ends_with(MARKS) || follows_user(&text[..run.start]) || (is_quoted && has_capital);
        if is_likely || (is_quoted && *has_cue.get_or_insert_with(|| deals_in_credentials(text))) {
            found.push(run);
        }
    }
    found
}

/// Whether the text ends with the start of an argument such as `name:password`.
fn follows_user(before: &str) -> bool {
    let Some(before) = before.strip_suffix(':') else {
        return false;
    };
    let before_user = before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric());
    before_user.trim_end_matches(['"', '\'']).ends_with(' ') && before_user.len() < before.len()
}

pub(super) fn deals_in_credentials(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    CUES.iter().any(|cue| lower.contains(cue))
}
