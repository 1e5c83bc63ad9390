//! Finds the bodies of private keys in PEM form, however their lines are numbered, quoted or cut
//! short.

use std::ops::Range;

/// Shorter than any line of a real key but its last.
const MIN_KEY_LINE: usize = 40;
/// Room between a key's lines for headers, line numbers, file names and quotes.
const MAX_KEY_GAP: usize = 200;

/// The body of each key. A header that no key follows is only code or prose about keys.
pub(crate) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    const LABEL_END: &str = "PRIVATE KEY";
    let mut read_to = 0;
    text.match_indices("-BEGIN ").filter_map(move |(at, _)| {
        // A header within the last body adds nothing to it.
        if at < read_to {
            return None;
        }
        let rest = text.get(at + 1..)?;
        let label = rest
            .split(|letter: char| !letter.is_ascii_uppercase() && letter != ' ')
            .next()?;
        let body = key_body(
            text.as_bytes(),
            at + 1 + label.find(LABEL_END)? + LABEL_END.len(),
        )?;
        read_to = body.end;
        Some(body)
    })
}

fn key_body(text: &[u8], from: usize) -> Option<Range<usize>> {
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let mut at = from;
    let mut body: Option<Range<usize>> = None;
    let mut last_run_end = from;
    while at - body.as_ref().map_or(from, |body| body.end) <= MAX_KEY_GAP {
        let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) else {
            break;
        };
        if rest.starts_with(b"-----END") {
            return body.map(|body| body.start..last_run_end);
        }
        if rest.starts_with(b"-----BEGIN") {
            break;
        }
        let run = rest.get(..rest.iter().take_while(is_base64).count())?;
        if run.len() >= MIN_KEY_LINE
            && run.iter().any(u8::is_ascii_uppercase)
            && alternations(run) >= 3
        {
            body = Some(body.map_or(at, |body| body.start)..at + run.len());
        }
        if !run.is_empty() {
            last_run_end = at + run.len();
        }
        at += if rest.starts_with(b"\\n") {
            2
        } else {
            run.len().max(1)
        };
    }
    body
}

/// How often the text turns between letters and digits, or from a small letter to a capital.
fn alternations(text: &[u8]) -> usize {
    let turns = |(one, next): &(&u8, &u8)| {
        (one.is_ascii_lowercase() && next.is_ascii_uppercase())
            || (one.is_ascii_alphanumeric()
                && next.is_ascii_alphanumeric()
                && one.is_ascii_digit() != next.is_ascii_digit())
    };
    text.iter().zip(text.iter().skip(1)).filter(turns).count()
}
