//! Finds the words of a text that look drawn at random, and leaves out those that people need to
//! read: paths, names of files and hosts, commit hashes, digests and ids.

use std::ops::Range;

use super::chosen::deals_in_credentials;
use super::names::is_public_name;
use super::randomness::{MIN_RANDOM_LENGTH, is_hexadecimal, is_random};
use super::tokens::starts_with_extension;

/// What a generated password may hold besides letters and digits.
const MARKS: &[u8] = b"_-+!#^*~$";
const SEPARATORS: &[u8] = b"\"'`=,;()[]{}<>|&?\\:@";
/// With nothing else to go by, a shorter word must have small letters, and many capitals or a digit
/// too.
const MIN_PLAIN_LENGTH: usize = 16;
/// Git abbreviates to fewer digits than this, and so do container engines.
const MIN_HEXADECIMAL_LENGTH: usize = 20;
/// SHA-1, SHA-256 and SHA-512.
const DIGEST_LENGTHS: [usize; 3] = [40, 64, 128];
const MAX_PASSWORD_LENGTH: usize = 64;
/// With more, it is a format string.
const MAX_PERCENT_SIGNS: usize = 2;
pub(crate) const UUID_LENGTH: usize = 36;
/// What the word before a digest ends with.
const DIGEST_LABELS: &[&str] = &[
    "sha1",
    "sha256",
    "sha384",
    "sha512",
    "md5",
    "h1",
    "checksum",
    "digest",
    "integrity",
    "etag",
];

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = find_quoted_with_symbols(text);
    let mut previous = "";
    let mut is_about_hashes = None;
    let mut may_be_key = None;
    for field in runs(text, |byte| {
        !byte.is_ascii_whitespace() && !SEPARATORS.contains(&byte)
    }) {
        let word = &text[field.clone()];
        let label = std::mem::replace(&mut previous, word);
        if word.len() < MIN_RANDOM_LENGTH || is_digest_label(label) || is_integrity_hash(word) {
            continue;
        }
        let is_in_address = word.starts_with("//") || is_port_and_path(&text[..field.start], word);
        let parts = if is_base64(word) {
            std::iter::once(0..word.len()).collect()
        } else if !is_in_address && is_file_path(word) {
            continue;
        } else {
            find_in_segments(word)
        };
        // Keys come in the form of a digest or a UUID too, but not as a part of a path or under the
        // name of an id.
        let is_labelled = || word.contains('/') || is_public_name(label);
        for part in parts {
            let random = &word[part.clone()];
            let is_readable = if is_uuid(random) {
                is_labelled() || random.len() > UUID_LENGTH
            } else if !is_hexadecimal(random) {
                is_words_and_hashes(random)
            } else if random.len() < MIN_HEXADECIMAL_LENGTH
                || *is_about_hashes.get_or_insert_with(|| mentions_hashes(text))
            {
                true
            } else if DIGEST_LENGTHS.contains(&random.len()) {
                let follows_key_option = ["-t", "-k"].contains(&label);
                is_labelled()
                    || !(follows_key_option
                        || *may_be_key.get_or_insert_with(|| deals_in_credentials(text)))
            } else {
                false
            };
            if !is_readable {
                found.push(field.start + part.start..field.start + part.end);
            }
        }
    }
    found
}

/// A generator's password can hold any symbol, which would cut it into pieces too short to judge.
fn find_quoted_with_symbols(text: &str) -> Vec<Range<usize>> {
    let is_quote = |byte: u8| b"\"'".contains(&byte);
    let is_password = |run: &Range<usize>| {
        let word = &text[run.clone()];
        (MIN_RANDOM_LENGTH..=MAX_PASSWORD_LENGTH).contains(&word.len())
            && text[..run.start].bytes().next_back().is_some_and(is_quote)
            && text[run.end..].bytes().next().is_some_and(is_quote)
            && word.contains(['@', '%', '&', '?'])
            && word.matches('%').count() <= MAX_PERCENT_SIGNS
            && !word.contains(['/', '.', '\\', '|', '[', '{', '=', ':'])
            && word.contains(|letter: char| letter.is_ascii_uppercase())
            && word.contains(|letter: char| letter.is_ascii_lowercase())
            && is_random(&word.replace(|letter: char| !letter.is_ascii_alphanumeric(), "0"))
    };
    runs(text, |byte| byte.is_ascii_graphic() && !is_quote(byte))
        .filter(is_password)
        .collect()
}

/// In a setting of a secret file, nothing is taken for a hash.
pub(super) fn find_in_setting(value: &str) -> Vec<Range<usize>> {
    let mut found = find_in_segments(value);
    found.retain(|part| part.len() >= MIN_PLAIN_LENGTH);
    found
}

/// The random stretches between slashes, dots and other punctuation, unless they name a file or a
/// host.
pub(super) fn find_in_segments(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in runs(text, |byte| {
        byte.is_ascii_alphanumeric() || MARKS.contains(&byte)
    }) {
        let word = &text[run.clone()];
        if word.len() < MIN_RANDOM_LENGTH || starts_with_extension(&text[run.end..]) {
            continue;
        }
        // An option's letter or a variable's name stays readable.
        if looks_generated(word) && !word.starts_with(['-', '$']) {
            found.push(run);
            continue;
        }
        for inner in runs(word, |byte| byte.is_ascii_alphanumeric()) {
            if looks_generated(&word[inner.clone()]) {
                found.push(run.start + inner.start..run.start + inner.end);
            }
        }
    }
    found
}

fn looks_generated(word: &str) -> bool {
    let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    let is_mixed = has(u8::is_ascii_lowercase)
        && capitals > 0
        && (has(u8::is_ascii_digit) || capitals * 3 > word.len());
    ((is_mixed || word.len() >= MIN_PLAIN_LENGTH) && is_random(word)) || is_uuid(word)
}

/// The longest stretches of bytes that belong.
pub(super) fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| belongs(*byte))?;
        end = start
            + bytes[start..]
                .iter()
                .take_while(|byte| belongs(**byte))
                .count();
        Some(start..end)
    })
}

/// A key in base64 can hold slashes, but no folder's name between them.
fn is_base64(word: &str) -> bool {
    let is_folder_name =
        |part: &str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    word.contains('/')
        && word.len() >= 24
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        && word.contains(|letter: char| letter.is_ascii_uppercase())
        && !word.split('/').any(is_folder_name)
        && is_random(word)
}

fn is_file_path(word: &str) -> bool {
    let Some((first, _)) = word.split_once('/') else {
        return false;
    };
    let is_host = first == "localhost" || (first.contains('.') && !first.starts_with('.'));
    // `s/old/new/` is a substitution.
    let is_script =
        first.ends_with('s') && first.len() <= 2 || first.is_empty() && word.contains("/s/");
    !is_host && !is_script
}

/// As in `localhost:8080/path`, and in `/bot1:TOKEN/getMe`.
fn is_port_and_path(before: &str, word: &str) -> bool {
    before.ends_with(':') && word.starts_with(|letter: char| letter.is_ascii_alphanumeric()) && {
        let first = word.split('/').next().unwrap_or(word);
        first.bytes().all(|byte| byte.is_ascii_digit()) || is_random(first)
    }
}

fn is_digest_label(word: &str) -> bool {
    let ends_with = |label: &&str| {
        word.get(word.len().saturating_sub(label.len())..)
            .is_some_and(|end| end.eq_ignore_ascii_case(label))
    };
    DIGEST_LABELS.iter().any(ends_with)
}

/// As lock files and `<script integrity>` have them.
fn is_integrity_hash(word: &str) -> bool {
    ["sha1-", "sha256-", "sha384-", "sha512-"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

fn mentions_hashes(text: &str) -> bool {
    ["git ", "md5", "shasum", "checksum"]
        .iter()
        .any(|word| text.contains(word))
}

pub(crate) fn is_uuid(word: &str) -> bool {
    let mut groups = word.rsplit('-').take(5);
    groups.clone().map(str::len).eq([12, 4, 4, 4, 8]) && groups.all(is_hexadecimal)
}

/// As in `pkg#COMMIT`, `COMMIT^` or `web-7d4b9c8f6d`: words and hashes with marks between them.
fn is_words_and_hashes(word: &str) -> bool {
    let is_readable = |part: &str| {
        let is_hash = is_hexadecimal(part)
            && (part.len() < MIN_HEXADECIMAL_LENGTH || DIGEST_LENGTHS.contains(&part.len()));
        is_hash
            || (part.len() < MIN_RANDOM_LENGTH
                && !part.contains(|letter: char| letter.is_ascii_uppercase()))
    };
    let mut parts = word.split(|letter: char| !letter.is_ascii_alphanumeric());
    parts.clone().count() > 1 && parts.all(is_readable)
}
