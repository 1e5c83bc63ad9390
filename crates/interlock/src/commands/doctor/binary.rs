//! What a registration runs: which binary, and with which policy. A project can name any program,
//! so none is started.

use std::path::{Path, PathBuf};

use anyhow::Result;
use interlock_agents::health::{Finding, Origin, Registration, Severity};
use interlock_agents::install::{HookCommand, Lookup};
use interlock_core::os::System;
use interlock_core::{Mode, Runtime};
use interlock_engine::binary_path;
use interlock_engine::policies::{Copies, Policies};
use interlock_os::metadata::{self, is_executable};
use interlock_os::own_path;
use interlock_os::read::have_same_contents;
use interlock_store::{Locations, moved_folders};

use super::Here;
use crate::commands::install::managed::open_to_users;

/// What a command runs on this machine.
struct Target {
    program: PathBuf,
    folders: Result<Locations>,
}

impl Target {
    /// It takes the steps of the registration's script.
    fn of(command: &HookCommand, home: &Path) -> Self {
        let option = |name| command.option(name).map(Path::to_owned);
        if binary_path::runs_as_written(command) {
            let folders = Locations::pinned(
                option("--home"),
                option("--config-dir"),
                option("--data-dir"),
            );
            return Self {
                program: command.program().to_owned(),
                folders,
            };
        }
        let local = binary_path::local_binary(home);
        // On Windows there is no script to look there.
        let found = if System::THIS.has_posix_shell() && is_executable(&local) {
            Some(local.clone())
        } else {
            own_path::on_path()
        };
        let missing = if command.lookup() == Lookup::Local {
            local
        } else {
            command.program().to_owned()
        };
        Self {
            program: found.unwrap_or(missing),
            folders: Ok(Locations::under(home.to_owned())),
        }
    }
}

/// Adds to the registration's own findings, and gives back one that no other registration makes up
/// for.
pub fn check(here: &Here, runtime: Runtime, registration: &mut Registration) -> Option<Finding> {
    let command = registration.command.clone()?;
    let Target { program, folders } = Target::of(&command, &here.locations.home);
    let file = registration.file.clone();
    let fix = registration.reinstall(runtime);
    let finding =
        |severity, problem: &str| Finding::new(severity, &file, problem, &fix).at("command");
    let name = here.locations.short(&program);
    let pinned = if registration.origin == Origin::Managed {
        folders
    } else {
        folders.map(moved_folders::applied)
    };
    let Ok(pinned) = pinned else {
        return Some(finding(
            Severity::Off,
            "The hook's folders are not absolute.",
        ));
    };
    // An administrator's registration serves many homes, and is not theirs to write again.
    if pinned != here.locations && registration.origin != Origin::Managed {
        let config = here.locations.short(&pinned.config);
        let data = here.locations.short(pinned.data.path());
        let problem = format!(
            "The hook uses {config} and {data}, which are not the folders that this shell uses."
        );
        registration
            .findings
            .push(finding(Severity::Doubt, &problem));
    }
    registration.findings.extend(observing(here, &pinned));
    if registration.origin == Origin::Managed {
        registration
            .findings
            .extend(ownership(here, runtime, &file, &program));
    }

    if !program.is_absolute() {
        let problem = "The binary is not named by an absolute path, so what runs depends on the \
             agent's PATH and folder.";
        registration
            .findings
            .push(finding(Severity::Doubt, problem));
    } else if !is_executable(&program) {
        return Some(finding(
            Severity::Off,
            &format!("{name} is missing or not executable, so no call can be judged."),
        ));
    } else if !is_this_binary(&program) {
        let problem = if is_copy(here, &program) {
            format!("The copy {name} is stale: it is another build than this interlock.")
        } else {
            format!("{name} is not this interlock, so what it answers is unknown.")
        };
        registration
            .findings
            .push(finding(Severity::Doubt, &problem));
    } else if binary_path::is_transient(&program, &here.locations.home) {
        let problem = format!(
            "{name} lies in a cache or a temp folder. Once that is emptied, no call can be judged."
        );
        registration
            .findings
            .push(finding(Severity::Doubt, &problem));
    }
    if System::THIS.has_posix_shell()
        && command.lookup() == Lookup::Fixed
        && registration.origin != Origin::Managed
    {
        let problem =
            "This names paths on one machine. On any other, these settings block every call.";
        registration.findings.push(finding(Severity::Note, problem));
    }
    None
}

/// An administrator's registration holds only while its file and its binary are root's alone.
fn ownership(here: &Here, runtime: Runtime, file: &Path, program: &Path) -> Vec<Finding> {
    const FIX: &str = "Ask your administrator to leave it to root alone.";
    let replaceable = |path: &Path| {
        let problem = format!(
            "Someone besides root can change this, and so replace {}.",
            here.locations.short(path)
        );
        Some(Finding::new(
            Severity::Note,
            &open_to_users(path)?,
            problem,
            FIX,
        ))
    };
    let is_skipped = runtime
        .profile()
        .settings
        .managed
        .is_some_and(|folder| folder.needs_root)
        && file
            .metadata()
            .is_ok_and(|found| !metadata::is_owned_by_root(&found));
    let skipped = is_skipped.then(|| {
        Finding::off(
            file,
            "The agent skips this file, since root does not own it.",
            FIX,
        )
    });
    skipped
        .or_else(|| replaceable(file))
        .into_iter()
        .chain(replaceable(program))
        .collect()
}

fn observing(here: &Here, pinned: &Locations) -> Option<Finding> {
    let policy = Policies::load(pinned, std::slice::from_ref(&here.project), Copies::Leave).policy;
    if policy.settings().mode != Mode::Observe {
        return None;
    }
    let mut sources = policy.sources().iter().rev();
    let source = sources
        .find(|source| source.may_loosen() && source.content.mode() == Some(Mode::Observe))?;
    let finding = Finding::off(
        &source.file,
        "In observe mode calls are recorded and never stopped.",
        "Set it to \"enforce\".",
    );
    Some(finding.at("mode"))
}

fn is_this_binary(program: &Path) -> bool {
    std::env::current_exe().is_ok_and(|own| have_same_contents(&own, program))
}

/// One that `install` made of a binary in a cache.
fn is_copy(here: &Here, program: &Path) -> bool {
    let copies = [
        binary_path::local_binary(&here.locations.home),
        binary_path::managed_binary(&here.locations),
    ];
    !program.is_symlink() && copies.iter().any(|copy| copy == program)
}
