//! The secret files that a command would stage or commit, however it selects them.
//!
//! The worktree's secret files are few, so each is tested against the pathspecs, rather than the
//! pathspecs expanded.

use interlock_core::EffectKind;
use interlock_core::facts::{Copying, Facts, Gap, Place};

use super::worktree::{pathspecs, whole_tree};
use super::{Git, is_scratch};
use crate::context::Context;
use crate::files::{Exclusions, Follow, Located, MatchKind};
use crate::lang::shell;
use crate::programs::Args;
use crate::state::git::Pathspec;
use crate::state::overlay::OverlayEntry;
use crate::typed_host::FileNode;
use crate::value::{SymStr, SymString, holes, sym};
use crate::{files, literal_secrets};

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
    if args.operands.is_empty()
        && !args.has("-A --all -u --update -p --patch -i --interactive --pathspec-from-file")
    {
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
    shell::print(cx, holes::OUTPUT);
}

fn stage(cx: &mut Context, args: &Args, takes: StagedFiles) {
    let selection = Pathspec::of(cx, args, &args.operands);
    let named: Vec<Located> = args
        .operands
        .iter()
        .flat_map(|word| files::locate(cx, word, Follow::Link))
        .collect();
    let takes_folders = named.is_empty() || named.iter().any(|file| files::is_folder(cx, file));
    for file in secret_files(cx, &named) {
        if file.match_kind == MatchKind::Unsearched {
            if takes != StagedFiles::Tracked && takes_folders {
                cx.recorder.gap(Gap::Secrets, file.path.parent().as_text());
            }
            continue;
        }
        if selection.within(cx, &file.path).is_empty()
            || !is_taken(cx, &file, takes)
            || !is_secret(cx, &file)
        {
            continue;
        }
        // To push a secret that was picked on purpose is to send it. One that was swept up is a
        // slip.
        if takes == StagedFiles::All || named.iter().any(|other| other.path == file.path) {
            let contents = files::read_file(cx, &file);
            cx.state.git_mut().exposed.push(contents);
        }
        record(cx, &file);
    }
}

pub(super) fn commit(cx: &mut Context, args: &Args, message: &SymStr) {
    let selection = if args.has("-a --all") || !args.operands.is_empty() {
        Some(Pathspec::of(cx, args, &args.operands))
    } else {
        None
    };
    for file in secret_files(cx, &[]) {
        if file.match_kind == MatchKind::Unsearched || cx.host.is_tracked(&file.path) != Some(true)
        {
            continue;
        }
        let is_staged = cx
            .host
            .changed(&file.path)
            .is_some_and(|changes| changes.iter().any(|change| change.staged));
        let was_unstaged = cx
            .state
            .git
            .unstaged
            .iter()
            .any(|selection| !selection.within(cx, &file.path).is_empty());
        let is_selected = selection
            .as_ref()
            .is_some_and(|selection| !selection.within(cx, &file.path).is_empty());
        let is_committed = (is_staged && !was_unstaged)
            || (is_selected && is_taken(cx, &file, StagedFiles::Tracked));
        if is_committed && is_secret(cx, &file) {
            record(cx, &file);
        }
    }
    if !is_scratch(cx)
        && let Some(root) = whole_tree(cx).pop()
    {
        literal_secrets::check_committed(
            cx,
            &Located {
                named: root.clone(),
                path: root,
                match_kind: MatchKind::Named,
            },
            message,
        );
    }
}

/// Notes what a command takes out of the index, which is how an agent follows the advice not to
/// commit a file.
pub(super) fn note_unstaging(cx: &mut Context, git: &Git) {
    if !matches!(git.verb.as_str(), "reset" | "restore" | "rm") {
        return;
    }
    let args = git.parse("-s --source --pathspec-from-file");
    let unstages = if git.verb == "reset" {
        !args.has("--soft")
    } else {
        args.has("--cached --staged -S")
    };
    if unstages && !args.has("-n --dry-run") {
        let paths: Vec<SymString> = args
            .operands
            .iter()
            .filter(|word| *word != "HEAD")
            .cloned()
            .collect();
        forget_added(cx, &paths);
        let pathspec = Pathspec::of(cx, &args, &paths);
        cx.state.git_mut().unstaged.push(pathspec);
    }
}

/// Work that leaves the index is no longer saved by it, nor by the next commit.
fn forget_added(cx: &mut Context, words: &[SymString]) {
    if cx.state.git.added.is_empty() {
        return;
    }
    let mut paths = pathspecs(cx, words);
    paths.retain(|path| files::node(cx, path).is_some());
    // A word that names no file is a revision.
    if paths.is_empty() {
        paths = whole_tree(cx);
    }
    for path in paths {
        if cx.host.is_ignored(&path) != Some(true) {
            cx.state.git_mut().added.remove_overlapping(&path);
        }
    }
}

/// The regular files in the worktree that may be secrets. Git stores a link as a link.
fn secret_files(cx: &Context, named: &[Located]) -> Vec<Located> {
    if is_scratch(cx) {
        return Vec::new();
    }
    let mut files = Vec::new();
    let new_root = files::new_repository(cx, &files::single_path(cx, sym("."))).cloned();
    for root in new_root.map_or_else(|| whole_tree(cx), |root| vec![root]) {
        files.extend(files::protected_below(cx, &root, &Exclusions::default()));
    }
    // The search leaves build output out, but a pathspec can lead into it.
    for file in named {
        if files::is_folder(cx, file) && cx.host.is_ignored(&file.path) == Some(true) {
            files.extend(files::protected_below(
                cx,
                &file.path,
                &Exclusions::default(),
            ));
        } else {
            files.push(file.clone());
        }
    }
    let is_regular = |file: &Located| {
        matches!(
            files::node(cx, &files::resolve(cx, &file.named, false)),
            Some(FileNode::File { .. })
        )
    };
    files.retain(|file| file.match_kind == MatchKind::Unsearched || is_regular(file));
    files
}

fn is_taken(cx: &Context, file: &Located, takes: StagedFiles) -> bool {
    if cx.host.is_tracked(&file.path) == Some(true) {
        let has_changed = cx
            .host
            .changed(&file.path)
            .is_none_or(|changes| changes.iter().any(|change| change.unstaged));
        return has_changed || cx.state.overlay.contains(&file.path);
    }
    match takes {
        StagedFiles::Tracked => false,
        StagedFiles::NotIgnored => files::is_ignored_now(cx, &file.path) == Some(false),
        StagedFiles::All => files::is_ignored_now(cx, &file.path).is_some(),
    }
}

fn is_secret(cx: &Context, file: &Located) -> bool {
    cx.state
        .overlay
        .versions(&file.path)
        .iter()
        .any(|version| match version {
            Some(OverlayEntry::File(text)) => !files::confirmed_secrets(cx, text).is_empty(),
            _ => files::secret_in(cx, file).is_some_and(|secret| files::is_confirmed(cx, &secret)),
        })
}

fn record(cx: &mut Context, file: &Located) {
    let facts = Facts::NONE
        .place(Place::Project)
        .ignored(false)
        .copying(Copying::Staged);
    files::file_effect(cx, EffectKind::Copy, file, facts, None);
}
