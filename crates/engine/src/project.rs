//! Which folder is "the project".

use std::path::{Path, PathBuf};

use anyhow::Context;
use interlock_core::policy::Policy;
use interlock_os::path::Canonical;

use crate::machine::git::Repo;

/// Widens a start folder to the git worktree around it. A home, or anything above one, is never
/// widened to.
pub fn widen(start: &Path, home: &Path) -> PathBuf {
    let start = start.canonical().unwrap_or_else(|_| start.to_owned());
    let home = home.canonical().unwrap_or_else(|_| home.to_owned());
    let mut candidates = start
        .ancestors()
        .take_while(|folder| !home.starts_with(folder));
    candidates
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(&start)
        .to_owned()
}

/// Whether a folder can be a project: a home or `/` cannot.
pub fn is_project(root: &Path, home: &Path) -> bool {
    !home.starts_with(root) && !home.canonical().is_ok_and(|home| home.starts_with(root))
}

/// The other worktrees of a project's repository.
fn other_worktrees(project: &Path, home: &Path) -> Vec<PathBuf> {
    let of = |root: &Path| {
        let repo = Repo::at(root, home);
        repo.map(|repo| repo.other_worktrees()).unwrap_or_default()
    };
    let mut others = of(project);
    // Any folder can claim to belong to a repository, so the repository must list it too.
    others.retain(|other| of(other).iter().any(|listed| listed == project));
    others
}

/// Those whose exceptions hold in `project`. Nothing is read unless an exception names another project.
pub fn worktrees_for_exceptions(
    policy: &Policy,
    project: Option<&Path>,
    home: &Path,
) -> Vec<PathBuf> {
    let mut named = policy
        .exceptions()
        .filter_map(|(_, it)| it.project.as_deref());
    match project {
        Some(project) if named.any(|it| it != project) => other_worktrees(project, home),
        _ => Vec::new(),
    }
}

pub fn current_folder() -> anyhow::Result<PathBuf> {
    std::env::current_dir().context("the current folder is gone")
}

/// The folder that a person's command is about.
pub fn current(home: &Path) -> anyhow::Result<PathBuf> {
    Ok(widen(&current_folder()?, home))
}

/// The one of a session's folders that a call is about: the project that it is made in, or else the
/// first.
pub fn of_call<'a>(roots: &'a [PathBuf], cwd: Option<&Path>, home: &Path) -> Option<&'a Path> {
    let mut projects = roots
        .iter()
        .map(PathBuf::as_path)
        .filter(|root| is_project(root, home));
    let first = projects.next()?;
    Some(
        projects
            .find(|root| cwd.is_some_and(|cwd| cwd.starts_with(root)))
            .unwrap_or(first),
    )
}
