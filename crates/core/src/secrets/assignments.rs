//! Splits a file into names and values, with their places in the text.
//!
//! Secret files come as env files, shell, INI, TOML, YAML, JSON and a few formats of their own, and
//! are often not quite valid. One lenient reader for lines and one for JSON serve them all. What
//! neither reads is searched as plain text.

use std::ops::Range;

const MAX_NAME_LENGTH: usize = 200;

#[derive(Clone, Debug)]
pub(super) struct Assignment {
    pub name: String,
    /// Where the name starts.
    pub start: usize,
    /// Without quotes.
    pub value: Range<usize>,
}

/// In the order of the text.
pub(super) fn parse(file_name: &str, text: &str) -> Vec<Assignment> {
    if file_name.ends_with("netrc") {
        in_netrc(text)
    } else if file_name.ends_with("pgpass") {
        in_pgpass(text)
    } else if text.trim_start().starts_with('{') || file_name.ends_with(".json") {
        in_json(text)
    } else {
        in_lines(text)
    }
}

/// Each line without its end, which may be a carriage return alone.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
        next = start
            + length
            + if rest[length..].starts_with("\r\n") {
                2
            } else {
                1
            };
        Some(start..start + length)
    })
}

/// Where `part`, which is a slice of `text`, lies in it.
fn range_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

fn password(value: Range<usize>) -> Assignment {
    Assignment {
        name: "password".to_owned(),
        start: value.start,
        value,
    }
}

fn in_netrc(text: &str) -> Vec<Assignment> {
    let pairs = text.split_whitespace().zip(text.split_whitespace().skip(1));
    pairs
        .filter(|(key, _)| *key == "password")
        .map(|(_, value)| password(range_of(value, text)))
        .collect()
}

fn in_pgpass(text: &str) -> Vec<Assignment> {
    let values = lines(text).filter_map(|line| text[line].splitn(5, ':').nth(4));
    values
        .map(|value| password(range_of(value, text)))
        .collect()
}

fn in_json(text: &str) -> Vec<Assignment> {
    let mut assignments: Vec<Assignment> = Vec::new();
    let mut name = "";
    let mut read_to = 0;
    let mut name_start = None;
    while let Some(open) = text[read_to..].find('"').map(|offset| read_to + offset) {
        let Some(close) = closing_quote(text, open + 1, b'"') else {
            break;
        };
        let string = &text[open + 1..close];
        let start = *name_start.get_or_insert(read_to);
        read_to = close + 1;
        if text[read_to..].trim_start().starts_with(':') {
            // In `"password": {"value": ..}` and `{"name": "TOKEN", "value": ..}`, the name came
            // before.
            if string != "value" {
                name = string;
            }
            continue;
        }
        assignments.push(Assignment {
            name: name.to_owned(),
            start,
            value: open + 1..close,
        });
        name_start = None;
        if string.len() < MAX_NAME_LENGTH && (string.starts_with('-') || name == "name") {
            name = string;
        } else if name.starts_with('-') {
            name = "";
        }
    }
    assignments
}

fn closing_quote(text: &str, from: usize, quote: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = from;
    while *bytes.get(at)? != quote {
        at += if bytes[at] == b'\\' && quote == b'"' {
            2
        } else {
            1
        };
    }
    Some(at)
}

fn in_lines(text: &str) -> Vec<Assignment> {
    let mut assignments: Vec<Assignment> = Vec::new();
    // YAML's `name: |`, whose value is on the indented lines after it.
    let mut block: Option<(String, usize)> = None;
    for range in lines(text) {
        if assignments
            .last()
            .is_some_and(|last| range.start < last.value.end)
        {
            continue;
        }
        let line = &text[range.clone()];
        let indent = line.len() - line.trim_start().len();
        if let Some((name, _)) = block.as_ref().filter(|(_, outer)| indent > *outer) {
            assignments.push(Assignment {
                name: name.clone(),
                start: range.start,
                value: range_of(line.trim(), text),
            });
            continue;
        }
        block = None;
        let Some((mut name, rest)) = split_line(line) else {
            continue;
        };
        if let Some(last) = assignments
            .last()
            .filter(|last| name == "value" && last.name == "name")
        {
            name = &text[last.value.clone()];
        }
        if matches!(rest.trim(), "|" | ">" | "|-" | ">-") {
            block = Some((name.to_owned(), indent));
            continue;
        }
        let value = value_in(range_of(rest, text), text);
        assignments.push(Assignment {
            name: name.to_owned(),
            start: range.start,
            value,
        });
    }
    assignments
}

/// The name, and the rest of the line. A line that is commented out still holds its value.
fn split_line(line: &str) -> Option<(&str, &str)> {
    let bare = line.trim_start_matches([' ', '\t', '#', ';', '-']);
    let is_comment = line.trim_start().starts_with(['#', ';']);
    if let Some(rest) = bare
        .strip_prefix("set -gx ")
        .or_else(|| bare.strip_prefix("set -x "))
    {
        return rest.split_once(' ');
    }
    let bare = ["export ", "declare -x ", "readonly "]
        .iter()
        .find_map(|word| bare.strip_prefix(word))
        .unwrap_or(bare);
    // npm's names hold a registry's address: `//host:8080/:_authToken=`.
    let is_registry = bare.starts_with("//") || bare.starts_with('@');
    let (name, rest) = if is_registry || is_comment {
        bare.split_once('=')?
    } else {
        bare.split_once(['=', ':'])?
    };
    let name = name.trim().trim_matches(['"', '\'']);
    let name = if is_registry {
        name.rsplit(':').next()?
    } else {
        name
    };
    let is_name = name.len() < MAX_NAME_LENGTH
        && name
            .chars()
            .all(|it| it.is_alphanumeric() || "_-./".contains(it));
    // Neither an address nor base64 with its padding is an assignment.
    let is_padding = name.len() > 20
        && name.contains(char::is_lowercase)
        && rest.trim_matches('=').is_empty()
        && super::is_random(name);
    (is_name && !name.is_empty() && !rest.starts_with("//") && !is_padding).then_some((name, rest))
}

/// The value in the rest of a line. One in quotes may go on over more lines.
fn value_in(rest: Range<usize>, text: &str) -> Range<usize> {
    let value = text[rest.clone()].trim();
    let range = if value.is_empty() {
        rest.end..rest.end
    } else {
        range_of(value, text)
    };
    if let Some(quote @ (b'"' | b'\'')) = value.bytes().next() {
        let close = closing_quote(text, range.start + 1, quote);
        // A quote that was never closed must not swallow the next setting's name.
        let ends_value = |close: &usize| {
            *close < rest.end
                || text[close + 1..]
                    .lines()
                    .next()
                    .is_none_or(|after| after.trim().is_empty())
        };
        return range.start + 1..close.filter(ends_value).unwrap_or(range.end);
    }
    let before_comment = value.split(" #").next().unwrap_or(value).trim_end();
    range.start..range.start + before_comment.len()
}
