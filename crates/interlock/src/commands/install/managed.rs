//! What is particular to an administrator's registration, which serves every account on a machine.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use interlock_agents::install::{Scope, beneath};
use interlock_core::os::System;
use interlock_core::text::shown;
use interlock_engine::binary_path::{Program, is_transient, managed_binary};
use interlock_engine::policies::{Copies, Policies};
use interlock_os::edits::Edit;
use interlock_os::read::resolve;
use interlock_os::{metadata, own_path};
use interlock_store::Locations;

use super::receipts::is_staged;

#[derive(Args)]
pub struct ManagedArgs {
    /// Use the administrator's settings, which hold for every account on the machine
    #[arg(long, conflicts_with = "project")]
    managed: bool,
    /// With --managed: work beneath this folder instead of /, to stage a package
    #[arg(
        long,
        value_name = "DIR",
        requires = "managed",
        conflicts_with = "project"
    )]
    root: Option<PathBuf>,
}

#[derive(Args)]
pub struct TargetArgs {
    /// With --managed: where the binary lies on the machines [default: this one's path]
    #[arg(
        long,
        value_name = "PATH",
        requires = "managed",
        conflicts_with = "project"
    )]
    binary: Option<PathBuf>,
    /// With --root: the system that the package is for [default: this one]
    #[arg(long, requires = "root", conflicts_with = "project")]
    os: Option<Os>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Os {
    Linux,
    Macos,
}

impl ManagedArgs {
    /// The managed scope, if it was asked for. From then on, everyone can enter the folders that
    /// this process makes.
    pub fn enter(&self) -> Result<Option<Scope>> {
        if !self.managed {
            return Ok(None);
        }
        // Under an administrator's stricter mask, agents could not reach the files, and would run
        // without the hook.
        interlock_os::write::create_files_readable_by_all();
        let Some(root) = &self.root else {
            return Ok(Some(Scope::Managed("/".into())));
        };
        let root = std::path::absolute(root)
            .and_then(|root| resolve(&root))
            .context("--root is not a usable path")?;
        Ok(Some(Scope::Managed(root)))
    }
}

impl TargetArgs {
    pub fn system(&self) -> System {
        match self.os {
            Some(Os::Linux) => System::Linux,
            Some(Os::Macos) => System::MacOs,
            None => System::THIS,
        }
    }

    /// The binary to register. One that runs from a staged tree goes by the path that it will have.
    pub fn program(&self, scope: &Scope, locations: &Locations) -> Result<Program> {
        let Scope::Managed(root) = scope else {
            return Program::find(locations);
        };
        if let Some(binary) = &self.binary {
            ensure!(binary.is_absolute(), "--binary must be an absolute path");
            return Ok(Program::Installed(binary.clone()));
        }
        let started = own_path::started_as()?;
        let own = std::env::current_exe()?;
        if is_staged(scope) {
            let staged = started
                .strip_prefix(root)
                .or_else(|_| own.strip_prefix(root));
            return Ok(Program::Installed(
                staged
                    .map(|rest| Path::new("/").join(rest))
                    .unwrap_or(started),
            ));
        }
        if is_transient(&started, &locations.home) {
            return Ok(Program::Copy {
                from: started,
                to: managed_binary(locations),
            });
        }
        Ok(Program::Installed(started))
    }
}

/// A link in a staged tree must not lead an edit out to the machine that stages it.
pub fn stays_within<'a>(scope: &Scope, edits: impl IntoIterator<Item = &'a Edit>) -> Result<()> {
    let Scope::Managed(root) = scope else {
        return Ok(());
    };
    if !is_staged(scope) {
        return Ok(());
    }
    for edit in edits {
        ensure!(
            edit.target.starts_with(root),
            "a link leads {} out of {}",
            shown(&edit.path),
            shown(root)
        );
    }
    Ok(())
}

/// The first file or folder on the way to `path`, as named and as resolved, that someone besides
/// root can change.
pub fn open_to_users(path: &Path) -> Option<PathBuf> {
    let resolved = resolve(path).unwrap_or_else(|_| path.to_owned());
    path.ancestors()
        .chain(resolved.ancestors())
        .find(|part| metadata::may_users_change(part))
        .map(Path::to_owned)
}

/// The managed policy beneath `root`.
pub fn floor(root: &Path, locations: &Locations) -> Policies {
    let there = Locations {
        managed: beneath(root, &locations.managed),
        ..locations.clone()
    };
    Policies::managed(&there, Copies::Leave)
}

/// What could undo the registration, or lock its users out.
pub fn cautions(
    root: &Path,
    program: &Path,
    floor: &Policies,
    locations: &Locations,
) -> Vec<String> {
    let name = shown(program);
    let is_staged = root != Path::new("/");
    let mut cautions = Vec::new();
    let is_there = beneath(root, program).is_file();
    if !is_there {
        let place = if is_staged {
            "is not in the staged tree"
        } else {
            "does not exist"
        };
        cautions.push(format!(
            "{name} {place}. On a machine without it, agents block every call."
        ));
    }
    // A staged binary gets its owner from the package.
    if let Some(open) = open_to_users(program)
        && !(is_staged && is_there)
    {
        cautions.push(format!(
            "Users can replace {name}, since {} is not root's alone. Put the binary where only \
             root can write, and name that path with --binary.",
            shown(&open)
        ));
    }
    cautions.extend(floor_cautions(root, floor, locations));
    cautions
}

fn floor_cautions(root: &Path, floor: &Policies, locations: &Locations) -> Vec<String> {
    let Policies { policy, problems } = floor;
    let main = beneath(root, &locations.managed_policy());
    let mut cautions = Vec::new();
    for problem in problems {
        cautions.push(format!("The floor does not load: {}", problem.error));
    }
    if policy.sources().is_empty() && problems.is_empty() {
        cautions.push(format!(
            "There is no floor until you write {}.",
            shown(&main)
        ));
    } else if !policy.settings().lock.rules && problems.is_empty() {
        cautions.push(
            "Users can lift every rule that the floor does not name. `lock.rules = true` ends that."
                .to_owned(),
        );
    }
    let folder = beneath(root, &locations.managed_policy_folder());
    let mut paths: Vec<&PathBuf> = policy.sources().iter().map(|it| &it.file).collect();
    paths.push(&folder);
    for path in &paths {
        if let Ok(found) = fs::metadata(path)
            && !metadata::is_readable_by_all(&found)
        {
            let mode = if found.is_dir() { 755 } else { 644 };
            cautions.push(format!(
                "Users cannot read {}, so it sets no floor. Give it mode {mode}.",
                shown(path)
            ));
        }
    }
    if root == Path::new("/")
        && let Some(open) = paths.iter().find_map(|path| open_to_users(path))
    {
        cautions.push(format!(
            "Users can change the floor, since {} is not root's alone.",
            shown(&open)
        ));
    }
    cautions
}
