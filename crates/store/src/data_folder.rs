//! The data folder, and the way to everything in it. No other code names a file there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use interlock_core::Runtime;
use interlock_core::text::sha256_hex;
use interlock_os::write::remove_older;

use crate::install_record::INSTALL_RECORD;
use crate::snapshots::Snapshots;
use crate::{
    Approvals, Asks, Calls, Checkpoints, DroppedAsks, ExportCursors, Keys, Ledger, Markers,
    PolicyArchive, PolicyCopy, Proofs, RelayNotes, RuleCache, SecretIndex, Sessions, ShellGrant,
    Tickets, ToolPins, TrustFile,
};

const SECRET_INDEXES: &str = "secret-files";
const RELAY_NOTES: &str = "relayed";
const SHELL_GRANTS: &str = "shell-grants";
const PROOFS: &str = "proofs";

/// Nothing is created or read until one of its parts is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::at(self.0.join("ledger"))
    }

    pub fn checkpoints(&self) -> Checkpoints {
        Checkpoints::at(self.0.join("checkpoints"))
    }

    pub fn keys(&self) -> Keys {
        Keys::at(self.0.join("keys"))
    }

    pub fn sessions(&self) -> Sessions {
        Sessions::at(self.0.join("sessions"))
    }

    pub fn markers(&self) -> Markers {
        Markers::at(self.0.join("seen"))
    }

    pub fn calls(&self) -> Calls {
        Calls::at(self.0.join("calls"))
    }

    pub fn asks(&self) -> Asks {
        Asks::at(self.0.join("asks"))
    }

    pub fn approvals(&self) -> Approvals {
        Approvals::at(&self.0.join("approvals"))
    }

    pub fn snapshots(&self) -> Snapshots {
        Snapshots::at(self.0.join("undo"))
    }

    pub fn tickets(&self) -> Tickets {
        Tickets::at(self.0.join("tickets"))
    }

    pub fn proofs(&self) -> Proofs {
        Proofs::at(self.0.join(PROOFS))
    }

    pub fn dropped_asks(&self, runtime: Runtime) -> DroppedAsks {
        DroppedAsks {
            folder: self.0.join(PROOFS).join(format!("{runtime}-dropped-asks")),
        }
    }

    pub fn trust(&self) -> TrustFile {
        TrustFile::at(self.0.join("trust.json"))
    }

    pub fn policy_copy(&self, original: &Path) -> PolicyCopy {
        let name = sha256_hex(original.as_os_str().as_encoded_bytes()) + ".toml";
        PolicyCopy::at(self.0.join("policies").join(name))
    }

    pub fn policy_archive(&self) -> PolicyArchive {
        PolicyArchive::at(self.0.join("policy-archive"))
    }

    pub fn tool_pins(&self, server: &str) -> ToolPins {
        ToolPins::at(self.0.join("tools"), server)
    }

    pub fn export_cursors(&self) -> ExportCursors {
        ExportCursors::at(self.0.join("export"))
    }

    pub fn secret_index(&self, project: &str) -> SecretIndex {
        SecretIndex::at(
            self.0
                .join(SECRET_INDEXES)
                .join(sha256_hex(project.as_bytes())),
        )
    }

    pub fn relay_notes(&self, session: &str) -> RelayNotes {
        RelayNotes::at(
            self.0
                .join(RELAY_NOTES)
                .join(sha256_hex(session.as_bytes())),
        )
    }

    pub fn shell_grant(&self, call: &str) -> ShellGrant {
        ShellGrant::at(self.0.join(SHELL_GRANTS), call)
    }

    /// The folder of the scripts that start agents' commands confined.
    pub fn shell_scripts(&self) -> PathBuf {
        self.0.join("shell")
    }

    pub fn rule_cache(&self) -> RuleCache {
        RuleCache::at(self.0.join("rule-cache"))
    }

    /// Its format belongs to `interlock-threats`.
    pub fn threat_index(&self) -> PathBuf {
        self.0.join("threats.index")
    }

    pub fn install_record(&self) -> PathBuf {
        self.0.join(INSTALL_RECORD)
    }

    pub(crate) fn moved_folders(&self) -> PathBuf {
        self.0.join("folders.json")
    }

    pub(crate) fn debug_log(&self) -> PathBuf {
        self.0.join("debug.log")
    }

    /// Removes the state and the caches that have not changed for this long. What it fails to
    /// remove is only clutter.
    pub fn prune(&self, older_than: Duration) {
        drop(self.markers().prune(older_than));
        drop(self.sessions().prune(older_than));
        drop(self.asks().prune(older_than));
        drop(self.calls().prune(older_than));
        for cache in [SECRET_INDEXES, RELAY_NOTES, SHELL_GRANTS] {
            remove_older(&self.0.join(cache), older_than);
        }
    }
}
