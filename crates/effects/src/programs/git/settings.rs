//! Whether a git command would replace or remove the hook settings that lie in its worktree.
//!
//! The user's settings get there by a link into a dotfiles repository, and any change to them
//! counts. A project's own settings come and go with its branches, so they count only when a
//! registration is stashed, cleaned or restored by path.
//!
//! Files are always compared as they were before the call. If an earlier command of the call
//! changed one, that has been recorded already; and an earlier commit may fail, so it does not make
//! a changed file safe.

use super::selection::files_at;
use super::{is_new, worktree};
use crate::context::{Context, Site};
use crate::files::{LivePath, Owner};
use crate::state::git::Pathspec;
use crate::state::revision::Revision;
use crate::typed_host::{ChangedFile, UntrackedFile};
use crate::value::{AbsPath, sym};
use crate::{Committed, files};

/// What happens to a file that the source does not have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MissingFiles {
    Removed,
    Kept,
}

/// The settings at the paths that one command acts on.
pub(super) struct Settings {
    user: Vec<AbsPath>,
    project: Vec<AbsPath>,
}

impl Settings {
    /// Whether any of the user's settings lie below the worktree's root.
    pub fn is_dotfiles_repository(cx: &Context) -> bool {
        let roots = worktree::whole_tree(cx);
        let mut users = files::live_settings(cx)
            .paths
            .iter()
            .filter(|live| live.owner == Owner::User);
        users.any(|live| roots.iter().any(|root| live.path.is_within(root)))
    }

    pub fn in_worktree(cx: &Context) -> Self {
        Self::selected(cx, &Pathspec::of_paths(worktree::whole_tree(cx)))
    }

    pub fn selected(cx: &Context, selection: &Pathspec) -> Self {
        let mut settings = Self {
            user: Vec::new(),
            project: Vec::new(),
        };
        if cx.site == Site::Machine || is_new(cx, &files::single_path(cx, sym("."))) {
            return settings;
        }
        let roots = worktree::whole_tree(cx);
        // A repository leaves alone the files of another one inside it.
        let is_in_worktree = |live: &LivePath| {
            roots.iter().any(|root| live.path.is_within(root))
                && cx
                    .host
                    .repository(&live.path)
                    .is_none_or(|repository| roots.contains(&repository.root))
        };
        for live in &files::live_settings(cx).paths {
            match live.owner {
                Owner::User if is_in_worktree(live) && files::is_guarded(cx, live) => {
                    settings.user.extend(selection.within(cx, &live.path));
                }
                Owner::Project if cx.host.node(&live.path).is_some() && is_in_worktree(live) => {
                    settings.project.extend(selection.within(cx, &live.path));
                }
                _ => {}
            }
        }
        settings
    }

    /// Whether git can find a revision, as far as that matters here.
    pub fn can_resolve(&self, cx: &Context, revision: &Revision) -> bool {
        self.user
            .iter()
            .chain(&self.project)
            .any(|path| stored(cx, path, revision).is_some())
    }

    /// Moves to a revision and carries uncommitted changes along, as `git switch` does.
    pub fn switch_to(&self, cx: &mut Context, revision: &Revision) {
        self.record_where(cx, |cx, path| {
            differs(cx, path, &Revision::original_head(), revision)
                || is_committed_by_call(cx, path)
        });
    }

    /// Writes a revision's files over those in the worktree.
    pub fn overwrite_from(&self, cx: &mut Context, revision: &Revision, missing: MissingFiles) {
        self.record_where(cx, |cx, path| {
            let is_left_alone = missing == MissingFiles::Kept
                && stored(cx, path, revision) == Some(Committed::Absent);
            !is_left_alone && (differs_from_disk(cx, path, revision) || is_added_by_call(cx, path))
        });
    }

    /// The same for files that are picked by path, which is no move between a project's revisions.
    pub fn restore_from(&self, cx: &mut Context, revision: &Revision, missing: MissingFiles) {
        let registrations = Self {
            user: self.project_registrations(cx),
            project: Vec::new(),
        };
        for settings in [self, &registrations] {
            settings.overwrite_from(cx, revision, missing);
        }
    }

    /// Writes the index's files over those in the worktree.
    pub fn overwrite_from_index(&self, cx: &mut Context) {
        self.record_where(cx, |cx, path| {
            has_change(cx, path, |file| file.unstaged) || is_reset_by_call(cx, path)
        });
    }

    /// Takes staged changes out of the worktree.
    pub fn drop_staged(&self, cx: &mut Context) {
        self.record_where(cx, |cx, path| {
            has_change(cx, path, |file| file.staged) || is_added_by_call(cx, path)
        });
    }

    /// Applies the difference between two revisions, as a revert does.
    pub fn apply_difference(&self, cx: &mut Context, one: &Revision, other: &Revision) {
        self.record_where(cx, |cx, path| differs(cx, path, one, other));
    }

    /// Brings in what a revision has changed since it parted from the current branch.
    pub fn merge(&self, cx: &mut Context, revision: &Revision) {
        let head = Revision::original_head();
        let base = cx.state.git.revisions.head().merge_base(revision);
        self.record_where(cx, |cx, path| {
            differs(cx, path, &head, revision) && differs(cx, path, &base, revision)
        });
    }

    /// Adds the files that a revision has, if there is such a revision.
    pub fn add_from(&self, cx: &mut Context, revision: &Revision) {
        self.record_where(cx, |cx, path| {
            matches!(stored(cx, path, revision), Some(Committed::Object(_)))
        });
    }

    pub fn remove_tracked(&self, cx: &mut Context) {
        self.record_where(cx, |cx, path| cx.host.is_tracked(path) != Some(false));
    }

    /// Removes the files that git does not track, of those that `is_taken` picks.
    pub fn remove_untracked(
        &self,
        cx: &mut Context,
        is_taken: impl Fn(&Context, &UntrackedFile) -> bool,
    ) {
        self.record_where(cx, |cx, path| {
            let is_untracked_now = cx.host.node(path).is_some() && is_reset_by_call(cx, path);
            is_untracked_now
                || cx
                    .host
                    .untracked(path)
                    .is_none_or(|untracked| untracked.iter().any(|it| is_taken(cx, it)))
        });
        for path in self.project_registrations(cx) {
            if cx.host.untracked(&path).is_some_and(|untracked| {
                untracked
                    .iter()
                    .any(|untracked_file| is_taken(cx, untracked_file))
            }) {
                files::change_settings(cx, &path);
            }
        }
    }

    /// Stashes the changes, of those that `is_taken` picks, to a project's own registrations.
    pub fn stash_registrations(&self, cx: &mut Context, is_taken: impl Fn(&ChangedFile) -> bool) {
        for path in self.project_registrations(cx) {
            if has_change(cx, &path, &is_taken) || is_added_by_call(cx, &path) {
                files::change_settings(cx, &path);
            }
        }
    }

    fn project_registrations(&self, cx: &Context) -> Vec<AbsPath> {
        let files = self.project.iter().flat_map(|path| files_at(cx, path));
        files
            .filter(|file| files::registers_interlock(cx, file))
            .collect()
    }

    fn record_where(&self, cx: &mut Context, is_changed: impl Fn(&Context, &AbsPath) -> bool) {
        for path in &self.user {
            if is_changed(cx, path) {
                files::change_settings(cx, path);
            }
        }
    }
}

/// What every name of the revision holds at a path. `None` if they differ.
fn stored(cx: &Context, path: &AbsPath, revision: &Revision) -> Option<Committed> {
    let (first, others) = revision.names().split_first()?;
    let stored = cx.host.stored(path, first)?;
    let is_agreed = others
        .iter()
        .all(|name| cx.host.stored(path, name).as_ref() == Some(&stored));
    is_agreed.then_some(stored)
}

/// What cannot be resolved differs.
fn differs(cx: &Context, path: &AbsPath, one: &Revision, other: &Revision) -> bool {
    match (stored(cx, path, one), stored(cx, path, other)) {
        (Some(one), Some(other)) => one != other,
        _ => true,
    }
}

fn differs_from_disk(cx: &Context, path: &AbsPath, revision: &Revision) -> bool {
    has_change(cx, path, |_| true) || differs(cx, path, &Revision::original_head(), revision)
}

fn has_change(cx: &Context, path: &AbsPath, counts: impl Fn(&ChangedFile) -> bool) -> bool {
    cx.host
        .changed(path)
        .is_none_or(|changed| changed.iter().any(counts))
}

/// Whether the call has added an uncommitted file at the path to the index, and perhaps committed
/// it.
fn is_added_by_call(cx: &Context, path: &AbsPath) -> bool {
    let git = &cx.state.git;
    if git.ever_added.is_empty() && !git.revisions.has_new_commit() {
        return false;
    }
    let changed = cx.host.changed(path).unwrap_or_default();
    let untracked = cx.host.untracked(path).unwrap_or_default();
    let mut untracked = untracked
        .iter()
        .filter(|untracked_file| !untracked_file.ignored);
    changed
        .iter()
        .any(|file| git.ever_added.holds(&file.path) || git.ever_committed.holds(&file.path))
        || untracked.any(|file| git.ever_added.holds(&file.path))
}

/// Whether the call has committed a change at the path, which no other revision can have.
fn is_committed_by_call(cx: &Context, path: &AbsPath) -> bool {
    cx.state.git.revisions.has_new_commit()
        && (has_change(cx, path, |file| file.staged) || is_added_by_call(cx, path))
}

/// Whether the call has put another version in the index than the one on disk.
fn is_reset_by_call(cx: &Context, path: &AbsPath) -> bool {
    cx.state
        .git
        .revisions
        .index_resets
        .iter()
        .any(|(selection, revision)| {
            selection
                .within(cx, path)
                .iter()
                .any(|reset| differs_from_disk(cx, reset, revision))
        })
}
