//! Which files a command's pathspecs pick, asked of one path at a time.

use interlock_core::text::word_matches;

use super::worktree::{pathspecs, whole_tree};
use crate::Node;
use crate::context::Context;
use crate::programs::Args;
use crate::state::git::Pathspec;
use crate::value::holes;
use crate::value::path::{ancestors, is_within, join, normalise};

/// Entries looked at in one folder of settings.
const MAX_ENTRIES: usize = 2000;

impl Pathspec {
    pub fn of_paths(paths: Vec<String>) -> Self {
        Self { paths, ..Self::default() }
    }

    /// With no pathspecs, or with some that are in a file, it is the whole worktree.
    pub fn of(cx: &Context, args: &Args, words: &[String]) -> Self {
        if args.has("--pathspec-from-file") {
            return Self::of_paths(whole_tree(cx));
        }
        let absolute = |word: &str| normalise(&join(&cx.single_path("."), word));
        let mut selection = Self::default();
        let mut included = Vec::new();
        for word in words {
            match [":!", ":^", ":(exclude)"].iter().find_map(|mark| word.strip_prefix(mark)) {
                Some(excluded) => selection.excluded.push(absolute(&holes::plain(excluded))),
                None => included.push(word.clone()),
            }
        }
        for word in &included {
            // To git, `*` also matches slashes and hidden names.
            let typed = holes::plain(word);
            if typed.contains(['*', '?', '[']) && !word.contains(holes::is_glob) {
                selection.globs.push(if typed.starts_with('/') { typed } else { absolute(&typed) });
            }
        }
        selection.paths = if included.is_empty() { whole_tree(cx) } else { pathspecs(cx, &included) };
        selection
    }

    /// The parts of a file or a folder that are picked.
    pub fn within(&self, cx: &Context, path: &str) -> Vec<String> {
        let mut picked = Vec::new();
        for own in &self.paths {
            if is_within(path, own) {
                picked.push(path.to_owned());
            } else if is_within(own, path) {
                picked.push(own.clone());
            }
        }
        for glob in &self.globs {
            picked.extend(files_at(cx, path).into_iter().filter(|file| word_matches(glob, file)));
        }
        picked.retain(|file| !self.is_excluded(file));
        picked
    }

    fn is_excluded(&self, path: &str) -> bool {
        self.excluded.iter().any(|glob| ancestors(path).any(|folder| word_matches(glob, folder)))
    }
}

/// A file itself, or what a folder holds.
pub(super) fn files_at(cx: &Context, path: &str) -> Vec<String> {
    if cx.real_node(path) != Some(Node::Folder) {
        return vec![path.to_owned()];
    }
    let mut budget = MAX_ENTRIES;
    cx.walk(path, usize::MAX, &mut budget).into_iter().map(|(file, _)| file).collect()
}
