//! Confinement: the kernel keeps each shell command to what the policy allows all commands, and
//! what the hook has granted this one.
//!
//! ```text
//! hook: needs -> grant on disk      wrapper: grant -> profile -> Landlock      hook: output -> refusals
//! ```
//!
//! `evaluate/confine.rs` makes the grant, and `pipeline/confinement.rs` leaves it and explains
//! refusals.

mod credentials;
mod folders;
mod profile;
pub mod refusals;
pub mod setup;
pub mod wrapper;
mod writable;

use std::path::{Path, PathBuf};

use interlock_agents::shell::{LAUNCHED_VARIABLE, START_VARIABLE, Way, contract};
use interlock_core::confine::{ConfineMode, Confined, Grant, Granted, GrantedPath, Unwrapped};
use interlock_core::policy::{Policy, Scope};
use interlock_core::{Mode, Runtime};
use interlock_os::sandbox;
use interlock_store::{Locations, ShellGrant, absolute_variable};

use self::folders::Folders;
pub use self::profile::Profile;
use crate::{project, workspace};

/// Whether an agent starts its commands through the wrapper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Wrapped,
    Bare(Unwrapped),
}

impl From<&Confined> for Wrapping {
    fn from(recorded: &Confined) -> Self {
        recorded.unwrapped.map_or(Self::Wrapped, Self::Bare)
    }
}

/// Whether the policy or the launcher asks for confinement here. Observe mode stops nothing.
pub fn is_wanted(policy: &Policy) -> bool {
    let settings = policy.settings();
    let is_asked_for = settings.confine != ConfineMode::Off || is_launched();
    (is_asked_for && settings.mode == Mode::Enforce) || policy.is_confinement_forced()
}

/// The same, on a system that has it.
pub fn is_in_force(policy: &Policy) -> bool {
    sandbox::EXISTS && is_wanted(policy)
}

fn is_launched() -> bool {
    std::env::var_os(LAUNCHED_VARIABLE).is_some_and(|value| value == "1")
}

/// The project of the folder that a launcher or a plugin says the agent was started in.
fn start_root(home: &Path) -> Option<PathBuf> {
    Some(project::widen(&absolute_variable(START_VARIABLE)?, home))
}

/// What the policy grants a command that needs nothing of its own.
pub fn policy_grant(policy: &Policy, scope: &Scope<'_>, mut roots: Vec<PathBuf>) -> Grant {
    let mut folders = Folders::default();
    let mut paths = Vec::new();
    // Agents' settings and programs' credentials stay out of reach, even in the workspace.
    roots.retain(|root| {
        Some(root.as_path()) == scope.project || !workspace::is_hidden_in_home(root, scope.home)
    });
    for (glob, access) in policy.confinement_globs(scope) {
        for path in folders.expand(&glob) {
            // One that is there keeps its credentials hidden, and a missing file cannot be granted.
            let access = match access {
                Granted::NewFolder if path.exists() || path.extension().is_some() => {
                    Granted::Workspace
                }
                other => other,
            };
            paths.push(GrantedPath { path, access });
        }
    }
    Grant {
        roots,
        paths,
        ..Grant::default()
    }
}

/// The hook and the wrapper must agree on this. `call` is the call's id or its command, and `root`
/// the session's first folder, which keeps alike calls of other projects apart.
pub(crate) fn grant_of(
    locations: &Locations,
    runtime: Runtime,
    root: Option<&Path>,
    call: &str,
) -> Option<ShellGrant> {
    let contract = contract(runtime)?;
    let root = match contract.way {
        _ if contract.session_variable.is_some() => PathBuf::new(),
        Way::Launcher => start_root(&locations.home)?,
        Way::Relay | Way::Setting(_) => root?.to_owned(),
    };
    let key = format!("{runtime}\n{}\n{}", root.display(), call.trim());
    Some(locations.data.shell_grant(&key))
}
