//! What a session's calls add up to. Nothing here is escaped.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::rc::Rc;

use interlock_core::facts::{Payload, Place, Reach};
use interlock_core::text::slashed;
use interlock_core::{
    Decided, Effect, EffectKind, Entry, Exposure, Handling, Outcome, ReceiptId, Runtime, Verdict,
    Witness,
};
use interlock_effects::{OnConflict, UndoCalls, UndoRequest};
use interlock_engine::undo::Undo;
use interlock_engine::undo::history::PastCall;
use interlock_store::snapshots::format::{FileState, Role};
use interlock_store::{Gap, Locations};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::commands::explain;
use crate::commands::history::WithOutcome;
use crate::exported::Machine;
use crate::tally::{Counts, Treatment};

/// How long after its last receipt a session may still have made calls that were not stored.
const MAX_OUTAGE: SignedDuration = SignedDuration::from_hours(24);
const UNKNOWN_TARGET: &str = "(could not be known beforehand)";

#[derive(Default, Serialize)]
pub struct Activity {
    pub session: String,
    pub machine: Option<Machine>,
    pub runtimes: BTreeSet<Runtime>,
    pub models: BTreeSet<String>,
    pub client_versions: BTreeSet<String>,
    pub projects: BTreeSet<PathBuf>,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    #[serde(flatten)]
    pub counts: Counts,
    pub files_changed: Touches,
    pub secrets_used: Touches,
    pub secrets_exposed: Touches,
    pub secrets_masked: Touches,
    pub hosts: Touches,
    /// To remotes, databases, infrastructure and the like.
    pub other_changes: Touches,
    pub stopped: Vec<Call>,
    pub approved: Vec<Call>,
    /// The calls that ran although the policy objected, because it only observes.
    pub observed: Vec<Call>,
    pub contradictions: Vec<Call>,
    pub gaps: Vec<Gap>,
    /// The numbers of receipts that an export lacks.
    pub missing: Vec<RangeInclusive<u64>>,
    /// None for an export, since snapshots stay on their machine.
    pub undoable: Option<Vec<ReceiptId>>,
}

/// By target.
pub type Touches = BTreeMap<String, Touch>;

#[derive(Default, Serialize)]
pub struct Touch {
    pub how: BTreeSet<String>,
    pub receipts: Vec<ReceiptId>,
    /// The most that is known of any of those calls.
    pub certainty: Certainty,
}

/// Whether a foreseen effect took place.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Certainty {
    #[default]
    NoSignal,
    /// The call may have ended before it came that far.
    CallFailed,
    Reported,
}

#[derive(Serialize)]
pub struct Call {
    pub receipt: ReceiptId,
    pub time: Timestamp,
    pub action: String,
    pub rule: Option<String>,
    pub what: String,
}

/// What is known of whether a call ran.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    WentAhead(Certainty),
    Stopped(&'static str),
}

impl Activity {
    pub fn new(session: String, machine: Option<Machine>) -> Self {
        Self {
            session,
            machine,
            ..Self::default()
        }
    }

    pub fn may_have_run_at(&self, time: Timestamp) -> bool {
        Some(time) >= self.first
            && self
                .last
                .is_some_and(|last| last.duration_until(time) < MAX_OUTAGE)
    }

    pub fn add(&mut self, call: &WithOutcome) {
        let receipt = &call.record.receipt;
        self.first = Some(
            self.first
                .map_or(receipt.time, |first| first.min(receipt.time)),
        );
        self.last = self.last.max(Some(receipt.time));
        match &receipt.entry {
            Entry::Decision(decided) => {
                self.add_decision(call, decided);
                self.add_output(&receipt.id, call.secrets.as_ref());
            }
            // It has no decision here.
            Entry::Outcome(reported) => {
                self.runtimes.insert(reported.runtime);
                self.add_output(&receipt.id, reported.secrets.as_ref());
                if let Some(contradiction) = reported.contradiction {
                    self.contradictions.push(Call {
                        receipt: receipt.id.clone(),
                        time: receipt.time,
                        action: reported
                            .action
                            .as_ref()
                            .map(ToString::to_string)
                            .unwrap_or_default(),
                        rule: None,
                        what: contradiction.summary().to_owned(),
                    });
                }
            }
            _ => {}
        }
    }

    fn add_decision(&mut self, call: &WithOutcome, decided: &Decided) {
        let receipt = &call.record.receipt;
        let treatment = Treatment::of(decided);
        self.counts.add(treatment);
        self.runtimes.insert(decided.runtime);
        self.models.extend(decided.model.clone());
        self.client_versions.extend(decided.client_version.clone());
        self.projects.extend(decided.project.clone());

        let described = |what: &str| Call {
            receipt: receipt.id.clone(),
            time: receipt.time,
            action: explain::action_of(decided),
            rule: decided
                .decision
                .objections()
                .next()
                .map(|it| it.rule.clone()),
            what: what.to_owned(),
        };
        let certainty = match fate(call, decided) {
            Fate::WentAhead(certainty) => certainty,
            Fate::Stopped(how) => return self.stopped.push(described(how)),
        };
        if let Some(contradiction) = call.contradiction {
            self.contradictions.push(described(contradiction.summary()));
        } else if matches!(treatment, Treatment::WouldHold | Treatment::WouldDeny) {
            self.observed.push(described("not enforced"));
        } else if decided.decision.verdict == Verdict::Ask {
            self.approved.push(described(match call.witness {
                _ if decided.approval.is_some() => "approved",
                Some(Witness::Dialog) => "allowed at the agent's dialog",
                Some(Witness::Caller) => "allowed, says the caller",
                None => "ran with no witness",
            }));
        }
        for effect in decided.analysis.iter() {
            if let Some((touches, how)) = self.place_for(effect) {
                let target = effect.target.text().unwrap_or(UNKNOWN_TARGET);
                touch(touches, target, &how, &receipt.id, certainty);
            }
        }
    }

    fn place_for(&mut self, effect: &Effect) -> Option<(&mut Touches, String)> {
        let facts = &effect.facts;
        let touches = match effect.kind {
            EffectKind::Write | EffectKind::Delete if facts.place == Some(Place::Scratch) => {
                return None;
            }
            EffectKind::Delete if facts.moved == Some(true) => {
                return Some((&mut self.files_changed, "move".to_owned()));
            }
            EffectKind::Write | EffectKind::Delete | EffectKind::Discard => &mut self.files_changed,
            EffectKind::Use | EffectKind::Copy => &mut self.secrets_used,
            EffectKind::Show => &mut self.secrets_exposed,
            EffectKind::Fetch | EffectKind::Send => {
                let payload = facts.payload.filter(|payload| *payload != Payload::Text);
                let mut how = payload.map_or(effect.kind.to_string(), |it| format!("send {it}"));
                if facts.reach == Some(Reach::Loopback) {
                    how += " (loopback)";
                }
                return Some((&mut self.hosts, how));
            }
            EffectKind::Rewrite
            | EffectKind::Push
            | EffectKind::Destroy
            | EffectKind::Modify
            | EffectKind::Publish
            | EffectKind::Elevate
            | EffectKind::Persist
            | EffectKind::Attack
            | EffectKind::Bypass
            | EffectKind::Execute
            | EffectKind::Mcp => &mut self.other_changes,
            EffectKind::Read
            | EffectKind::Run
            | EffectKind::Session
            | EffectKind::Confine
            | EffectKind::Gap => return None,
        };
        Some((touches, effect.kind.to_string()))
    }

    fn add_output(&mut self, id: &ReceiptId, exposure: Option<&Exposure>) {
        let Some(exposure) = exposure else { return };
        let touches = match exposure.handling {
            Handling::Exposed => &mut self.secrets_exposed,
            Handling::Masked | Handling::Withheld => &mut self.secrets_masked,
        };
        let mut names: Vec<String> = exposure.found.iter().map(ToString::to_string).collect();
        if names.is_empty() {
            names.push(exposure.titles());
        }
        for name in names {
            touch(
                touches,
                &name,
                "in a tool's output",
                id,
                Certainty::Reported,
            );
        }
    }

    /// Snapshots know what really changed, also where no analysis could foresee it.
    pub fn add_snapshots(&mut self, locations: &Locations) {
        let mut undoable = Vec::new();
        for call in snapshots(&self.session, locations) {
            undoable.push(call.header.id.clone());
            for change in &call.changes.paths {
                let how = match (change.role, &change.after) {
                    (Role::Temp | Role::Git(_), _) | (_, FileState::Folder { .. }) => continue,
                    (_, FileState::Absent) => "delete",
                    _ => "write",
                };
                let path = slashed(&change.path);
                touch(
                    &mut self.files_changed,
                    &path,
                    how,
                    &call.header.id,
                    Certainty::Reported,
                );
            }
        }
        self.undoable = Some(undoable);
    }
}

/// The session's calls that `undo` could take back, oldest first.
pub fn snapshots(session: &str, locations: &Locations) -> Vec<Rc<PastCall>> {
    let request = UndoRequest {
        calls: UndoCalls::Session(session.to_owned()),
        folder: locations.home.clone(),
        paths: Vec::new(),
        on_conflict: OnConflict::Skip,
    };
    let mut calls = Undo::new(locations)
        .history(None)
        .select(&request)
        .unwrap_or_default();
    // The id may be only the start of another session's.
    calls.retain(|call| call.header.session.as_deref() == Some(session));
    calls
}

fn fate(call: &WithOutcome, decided: &Decided) -> Fate {
    match (
        call.outcome,
        decided.answer.verdict,
        decided.decision.verdict,
    ) {
        _ if call.contradiction.is_some() => Fate::WentAhead(Certainty::Reported),
        (_, Verdict::Deny, Verdict::Deny) => Fate::Stopped("denied"),
        (_, Verdict::Deny, _) => Fate::Stopped("held, and refused"),
        (Some(Outcome::Refused), ..) => Fate::Stopped("refused"),
        (Some(Outcome::Ran), ..) => Fate::WentAhead(Certainty::Reported),
        (Some(Outcome::Failed), ..) => Fate::WentAhead(Certainty::CallFailed),
        (None, Verdict::Ask, _) => Fate::Stopped("held, and never reported as run"),
        (None | Some(Outcome::ReportedComplete), ..) => Fate::WentAhead(Certainty::NoSignal),
    }
}

fn touch(touches: &mut Touches, target: &str, how: &str, id: &ReceiptId, certainty: Certainty) {
    let touch = touches.entry(target.to_owned()).or_default();
    touch.how.insert(how.to_owned());
    if !touch.receipts.contains(id) {
        touch.receipts.push(id.clone());
    }
    touch.certainty = touch.certainty.max(certainty);
}
