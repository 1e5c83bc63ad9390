//! Where a text shows code, which some rules spare.

use std::ops::Range;

use crate::text::is_space;

/// Whether an offset is in a backtick fence, in inline backticks, or between double quotes in a
/// table's row.
pub fn is_code(units: &[u16], offset: usize) -> bool {
    let [tick, quote, bar, newline] = [b'`', b'"', b'|', b'\n'].map(u16::from);
    let mut in_fence = false;
    let mut start = 0;
    for line in units.split_inclusive(|unit| *unit == newline) {
        let indent = line.iter().take_while(|unit| is_space(**unit)).count();
        let text = line.get(indent..).unwrap_or_default();
        let is_fence = text.starts_with(&[tick; 3]);
        if let Some(column) = offset
            .checked_sub(start)
            .filter(|column| *column < line.len())
        {
            let is_between = |mark| spans(line, mark).iter().any(|span| span.contains(&column));
            return is_fence
                || in_fence
                || is_between(tick)
                || (text.first() == Some(&bar) && is_between(quote));
        }
        in_fence ^= is_fence;
        start += line.len();
    }
    false
}

fn spans(line: &[u16], mark: u16) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut open = None;
    for (at, _) in line.iter().enumerate().filter(|(_, unit)| **unit == mark) {
        match open.take() {
            Some(start) if at > start + 1 => spans.push(start..at + 1),
            _ => open = Some(at),
        }
    }
    spans
}
