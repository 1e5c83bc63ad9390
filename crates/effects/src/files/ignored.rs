//! Whether git would leave a file out, once the call has changed its ignore files or made the
//! repository.
//!
//! The host answers for the ignore files as they were. Lines that the call adds are matched here.

use interlock_core::text::{path_matches, word_matches};

use crate::context::Context;
use crate::state::Tested;
use crate::state::overlay::{OverlayEntry, Version};
use crate::value::{AbsPath, SymStr};

const MAX_IGNORE_FILE: usize = 256 << 10;

/// The root of the repository that the call has made around a path.
pub fn new_repository<'a>(cx: &'a Context, path: &AbsPath) -> Option<&'a AbsPath> {
    cx.state
        .git
        .new_repositories
        .iter()
        .find(|root| path.is_within(root) && cx.host.node(&root.join(".git")).is_none())
}

/// `None` outside a repository.
pub fn is_ignored_now(cx: &Context, path: &AbsPath) -> Option<bool> {
    let new_root = new_repository(cx, path);
    let before = if new_root.is_some() {
        None
    } else {
        cx.host.is_ignored(path)
    };
    if before == Some(true) || (before.is_some() && cx.host.is_tracked(path) == Some(true)) {
        return before;
    }
    if before.is_none() && new_root.is_none() {
        return None;
    }

    Some(
        path.parent()
            .ancestors()
            .any(|folder| is_ignored_from(cx, &folder, path, new_root)),
    )
}

/// Whether the ignore file in a folder, as the call has left it, excludes the path.
fn is_ignored_from(
    cx: &Context,
    folder: &AbsPath,
    path: &AbsPath,
    new_root: Option<&AbsPath>,
) -> bool {
    let file = folder.join(".gitignore");
    let mut patterns = String::new();
    if new_root.is_some_and(|root| folder.is_within(root)) {
        patterns = cx.host.text(&file, MAX_IGNORE_FILE).unwrap_or_default();
    }
    let Some(rest) = path.below(folder) else {
        return false;
    };
    let is_excluded_in = |version: &Version| match version {
        Some(OverlayEntry::File(text)) => excludes(&format!("{patterns}\n{}", text.as_str()), rest),
        _ => excludes(&patterns, rest),
    };
    let mut versions = cx.state.overlay.versions(&file).iter();
    // `grep -q x .gitignore || echo x >> .gitignore` leaves the line there either way.
    if cx.state.tested.contains(&file, Tested::Contents) {
        versions.any(is_excluded_in)
    } else {
        versions.all(is_excluded_in)
    }
}

/// The last pattern that matches the path, or a folder above it, decides.
fn excludes(patterns: &str, path: &SymStr) -> bool {
    let matches = |pattern: &str| {
        let pattern = pattern.trim_end_matches('/');
        if pattern.contains('/') {
            path.ancestors()
                .any(|part| path_matches(pattern.trim_start_matches('/'), part))
        } else {
            path.components().any(|name| word_matches(pattern, name))
        }
    };
    let last = patterns
        .lines()
        .map(str::trim)
        .rfind(|line| matches(line.trim_start_matches('!')));
    last.is_some_and(|line| !line.starts_with('!'))
}
