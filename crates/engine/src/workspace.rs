//! The folders in which a session works as in its project: those that it was started in, those that
//! the user gave the agent or approved, and those that the policy names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use interlock_core::policy::{ELSEWHERE_RULES, Policy, from_home};
use interlock_core::text::slashed;
use interlock_core::{Decision, Runtime, Target};
use interlock_effects::FolderKind;
use interlock_os::path::Canonical;
use interlock_store::Locations;
use jiff::Timestamp;

use crate::project;

/// The roots come first. `added` are the session's own.
pub fn folders(roots: &[PathBuf], added: &[PathBuf], policy: &Policy, home: &Path) -> Vec<PathBuf> {
    let mut all = roots.to_vec();
    if !added.is_empty() && policy.takes_more_folders() {
        all.extend_from_slice(added);
    }
    let written = policy.workspace_folders();
    let parents_first = BTreeSet::from_iter(written.iter().map(|it| from_home(it.as_ref(), home)));
    for named in parents_first {
        // In a folder that the agent may change, it could put a link in this one's place.
        let covers = |other: &PathBuf| named.starts_with(other) && project::is_project(other, home);
        if !all.iter().any(covers) {
            all.extend(usable(&named, home, home).ok());
        }
    }
    let mut seen = BTreeSet::new();
    all.retain(|folder| seen.insert(folder.clone()));
    all
}

/// Those of a session that a hook has seen, and at least `root`.
pub fn of_session(
    locations: &Locations,
    runtime: Runtime,
    session: &str,
    root: &Path,
    policy: &Policy,
) -> Vec<PathBuf> {
    let stored = locations.data.sessions().load(runtime, session);
    let added = stored.unwrap_or_default().added_folders(Timestamp::now());
    folders(&[root.to_owned()], &added, policy, &locations.home)
}

/// Why a folder cannot be in the workspace.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("is no folder")]
    Missing,
    #[error("is a home, or a top folder of the system")]
    TooWide,
    /// As a project it would get more asks than it does now.
    #[error("is a temp folder or a cache")]
    Scratch,
    #[error("goes through a link that an agent could have made")]
    Linked,
}

/// With its links resolved, so that nobody can point it elsewhere later.
pub fn usable(written: &Path, start: &Path, home: &Path) -> Result<PathBuf, Unusable> {
    let named = start.join(from_home(written, home));
    let folder = named.canonical().ok().filter(|it| it.is_dir());
    let folder = folder.ok_or(Unusable::Missing)?;
    match kind_of(&folder, home) {
        _ if !project::is_project(&folder, home) => Err(Unusable::TooWide),
        FolderKind::System => Err(Unusable::TooWide),
        FolderKind::Temp | FolderKind::Cache if !is_repository(&folder) => Err(Unusable::Scratch),
        _ if may_be_planted(&named, start, home) => Err(Unusable::Linked),
        _ => Ok(folder),
    }
}

pub fn is_temp(folder: &Path, home: &Path) -> bool {
    kind_of(folder, home) == FolderKind::Temp
}

/// Programs keep their settings in the home's hidden folders.
pub(crate) fn is_hidden_in_home(folder: &Path, home: &Path) -> bool {
    let in_home = folder.strip_prefix(resolved(home));
    in_home.is_ok_and(|rest| rest.to_string_lossy().starts_with('.'))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonical().unwrap_or_else(|_| path.to_owned())
}

fn kind_of(folder: &Path, home: &Path) -> FolderKind {
    FolderKind::of(&slashed(folder), &slashed(&resolved(home)))
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Whether a path that resolves goes through a link in a temp folder, a repository or `start`.
fn may_be_planted(path: &Path, start: &Path, home: &Path) -> bool {
    let is_planted = |link: &Path| {
        let target = link.read_link().ok()?;
        let folder = link.parent()?.canonical().ok()?;
        let is_in_project = project::is_project(&folder, home)
            && (is_repository(&project::widen(&folder, home))
                || (project::is_project(start, home) && folder.starts_with(resolved(start))));
        Some(
            is_in_project
                || is_temp(&folder, home)
                || may_be_planted(&folder.join(target), start, home),
        )
    };
    // The way to the home is the person's own.
    let links = path.ancestors().filter(|it| !home.starts_with(it));
    links.filter_map(is_planted).any(|planted| planted)
}

/// The repository, or else the folder, that a call was held for changing. None unless there is
/// exactly one, and it looks like a place to work in.
pub fn folder_to_approve(decision: &Decision, policy: &Policy, home: &Path) -> Option<PathBuf> {
    let mut folders = BTreeSet::new();
    for found in decision.objections() {
        let is_about_place = ELSEWHERE_RULES.iter().any(|(rule, _)| *rule == found.rule);
        let (true, Target::Exact(target)) = (is_about_place, &found.target) else {
            return None;
        };
        let nearest = Path::new(target).ancestors().find(|path| path.is_dir())?;
        folders.insert(usable(&project::widen(nearest, home), home, home).ok()?);
    }
    let only = folders.pop_first().filter(|_| folders.is_empty())?;
    let search = std::env::var_os("PATH").unwrap_or_default();
    let holds_programs = std::env::split_paths(&search).any(|it| it.starts_with(&only));
    let is_own = only.starts_with(resolved(home)) || is_repository(&only);
    let is_for_work = is_own && !holds_programs && !is_hidden_in_home(&only, home);
    (is_for_work && policy.takes_more_folders()).then_some(only)
}
