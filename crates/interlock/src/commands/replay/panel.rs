//! Spreads sessions over several courts, each on a thread, and gives the rulings back in the order of the calls.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use interlock_core::{Action, Decision};
use interlock_runtimes::transcript::PastCall;

use super::court::{Court, Heard, Warned};
use crate::locations::Locations;
use crate::worker;

const MOST_COURTS: usize = 4;
/// Calls that are read ahead, so that every court has a session to work on, count for at most this many bytes.
const READ_AHEAD: usize = 4 << 20;
const BYTES_PER_CALL: usize = 1024;

enum Job {
    Hear(Box<PastCall>, Option<Decision>),
    ForgetSessions,
}

type Ruled = (Box<PastCall>, Heard);

pub struct Panel {
    courts: Vec<(Sender<Job>, Receiver<Ruled>)>,
    /// For each call that is out, its court and its weight.
    pending: VecDeque<(usize, usize)>,
    weight: usize,
}

impl Panel {
    pub fn new(locations: &Locations, candidate: Option<&Path>) -> Result<Self> {
        candidate.into_iter().try_for_each(|file| Court::check_candidate(locations, file))?;
        let warned = Warned::default();
        let open = |_| seat(locations.clone(), candidate.map(Path::to_owned), warned.clone());
        let count = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_COURTS);
        Ok(Self { courts: (0..count).map(open).collect::<Result<_>>()?, pending: VecDeque::new(), weight: 0 })
    }

    // A court that has gone is noticed when its ruling is due.
    pub fn submit(&mut self, call: PastCall, recorded: Option<Decision>) {
        let court = BuildHasherDefault::<DefaultHasher>::new().hash_one(&call.session) as usize % self.courts.len();
        let weight = BYTES_PER_CALL + size_of_text(&call.action);
        self.pending.push_back((court, weight));
        self.weight += weight;
        let _ = self.courts[court].0.send(Job::Hear(Box::new(call), recorded));
    }

    pub fn forget_sessions(&self) {
        for (jobs, _) in &self.courts {
            let _ = jobs.send(Job::ForgetSessions);
        }
    }

    pub fn is_full(&self) -> bool {
        self.weight > READ_AHEAD
    }

    /// Waits for the oldest call that is out, if there is one.
    pub fn next_ruling(&mut self) -> Result<Option<Ruled>> {
        let Some((court, weight)) = self.pending.pop_front() else { return Ok(None) };
        self.weight -= weight;
        self.courts[court].1.recv().map(Some).context("a thread that judges calls has stopped")
    }
}

fn seat(locations: Locations, candidate: Option<PathBuf>, warned: Warned) -> Result<(Sender<Job>, Receiver<Ruled>)> {
    let ((jobs, inbox), (outbox, rulings)) = (mpsc::channel(), mpsc::channel());
    worker::roomy_thread().spawn(move || {
        let mut court = Court::new(locations, candidate, warned);
        for job in inbox {
            match job {
                Job::ForgetSessions => court.forget_sessions(),
                Job::Hear(call, recorded) => {
                    let heard = court.hear(&call, recorded);
                    let _ = outbox.send((call, heard));
                }
            }
        }
    })?;
    Ok((jobs, rulings))
}

fn size_of_text(action: &Action) -> usize {
    match action {
        Action::Change { changes } => changes.iter().filter_map(|it| it.content.as_ref()).map(String::len).sum(),
        _ => action.to_string().len(),
    }
}
