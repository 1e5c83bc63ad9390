//! JSON with so many values that parsing it would take a hundred times its size.
//!
//! Only its strings can hold a credential or an instruction. They are read into one text, a line or
//! more each, and since masking keeps the number of lines, each can be put back in its place.

use std::ops::Range;

use serde_json::Value;

/// The strings of a JSON text, keys included, each with a newline after it.
pub fn strings(json: &str) -> String {
    let mut text = String::new();
    for literal in literals(json) {
        text += &decoded(&json[literal]);
        text.push('\n');
    }
    text
}

/// The JSON with its strings as they stand in `text`. If that has other lines, as when it is
/// withheld, it is emptied.
pub fn with_strings(json: &str, text: &str) -> String {
    let mut lines = text.split_terminator('\n');
    let mut rewritten = String::with_capacity(json.len());
    let mut copied = 0;
    for literal in literals(json) {
        let old = decoded(&json[literal.clone()]);
        let count = old.split('\n').count();
        let own: Vec<&str> = lines.by_ref().take(count).collect();
        if own.len() < count || !text.ends_with('\n') {
            return if json.starts_with('[') { "[]" } else { "{}" }.to_owned();
        }
        let new = own.join("\n");
        if new != old {
            rewritten += &json[copied..literal.start];
            rewritten += &Value::from(new).to_string();
            copied = literal.end;
        }
    }
    rewritten + &json[copied..]
}

/// Each string with its quotes.
fn literals(json: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = json.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + json[end..].find('"')?;
        end = start + 1;
        while *bytes.get(end)? != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        end += 1;
        Some(start..end)
    })
}

fn decoded(literal: &str) -> String {
    serde_json::from_str(literal).unwrap_or_else(|_| literal.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_changes_is_put_back_and_the_rest_keeps_its_bytes() {
        let json = r#"[{"a" : "one\ntwo", "b":1.50, "c":"\u0041"}, "", "t\"wo"]"#;
        assert_eq!(with_strings(json, &strings(json)), json);
        let changed = with_strings(json, &strings(json).replace("wo", "\"x\""));
        assert_eq!(
            changed,
            r#"[{"a" : "one\nt\"x\"", "b":1.50, "c":"\u0041"}, "", "t\"\"x\""]"#
        );
        assert_eq!(with_strings(json, "withheld"), "[]");
    }
}
