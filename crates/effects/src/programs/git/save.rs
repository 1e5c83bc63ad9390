//! Adding, committing and stashing, which put work out of harm's way for the rest of the call.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, History};

use super::revision::Revisions;
use super::selection::Pathspec;
use super::worktree::{pathspecs, whole_tree};
use super::{Git, is_scratch, repository, staging};
use crate::context::Context;
use crate::value::holes;
use crate::value::path::is_within;

/// Paths at or below which git holds the work.
#[derive(Clone, Debug, Default)]
struct SavedPaths {
    tracked: Vec<String>,
    untracked: Vec<String>,
}

/// What the call's earlier git commands have done.
#[derive(Debug, Default)]
pub struct GitState {
    pub worktrees: Vec<String>,
    pub(super) clones: Vec<String>,
    pub(super) settings: Vec<(String, String)>,
    pub(super) branch: Option<String>,
    /// Paths that were added, and so would go with `reset --hard` until they are committed.
    pub(super) added: Vec<String>,
    /// The contents of secret files that were added.
    pub(super) exposed: String,
    /// What was taken out of the index.
    pub(super) unstaged: Vec<Pathspec>,
    pub(super) revisions: Revisions,
    committed: SavedPaths,
    stashes: Vec<SavedPaths>,
}

impl GitState {
    /// The folders that the call has cloned into, or made a repository of.
    pub fn new_repositories(&self) -> impl Iterator<Item = &String> {
        self.clones.iter()
    }

    fn saved(&self) -> impl Iterator<Item = &SavedPaths> {
        self.stashes.iter().chain([&self.committed])
    }

    /// Notes that the changes at or below these paths were written to a patch file.
    pub(super) fn keep_as_patch(&mut self, paths: Vec<String>) {
        self.committed.tracked.extend(paths);
    }

    pub(super) fn is_added(&self, path: &str) -> bool {
        self.added.iter().any(|added| is_within(path, added))
    }

    pub(super) fn has_committed(&self, path: &str) -> bool {
        self.committed.tracked.iter().any(|committed| is_within(path, committed))
    }

    pub(super) fn has_committed_untracked(&self, path: &str) -> bool {
        self.committed.untracked.iter().any(|committed| is_within(path, committed))
    }

    pub(super) fn has_stash(&self) -> bool {
        !self.stashes.is_empty()
    }

    pub fn has_saved(&self, path: &str) -> bool {
        self.saved().flat_map(|saved| &saved.tracked).any(|saved| is_within(path, saved))
    }

    pub fn has_saved_untracked(&self, path: &str) -> bool {
        self.saved().flat_map(|saved| &saved.untracked).any(|saved| is_within(path, saved))
    }
}

pub(super) fn add(cx: &mut Context, git: &Git) {
    let args = git.parse("--chmod --pathspec-from-file");
    if args.has("-n --dry-run") {
        return;
    }
    let paths = if args.operands.is_empty() { whole_tree(cx) } else { pathspecs(cx, &args.operands) };
    cx.git.added.extend(paths);
    staging::add(cx, &args);
}

pub(super) fn commit(cx: &mut Context, git: &Git) {
    let args = git.parse("-m --message -F --file -C -c --author --date --fixup --squash --trailer -t");
    let mut message = args.values("-m --message --trailer").join("\n");
    message.extend(args.values("-F --file").into_iter().map(|file| cx.input(file)));
    // git repeats the subject, and keeps all of it.
    cx.print_derived(&format!("{message}{}", holes::OUTPUT));
    if args.has("--dry-run") {
        return;
    }
    staging::commit(cx, &args, &message);
    let named = if args.has("-a --all") { whole_tree(cx) } else { pathspecs(cx, &args.operands) };
    let added = std::mem::take(&mut cx.git.added);
    cx.git.committed.tracked.extend(named.into_iter().chain(added.clone()));
    cx.git.committed.untracked.extend(added);
}

pub(super) fn stash(cx: &mut Context, git: &Git) {
    let args = git.parse("-m --message");
    let words = args.words();
    let verb = words.first().filter(|_| args.before_dashes != Some(0)).copied().unwrap_or("");
    match verb {
        "" | "push" | "save" if !args.has("-k --keep-index -S --staged -p --patch") => {
            let named = if verb == "save" { &[] } else { args.from(usize::from(!verb.is_empty())) };
            let tracked = if named.is_empty() { whole_tree(cx) } else { pathspecs(cx, named) };
            let untracked = if args.has("-u -a --include-untracked --all") { tracked.clone() } else { Vec::new() };
            cx.git.stashes.push(SavedPaths { tracked, untracked });
        }
        "pop" => drop(cx.git.stashes.pop()),
        // Once it is applied, the stash holds nothing that the tree does not.
        "apply" => {
            cx.git.stashes.pop();
            cx.git.stashes.push(SavedPaths::default());
        }
        "drop" | "clear" if !is_scratch(cx) => {
            let own = cx.git.stashes.pop();
            let is_applied = verb == "drop" && own.as_ref().is_some_and(|saved| saved.tracked.is_empty());
            let what = if verb == "drop" { "a stash" } else { "every stash" };
            let is_known_empty = own.is_none() && repository(cx).is_none() && holes::is_known(&cx.single_path("."));
            let facts = Facts::NONE.history(History::DeleteLocal).recoverable(is_applied || is_known_empty);
            cx.effect(EffectKind::Rewrite, what, facts);
        }
        _ => {}
    }
    cx.print(holes::OUTPUT);
}
