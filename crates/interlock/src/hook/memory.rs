//! One session's state on disk, and what stands in for it when it cannot be read or written.

use std::path::PathBuf;

use interlock_agents::NO_SESSION;
use interlock_core::policy::Settings;
use interlock_core::text::escape;
use interlock_core::{Decided, Entry, Event, Label, Receipt, ReceiptId, Session, Step, VariantArray};
use interlock_store::{Ledger, Sessions};
use jiff::Timestamp;

use crate::judge::{Answered, remember};
use crate::locations::Locations;
use crate::project;

/// How far back the ledger is read for a session whose own file is of no use.
const RECEIPTS_SEARCHED: usize = 10_000;

pub struct Memory<'a> {
    sessions: Sessions,
    ledger: Ledger,
    event: &'a Event,
    key: String,
    pub session: Session,
    state: State,
    /// What this call gave the session, and could not store.
    unstored_labels: Vec<Label>,
}

enum State {
    Sound,
    /// The session may have done things that are not in `session`, for this reason.
    Doubtful(Problem),
    /// It was pieced together again, after this problem.
    Rebuilt {
        problem: Problem,
        is_stored: bool,
    },
}

#[derive(Clone)]
enum Problem {
    /// What was stored is lost, and could have been anything.
    Unreadable(String),
    /// What was stored is there, and lacks later changes.
    Behind(String),
}

impl<'a> Memory<'a> {
    /// Loads the session, and pins its folders if this is its first event.
    pub fn open(locations: &Locations, event: &'a Event) -> Self {
        let starts = if event.roots.is_empty() { event.cwd.as_slice() } else { &event.roots };
        let roots = || starts.iter().map(|start| project::widen(start, &locations.home)).collect::<Vec<PathBuf>>();
        // Events that name no session must not all be pinned to the first project that one came from.
        let key =
            if event.session == NO_SESSION { format!("{NO_SESSION} {:?}", roots()) } else { event.session.clone() };
        let sessions = Sessions::new(&locations.data);
        let ledger = Ledger::new(&locations.data);
        let mut memory = Self {
            sessions,
            ledger,
            event,
            key,
            session: Session::default(),
            state: State::Sound,
            unstored_labels: Vec::new(),
        };

        match memory.sessions.load(event.runtime, &memory.key) {
            Ok(session) => memory.session = session,
            Err(error) => memory.state = State::Doubtful(Problem::Unreadable(error.to_string())),
        }
        if !memory.is_doubtful() && memory.sessions.contains_marker(&memory.behind_key()) {
            memory.state = State::Doubtful(Problem::Behind("an earlier change to it was not stored".to_owned()));
        }
        if memory.session.roots.is_empty() {
            let recorded = memory.is_doubtful().then(|| memory.receipts().pop()?.1.project).flatten();
            let roots = recorded.map_or_else(roots, |project| vec![project]);
            memory.change(|session| {
                if session.roots.is_empty() {
                    session.roots.clone_from(&roots);
                }
            });
        }
        memory
    }

    pub fn sessions(&self) -> Sessions {
        self.sessions.clone()
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_doubtful(&self) -> bool {
        matches!(self.state, State::Doubtful(_))
    }

    /// Stores a change, if it changes anything. Most calls change nothing, and take no lock.
    pub fn change(&mut self, change: impl Fn(&mut Session)) {
        let before = self.session.clone();
        change(&mut self.session);
        if self.session == before {
            return;
        }
        let is_gained = |label: &Label| {
            self.session.labels.get(label) != before.labels.get(label)
                || (*label == Label::Sensitive && self.session.secret_copies != before.secret_copies)
        };
        let gained: Vec<Label> = Label::VARIANTS.iter().copied().filter(is_gained).collect();
        if !matches!(self.state, State::Sound | State::Rebuilt { is_stored: true, .. }) {
            self.unstored_labels.extend(gained);
            return;
        }
        let updated = self.sessions.update(self.event.runtime, &self.key, |latest| {
            change(latest);
            self.session.clone_from(latest);
        });
        if let Err(error) = updated {
            self.session = Session { roots: std::mem::take(&mut self.session.roots), ..before };
            self.mark_behind();
            self.unstored_labels.extend(gained);
            self.state = State::Doubtful(Problem::Behind(error.to_string()));
        }
    }

    /// Gives the session a label that no decision's receipt holds.
    pub fn label(&mut self, label: Label, step: &Step) {
        self.change(|session| drop(session.labels.insert(label, step.clone())));
        self.mark_unstored_labels();
    }

    /// Ends any doubt from what can be read: the stored state, the session's receipts and its markers.
    ///
    /// If the stored state is lost it assumes both labels, since receipts can be missing too.
    pub fn settle(&mut self, settings: &Settings, receipt: &ReceiptId, time: Timestamp) {
        let State::Doubtful(problem) = &self.state else { return };
        let Session { roots, secret_copies, tripped, hosts, labels, .. } = self.session.clone();
        let mut session = Session { roots, secret_copies, tripped, hosts, ..Session::default() };
        for ((receipt, time), decided) in self.receipts().iter().rev() {
            let Decided { call_id, action: Some(action), analysis, decision, answer, .. } = decided else { continue };
            let call_id = call_id.as_deref();
            let call = Answered { receipt, time: *time, call_id, action, analysis, decision, answer: answer.verdict };
            remember(&mut session, &call, settings);
        }
        let unknown =
            Step { receipt: receipt.clone(), time, what: "lost its record of what it had touched".to_owned() };
        let is_assumed = |label: &&Label| {
            matches!(problem, Problem::Unreadable(_)) || self.sessions.contains_marker(&self.label_key(**label))
        };
        let assumed: Vec<Label> = Label::VARIANTS.iter().filter(is_assumed).copied().collect();
        for (label, step) in labels.into_iter().chain(assumed.iter().map(|label| (*label, unknown.clone()))) {
            if session.labels.get(&label).is_none_or(|replayed| replayed.time < step.time) {
                session.labels.insert(label, step);
            }
        }

        let restored = self.sessions.restore(self.event.runtime, &self.key, session.clone());
        if restored.is_ok() {
            self.sessions.remove_marker(&self.behind_key());
            for label in assumed {
                self.sessions.remove_marker(&self.label_key(label));
            }
        }
        self.state = State::Rebuilt { problem: problem.clone(), is_stored: restored.is_ok() };
        self.session = session;
    }

    /// Tells later calls that the stored session lacks something that the receipts have.
    pub fn mark_behind(&self) {
        self.sessions.insert_marker(&self.behind_key());
    }

    /// Keeps a label that may reach neither the session's file nor a receipt. A full disk takes an empty marker.
    pub fn mark_unstored_labels(&self) {
        for label in &self.unstored_labels {
            self.sessions.insert_marker(&self.label_key(*label));
            self.mark_behind();
        }
    }

    pub fn warning(&self) -> Option<String> {
        let (State::Doubtful(problem) | State::Rebuilt { problem, .. }) = &self.state else { return None };
        let (consequence, cause) = match problem {
            Problem::Unreadable(cause) => ("it counts as having touched a secret", cause),
            Problem::Behind(cause) => ("calls are judged by what can still be read of it", cause),
        };
        Some(format!("this session's state is unreliable, so {consequence}: {}", escape(cause)))
    }

    /// Newest first.
    fn receipts(&self) -> Vec<((ReceiptId, Timestamp), Decided)> {
        let own = |Receipt { id, time, entry, .. }| match entry {
            Entry::Decision(decided)
                if (decided.runtime, &decided.session) == (self.event.runtime, &self.event.session) =>
            {
                Some(((id, time), *decided))
            }
            _ => None,
        };
        self.ledger.newest_first().take(RECEIPTS_SEARCHED).flatten().filter_map(|record| own(record.receipt)).collect()
    }

    fn label_key(&self, label: Label) -> String {
        format!("{label}\n{}", self.behind_key())
    }

    /// A marker needs no lock, and lies in another folder.
    fn behind_key(&self) -> String {
        format!("behind\n{}\n{}", self.event.runtime, self.key)
    }
}
