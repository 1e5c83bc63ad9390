//! Which agents are on this machine, and where each keeps its settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use interlock_agents::install::{Scope, Site};
use interlock_core::Runtime;
use interlock_core::os::System;
use interlock_core::profiles::XDG_CONFIG_HOME;
use interlock_os::path::{native, program_in};
use interlock_os::read::resolve;

pub fn is_present(runtime: Runtime, scope: &Scope, home: &Path) -> bool {
    moved(runtime).is_some_and(|(variable, _)| variable != XDG_CONFIG_HOME)
        || program(runtime).is_some()
        || site(runtime, scope, home)
            .is_ok_and(|site| site.user_folder.is_dir() || site.folder().is_dir())
}

/// The agent's program on `PATH`. A relative folder there could lead into a project, and is left
/// out.
pub fn program(runtime: Runtime) -> Option<PathBuf> {
    let search = std::env::var_os("PATH")?;
    let names = runtime.profile().program.names_on_path();
    let mut folders = std::env::split_paths(&search).filter(|folder| folder.is_absolute());
    folders.find_map(|folder| names.iter().find_map(|name| program_in(&folder, name)))
}

/// The agents' settings folders that a variable has moved.
pub fn moved_folders() -> impl Iterator<Item = PathBuf> {
    Runtime::hooked()
        .filter_map(|runtime| Some(moved(runtime)?.1))
        .filter(|folder| folder.is_absolute())
}

pub fn site(runtime: Runtime, scope: &Scope, home: &Path) -> Result<Site> {
    site_on(System::THIS, runtime, scope, home)
}

pub fn site_on(system: System, runtime: Runtime, scope: &Scope, home: &Path) -> Result<Site> {
    let user_folder = match moved(runtime) {
        _ if matches!(scope, Scope::Managed(_)) => {
            let managed = runtime.profile().settings.managed;
            managed
                .with_context(|| no_managed_site(runtime))?
                .on(system)
                .into()
        }
        // Codex resolves the variable's links, though not the default's, before it makes trust keys
        // of the path.
        Some((_, folder)) if folder.is_absolute() => resolve(&folder)?,
        Some((variable, _)) => {
            bail!("{variable} is relative, so the agent's settings depend on where it starts")
        }
        None => home.join(runtime.profile().settings.user_folder),
    };
    Ok(Site {
        runtime,
        scope: scope.clone(),
        user_folder: native(user_folder),
    })
}

/// Whether the agent has any place for a registration of this scope.
pub fn has_site(runtime: Runtime, scope: &Scope) -> bool {
    !matches!(scope, Scope::Managed(_)) || runtime.profile().settings.managed.is_some()
}

pub fn no_managed_site(runtime: Runtime) -> String {
    format!("it reads no settings for all accounts, so each must run: interlock install {runtime}")
}

/// Where `uninstall` looks. Unless a variable now picks one folder, that includes those that one
/// picked before.
pub fn to_clear<'a>(
    runtime: Runtime,
    scope: &Scope,
    home: &Path,
    recorded: impl Iterator<Item = &'a Site>,
) -> Vec<Result<Site>> {
    let current = site(runtime, scope, home);
    let is_picked = *scope == Scope::User && moved(runtime).is_some();
    let is_earlier = |site: &&Site| {
        site.runtime == runtime && site.scope == *scope && current.as_ref().ok() != Some(site)
    };
    let mut sites: Vec<Result<Site>> = recorded
        .filter(|site| !is_picked && is_earlier(site))
        .cloned()
        .map(Ok)
        .collect();
    sites.push(current);
    sites
}

/// The variable that has moved the user's folder, and where to.
pub fn moved(runtime: Runtime) -> Option<(&'static str, PathBuf)> {
    let (variable, beneath) = runtime.profile().settings.moved_by?;
    let value = std::env::var_os(variable).filter(|value| !value.is_empty())?;
    Some((
        variable,
        Path::new(&value).join(beneath).components().collect(),
    ))
}
