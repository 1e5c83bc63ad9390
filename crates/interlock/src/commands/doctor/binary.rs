//! What a registration runs: which binary, and with which policy. A project can name any program, so none is started.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use interlock_core::{Mode, Runtime};
use interlock_runtimes::health::{Finding, Origin, Registration, Severity};
use interlock_runtimes::install::footprint;
use rustix::fs::{Access, access};

use super::Here;
use crate::commands::install::managed::open_to_users;
use crate::disk::read_start;
use crate::locations::Locations;
use crate::policies::{Copies, Policies};

/// Adds to the registration's own findings, and gives back one that no other registration makes up for.
pub fn check(here: &Here, runtime: Runtime, registration: &mut Registration) -> Option<Finding> {
    let program = Path::new(registration.command.first()?).to_owned();
    let (file, fix) = (registration.file.clone(), registration.reinstall(runtime));
    let finding = |severity, problem: &str| Finding::new(severity, &file, problem, &fix).at("command");
    let name = here.locations.short(&program);

    let option = |name| registration.option(name);
    let pinned = Locations::pinned(option("--home"), option("--config-dir"), option("--data-dir"));
    let Ok(pinned) = pinned else { return Some(finding(Severity::Off, "The hook's folders are not absolute.")) };
    // An administrator's registration serves many homes, and is not theirs to write again.
    if pinned != here.locations && registration.origin != Origin::Managed {
        let (config, data) = (here.locations.short(&pinned.config), here.locations.short(&pinned.data));
        let problem = format!("The hook uses {config} and {data}, which are not the folders that this shell uses.");
        registration.findings.push(finding(Severity::Doubt, &problem));
    }
    registration.findings.extend(observing(here, &pinned));
    if registration.origin == Origin::Managed {
        registration.findings.extend(ownership(here, runtime, &file, &program));
    }

    if !program.is_absolute() {
        let problem =
            "The binary is not named by an absolute path, so what runs depends on the agent's PATH and folder.";
        registration.findings.push(finding(Severity::Doubt, problem));
    } else if !program.is_file() || access(&program, Access::EXEC_OK).is_err() {
        return Some(finding(
            Severity::Off,
            &format!("{name} is missing or not executable, so no call can be judged."),
        ));
    } else if !is_this_binary(&program) {
        let problem = format!("{name} is not this interlock, so what it answers is unknown.");
        registration.findings.push(finding(Severity::Doubt, &problem));
    }
    None
}

/// An administrator's registration holds only while its file and its binary are root's alone.
fn ownership(here: &Here, runtime: Runtime, file: &Path, program: &Path) -> Vec<Finding> {
    const FIX: &str = "Ask your administrator to leave it to root alone.";
    let replaceable = |path: &Path| {
        let problem = format!("Someone besides root can change this, and so replace {}.", here.locations.short(path));
        Some(Finding::new(Severity::Note, &open_to_users(path)?, problem, FIX))
    };
    let is_skipped = footprint(runtime).managed.needs_root && file.metadata().is_ok_and(|found| found.uid() != 0);
    let skipped = is_skipped.then(|| Finding::off(file, "The agent skips this file, since root does not own it.", FIX));
    skipped.or_else(|| replaceable(file)).into_iter().chain(replaceable(program)).collect()
}

fn observing(here: &Here, pinned: &Locations) -> Option<Finding> {
    let policy = Policies::load(pinned, std::slice::from_ref(&here.project), Copies::Leave).policy;
    let mut sources = policy.sources().iter().rev().filter(|_| policy.settings().mode == Mode::Observe);
    let source = sources.find(|source| source.layer.may_loosen() && source.content.mode() == Some(Mode::Observe))?;
    let finding =
        Finding::off(&source.file, "In observe mode calls are recorded and never stopped.", "Set it to \"enforce\".");
    Some(finding.at("mode"))
}

fn is_this_binary(program: &Path) -> bool {
    let compare = || {
        let own = std::env::current_exe()?;
        let size = own.metadata()?.len();
        std::io::Result::Ok(
            program.canonicalize()? == own.canonicalize()?
                || (program.metadata()?.len() == size && read_start(program, size)? == read_start(&own, size)?),
        )
    };
    compare().unwrap_or(false)
}
