//! What happened on one machine within the period. Nothing here is escaped.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::policy::{Exception, Layer, Lifting, Policy};
use interlock_core::text::shorten;
use interlock_core::{
    Contradiction, Decided, Exposure, Handling, Outcome, Receipt, ReceiptId, Runtime, Verdict,
    Witness,
};
use interlock_store::Gap;
use jiff::Timestamp;
use serde::Serialize;

use crate::commands::explain;
use crate::commands::history::WithOutcome;
use crate::exported::status::{AgentStatus, MachineStatus};
use crate::tally::{Counts, Treatment};

const MAX_ACTION_LENGTH: usize = 300;

#[derive(Default, Serialize)]
pub struct Events {
    pub calls: BTreeMap<Runtime, Counts>,
    pub checkpoints: u64,
    pub statuses: u64,
    /// The longest time without a status.
    pub longest_silence: Option<Span>,
    pub last_status: Option<Timestamp>,
    /// As its last status has them.
    pub agents: Vec<AgentStatus>,
    /// Why it was not guarded, with the first and the last status that said so.
    pub unguarded: BTreeMap<String, Span>,
    pub approvals: Vec<Approval>,
    pub exceptions: Vec<ExceptionSeen>,
    /// The built-in rules whose verdict the user had lowered.
    pub lowered: BTreeSet<String>,
    /// How many calls each lifted rule would otherwise have objected to.
    pub lifted_matches: BTreeMap<String, u64>,
    /// The receipts of approvals taken back, of changes to the policy, and of installs.
    pub changes: Vec<Receipt>,
    pub contradictions: Vec<Contradicting>,
    pub secrets_exposed: Vec<Exposed>,
    pub gaps: Vec<Gap>,
    /// When its calls were judged by each policy.
    pub policies: BTreeMap<String, Span>,
    #[serde(skip)]
    status_times: BTreeSet<Timestamp>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Span {
    pub first: Timestamp,
    pub last: Timestamp,
}

#[derive(Serialize)]
pub struct Approval {
    /// The decision of the call that ran.
    pub receipt: ReceiptId,
    pub time: Timestamp,
    pub action: String,
    pub rules: BTreeSet<String>,
    pub witness: Evidence,
    /// The receipt of the approving, for one given with `interlock approve`.
    pub approval: Option<ReceiptId>,
}

/// What shows that a person agreed.
#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    Terminal,
    Dialog,
    Caller,
    None,
}

#[derive(Serialize)]
pub struct ExceptionSeen {
    pub layer: Layer,
    pub exception: Exception,
    /// The first and the last status or call that had it in force.
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Serialize)]
pub struct Contradicting {
    pub receipt: ReceiptId,
    pub time: Timestamp,
    pub runtime: Runtime,
    pub contradiction: Contradiction,
    pub action: String,
}

#[derive(Serialize)]
pub struct Exposed {
    pub receipt: ReceiptId,
    pub time: Timestamp,
    pub runtime: Runtime,
    /// Which they were, without their values.
    pub secrets: String,
}

impl Span {
    pub fn at(time: Timestamp) -> Self {
        Self {
            first: time,
            last: time,
        }
    }

    pub fn cover(&mut self, time: Timestamp) {
        self.first = self.first.min(time);
        self.last = self.last.max(time);
    }
}

impl Events {
    pub fn add_decision(&mut self, call: &WithOutcome, decided: &Decided) {
        let receipt = &call.record.receipt;
        let action = || shorten(&explain::action_of(decided), MAX_ACTION_LENGTH);
        if call.contradiction.is_some() {
            self.add_contradiction(receipt, decided.runtime, call.contradiction, &action());
        }
        let span = self.policies.entry(decided.policy.clone());
        span.or_insert(Span::at(receipt.time)).cover(receipt.time);
        if decided.probe {
            return;
        }
        self.calls
            .entry(decided.runtime)
            .or_default()
            .add(Treatment::of(decided));
        self.add_exposure(receipt, decided.runtime, call.secrets.as_ref());
        let lifted = decided
            .decision
            .matches
            .iter()
            .filter(|it| it.verdict.is_pass());
        for rule in BTreeSet::from_iter(lifted.map(|found| &found.rule)) {
            *self.lifted_matches.entry(rule.clone()).or_default() += 1;
        }

        let has_run = matches!(call.outcome, Some(Outcome::Ran | Outcome::Failed));
        // After a yes at its own prompt, the gateway names the decision that asked as the approval.
        let given = decided.approval.as_ref().filter(|it| it.receipt != it.held);
        let witness = match call.witness {
            _ if given.is_some() => Evidence::Terminal,
            Some(Witness::Dialog) => Evidence::Dialog,
            Some(Witness::Caller) => Evidence::Caller,
            None if decided.approval.is_some() => Evidence::Caller,
            None if has_run && decided.answer.verdict == Verdict::Ask => Evidence::None,
            None => return,
        };
        self.approvals.push(Approval {
            receipt: receipt.id.clone(),
            time: receipt.time,
            action: action(),
            rules: decided
                .decision
                .objections()
                .map(|it| it.rule.clone())
                .collect(),
            witness,
            approval: given.map(|it| it.receipt.clone()),
        });
    }

    pub fn add_contradiction(
        &mut self,
        receipt: &Receipt,
        runtime: Runtime,
        contradiction: Option<Contradiction>,
        action: &str,
    ) {
        self.contradictions
            .extend(contradiction.map(|contradiction| Contradicting {
                receipt: receipt.id.clone(),
                time: receipt.time,
                runtime,
                contradiction,
                action: shorten(action, MAX_ACTION_LENGTH),
            }));
    }

    pub fn add_exposure(
        &mut self,
        receipt: &Receipt,
        runtime: Runtime,
        secrets: Option<&Exposure>,
    ) {
        if let Some(secrets) = secrets
            && secrets.handling == Handling::Exposed
        {
            self.secrets_exposed.push(Exposed {
                receipt: receipt.id.clone(),
                time: receipt.time,
                runtime,
                secrets: secrets.which().unwrap_or_else(|| secrets.titles()),
            });
        }
    }

    pub fn add_status(&mut self, status: MachineStatus) {
        let time = status.time;
        for weakness in status.weaknesses() {
            self.unguarded
                .entry(weakness)
                .or_insert(Span::at(time))
                .cover(time);
        }
        self.status_times.insert(time);
        if self.status_times.last() == Some(&time) {
            self.agents = status.present_agents().cloned().collect();
        }
        self.lowered.extend(status.policy.lowered);
        for found in status.policy.exceptions {
            self.add_exception(found.layer, found.exception, Span::at(time));
        }
    }

    /// A status knows nothing of projects' policies, and a period may have no status.
    pub fn add_policy(&mut self, policy: &Policy, used: Span) {
        for (layer, exception) in policy.exceptions() {
            if !exception.has_expired(used.first) {
                let last = used.last.min(exception.expires.unwrap_or(used.last));
                self.add_exception(layer, exception.clone(), Span { last, ..used });
            }
        }
        for lifted in policy.lifted(used.first) {
            if lifted.by == Lifting::Verdict && lifted.source.layer != Layer::Managed {
                self.lowered.insert(lifted.rule.id.clone());
            }
        }
    }

    fn add_exception(&mut self, layer: Layer, exception: Exception, span: Span) {
        let mut seen = self.exceptions.iter_mut();
        match seen.find(|it| it.layer == layer && it.exception == exception) {
            Some(seen) => {
                seen.span.cover(span.first);
                seen.span.cover(span.last);
            }
            None => self.exceptions.push(ExceptionSeen {
                layer,
                exception,
                span,
            }),
        }
    }

    /// `start` is None for a period that starts with the record.
    pub fn finished(mut self, start: Option<Timestamp>, end: Timestamp) -> Self {
        self.statuses = self.status_times.len() as u64;
        self.last_status = self.status_times.last().copied();
        let first_call = self.policies.values().map(|span| span.first).min();
        let mut times = self.status_times.clone();
        times.extend(start.or(first_call));
        times.insert(end);
        let pairs = times.iter().zip(times.iter().skip(1));
        self.longest_silence = pairs
            .map(|(first, last)| Span {
                first: *first,
                last: *last,
            })
            .max_by_key(|span| span.first.duration_until(span.last));
        self.approvals.sort_by_key(|it| it.time);
        self.contradictions.sort_by_key(|it| it.time);
        self
    }
}
