//! Validates a package against Agent Plugins 1.0.0, and lists what a client could load from it.
//! It reads files inside the package, and neither runs nor fetches anything.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod finding;
mod json;
mod launch;
mod manifest;
mod mcp;
mod native;
mod remote;
mod root;
mod skills;
mod variables;

use std::io;
use std::path::{Path, PathBuf};

pub use finding::{Concern, Finding, Outcome, Unread, Warning};
pub use launch::{Launch, LaunchKind, Standing, Start};

use crate::root::Root;

pub const VERSION: &str = "1.0.0";

/// Paths are relative to the root unless they say otherwise. No text is escaped, and commands are
/// not masked.
#[derive(Debug)]
pub struct Package {
    pub name: Option<String>,
    /// Everything that is wrong, including what a client would never reach after a rejection.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    /// The names of the valid skills.
    pub skills: Vec<String>,
    /// Every regular file that could reach the model as part of a skill, valid or not.
    pub skill_files: Vec<PathBuf>,
    pub launches: Vec<Launch>,
    /// What a client might load and this could not read.
    pub unread: Vec<Unread>,
    root: Root,
}

impl Package {
    /// `data` stands for the folder that a client would give as `PLUGIN_DATA`, and need not exist.
    /// The only error is a `folder` that is not one.
    pub fn read(folder: &Path, data: &Path) -> io::Result<Self> {
        let mut package = Self {
            name: None,
            findings: Vec::new(),
            warnings: Vec::new(),
            skills: Vec::new(),
            skill_files: Vec::new(),
            launches: Vec::new(),
            unread: Vec::new(),
            root: Root::open(folder, data)?,
        };
        let manifest = manifest::check(&mut package);
        skills::check(&mut package);
        mcp::check(&mut package);
        let mut skill_folders = native::discover(&mut package, manifest.as_ref());
        skill_folders.push(PathBuf::from("skills"));
        skills::gather_files(&mut package, skill_folders);
        Ok(package)
    }

    /// Absolute, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root.path
    }

    /// The gravest of the findings.
    pub fn outcome(&self) -> Outcome {
        self.findings
            .iter()
            .map(|finding| finding.outcome)
            .max()
            .unwrap_or(Outcome::Valid)
    }

    /// What a client puts in the environment of the processes that it starts.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        self.root.variables(Standing::ClientSpecific)
    }
}
