//! The secret files that a command would stage or commit, however it selects them.

use interlock_core::EffectKind;
use interlock_core::facts::{Copying, Facts, Gap, Place};

use super::worktree::whole_tree;
use super::{Git, is_scratch};
use crate::context::Context;
use crate::files::{Exclusions, Follow, Located, MatchKind};
use crate::programs::Args;
use crate::state::git::Pathspec;
use crate::state::overlay::OverlayEntry;
use crate::typed_host::FileNode;
use crate::value::{SymStr, SymString, holes, sym};

/// Which of the files that its pathspecs pick a command takes.
#[derive(Clone, Copy, PartialEq)]
enum StagedFiles {
    Tracked,
    NotIgnored,
    All,
}

pub(super) fn add(cx: &mut Context, args: &Args) {
    let takes = if args.has("-u --update") {
        StagedFiles::Tracked
    } else if args.has("-f --force") {
        StagedFiles::All
    } else {
        StagedFiles::NotIgnored
    };
    // With no pathspec, and no option that stands for all of them, git adds nothing.
    if args.operands.is_empty() && !args.has("-A --all -u --update -p --patch -i --interactive --pathspec-from-file") {
        return;
    }
    stage(cx, args, takes);
}

/// The plumbing pays no heed to ignore files.
pub(super) fn update_index(cx: &mut Context, git: &Git) {
    let args = git.parse("--chmod --cacheinfo");
    if args.has("--add") && (!args.operands.is_empty() || args.has("--stdin")) {
        stage(cx, &args, StagedFiles::All);
    }
    cx.print(holes::OUTPUT);
}

fn stage(cx: &mut Context, args: &Args, takes: StagedFiles) {
    let selection = Pathspec::of(cx, args, &args.operands);
    let named: Vec<Located> = args.operands.iter().flat_map(|word| cx.locate(word, Follow::Link)).collect();
    let takes_folders = named.is_empty() || named.iter().any(|file| cx.is_folder(file));
    for file in secret_files(cx, &named) {
        if file.match_kind == MatchKind::Unsearched {
            if takes != StagedFiles::Tracked && takes_folders {
                cx.gap(Gap::Secrets, file.path.parent().as_text());
            }
            continue;
        }
        if selection.within(cx, &file.path).is_empty() || !is_taken(cx, &file, takes) || !is_secret(cx, &file) {
            continue;
        }
        // To push a secret that was picked on purpose is to send it. One that was swept up is a slip.
        if takes == StagedFiles::All || named.iter().any(|other| other.path == file.path) {
            let contents = cx.read_file(&file);
            cx.state.git_mut().exposed.push(contents);
        }
        record(cx, &file);
    }
}

pub(super) fn commit(cx: &mut Context, args: &Args, message: &SymStr) {
    let selection = (args.has("-a --all") || !args.operands.is_empty()).then(|| Pathspec::of(cx, args, &args.operands));
    for file in secret_files(cx, &[]) {
        if file.match_kind == MatchKind::Unsearched || cx.host.is_tracked(&file.path) != Some(true) {
            continue;
        }
        let is_staged = cx.host.changed(&file.path).is_some_and(|changes| changes.iter().any(|change| change.staged));
        let was_unstaged = cx.state.git.unstaged.iter().any(|selection| !selection.within(cx, &file.path).is_empty());
        let is_selected = selection.as_ref().is_some_and(|selection| !selection.within(cx, &file.path).is_empty());
        let is_committed = (is_staged && !was_unstaged) || (is_selected && is_taken(cx, &file, StagedFiles::Tracked));
        if is_committed && is_secret(cx, &file) {
            record(cx, &file);
        }
    }
    if !is_scratch(cx)
        && let Some(root) = whole_tree(cx).pop()
    {
        cx.check_committed(&Located { named: root.clone(), path: root, match_kind: MatchKind::Named }, message);
    }
}

/// Notes what a command takes out of the index, which is how an agent follows the advice not to commit a file.
pub(super) fn note_unstaging(cx: &mut Context, git: &Git) {
    if !matches!(git.verb.as_str(), "reset" | "restore" | "rm") {
        return;
    }
    let args = git.parse("-s --source --pathspec-from-file");
    let unstages = if git.verb == "reset" { !args.has("--soft") } else { args.has("--cached --staged -S") };
    if unstages && !args.has("-n --dry-run") {
        let paths: Vec<SymString> = args.operands.iter().filter(|word| *word != "HEAD").cloned().collect();
        let pathspec = Pathspec::of(cx, &args, &paths);
        cx.state.git_mut().unstaged.push(pathspec);
    }
}

/// The regular files in the worktree that may be secrets. Git stores a link as a link.
fn secret_files(cx: &Context, named: &[Located]) -> Vec<Located> {
    if is_scratch(cx) {
        return Vec::new();
    }
    let mut files = Vec::new();
    let new_root = cx.new_repository(&cx.single_path(sym("."))).cloned();
    for root in new_root.map_or_else(|| whole_tree(cx), |root| vec![root]) {
        files.extend(cx.protected_below(&root, &Exclusions::default()));
    }
    // The search leaves build output out, but a pathspec can lead into it.
    for file in named {
        if cx.is_folder(file) && cx.host.is_ignored(&file.path) == Some(true) {
            files.extend(cx.protected_below(&file.path, &Exclusions::default()));
        } else {
            files.push(file.clone());
        }
    }
    let is_regular = |file: &Located| matches!(cx.node(&cx.resolve(&file.named, false)), Some(FileNode::File { .. }));
    files.retain(|file| file.match_kind == MatchKind::Unsearched || is_regular(file));
    files
}

fn is_taken(cx: &Context, file: &Located, takes: StagedFiles) -> bool {
    if cx.host.is_tracked(&file.path) == Some(true) {
        let has_changed =
            cx.host.changed(&file.path).is_none_or(|changes| changes.iter().any(|change| change.unstaged));
        return has_changed || cx.state.overlay.contains(&file.path);
    }
    match takes {
        StagedFiles::Tracked => false,
        StagedFiles::NotIgnored => cx.is_ignored_now(&file.path) == Some(false),
        StagedFiles::All => cx.is_ignored_now(&file.path).is_some(),
    }
}

fn is_secret(cx: &Context, file: &Located) -> bool {
    cx.state.overlay.versions(&file.path).iter().any(|version| match version {
        Some(OverlayEntry::File(text)) => !cx.confirmed_secrets(text).is_empty(),
        _ => cx.secret_in(file).is_some_and(|secret| cx.is_confirmed(&secret)),
    })
}

fn record(cx: &mut Context, file: &Located) {
    let facts = Facts::NONE.place(Place::Project).ignored(false).copying(Copying::Staged);
    cx.file_effect(EffectKind::Copy, file, facts, None);
}
