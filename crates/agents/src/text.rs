//! Small text helpers that the edits of settings files and the readers of addresses share.

use std::ops::Range;

use interlock_core::text::without_bom;
use percent_encoding::percent_decode_str;

pub(crate) type Replacement = (Range<usize>, String);

/// The byte-order mark, which may be empty, and the rest.
pub(crate) fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - without_bom(text).len())
}

pub(crate) fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Of two replacements that start at one place, the first stays first.
pub(crate) fn spliced(text: &str, mut replacements: Vec<Replacement>) -> String {
    replacements.sort_by_key(|(range, _)| range.start);
    let mut text = text.to_owned();
    for (range, new) in replacements.into_iter().rev() {
        text.replace_range(range, &new);
    }
    text
}

pub(crate) fn path_of_file_url(url: &str) -> Option<String> {
    url.strip_prefix("file://").map(|path| percent_decode_str(path).decode_utf8_lossy().into_owned())
}
