//! Judges past calls as the hook would have, with their sessions in memory.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use interlock_agents::transcript::PastCall;
use interlock_core::mask::MASK;
use interlock_core::stakes::Coverage;
use interlock_core::{
    Action, CallIdentity, Decision, EffectKind, Label, ReceiptId, Runtime, Session, Step, Threat,
    Verdict,
};
use interlock_engine::confine::Wrapping;
use interlock_engine::evaluate::Keeper;
use interlock_engine::evaluate::{
    AnsweredCall, Call, Evaluation, ToolListing, evaluate, remember, remember_that_it_ran,
};
use interlock_engine::machine::Machine;
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::{project, workspace};
use interlock_os::worker;
use interlock_store::Locations;
use jiff::Timestamp;

use super::tracking::{TrackingHost, Unknown};
use crate::commands::options::ensure_exists;
use crate::output::warn;

// These bound the memory. Only the ledger has more than one session open.
const MAX_SESSIONS: usize = 2000;
const MAX_PROJECTS: usize = 16;
const CALLS_PER_CACHE: u32 = 2000;

/// The warnings that any replayer has given.
pub type Warned = Arc<Mutex<BTreeSet<String>>>;

pub struct Replayer {
    locations: Locations,
    candidate: Option<PathBuf>,
    sessions: HashMap<(Runtime, String), Run>,
    /// By a session's roots and its added folders.
    caches: HashMap<[Vec<PathBuf>; 2], ProjectCache>,
    warned: Warned,
}

/// Each policy has a session of its own, since a call that one denies leaves no trace there.
struct Run {
    current: Session,
    candidate: Session,
    latest: Timestamp,
}

/// A project's policies, and what has been learnt of its files.
struct ProjectCache {
    current: Policies,
    candidate: Option<Policies>,
    machine: Machine,
    /// Only if the candidate names other folders.
    candidate_machine: Option<Machine>,
    exists: bool,
    calls: u32,
}

/// What a receipt holds of how its call was judged.
pub struct Recorded {
    pub decision: Decision,
    pub folders: Vec<PathBuf>,
    pub listing: ToolListing,
    pub threats: Vec<Threat>,
    pub snapshot: Option<Coverage>,
    pub wrapping: Option<Wrapping>,
}

pub struct Replayed {
    pub decision: Decision,
    /// What it is compared with: the current policy's if there is a candidate, or else the recorded
    /// one.
    pub before: Option<Decision>,
    pub unknown: BTreeSet<Unknown>,
    pub project: Option<PathBuf>,
}

impl Replayer {
    pub fn check_candidate(locations: &Locations, file: &Path) -> Result<()> {
        // Any other cause, such as a loop of links, is named by the loader.
        ensure_exists(file)?;
        let problems = Policies::with_user_file(locations, file, &[], Copies::Leave).problems;
        if let Some(problem) = problems.iter().find(|problem| problem.file == file) {
            bail!("{}", problem.error);
        }
        Ok(())
    }

    pub fn new(locations: Locations, candidate: Option<PathBuf>, warned: Warned) -> Self {
        Self {
            locations,
            candidate,
            sessions: HashMap::new(),
            caches: HashMap::new(),
            warned,
        }
    }

    pub fn forget_sessions(&mut self) {
        self.sessions.clear();
    }

    pub fn label(&mut self, runtime: Runtime, session: String, label: Label, step: Step) {
        if let Some(run) = self.sessions.get_mut(&(runtime, session)) {
            run.current.labels.insert(label, step.clone());
            run.candidate.labels.insert(label, step);
        }
    }

    pub fn replay(&mut self, past: &PastCall, recorded: Option<&Recorded>) -> Replayed {
        let key = (past.runtime, past.session.clone());
        let mut run = self
            .sessions
            .remove(&key)
            .unwrap_or_else(|| self.start(past));
        let roots = run.current.roots.clone();
        let added = recorded.map(|it| it.folders.clone()).unwrap_or_default();
        let cache_key = [roots.clone(), added];
        let mut cache = self
            .caches
            .remove(&cache_key)
            .unwrap_or_else(|| self.load_project(&cache_key));

        let project = project::of_call(&roots, past.cwd.as_deref(), &self.locations.home);
        let call = Call {
            tool: past.tool.as_deref(),
            input: past.input.as_deref(),
            listing: recorded.map(|recorded| &recorded.listing),
            recorded_threats: recorded.map_or(&[], |recorded| &recorded.threats),
            keeper: recorded.and_then(|recorded| Some(recorded.snapshot.as_ref()? as &dyn Keeper)),
            wrapping: recorded.and_then(|recorded| recorded.wrapping),
            ..Call::new(&past.action, past.cwd.as_deref(), project, past.time)
        };
        let mut unknown = BTreeSet::new();
        if !cache.exists {
            unknown.insert(Unknown::Folder);
        }
        if recorded.is_some() && is_incomplete(&past.action) {
            unknown.insert(Unknown::Withheld);
        }
        let mut decide = |session, policies, machine| {
            decide(past, &call, session, policies, machine, &mut unknown)
        };
        let current = decide(&mut run.current, &cache.current, &cache.machine);
        let candidate_machine = cache.candidate_machine.as_ref().unwrap_or(&cache.machine);
        let (decision, before) = match &cache.candidate {
            Some(policies) => (
                decide(&mut run.candidate, policies, candidate_machine),
                Some(current),
            ),
            None => (current, recorded.map(|recorded| recorded.decision.clone())),
        };
        let project = project.map(ToOwned::to_owned);

        cache.calls += 1;
        if cache.calls < CALLS_PER_CACHE
            && cache.machine.is_reusable()
            && candidate_machine.is_reusable()
        {
            self.caches.insert(cache_key, cache);
        }
        self.sessions.insert(
            key,
            Run {
                latest: past.time,
                ..run
            },
        );
        Replayed {
            decision,
            before,
            unknown,
            project,
        }
    }

    fn start(&mut self, past: &PastCall) -> Run {
        if self.sessions.len() >= MAX_SESSIONS {
            let idlest = self
                .sessions
                .iter()
                .min_by_key(|(_, run)| run.latest)
                .map(|(key, _)| key.clone());
            idlest.and_then(|key| self.sessions.remove(&key));
        }
        let roots = past
            .start
            .iter()
            .map(|start| project::widen(start, &self.locations.home))
            .collect();
        let session = Session {
            roots,
            ..Session::default()
        };
        Run {
            current: session.clone(),
            candidate: session,
            latest: past.time,
        }
    }

    fn load_project(&mut self, [roots, added]: &[Vec<PathBuf>; 2]) -> ProjectCache {
        if self.caches.len() >= MAX_PROJECTS {
            self.caches.clear();
        }
        let locations = &self.locations;
        let current = Policies::load(locations, roots, Copies::Leave);
        for problem in &current.problems {
            let is_new = worker::locked(&self.warned).insert(problem.to_string());
            if is_new {
                warn(problem);
            }
        }
        let with = |file: &PathBuf| Policies::with_user_file(locations, file, roots, Copies::Leave);
        let candidate = self.candidate.as_ref().map(with);
        let folders = |it: &Policies| workspace::folders(roots, added, &it.policy, &locations.home);
        let own = folders(&current);
        let machine = Machine::new(locations, &own);
        let other = candidate
            .as_ref()
            .map(folders)
            .filter(|other| *other != own);
        ProjectCache {
            current,
            candidate,
            machine,
            candidate_machine: other.map(|other| Machine::new(locations, &other)),
            exists: roots.iter().any(|root| root.is_dir()),
            calls: 0,
        }
    }
}

/// As if the policy were enforced, and a person had approved whatever it held: the work did go on.
fn decide(
    past: &PastCall,
    call: &Call<'_>,
    session: &mut Session,
    policies: &Policies,
    machine: &Machine,
    unknown: &mut BTreeSet<Unknown>,
) -> Decision {
    machine.renew_budget();
    let tracking = TrackingHost::new(machine);
    let Evaluation {
        analysis, decision, ..
    } = worker::caught(|| evaluate(call, session, policies, &tracking))
        .unwrap_or_else(|failure| Evaluation::from(&failure));
    unknown.extend(tracking.into_unknown());
    // Which branch a push or a rebase meant is told by the one that is checked out.
    if analysis
        .iter()
        .any(|effect| effect.kind == EffectKind::Rewrite)
    {
        unknown.insert(Unknown::GitState);
    }

    let identity = CallIdentity {
        runtime: past.runtime,
        session: &past.session,
        id: Some(&past.identity),
        tool: call.tool,
        cwd: call.cwd,
        action: call.action,
    };
    let answered = AnsweredCall {
        receipt: &ReceiptId::from_bits(0),
        time: call.time,
        call: identity,
        analysis: &analysis,
        decision: &decision,
        answer: decision.verdict,
    };
    remember(session, &answered, &policies.policy.settings());
    if decision.verdict == Verdict::Ask {
        remember_that_it_ran(session, &identity);
    }
    decision
}

/// Whether a receipt's action may lack something that the hook saw.
fn is_incomplete(action: &Action) -> bool {
    matches!(action, Action::Change { .. } | Action::Patch { .. })
        || action.to_string().contains(MASK)
}
