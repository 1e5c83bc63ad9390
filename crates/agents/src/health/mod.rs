//! Whether an agent would really run the hook, told from its settings alone.
//!
//! Each runtime supplies one function over an [`Inspection`]: it looks for registrations, then says
//! what stops them. Findings name files and keys, and never quote a value, since settings hold
//! credentials.

mod finding;
mod inspection;
mod launch;
mod plugin;
mod registration;

use std::path::{Path, PathBuf};

pub use finding::{Finding, Severity, Source};
pub(crate) use inspection::Inspection;
use interlock_core::Runtime;
pub use launch::Launch;
pub use registration::{Origin, Registration};
use serde::Serialize;

use crate::adapter::Adapter;

/// All that an examination may ask of the machine. There is no way to start a program.
pub trait Machine {
    /// None: there is no such file. An error says why it cannot be read.
    fn read(&self, file: &Path) -> Result<Option<String>, String>;
    /// A folder's entries, sorted.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;
    /// Where a path's links lead.
    fn resolve(&self, path: &Path) -> PathBuf;
    fn is_link(&self, path: &Path) -> bool;
    fn variable(&self, name: &str) -> Option<String>;
}

/// Where an agent would be started, and how.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub machine: &'a dyn Machine,
    pub home: &'a Path,
    /// The user's settings folder for this runtime.
    pub user_folder: &'a Path,
    /// Where else that folder has been, or would be without the variable that moves it.
    pub other_user_folders: &'a [PathBuf],
    pub start: &'a Path,
    /// The start folder, widened to its worktree.
    pub project: &'a Path,
    pub launches: &'a [Launch],
}

#[derive(Debug)]
pub struct Health {
    pub registrations: Vec<Registration>,
    /// Those that belong to no one registration.
    pub findings: Vec<Finding>,
    pub blind_spots: Vec<BlindSpot>,
}

#[derive(Debug, Serialize)]
pub struct BlindSpot {
    pub text: &'static str,
    /// Whether the setting that the text names is in force.
    pub closed: bool,
}

pub fn examine(runtime: Runtime, around: Surroundings<'_>) -> Health {
    let mut inspection = Inspection::new(runtime, around);
    (Adapter::of(runtime).examine)(&mut inspection);
    inspection.finish()
}

impl Health {
    /// Every finding once, the gravest first. What ails one registration is only a note while
    /// another is sound.
    pub fn verdicts(&self) -> Vec<Finding> {
        let best = self
            .registrations
            .iter()
            .map(Registration::worst)
            .min()
            .unwrap_or(Severity::Note);
        let own = self
            .registrations
            .iter()
            .flat_map(|registration| &registration.findings);
        let own = own.map(|finding| Finding {
            severity: finding.severity.min(best),
            ..finding.clone()
        });
        let mut all: Vec<Finding> = Vec::new();
        for finding in own.chain(self.findings.iter().cloned()) {
            if !all.contains(&finding) {
                all.push(finding);
            }
        }
        all.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        all
    }
}
