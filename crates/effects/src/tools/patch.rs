//! Codex's `apply_patch` format.
//!
//! Only the headers and the changed lines are read, which is enough to tell each file and whether a
//! credential survives.

use interlock_core::facts::Change;

use crate::context::Context;
use crate::files;
use crate::files::{Depth, Edit, Transfer, WriteMode};
use crate::value::{SymStr, SymString, sym};

/// One header of a patch, and the lines under it.
struct Section<'a> {
    header: &'a SymStr,
    path: SymString,
    added: SymString,
    removed: Vec<&'a SymStr>,
}

/// A header is taken wherever it could be one, so a patch is judged by its strictest file.
pub fn apply_patch(cx: &mut Context, patch: &SymStr) {
    let mut updated = sym("");
    for Section {
        header,
        path,
        added,
        removed,
    } in &sections(patch)
    {
        let apply = |text: &str| with_lines_changed(text, removed, added);
        match (*header).as_str() {
            "Add File" => {
                for file in files::open(cx, path, WriteMode::Replace) {
                    files::append(cx, &file, added);
                }
            }
            "Delete File" => files::delete(cx, path, Depth::Files),
            "Update File" => {
                files::edit_with(
                    cx,
                    path,
                    &Edit {
                        inserted: added,
                        apply: &apply,
                        untried: Change::Replace,
                    },
                );
                updated = path;
            }
            // The changes follow this header, if there is one.
            "Move to" => {
                files::edit_with(
                    cx,
                    updated,
                    &Edit {
                        inserted: added,
                        apply: &apply,
                        untried: Change::Replace,
                    },
                );
                files::transfer(cx, updated, path, Transfer::Move);
            }
            _ => {}
        }
    }
}

fn sections(patch: &SymStr) -> Vec<Section<'_>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    for line in patch.split('\n') {
        if let Some((header, path)) = line
            .trim()
            .strip_prefix("*** ")
            .and_then(|rest| rest.split_once(": "))
        {
            // The real parser drops these before it resolves `..`.
            let path = path.replace(['\t', '\r'], "");
            sections.push(Section {
                header,
                path,
                added: SymString::new(),
                removed: Vec::new(),
            });
        } else if let Some(section) = sections.last_mut() {
            if let Some(text) = line.strip_prefix('+') {
                section.added += sym![text, "\n"];
            } else if let Some(text) = line.strip_prefix('-') {
                section.removed.push(text.trim());
            }
        }
    }
    sections
}

/// The lines that a file would have, in no particular order. None if a line to remove is not there.
fn with_lines_changed(text: &str, removed: &[&SymStr], added: &str) -> Option<String> {
    if !removed
        .iter()
        .all(|gone| text.lines().any(|line| *gone == line.trim()))
    {
        return None;
    }
    let kept = text
        .lines()
        .filter(|line| !removed.iter().any(|gone| *gone == line.trim()));
    Some(kept.flat_map(|line| [line, "\n"]).chain([added]).collect())
}
