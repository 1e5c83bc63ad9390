//! Decides how much of a stream can be masked and sent on, without cutting a credential in two.

use memchr::memmem;

/// With more than this held back, it is sent on as it is.
const MAX_HELD: usize = 1 << 20;
/// No private key is longer.
const MAX_KEY: usize = 32 << 10;

/// Of a longer word, only the end is looked at for the start of a credential.
const MAX_WORD: usize = 4096;

/// Why the buffer is looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamState {
    MoreMayFollow,
    /// Nothing has come for a while, and a prompt or a progress bar should show.
    Idle,
    End,
}

/// How many bytes from the start are ready. `unfinished_start` tells where a credential may have
/// begun in a word.
pub fn ready_length(
    buffer: &[u8],
    moment: StreamState,
    unfinished_start: impl FnOnce(&str) -> Option<usize>,
) -> usize {
    let after_last =
        |is_end: fn(&u8) -> bool| buffer.iter().rposition(is_end).map_or(0, |at| at + 1);
    let ready = match moment {
        StreamState::End => return buffer.len(),
        StreamState::MoreMayFollow if buffer.len() < MAX_HELD => after_last(|byte| *byte == b'\n'),
        // A program that buffers its output can pause in the middle of a word.
        _ => {
            let start = after_last(|byte| !byte.is_ascii_graphic())
                .max(buffer.len().saturating_sub(MAX_WORD));
            let word = std::str::from_utf8(&buffer[start..]).unwrap_or_default();
            unfinished_start(word).map_or(buffer.len(), |at| start + at)
        }
    };
    open_key_start(&buffer[..ready]).unwrap_or(ready)
}

/// Where a private key starts whose end has not come yet.
fn open_key_start(text: &[u8]) -> Option<usize> {
    let start = memmem::rfind(text, b"-----BEGIN ")?;
    let key = &text[start..];
    let mut lines = key.split(|byte| *byte == b'\n');
    let is_private = memmem::find(lines.next()?, b"PRIVATE KEY").is_some();
    // Source that only mentions a header goes on with other text.
    let looks_like_body = |line: &[u8]| {
        line.is_empty()
            || line
                .split(u8::is_ascii_whitespace)
                .any(|word| word.len() >= 16)
            || line == b"\r"
    };
    let is_open = memmem::find(key, b"-----END").is_none()
        && key.len() < MAX_KEY
        && lines.all(looks_like_body);
    (is_private && is_open).then_some(start)
}

#[cfg(test)]
mod tests {
    use interlock_core::secrets::KnownSecrets;

    use super::*;

    #[test]
    fn a_word_or_a_key_that_may_go_on_is_held_back() {
        let key = "a\n-----BEGIN PRIVATE KEY-----\nMIIEvQ9xZ3k2LmMIIEvQ9xZ3k2Lm\n";
        for (text, moment, expected) in [
            ("one\ntwo ghp_a", StreamState::MoreMayFollow, "one\n"),
            ("one\ntwo ghp_a", StreamState::Idle, "one\ntwo "),
            ("one\nkey=gh", StreamState::Idle, "one\nkey="),
            (
                "on http://localhost:4000",
                StreamState::Idle,
                "on http://localhost:4000",
            ),
            ("one\ntwo ghp_a", StreamState::End, "one\ntwo ghp_a"),
            (key, StreamState::Idle, "a\n"),
            (
                "-----BEGIN PRIVATE KEY-----\nis a header\n",
                StreamState::Idle,
                "-----BEGIN PRIVATE KEY-----\nis a header\n",
            ),
        ] {
            let ready = ready_length(text.as_bytes(), moment, |word| {
                KnownSecrets::default().unfinished_start(word)
            });
            assert_eq!(&text[..ready], expected);
        }
    }
}
