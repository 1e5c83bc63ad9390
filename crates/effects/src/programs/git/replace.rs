//! How each git command replaces the files of the worktree, so that hook settings among them are
//! noticed.

use super::Git;
use super::settings::{MissingFiles, Settings};
use super::worktree::whole_tree;
use crate::context::Context;
use crate::files;
use crate::files::Exclusions;
use crate::programs::Args;
use crate::state::git::Pathspec;
use crate::state::revision::Revision;
use crate::value::{Glob, SymStr, SymString, sym};

const NEW_BRANCH: &str = "-b -B -c -C --create --force-create --orphan";
const UPSTREAM: &str = "@{upstream}";
/// What goes on with a merge or a rebase that was judged when it began.
const STEPS: &str = "--abort --continue --skip --quit --edit-todo --show-current-patch";

pub(super) fn judge(cx: &mut Context, git: &Git) {
    let step = git.words.first().map(SymString::as_text);
    let model: fn(&mut Context, &Git) = match git.verb.as_str() {
        // These can also take a project's own registration.
        "stash" => return stash(cx, git),
        "clean" => return clean(cx, git),
        "restore" => return restore(cx, git),
        "checkout" | "switch" => return checkout(cx, git),
        // These change no file, but they do change what a later command of the call brings.
        "branch" => return branch(cx, git),
        "rm" => return remove_from_index(cx, git),
        // What a pull brings cannot be known, but it comes from the user's own remote.
        "commit" | "pull" | "am" => return cx.state.git_mut().revisions.note_commit(),
        "reset" => reset,
        "revert" | "cherry-pick" => apply_commits,
        "merge" => merge,
        "rebase" => rebase,
        "bisect"
            if !matches!(
                step.map(SymStr::as_str),
                None | Some("log" | "terms" | "view" | "visualize" | "help")
            ) =>
        {
            bisect
        }
        "sparse-checkout" if matches!(step.map(SymStr::as_str), Some("init" | "set")) => {
            sparse_checkout
        }
        "read-tree" => read_tree,
        "checkout-index" => checkout_index,
        _ => return,
    };
    // Few repositories hold the user's settings. In the others, neither the index nor a commit need
    // be read.
    if Settings::is_dotfiles_repository(cx) {
        model(cx, git);
    }
}

fn revision_or_head(cx: &Context, word: Option<&SymString>) -> Revision {
    cx.state
        .git
        .revisions
        .translate(word.map_or(sym("HEAD"), SymString::as_text))
}

fn stash(cx: &mut Context, git: &Git) {
    let args = git.parse("-m --message --pathspec-from-file");
    let words = args.words();
    let verb = if args.before_dashes == Some(0) {
        None
    } else {
        words.first().copied()
    };
    match verb {
        None => push_stash(cx, &args, &args.operands),
        Some("push") => push_stash(cx, &args, args.from(1)),
        Some("save") => push_stash(cx, &args, &[]),
        // What the call itself stashed has been judged.
        Some("pop" | "apply") if words.len() == 1 && cx.state.git.has_stash() => {}
        Some("pop" | "apply") => apply_stash(cx, args.operand(1)),
        Some("branch") => {
            let base = stash_named(cx, args.operand(2)).ancestor(sym("^"));
            Settings::in_worktree(cx).switch_to(cx, &base);
            apply_stash(cx, args.operand(2));
            cx.state.git_mut().revisions.note_switch(base);
        }
        Some(_) => {}
    }
}

fn push_stash(cx: &mut Context, args: &Args, paths: &[SymString]) {
    let settings = Settings::selected(cx, &Pathspec::of(cx, args, paths));
    if args.has("-S --staged") {
        settings.drop_staged(cx);
        settings.stash_registrations(cx, |file| file.staged);
    } else if args.has("-k --keep-index") {
        settings.overwrite_from_index(cx);
        settings.stash_registrations(cx, |file| file.unstaged);
    } else {
        settings.overwrite_from(cx, &cx.state.git.revisions.head(), MissingFiles::Removed);
        settings.stash_registrations(cx, |_| true);
    }
    if args.has("-u --include-untracked -a --all") {
        settings.remove_untracked(cx, |_, untracked_file| {
            !untracked_file.ignored || args.has("-a --all")
        });
    }
}

fn stash_named(cx: &Context, word: Option<&SymStr>) -> Revision {
    match word {
        Some(number) if number.parse::<usize>().is_ok() => {
            Revision::named(&sym!["stash@{", number, "}"])
        }
        _ => cx
            .state
            .git
            .revisions
            .translate(word.unwrap_or(sym("stash"))),
    }
}

fn apply_stash(cx: &mut Context, word: Option<&SymStr>) {
    let stash = stash_named(cx, word);
    let settings = Settings::in_worktree(cx);
    settings.apply_difference(cx, &stash.ancestor(sym("^")), &stash);
    // A stash keeps untracked files in its third parent.
    settings.add_from(cx, &stash.ancestor(sym("^3")));
}

fn checkout(cx: &mut Context, git: &Git) {
    let args = git.parse(&format!(
        "{NEW_BRANCH} --pathspec-from-file --conflict | --force"
    ));
    let revisions = match args.before_dashes {
        _ if git.verb == "switch" || args.has(NEW_BRANCH) => args.operands.len(),
        Some(count) => count,
        None => usize::from(
            args.operands
                .first()
                .is_some_and(|word| is_revision(cx, word)),
        ),
    };
    let paths = args.from(revisions);
    let named = args.operands[..revisions].first();
    if paths.is_empty() && !args.has("-p --patch --pathspec-from-file") {
        return switch(cx, git, &args, named);
    }
    let settings = Settings::selected(cx, &Pathspec::of(cx, &args, paths));
    match named {
        Some(word) => {
            let missing = if args.has("--no-overlay") {
                MissingFiles::Removed
            } else {
                MissingFiles::Kept
            };
            settings.restore_from(cx, &cx.state.git.revisions.translate(word), missing);
        }
        None => settings.overwrite_from_index(cx),
    }
}

/// git takes a word for a revision if it can, even where a file has the same name.
fn is_revision(cx: &Context, word: &SymStr) -> bool {
    if Settings::in_worktree(cx).can_resolve(cx, &cx.state.git.revisions.translate(word)) {
        return true;
    }
    let is_pattern = word.starts_with(':') || word.without_globs().contains(['*', '?', '[']);
    let path = files::single_path(cx, word);
    let is_path = files::node(cx, &path).is_some()
        || (path.is_known() && cx.host.is_tracked(&path) == Some(true));
    !is_pattern && !is_path
}

fn switch(cx: &mut Context, git: &Git, args: &Args, named: Option<&SymString>) {
    let revision = revision_or_head(cx, named);
    let settings = Settings::in_worktree(cx);
    if args.has("-f --force --discard-changes") {
        settings.overwrite_from(cx, &revision, MissingFiles::Removed);
    } else if named.is_some() {
        settings.switch_to(cx, &revision);
    }
    if git.verb == "switch" && args.has("--orphan") {
        settings.remove_tracked(cx);
    }
    let revision = if args.has("--orphan") {
        Revision::Unknown
    } else {
        revision
    };
    if let Some(branch) = args.value(NEW_BRANCH) {
        cx.state
            .git_mut()
            .revisions
            .note_branch(branch, revision.clone());
    }
    cx.state.git_mut().revisions.note_switch(revision);
}

fn restore(cx: &mut Context, git: &Git) {
    let args = git.parse("-s --source --pathspec-from-file --conflict");
    let selection = Pathspec::of(cx, &args, &args.operands);
    let is_staged = args.has("-S --staged");
    let source = cx
        .state
        .git
        .revisions
        .translate(args.value("-s --source").unwrap_or(sym("HEAD")));
    if is_staged && !args.has("-W --worktree") {
        cx.state
            .git_mut()
            .revisions
            .index_resets
            .push((selection, source));
    } else if is_staged || args.has("-s --source") {
        let missing = if args.has("--overlay") {
            MissingFiles::Kept
        } else {
            MissingFiles::Removed
        };
        Settings::selected(cx, &selection).restore_from(cx, &source, missing);
    } else {
        Settings::selected(cx, &selection).overwrite_from_index(cx);
    }
}

fn reset(cx: &mut Context, git: &Git) {
    let args = git.parse("--pathspec-from-file");
    let revisions = match args.before_dashes {
        Some(count) => count,
        None if args.has("--hard --keep --merge --soft") => args.operands.len(),
        None => usize::from(
            args.operands
                .first()
                .is_some_and(|word| is_revision(cx, word)),
        ),
    };
    let revision = revision_or_head(cx, args.operands[..revisions].first());
    let paths = args.from(revisions);
    if args.has("--hard") {
        Settings::in_worktree(cx).overwrite_from(cx, &revision, MissingFiles::Removed);
    } else if args.has("--keep --merge") {
        Settings::in_worktree(cx).switch_to(cx, &revision);
    }
    if args.has("--merge") {
        Settings::in_worktree(cx).drop_staged(cx);
    }
    if !args.has("--hard --soft") {
        let selection = Pathspec::of(cx, &args, paths);
        cx.state
            .git_mut()
            .revisions
            .index_resets
            .push((selection, revision.clone()));
    }
    if paths.is_empty() && !args.has("-p --patch --pathspec-from-file") {
        cx.state.git_mut().revisions.note_reset(revision);
    }
}

fn clean(cx: &mut Context, git: &Git) {
    let args = git.parse("-e --exclude");
    if args.has("-n --dry-run") {
        return;
    }
    let here = files::single_path(cx, sym("."));
    let roots = whole_tree(cx);
    let selection = match args.operands[..] {
        [] => Pathspec::of(cx, &args, &[sym!["."]]),
        _ => Pathspec::of(cx, &args, &args.operands),
    };
    let exclusions = Exclusions {
        without: Glob::typed_each(&args.values("-e --exclude")),
        ..Exclusions::default()
    };
    let enters_folders = args.has("-d") || !args.operands.is_empty();
    Settings::selected(cx, &selection).remove_untracked(cx, |cx, untracked_file| {
        let folder = untracked_file.path.parent();
        let is_reached =
            enters_folders || folder == here || cx.host.is_tracked(&folder) != Some(false);
        let inside = roots
            .iter()
            .find_map(|root| untracked_file.path.below(root))
            .unwrap_or(untracked_file.path.file_name());
        // `-e` adds to what is ignored, and with `-x` it is all that is ignored.
        let is_ignored =
            exclusions.excludes_path(inside) || (untracked_file.ignored && !args.has("-x"));
        is_reached && is_ignored == args.has("-X")
    });
}

fn apply_commits(cx: &mut Context, git: &Git) {
    let args = git.parse("-m --mainline --strategy -X --strategy-option");
    let settings = Settings::in_worktree(cx);
    let parent = sym!["^", args.value("-m --mainline").unwrap_or(sym(""))];
    for word in &args.operands {
        let translate = |word: &SymStr| {
            cx.state
                .git
                .revisions
                .translate(if word.is_empty() { sym("HEAD") } else { word })
        };
        let (before, after) = match word.split_once("..") {
            Some((first, last)) => (
                translate(first).merge_base(&translate(last)),
                translate(last),
            ),
            None => (translate(word).ancestor(&parent), translate(word)),
        };
        settings.apply_difference(cx, &before, &after);
    }
    cx.state.git_mut().revisions.note_commit();
}

fn merge(cx: &mut Context, git: &Git) {
    let args = git.parse("-m --message -F --file -s --strategy -X --strategy-option");
    let settings = Settings::in_worktree(cx);
    for word in &args.operands {
        settings.merge(cx, &cx.state.git.revisions.translate(word));
    }
    if args.operands.is_empty() && !args.has(STEPS) {
        settings.merge(cx, &cx.state.git.revisions.translate(sym(UPSTREAM)));
    }
    cx.state.git_mut().revisions.note_commit();
}

fn rebase(cx: &mut Context, git: &Git) {
    let args = git.parse("-s --strategy -X --strategy-option -x --exec --onto");
    if args.has(STEPS) {
        return;
    }
    let upstream = cx.state.git.revisions.translate(
        args.operands
            .first()
            .map_or(sym(UPSTREAM), SymString::as_text),
    );
    let settings = Settings::in_worktree(cx);
    if let Some(branch) = args.operands.get(1) {
        let branch = cx.state.git.revisions.translate(branch);
        settings.switch_to(cx, &branch);
        cx.state.git_mut().revisions.note_switch(branch);
    }
    match args.value("--onto") {
        Some(onto) => {
            let base = cx.state.git.revisions.head().merge_base(&upstream);
            settings.apply_difference(cx, &base, &cx.state.git.revisions.translate(onto));
        }
        None => settings.merge(cx, &upstream),
    }
    cx.state.git_mut().revisions.note_commit();
}

fn bisect(cx: &mut Context, _: &Git) {
    Settings::in_worktree(cx).switch_to(cx, &Revision::Unknown);
}

fn sparse_checkout(cx: &mut Context, _: &Git) {
    Settings::in_worktree(cx).remove_tracked(cx);
}

fn read_tree(cx: &mut Context, git: &Git) {
    let args = git.parse("--prefix --index-output");
    let revision = args.operands.last().map_or(Revision::Unknown, |word| {
        cx.state.git.revisions.translate(word)
    });
    if args.has("-u") {
        Settings::in_worktree(cx).overwrite_from(cx, &revision, MissingFiles::Removed);
    } else {
        let everything = Pathspec::of_paths(whole_tree(cx));
        cx.state
            .git_mut()
            .revisions
            .index_resets
            .push((everything, revision));
    }
}

fn checkout_index(cx: &mut Context, git: &Git) {
    let args = git.parse("--prefix");
    if args.has("-f --force") && !args.has("--prefix --temp") {
        Settings::selected(cx, &Pathspec::of(cx, &args, &args.operands)).overwrite_from_index(cx);
    }
}

fn remove_from_index(cx: &mut Context, git: &Git) {
    let args = git.parse("--pathspec-from-file");
    if args.has("--cached") && !args.has("-n --dry-run") {
        let selection = Pathspec::of(cx, &args, &args.operands);
        cx.state
            .git_mut()
            .revisions
            .index_resets
            .push((selection, Revision::Unknown));
    }
}

fn branch(cx: &mut Context, git: &Git) {
    let args = git.parse("");
    let creates = args
        .options
        .iter()
        .all(|(option, _)| ["-f", "--force", "-t", "--track"].contains(&option.as_str()));
    if creates && let Some(name) = args.operands.first() {
        let start = revision_or_head(cx, args.operands.get(1));
        cx.state.git_mut().revisions.note_branch(name, start);
    }
}
