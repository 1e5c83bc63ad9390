//! Shows a person how a file would change.

use interlock_core::mask::mask;
use interlock_core::text::{escape, shown, without_bom};
use interlock_os::edits::Edit;
use similar::{ChangeTag, TextDiff};

use crate::output::Tone;

const CONTEXT_LINES: usize = 2;
/// After this the diff is longer than it need be.
const MAX_TIME: std::time::Duration = std::time::Duration::from_secs(2);

/// The lines of a unified diff, safe to print.
pub fn diff(edit: &Edit) -> Vec<String> {
    let name = |text: &Option<String>| {
        if text.is_some() {
            shown(&edit.path)
        } else {
            "/dev/null".to_owned()
        }
    };
    let mut lines = vec![Tone::Strong.paint(format!(
        "--- {}\n+++ {}",
        name(&edit.before),
        name(&edit.after)
    ))];
    lines.extend(hunks(edit.old_text(), edit.new_text()));
    lines
}

/// The same without the names of the files.
pub fn hunks(old: &str, new: &str) -> Vec<String> {
    let painted = |line: String| match line.chars().next() {
        Some('@') => Tone::Faint.paint(line),
        Some('-') => Tone::Bad.paint(line),
        Some('+') => Tone::Good.paint(line),
        _ => line,
    };
    plain_hunks(old, new).into_iter().map(painted).collect()
}

/// The same without colours.
pub fn plain_hunks(old: &str, new: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let diff = TextDiff::configure()
        .timeout(MAX_TIME)
        .diff_lines(without_bom(old), without_bom(new));
    for hunk in diff
        .unified_diff()
        .context_radius(CONTEXT_LINES)
        .iter_hunks()
    {
        lines.push(hunk.header().to_string());
        lines.extend(
            hunk.iter_changes()
                .map(|change| diff_line(change.tag(), change.value())),
        );
    }
    lines
}

/// Settings hold credentials, and a cloned project's may hold anything.
fn diff_line(tag: ChangeTag, line: &str) -> String {
    let line = mask(line.trim_end_matches(['\r', '\n']))
        .split('\t')
        .map(escape)
        .collect::<Vec<_>>()
        .join("\t");
    format!("{tag}{line}")
}
