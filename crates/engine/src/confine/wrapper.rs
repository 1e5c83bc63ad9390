//! Confines one command, by its call's grant or else by the policy alone.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use interlock_agents::shell::{KnownBy, ShellContract, contract};
use interlock_core::Runtime;
use interlock_core::confine::{Grant, Granted, GrantedPath};
use interlock_core::policy::{Policy, Scope};
use interlock_os::path::Canonical;
use interlock_os::sandbox::{self, Access};
use interlock_os::write::create_private_dir;
use interlock_store::{Locations, absolute_variable};
use jiff::Timestamp;

use super::{Profile, grant_of, is_in_force, policy_grant, writable};
use crate::policies::{Copies, Policies};
use crate::{project, workspace};

/// From the home, for a command whose temp folder holds something that it may not change.
const OWN_TEMP: &str = ".cache/interlock/tmp";

/// A shell that an agent has started.
pub struct AgentShell<'a> {
    pub runtime: Runtime,
    pub script: &'a str,
    /// The session's first folder, where the wrapper is told it.
    pub root: Option<PathBuf>,
}

/// On an error the command must not be started.
pub fn confine_shell(
    locations: &Locations,
    shell: AgentShell<'_>,
    command: &mut Command,
) -> io::Result<()> {
    let contract = contract(shell.runtime).ok_or(io::ErrorKind::Unsupported)?;
    let root = match contract.session_variable {
        Some(_) => None,
        None => shell.root.or_else(|| super::start_root(&locations.home)),
    };
    let calls = match contract.known_by {
        KnownBy::CallId(variable) => Vec::from_iter(std::env::var(variable).ok()),
        KnownBy::Command { in_script, .. } => in_script(shell.script),
    };
    let taken = calls
        .iter()
        .find_map(|call| grant_of(locations, shell.runtime, root.as_deref(), call)?.take());
    let mut grant = match taken {
        Some(grant) => grant,
        None => {
            let roots = match root {
                Some(root) => vec![root],
                None => session_roots(locations, shell.runtime, contract),
            };
            let policies = Policies::load(locations, &roots, Copies::Leave);
            if !is_in_force(&policies.policy) {
                return Ok(());
            }
            base_grant(locations, &policies.policy, roots)
        }
    };
    if grant.unconfined.is_some() || !sandbox::EXISTS {
        return Ok(());
    }
    let own_file = (contract.own_file)(shell.script).map(PathBuf::from);
    if let Some(path) = own_file.filter(|file| file.parent().is_some_and(is_temp)) {
        let access = Granted::NewFile;
        grant.paths.push(GrantedPath { path, access });
    }
    confine(locations, &grant, command)
}

/// For a command that no hook has judged.
pub fn base_grant(locations: &Locations, policy: &Policy, roots: Vec<PathBuf>) -> Grant {
    let project = project::of_call(&roots, None, &locations.home).map(Path::to_owned);
    let home = &locations.home;
    let worktrees = project::worktrees_for_exceptions(policy, project.as_deref(), home);
    let scope = Scope {
        worktrees: &worktrees,
        ..Scope::new(home, project.as_deref(), Timestamp::now())
    };
    policy_grant(
        policy,
        &scope,
        workspace::folders(&roots, &[], policy, home),
    )
}

pub fn confine(locations: &Locations, grant: &Grant, command: &mut Command) -> io::Result<()> {
    // What cannot be made is refused later, and explained then.
    for cache in writable::missing_caches(&locations.home) {
        drop(fs::create_dir_all(cache));
    }
    // What is made later in its place would not be hidden.
    drop(create_private_dir(locations.data.path()));
    let mut profile = Profile::new(locations, grant);
    let mut has_made = false;
    for granted in &grant.paths {
        has_made |= make(granted, &profile).is_some_and(|made| made.is_ok());
    }
    if has_made {
        profile = Profile::new(locations, grant);
    }
    let temp = absolute_variable("TMPDIR").unwrap_or_else(|| "/tmp".into());
    let temp = temp.canonical().unwrap_or(temp);
    if profile.least_access(&temp) != Access::Write {
        let path = locations.home.join(OWN_TEMP);
        create_private_dir(&path)?;
        command.env("TMPDIR", &path);
        profile.add_workspace(&path);
    }
    sandbox::confine(command, &profile.rules())
}

/// A rule can only name what exists. None if there is nothing to make.
fn make(GrantedPath { path, access }: &GrantedPath, profile: &Profile) -> Option<io::Result<()>> {
    let is_needed = || profile.access(path) < Access::Write && !path.exists();
    match access {
        _ if !is_needed() || profile.may_be_planted(path) => None,
        Granted::NewFile => Some(fs::File::create_new(path).map(drop)),
        Granted::NewFolder => Some(create_private_dir(path)),
        Granted::Workspace | Granted::Hidden | Granted::Read | Granted::Write => None,
    }
}

fn is_temp(folder: &Path) -> bool {
    folder.starts_with("/tmp")
        || absolute_variable("TMPDIR").is_some_and(|it| folder.starts_with(it))
}

fn session_roots(locations: &Locations, runtime: Runtime, shell: &ShellContract) -> Vec<PathBuf> {
    let session = shell
        .session_variable
        .and_then(|name| std::env::var(name).ok());
    let state = session.and_then(|session| locations.data.sessions().load(runtime, &session).ok());
    match state {
        Some(state) if !state.roots.is_empty() => state.roots,
        _ => Vec::from_iter(root_of_command(&locations.home)),
    }
}

/// For a session that no hook has seen. The model chooses the folder, so none counts in which
/// programs keep their settings.
fn root_of_command(home: &Path) -> Option<PathBuf> {
    let root = project::widen(&std::env::current_dir().ok()?, home);
    (!workspace::is_hidden_in_home(&root, home)).then_some(root)
}
