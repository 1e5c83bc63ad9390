//! Adding, committing and stashing, which put work out of harm's way for the rest of the call.
//!
//! They note only what they save when they succeed. Whether they did is for [`crate::state::flow`]
//! to say.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, History};

use super::worktree::{pathspecs, whole_tree};
use super::{Git, is_scratch, repository, staging};
use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::streams;
use crate::state::git::{SavedPaths, Stash};
use crate::value::{Join, holes, sym};

pub(super) fn add(cx: &mut Context, git: &Git) {
    let args = git.parse("--chmod --pathspec-from-file");
    if args.has("-n --dry-run") {
        return;
    }
    let paths = if args.operands.is_empty() {
        whole_tree(cx)
    } else {
        pathspecs(cx, &args.operands)
    };
    cx.state.git_mut().added.extend(&paths);
    cx.state.git_mut().ever_added.extend(&paths);
    staging::add(cx, &args);
}

pub(super) fn commit(cx: &mut Context, git: &Git) {
    let args =
        git.parse("-m --message -F --file -C -c --author --date --fixup --squash --trailer -t");
    let mut message = args.values("-m --message --trailer").join_with("\n");
    message.extend(
        args.values("-F --file")
            .into_iter()
            .map(|file| streams::input(cx, file)),
    );
    // git repeats the subject, and keeps all of it.
    shell::print_derived(cx, &sym![message, holes::OUTPUT]);
    if args.has("--dry-run") {
        return;
    }
    staging::commit(cx, &args, &message);
    let named = if args.has("-a --all") {
        whole_tree(cx)
    } else {
        pathspecs(cx, &args.operands)
    };
    let state = cx.state.git_mut();
    let added = std::mem::take(&mut state.added);
    state.ever_committed.extend(&named);
    state.committed.tracked.extend(&named);
    state.committed.tracked.extend_from(&added);
    state.committed.untracked.extend_from(&added);
}

pub(super) fn stash(cx: &mut Context, git: &Git) {
    let args = git.parse("-m --message");
    let words = args.words();
    let verb = if args.before_dashes == Some(0) {
        ""
    } else {
        words.first().copied().unwrap_or("")
    };
    match verb {
        "" | "push" | "save" if !args.has("-k --keep-index -S --staged -p --patch") => {
            let named = if verb == "save" {
                &[]
            } else {
                args.from(usize::from(!verb.is_empty()))
            };
            let tracked = if named.is_empty() {
                whole_tree(cx)
            } else {
                pathspecs(cx, named)
            };
            let mut saved = SavedPaths::default();
            saved.tracked.extend(&tracked);
            if args.has("-u -a --include-untracked --all") {
                saved.untracked.extend(&tracked);
            }
            cx.state.git_mut().push_stash(Stash::Holds(saved));
        }
        "pop" => {
            cx.state.git_mut().pop_stash();
        }
        "apply" => {
            let state = cx.state.git_mut();
            state.pop_stash();
            state.push_stash(Stash::Applied);
        }
        "drop" | "clear" if !is_scratch(cx) => {
            let own = cx.state.git_mut().pop_stash();
            let is_applied = verb == "drop" && matches!(own, Some(Stash::Applied));
            let what = if verb == "drop" {
                "a stash"
            } else {
                "every stash"
            };
            let is_known_empty = own.is_none()
                && repository(cx).is_none()
                && files::single_path(cx, sym(".")).is_known();
            let facts = Facts::NONE
                .history(History::DeleteLocal)
                .recoverable(is_applied || is_known_empty);
            cx.recorder.effect(EffectKind::Rewrite, sym(what), facts);
        }
        _ => {}
    }
    shell::print(cx, holes::OUTPUT);
}
