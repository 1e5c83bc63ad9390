//! Today's machine stands in for the past's, and notes where a judgement leaned on it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::confine::Grant;
use interlock_core::secrets::KnownSecrets;
use interlock_effects::{
    Changed, Committed, FileKind, Host, Layout, LinkedStore, Node, Repository, SecretSearch,
    UndoRequest, UndoWrite, UntrackedPath,
};
use interlock_engine::confine::Profile;
use interlock_engine::evaluate::Surroundings;
use interlock_engine::machine::Machine;
use serde::Serialize;

/// A fact that a judgement needed, and that the past did not record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unknown {
    GitState,
    Contents,
    /// The session's folder has gone, or was never named.
    Folder,
    /// What a receipt masks or leaves out.
    Withheld,
    /// The policy files of the machine that an export came from.
    Policy,
}

pub struct TrackingHost<'a> {
    machine: &'a Machine,
    assumed: RefCell<BTreeSet<Unknown>>,
}

impl<'a> TrackingHost<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            assumed: RefCell::default(),
        }
    }

    pub fn into_unknown(self) -> BTreeSet<Unknown> {
        self.assumed.into_inner()
    }

    fn assuming(&self, fact: Unknown) -> &Machine {
        self.assumed.borrow_mut().insert(fact);
        self.machine
    }
}

impl Surroundings for TrackingHost<'_> {
    fn was_cut_short(&self) -> bool {
        self.machine.was_cut_short()
    }

    fn secrets_to_hide(&self) -> Arc<KnownSecrets> {
        self.machine.secrets_to_hide()
    }

    fn threat_index(&self) -> Option<PathBuf> {
        self.machine.threat_index()
    }

    fn profile(&self, grant: &Grant) -> Option<Profile> {
        self.assuming(Unknown::Contents).profile(grant)
    }
}

#[deny(
    clippy::missing_trait_methods,
    reason = "with a default answer, replay would judge otherwise than the hook"
)]
impl Host for TrackingHost<'_> {
    fn layout(&self) -> &Layout {
        self.machine.layout()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.machine.variable(name)
    }

    fn variable_names(&self) -> Vec<String> {
        self.machine.variable_names()
    }

    fn node(&self, path: &str) -> Option<Node> {
        self.machine.node(path)
    }

    fn own_name(&self, path: &str) -> Option<String> {
        self.machine.own_name(path)
    }

    fn listed_name(&self, path: &str) -> Option<String> {
        self.machine.listed_name(path)
    }

    fn list(&self, folder: &str) -> Vec<(String, Node)> {
        self.assuming(Unknown::Contents).list(folder)
    }

    fn kinds(&self, folder: &str) -> Vec<(String, FileKind)> {
        self.assuming(Unknown::Contents).kinds(folder)
    }

    fn settings_entries(&self, folder: &str) -> Vec<(String, FileKind)> {
        self.machine.settings_entries(folder)
    }

    fn peek(&self, path: &str, limit: usize) -> Option<String> {
        self.assuming(Unknown::Contents).peek(path, limit)
    }

    fn text(&self, path: &str, limit: usize) -> Option<String> {
        self.assuming(Unknown::Contents).text(path, limit)
    }

    fn search_for_secrets(&self, folder: &str) -> SecretSearch {
        self.assuming(Unknown::Contents).search_for_secrets(folder)
    }

    fn known_secrets(&self) -> Arc<KnownSecrets> {
        self.machine.known_secrets()
    }

    fn linked_stores(&self) -> Vec<LinkedStore> {
        self.machine.linked_stores()
    }

    fn committed_values(&self, file: &str, values: &[&str]) -> Vec<String> {
        self.assuming(Unknown::GitState)
            .committed_values(file, values)
    }

    fn repository(&self, path: &str) -> Option<Repository> {
        self.machine.repository(path)
    }

    fn worktrees(&self) -> &[String] {
        self.machine.worktrees()
    }

    fn is_tracked(&self, path: &str) -> Option<bool> {
        self.machine.is_tracked(path)
    }

    fn tracked_files(&self, path: &str) -> Option<usize> {
        self.machine.tracked_files(path)
    }

    fn is_ignored(&self, path: &str) -> Option<bool> {
        self.machine.is_ignored(path)
    }

    fn changed(&self, under: &str) -> Option<Vec<Changed>> {
        self.assuming(Unknown::GitState).changed(under)
    }

    fn untracked(&self, under: &str) -> Option<Vec<UntrackedPath>> {
        self.assuming(Unknown::GitState).untracked(under)
    }

    fn stored(&self, path: &str, revision: &str) -> Option<Committed> {
        self.assuming(Unknown::GitState).stored(path, revision)
    }

    /// Today's snapshots say nothing of what an earlier undo restored.
    fn undo_writes(&self, _: &UndoRequest) -> Option<Vec<UndoWrite>> {
        Some(Vec::new())
    }

    fn is_branch_kept(&self, root: &str, branch: &str) -> Option<bool> {
        self.assuming(Unknown::GitState)
            .is_branch_kept(root, branch)
    }
}
