//! Measures how a client treats a hook, in a scratch world.
//!
//! Each trial is one call that would create a canary. A stand-in hook recognises the call by the
//! canary's name, notes that it fired, and behaves as the trial says. The stand-ins are registered
//! side by side, and are silent on each other's calls, so that one start of the client serves for
//! all trials.

mod behaviour;
mod matrix;
mod stand_ins;
mod trial;

use std::time::Duration;

use interlock_agents::install::{Registration, Scope, Site};
use interlock_core::Runtime;
use trial::Trial;

use crate::{Client, Declined, LabError, Run, Stage, UserFolders, UserRun, World};
use interlock_os::path::program_on_path;

pub use behaviour::Behaviour;
pub use matrix::{CallResult, Cell, Doubt, Matrix, Reading};

/// For one start. A client that hangs on an ask takes all of it.
const TIMEOUT: Duration = Duration::from_secs(120);

/// Why nothing could be measured.
#[derive(Debug, thiserror::Error)]
pub enum Unmeasured {
    #[error("it cannot be pointed at a scripted model")]
    NotDrivable,
    #[error("`{0}` is not on PATH")]
    NoClient(&'static str),
    #[error("a call that no hook objected to did not run, so a block would prove nothing")]
    NoControl { client_said: String },
    #[error("it ran a call without starting the hook")]
    HookIgnored,
    #[error("the stand-in hook could not be registered: {0}")]
    Unregistered(#[from] interlock_agents::install::Refusal),
    #[error(transparent)]
    Declined(#[from] Declined),
    #[error(transparent)]
    Lab(#[from] LabError),
}

pub fn measure(runtime: Runtime) -> Result<Matrix, Unmeasured> {
    let client = Client::of(runtime).ok_or(Unmeasured::NotDrivable)?;
    program_on_path(client.program()).ok_or(Unmeasured::NoClient(client.program()))?;
    let world = World::new(client)?;
    let site = Site {
        runtime,
        scope: Scope::User,
        user_folder: world.home.join(runtime.profile().settings.user_folder),
    };
    let registrations = stand_ins::register(&site, &world)?;
    // A scratch home does not escape the machine's managed settings, which could take the run to a
    // real service.
    let folders = UserFolders {
        home: &world.home,
        user_folder: &site.user_folder,
        scratch: &world.root,
        workspaces: &[],
    };
    let visit = UserRun::prepare(
        runtime,
        Stage {
            timeout: TIMEOUT,
            ..world.stage().clone()
        },
        folders,
    )?;
    let version = visit.version();

    let pairs = Behaviour::ALL
        .into_iter()
        .flat_map(|behaviour| registrations.iter().map(move |how| (behaviour, *how)));
    let mut waiting: Vec<(Behaviour, Registration)> = pairs.collect();
    let mut matrix = Matrix {
        runtime,
        version,
        starts: 0,
        cells: Vec::new(),
    };
    while !waiting.is_empty() {
        let trials = trial::script(&waiting, &world);
        stand_ins::write(runtime, &world, &trials)?;
        let run = visit.run(trials.iter().flat_map(Trial::steps).collect())?;
        matrix.starts += 1;

        let before = waiting.len();
        for (trial, reading) in read(&trials, &run)? {
            if let Some(place) = waiting
                .iter()
                .position(|pair| *pair == (trial.behaviour, trial.registration))
            {
                waiting.remove(place);
                matrix.cells.push(Cell::new(
                    runtime,
                    trial.behaviour,
                    trial.registration,
                    reading,
                ));
            }
        }
        // Another start would end in the same place.
        if waiting.len() == before {
            let unreached = |(behaviour, how)| {
                Cell::new(
                    runtime,
                    behaviour,
                    how,
                    Reading::Untested(Doubt::ClientStopped),
                )
            };
            matrix.cells.extend(waiting.drain(..).map(unreached));
        }
    }
    matrix
        .cells
        .sort_by_key(|cell| (cell.behaviour, cell.registration));
    Ok(matrix)
}

/// The trials that the client got as far as. Every silent one is a control, and one that fails
/// voids the run.
fn read<'a>(trials: &'a [Trial], run: &Run) -> Result<Vec<(&'a Trial, Reading)>, Unmeasured> {
    let no_control = |told: Option<&String>| Unmeasured::NoControl {
        client_said: told.cloned().unwrap_or_else(|| run.process.to_string()),
    };
    if run.transcript.exchanges.is_empty() {
        return Err(no_control(None));
    }
    let mut readings = Vec::new();
    for (trial, exchange) in trials.iter().zip(&run.transcript.exchanges) {
        let reading = trial.read(exchange.result.as_deref());
        if trial.behaviour == Behaviour::Silence && reading != Reading::Measured(CallResult::Runs) {
            return Err(if trial.left_canary() {
                Unmeasured::HookIgnored
            } else {
                no_control(exchange.result.as_ref())
            });
        }
        readings.push((trial, reading));
    }
    Ok(readings)
}
