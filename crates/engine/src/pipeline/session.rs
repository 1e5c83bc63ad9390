//! One session's state on disk, and what stands in for it when it cannot be read or written.

use std::collections::BTreeSet;
use std::path::PathBuf;

use interlock_agents::NO_SESSION;
use interlock_core::text::escape;
use interlock_core::{
    CallIdentity, Decided, Entry, Event, Label, Lifecycle, Phase, ReceiptId, Session, Step,
    VariantArray,
};
use interlock_store::{Ledger, Locations, Marker, Markers, Sessions};
use jiff::Timestamp;
use serde_json::json;

use super::request::Request;
use super::{Response, given_folders};
use crate::evaluate::{AnsweredCall, Evaluation, remember};
use crate::project;

/// How far back the ledger is read for a session whose own file is of no use.
const RECEIPTS_SEARCHED: usize = 10_000;

pub struct OpenSession<'a> {
    sessions: Sessions,
    markers: Markers,
    ledger: Ledger,
    event: &'a Event,
    key: String,
    pub state: Session,
    condition: Condition,
    /// What this call gave the session, and could not store.
    unstored_labels: Vec<Label>,
}

enum Condition {
    Sound,
    /// The session may have done things that are not in `state`, for this reason.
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

impl<'a> OpenSession<'a> {
    /// Loads the session, and pins its folders if this is its first event.
    pub fn open(locations: &Locations, event: &'a Event) -> Self {
        let starts = if event.roots.is_empty() {
            event.cwd.as_slice()
        } else {
            &event.roots
        };
        let own_roots = || {
            starts
                .iter()
                .map(|start| project::widen(start, &locations.home))
                .collect::<Vec<PathBuf>>()
        };
        let mut session = Self {
            sessions: locations.data.sessions(),
            markers: locations.data.markers(),
            ledger: locations.data.ledger(),
            event,
            key: if event.session == NO_SESSION {
                key_without_session(&own_roots())
            } else {
                event.session.clone()
            },
            state: Session::default(),
            condition: Condition::Sound,
            unstored_labels: Vec::new(),
        };
        let given_folders = |start: Option<&PathBuf>| match start {
            Some(start) => given_folders::at_start(locations, event.runtime, start),
            None => BTreeSet::new(),
        };
        session.load();
        if session.state.roots.is_empty() {
            let roots = session
                .recorded_project()
                .map_or_else(own_roots, |project| vec![project]);
            let start = starts.first().filter(|it| Some(*it) != roots.first());
            let folders = given_folders(starts.first());
            session.change(|state| {
                if state.roots.is_empty() {
                    state.roots.clone_from(&roots);
                    state.start = start.cloned();
                    state.folders.clone_from(&folders);
                }
            });
        } else if event.phase == Phase::Lifecycle(Lifecycle::SessionStart) {
            // It is resumed, perhaps with more folders. Its working folder may be the model's choice.
            let Session { start, roots, .. } = &session.state;
            let folders = given_folders(start.as_ref().or(roots.first()));
            session.change(|state| state.folders.extend(folders.iter().cloned()));
        }
        log::debug!(
            "session {} is pinned to {:?}",
            session.key,
            session.state.roots
        );
        session
    }

    fn load(&mut self) {
        match self.sessions.load(self.event.runtime, &self.key) {
            Ok(state) => self.state = state,
            Err(error) => {
                self.condition = Condition::Doubtful(Problem::Unreadable(error.to_string()));
                return;
            }
        }
        if self.markers.contains(self.behind()) {
            self.condition = Condition::Doubtful(Problem::Behind(
                "an earlier change to it was not stored".to_owned(),
            ));
        }
    }

    /// Stands in for the pinned folder of a session whose file is of no use.
    fn recorded_project(&self) -> Option<PathBuf> {
        let Condition::Doubtful(_) = self.condition else {
            return None;
        };
        let (_, oldest) = self.receipts().pop()?;
        oldest.project
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// Stores a change, if it changes anything. Most calls change nothing, and take no lock.
    pub fn change(&mut self, change: impl Fn(&mut Session)) {
        let before = self.state.clone();
        change(&mut self.state);
        if self.state == before {
            return;
        }
        let is_gained = |label: &Label| {
            self.state.labels.get(label) != before.labels.get(label)
                || (*label == Label::Sensitive && self.state.secret_copies != before.secret_copies)
        };
        let gained: Vec<Label> = Label::VARIANTS.iter().copied().filter(is_gained).collect();
        if !matches!(
            self.condition,
            Condition::Sound
                | Condition::Rebuilt {
                    is_stored: true,
                    ..
                }
        ) {
            self.unstored_labels.extend(gained);
            return;
        }
        let updated = self
            .sessions
            .update(self.event.runtime, &self.key, |latest| {
                change(latest);
                self.state.clone_from(latest);
            });
        if let Err(error) = updated {
            self.mark_behind();
            self.unstored_labels.extend(gained);
            self.condition = Condition::Doubtful(Problem::Behind(error.to_string()));
        }
    }

    /// Stores what an answered call changes, and warns if the session cannot be relied on.
    pub fn remember(
        &mut self,
        request: &Request,
        call: &CallIdentity<'_>,
        evaluation: &Evaluation,
        response: &mut Response,
    ) {
        let answered = AnsweredCall {
            receipt: &request.receipt,
            time: request.time,
            call: *call,
            analysis: &evaluation.analysis,
            decision: &evaluation.decision,
            answer: response.reply.verdict,
        };
        let settings = request.settings();
        let renewal = request.pipeline.caller.label_renewal();
        let is_fresh = |step: &Step| {
            renewal.is_some_and(|renewal| request.time.duration_since(step.time) < renewal)
        };
        self.change(|state| {
            let untrusted = state.labels.get(&Label::Untrusted).cloned();
            remember(state, &answered, &settings);
            if let Some(step) = untrusted.filter(is_fresh) {
                state.labels.insert(Label::Untrusted, step);
            }
        });
        self.mark_unstored_labels();
        if let Some(warning) = self.warning() {
            response.warn(warning);
        }
    }

    /// Gives the session a label that no decision's receipt holds.
    pub fn label(&mut self, label: Label, step: &Step) {
        self.change(|session| drop(session.labels.insert(label, step.clone())));
        self.mark_unstored_labels();
    }

    /// Ends any doubt from what can be read: the stored state, the session's receipts and its
    /// markers.
    ///
    /// If the stored state is lost it assumes both labels, since receipts can be missing too.
    pub fn repair_if_doubtful(&mut self, request: &Request) {
        // Where no marker can be stored, an earlier change may have been lost without a trace.
        if matches!(self.condition, Condition::Sound) && !self.markers.seem_writable() {
            let cause = "a change to it could be lost unseen".to_owned();
            self.condition = Condition::Doubtful(Problem::Behind(cause));
        }
        let Condition::Doubtful(problem) = &self.condition else {
            return;
        };
        let Session {
            roots,
            start,
            folders,
            approved_folders,
            secret_copies,
            tripped,
            hosts,
            labels,
            ..
        } = self.state.clone();
        let mut session = Session {
            roots,
            start,
            folders,
            approved_folders,
            secret_copies,
            tripped,
            hosts,
            ..Session::default()
        };
        for ((receipt, time), decided) in self.receipts().iter().rev() {
            let Some(call) = CallIdentity::of_receipt(decided) else {
                continue;
            };
            let Decided {
                analysis,
                decision,
                answer,
                ..
            } = decided;
            let answered = AnsweredCall {
                receipt,
                time: *time,
                call,
                analysis,
                decision,
                answer: answer.verdict,
            };
            remember(&mut session, &answered, &request.settings());
        }
        let unknown = Step {
            receipt: request.receipt.clone(),
            time: request.time,
            what: "lost its record of what it had touched".to_owned(),
        };
        let is_assumed = |label: &&Label| {
            matches!(problem, Problem::Unreadable(_))
                || self.markers.contains(self.unstored(**label))
        };
        let assumed: Vec<Label> = Label::VARIANTS.iter().filter(is_assumed).copied().collect();
        for (label, step) in labels
            .into_iter()
            .chain(assumed.iter().map(|label| (*label, unknown.clone())))
        {
            if session
                .labels
                .get(&label)
                .is_none_or(|replayed| replayed.time < step.time)
            {
                session.labels.insert(label, step);
            }
        }

        let restored = self
            .sessions
            .restore(self.event.runtime, &self.key, session.clone());
        if restored.is_ok() {
            self.markers.remove(self.behind());
            for label in assumed {
                self.markers.remove(self.unstored(label));
            }
        }
        self.condition = Condition::Rebuilt {
            problem: problem.clone(),
            is_stored: restored.is_ok(),
        };
        self.state = session;
    }

    /// Tells later calls that the stored session lacks something that the receipts have.
    fn mark_behind(&self) {
        self.markers.insert(self.behind());
    }

    /// Keeps a label that may reach neither the session's file nor a receipt. A full disk takes an
    /// empty marker.
    fn mark_unstored_labels(&self) {
        for label in &self.unstored_labels {
            self.markers.insert(self.unstored(*label));
            self.mark_behind();
        }
    }

    fn warning(&self) -> Option<String> {
        let (Condition::Doubtful(problem) | Condition::Rebuilt { problem, .. }) = &self.condition
        else {
            return None;
        };
        let (consequence, cause) = match problem {
            Problem::Unreadable(cause) => ("it counts as having touched a secret", cause),
            Problem::Behind(cause) => ("calls are judged by what can still be read of it", cause),
        };
        Some(format!(
            "this session's state is unreliable, so {consequence}: {}",
            escape(cause)
        ))
    }

    /// Newest first.
    fn receipts(&self) -> Vec<((ReceiptId, Timestamp), Decided)> {
        let mut own = Vec::new();
        for record in self.ledger.newest_first().take(RECEIPTS_SEARCHED).flatten() {
            let receipt = record.receipt;
            if let Entry::Decision(decided) = receipt.entry
                && decided.runtime == self.event.runtime
                && decided.session == self.event.session
            {
                own.push(((receipt.id, receipt.time), *decided));
            }
        }
        own
    }

    fn behind(&self) -> Marker<'_> {
        Marker::SessionBehind(self.event.runtime, &self.key)
    }

    fn unstored(&self, label: Label) -> Marker<'_> {
        Marker::UnstoredLabel(self.event.runtime, &self.key, label)
    }
}

/// Events that name no session must not all be pinned to the first project that one came from.
fn key_without_session(roots: &[PathBuf]) -> String {
    let roots: Vec<String> = roots
        .iter()
        .map(|root| json!(root.to_string_lossy()).to_string())
        .collect();
    format!("{NO_SESSION} [{}]", roots.join(", "))
}
