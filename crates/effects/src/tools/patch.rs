//! Codex's `apply_patch` format.

use crate::context::Context;
use crate::files::{Depth, Put, Transfer};

/// A header is taken wherever it could be one, so a patch is judged by its strictest file.
pub fn apply_patch(cx: &mut Context, patch: &str) {
    let mut updated = String::new();
    let mut added = Vec::new();
    for line in patch.split('\n') {
        let Some((header, path)) = line.trim().strip_prefix("*** ").and_then(|rest| rest.split_once(": ")) else {
            if let Some(text) = line.strip_prefix('+') {
                added.iter().for_each(|file| cx.append(file, &format!("{text}\n")));
            }
            continue;
        };
        // The real parser drops these before it resolves `..`.
        let path = path.replace(['\t', '\r'], "");
        added.clear();
        match header {
            "Add File" => added = cx.open(&path, Put::Replace),
            "Delete File" => cx.delete(&path, Depth::Files),
            "Update File" => {
                cx.rewrite(&path);
                updated = path;
            }
            "Move to" => cx.transfer(&updated, &path, Transfer::Move),
            _ => {}
        }
    }
}
