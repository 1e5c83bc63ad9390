//! Paths as a message gives them.
//!
//! They are shortened from the project or the home, and a long list is cut to its first few.

use crate::context::Context;
use crate::value::{AbsPath, Join, SymString, sym};

/// A path as a person would say it: from the project, or else from the home.
pub fn display_path(cx: &Context, path: &AbsPath) -> SymString {
    let layout = cx.host.layout();
    let in_project = layout
        .projects
        .iter()
        .find_map(|root| path.below(root))
        .filter(|rest| !rest.is_empty());
    match (in_project, path.below(&layout.home)) {
        (Some(rest), _) => rest.to_owned(),
        (None, Some(rest)) => sym!["~/", rest],
        (None, None) => path.local().to_text(),
    }
}

pub fn display_paths(cx: &Context, paths: &[AbsPath]) -> SymString {
    let names: Vec<SymString> = paths.iter().map(|path| display_path(cx, path)).collect();
    list_briefly(&names)
}

/// A few of the names, and how many more there are.
pub(super) fn list_briefly(names: &[SymString]) -> SymString {
    const NAMED: usize = 4;
    let named = names[..names.len().min(NAMED)].join_with(", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        more => sym![named, SymString::from_outside(&format!(" and {more} more"))],
    }
}
