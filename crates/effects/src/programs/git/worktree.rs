//! The git commands that throw away what was never committed.

use interlock_core::EffectKind;
use interlock_core::facts::Facts;

use super::{Git, is_scratch, repository};
use crate::context::Context;
use crate::files::{Depth, Exclusions, Follow, MatchKind, is_disposable};
use crate::state::git::CurrentBranch;
use crate::value::holes;
use crate::value::path::{below, is_within, name, parent};
use crate::{Changed, Node};

/// Which changes to a tracked file go.
#[derive(Clone, Copy, PartialEq)]
enum Discarded {
    Unstaged,
    All,
}

pub(super) fn whole_tree(cx: &Context) -> Vec<String> {
    let each = |folder: crate::files::Located| {
        let found = holes::is_known(&folder.path).then(|| cx.host.repository(&folder.path)).flatten();
        found.map_or(folder.path, |repository| repository.root)
    };
    cx.locate(".", Follow::Target).into_iter().map(each).collect()
}

/// The paths that pathspecs name. One that cannot be told stands for the whole folder.
pub(super) fn pathspecs(cx: &Context, words: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for word in
        words.iter().filter(|word| !word.starts_with(":!") && !word.starts_with(":^") && !word.starts_with(":(exclude"))
    {
        let is_listing = cx.holes.is_listing(word);
        if word.starts_with(':')
            || (word.starts_with(holes::is_hole) && !is_listing && cx.holes.alternatives(word).len() == 1)
        {
            paths.extend(whole_tree(cx));
            continue;
        }
        // git matches a quoted glob itself, at any depth.
        let is_quoted_glob = word.contains('*');
        let glob =
            holes::globbing(&if is_quoted_glob && !word.contains('/') { format!("**/{word}") } else { word.clone() });
        let found = cx.locate(if is_quoted_glob { &glob } else { word }, Follow::Link).into_iter();
        paths.extend(found.filter(|file| file.match_kind != MatchKind::Guess).map(|file| file.path));
    }
    paths
}

fn record_discard(cx: &mut Context, path: &str, lost: Option<Vec<String>>) {
    let (is_recoverable, detail) = match &lost {
        Some(lost) => (lost.is_empty(), cx.list_briefly(lost)),
        None if holes::is_known(path) => (false, format!("{}, if it has any", cx.display_path(path))),
        None => (false, "a folder that cannot be known beforehand".to_owned()),
    };
    cx.effect_with(EffectKind::Discard, path, Facts::NONE.place(cx.place(path)).recoverable(is_recoverable), detail);
}

fn discard(cx: &mut Context, paths: &[String], taken: Discarded) {
    if is_scratch(cx) {
        return;
    }
    for path in paths {
        let is_copied = |file: &str| cx.state.overlay.backed_up().any(|source| is_within(file, source));
        let is_lost = |file: &Changed| {
            !cx.state.git.has_saved(&file.path)
                && !is_copied(&file.path)
                && (taken == Discarded::All || (file.unstaged && !cx.state.git.added.must_hold(&file.path)))
        };
        let changed = holes::is_known(path).then(|| cx.host.changed(path)).flatten();
        let lost = changed.map(|changed| {
            // Bringing back a file that was deleted loses nothing.
            let lost = changed.into_iter().filter(is_lost).map(|file| file.path);
            lost.filter(|file| cx.real_node(file).is_some()).collect()
        });
        record_discard(cx, path, lost);
    }
}

pub(super) fn discard_all(cx: &mut Context) {
    discard(cx, &whole_tree(cx), Discarded::All);
}

pub(super) fn discard_file(cx: &mut Context, path: &str) {
    discard(cx, &[path.to_owned()], Discarded::All);
}

pub(super) fn reset(cx: &mut Context, git: &Git) {
    if git.parse("").has("--hard") {
        discard_all(cx);
    }
}

pub(super) fn checkout(cx: &mut Context, git: &Git) {
    let args = git.parse("-b -B -c -C --create --force-create --orphan --pathspec-from-file | --force");
    let is_path = |word: &String| {
        word.contains(|letter| holes::is_glob(letter) || letter == '*')
            || word.starts_with(':')
            || cx.node_at(word).is_some()
    };
    let new_branch = args.value("-b -B -c -C --create --force-create --orphan");
    let first_path = match args.before_dashes {
        _ if git.verb == "switch" || new_branch.is_some() => args.operands.len(),
        Some(count) => count,
        None => usize::from(!args.operands.first().is_some_and(is_path)),
    };
    let paths = args.from(first_path);
    if args.has("--pathspec-from-file") || (paths.is_empty() && args.has("-f --force --discard-changes")) {
        discard_all(cx);
    } else if paths.is_empty() {
        if let Some(branch) = new_branch.or(args.words().first().copied()) {
            cx.state.git_mut().branch = CurrentBranch(vec![Some(branch.to_owned())]);
        }
    } else if !args.has("--ours --theirs -p --patch") {
        discard(cx, &pathspecs(cx, paths), if first_path == 0 { Discarded::Unstaged } else { Discarded::All });
    }
}

pub(super) fn restore(cx: &mut Context, git: &Git) {
    let args = git.parse("-s --source --pathspec-from-file");
    let is_staged = args.has("-S --staged");
    if (!is_staged || args.has("-W --worktree")) && !args.has("--ours --theirs -p --patch") {
        let paths = if args.has("--pathspec-from-file") { whole_tree(cx) } else { pathspecs(cx, &args.operands) };
        discard(cx, &paths, if is_staged { Discarded::All } else { Discarded::Unstaged });
    }
}

pub(super) fn clean(cx: &mut Context, git: &Git) {
    let args = git.parse("-e --exclude");
    if args.has("-n --dry-run") || is_scratch(cx) {
        return;
    }
    let exclusions = Exclusions { without: args.owned_values("-e --exclude"), ..Exclusions::default() };
    let enters_folders = args.has("-d") || !args.operands.is_empty();
    for path in if args.operands.is_empty() { pathspecs(cx, &[".".to_owned()]) } else { pathspecs(cx, &args.operands) }
    {
        let Some(strays) = holes::is_known(&path).then(|| cx.host.strays(&path)).flatten() else {
            record_discard(cx, &path, None);
            continue;
        };
        let root = repository(cx).map_or(path.clone(), |repository| repository.root);
        let mut lost = Vec::new();
        for stray in strays {
            let inside = below(&stray.path, &root).unwrap_or(name(&stray.path));
            let is_reached =
                enters_folders || parent(&stray.path) == root || cx.host.is_tracked(parent(&stray.path)) == Some(true);
            if !is_reached || exclusions.excludes_path(inside) {
                continue;
            }
            if stray.ignored && args.has("-x -X") {
                cx.delete(&stray.path, Depth::Tree);
            } else if !stray.ignored
                && !args.has("-X")
                && !is_disposable(inside)
                && !cx.state.git.has_saved_untracked(&stray.path)
            {
                lost.push(stray.path);
            }
        }
        lost.retain(|file| !cx.state.git.added.must_hold(file));
        record_discard(cx, &path, Some(lost));
    }
}

pub(super) fn remove(cx: &mut Context, git: &Git) {
    let args = git.parse("");
    if args.has("--cached -n --dry-run") {
        return;
    }
    let paths = pathspecs(cx, &args.operands);
    if args.has("-f --force") {
        discard(cx, &paths, Discarded::All);
    }
    // Without force git refuses to lose changes, but a whole tree of source, or a hook file, still goes.
    for path in paths.iter().filter(|path| holes::is_known(path)) {
        let is_tree = args.has("-r") && cx.node(path) == Some(Node::Folder);
        cx.delete(path, if is_tree { Depth::Tree } else { Depth::Files });
    }
}

pub(super) fn linked(cx: &mut Context, git: &Git) {
    let args = git.parse("-b -B --reason");
    match args.words()[..] {
        ["add", folder, ..] => {
            let root = cx.single_path(folder);
            cx.state.git_mut().worktrees.extend(&[root]);
            cx.make_folder(folder);
        }
        ["remove", folder] if args.has("-f --force") => {
            let path = cx.single_path(folder);
            if cx.real_node(&path).is_some() {
                let strays = cx.host.strays(&path).unwrap_or_default().into_iter().filter(|stray| !stray.ignored);
                let changed = cx.host.changed(&path).unwrap_or_default().into_iter().map(|file| file.path);
                let lost = changed.chain(
                    strays.map(|stray| stray.path).filter(|file| !is_disposable(below(file, &path).unwrap_or(""))),
                );
                record_discard(cx, &path, Some(lost.collect()));
            }
        }
        _ => cx.print(holes::OUTPUT),
    }
}
