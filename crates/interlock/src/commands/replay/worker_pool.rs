//! Spreads sessions over several replayers, each on a thread, and gives the results back in the
//! order of the calls.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use interlock_agents::transcript::PastCall;
use interlock_core::{Action, Label, Runtime, Step};
use interlock_os::worker;
use interlock_store::Locations;

use super::replayer::{Recorded, Replayed, Replayer, Warned};

const MAX_WORKERS: usize = 4;
/// Calls that are read ahead, so that every replayer has a session to work on, count for at most
/// this many bytes.
const READ_AHEAD: usize = 4 << 20;
const BYTES_PER_CALL: usize = 1024;

enum Job {
    Replay(Box<PastCall>, Option<Box<Recorded>>),
    Label(Runtime, String, Label, Step),
    ForgetSessions,
}

type Finished = (Box<PastCall>, Replayed);

pub struct WorkerPool {
    replayers: Vec<(Sender<Job>, Receiver<Finished>)>,
    /// For each call that is out, its replayer and its weight.
    pending: VecDeque<(usize, usize)>,
    weight: usize,
}

impl WorkerPool {
    pub fn new(locations: &Locations, candidate: Option<&Path>) -> Result<Self> {
        candidate
            .into_iter()
            .try_for_each(|file| Replayer::check_candidate(locations, file))?;
        let warned = Warned::default();
        let open = |_| {
            spawn_worker(
                locations.clone(),
                candidate.map(Path::to_owned),
                warned.clone(),
            )
        };
        let count = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MAX_WORKERS);
        Ok(Self {
            replayers: (0..count).map(open).collect::<Result<_>>()?,
            pending: VecDeque::new(),
            weight: 0,
        })
    }

    // A replayer that has gone is noticed when its result is due.
    pub fn submit(&mut self, call: PastCall, recorded: Option<Recorded>) {
        let replayer = self.replayer_of(&call.session);
        let weight = BYTES_PER_CALL
            + size_of_text(&call.action)
            + call.input.as_ref().map_or(0, String::len);
        self.pending.push_back((replayer, weight));
        self.weight += weight;
        let _ = self.replayers[replayer]
            .0
            .send(Job::Replay(Box::new(call), recorded.map(Box::new)));
    }

    /// Gives a session a label that came from a call's output.
    pub fn label(&self, runtime: Runtime, session: &str, label: Label, step: Step) {
        let (jobs, _) = &self.replayers[self.replayer_of(session)];
        let _ = jobs.send(Job::Label(runtime, session.to_owned(), label, step));
    }

    fn replayer_of(&self, session: &str) -> usize {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(session) as usize % self.replayers.len()
    }

    pub fn forget_sessions(&self) {
        for (jobs, _) in &self.replayers {
            let _ = jobs.send(Job::ForgetSessions);
        }
    }

    pub fn is_full(&self) -> bool {
        self.weight > READ_AHEAD
    }

    /// Waits for the oldest call that is out, if there is one.
    pub fn next_result(&mut self) -> Result<Option<Finished>> {
        let Some((replayer, weight)) = self.pending.pop_front() else {
            return Ok(None);
        };
        self.weight -= weight;
        self.replayers[replayer]
            .1
            .recv()
            .map(Some)
            .context("a thread that judges calls has stopped")
    }
}

fn spawn_worker(
    locations: Locations,
    candidate: Option<PathBuf>,
    warned: Warned,
) -> Result<(Sender<Job>, Receiver<Finished>)> {
    let (jobs, inbox) = mpsc::channel();
    let (outbox, results) = mpsc::channel();
    worker::large_stack_thread().spawn(move || {
        let mut replayer = Replayer::new(locations, candidate, warned);
        for job in inbox {
            match job {
                Job::ForgetSessions => replayer.forget_sessions(),
                Job::Label(runtime, session, label, step) => {
                    replayer.label(runtime, session, label, step)
                }
                Job::Replay(call, recorded) => {
                    let replayed = replayer.replay(&call, recorded.as_deref());
                    let _ = outbox.send((call, replayed));
                }
            }
        }
    })?;
    Ok((jobs, results))
}

fn size_of_text(action: &Action) -> usize {
    match action {
        Action::Change { changes } => changes
            .iter()
            .filter_map(|it| it.content.as_ref())
            .map(String::len)
            .sum(),
        _ => action.to_string().len(),
    }
}
