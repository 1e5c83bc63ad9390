//! What the evidence shows. It is worked out from the bundle's own copy, so that nothing is claimed
//! which the bundle lacks. Nothing here is escaped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use interlock_core::policy::{Exception, Layer};
use interlock_core::text::{sha256_hex, shorten};
use interlock_core::{
    Contradiction, Decided, Entry, Handling, Outcome, Receipt, ReceiptId, Runtime, Verdict, Witness,
};
use interlock_store::{ArchivedPolicy, Gap};
use jiff::Timestamp;
use serde::Serialize;

use super::Period;
use super::evidence::Omissions;
use crate::commands::explain;
use crate::commands::history::{EarlierDecisions, WithOutcome};
use crate::commands::verify::exported::Checked;
use crate::exported::history::Histories;
use crate::exported::status::{AgentStatus, MachineStatus};
use crate::exported::{ExportedArgs, Item};
use crate::tally::{Counts, Treatment};

const VERSION: u32 = 1;
const MAX_ACTION_LENGTH: usize = 300;

#[derive(Serialize)]
pub struct Findings {
    version: u32,
    pub written: Timestamp,
    #[serde(flatten)]
    pub period: Period,
    pub machines: Vec<MachineFindings>,
    /// By the digest that decisions name.
    pub policies: BTreeMap<String, PolicyInForce>,
    /// Lines and files of the source that could not be read.
    pub unreadable: u64,
}

#[derive(Serialize)]
pub struct MachineFindings {
    #[serde(flatten)]
    pub chain: Checked,
    #[serde(flatten)]
    pub events: Events,
}

/// One machine's, within the period.
#[derive(Default, Serialize)]
pub struct Events {
    pub calls: BTreeMap<Runtime, Counts>,
    pub checkpoints: u64,
    pub statuses: u64,
    /// The longest time between two statuses.
    pub longest_silence: Option<Span>,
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
    pub secrets_exposed: u64,
    pub gaps: Vec<Gap>,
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
    /// The first and the last status that had it in force.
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

#[derive(Default, Serialize)]
pub struct PolicyInForce {
    pub calls: u64,
    #[serde(flatten)]
    pub span: Option<Span>,
    /// The version of interlock whose built-in rules applied. None if the record lacks the policy.
    pub release: Option<String>,
    pub files: Vec<PolicyFile>,
}

#[derive(Serialize)]
pub struct PolicyFile {
    pub layer: Layer,
    pub file: String,
    pub sha256: String,
    /// The name of its copy in `policies/`.
    pub copy: String,
    /// False if something in the copy is masked or cut.
    pub exact: bool,
    #[serde(skip)]
    text: String,
}

impl Span {
    fn at(time: Timestamp) -> Self {
        Self {
            first: time,
            last: time,
        }
    }

    fn cover(&mut self, time: Timestamp) {
        self.first = self.first.min(time);
        self.last = self.last.max(time);
    }
}

impl Findings {
    /// `own_damage` is what `verify` found in this account's own data folder.
    pub fn of(
        evidence: &Path,
        period: Period,
        omissions: Omissions,
        own_damage: Option<String>,
    ) -> Result<Self> {
        let mut findings = Self {
            version: VERSION,
            written: Timestamp::now(),
            period,
            machines: Vec::new(),
            policies: BTreeMap::new(),
            unreadable: omissions.unreadable,
        };
        let mut histories = Histories::default();
        let mut events: BTreeMap<String, Events> = BTreeMap::new();
        let mut earlier = EarlierDecisions::new();
        ExportedArgs::file(evidence.to_owned()).read(|machine, item| {
            histories.add(machine, &item);
            let own = events.entry(machine.id().to_owned()).or_default();
            match item {
                Item::Receipt(line) => {
                    if let Ok(record) = line.record()
                        && let Some((machine, call)) = earlier.add(Arc::clone(machine), record)
                    {
                        findings.add(events.entry(machine.id().to_owned()).or_default(), call);
                    }
                }
                Item::Checkpoint(_) => own.checkpoints += 1,
                Item::Status(signed) if period.includes(signed.claim.time) => {
                    own.add_status(signed.claim);
                }
                Item::Policy(policy) => findings.add_policy(policy),
                Item::Status(_) | Item::Damaged(_) => {}
            }
            Ok(())
        })?;
        for (machine, call) in earlier.finish() {
            findings.add(events.entry(machine.id().to_owned()).or_default(), call);
        }

        for mut history in histories.into_sorted() {
            let id = history.machine.id().to_owned();
            for problem in omissions
                .damage
                .get(&id)
                .into_iter()
                .flatten()
                .chain(&own_damage)
            {
                history.add_damage(problem.clone());
            }
            findings.machines.push(MachineFindings {
                chain: Checked::of(&history),
                events: events.remove(&id).unwrap_or_default().finished(),
            });
        }
        Ok(findings)
    }

    /// The copies of the policy files, by name.
    pub fn take_policy_texts(&mut self) -> BTreeMap<String, String> {
        let files = self
            .policies
            .values_mut()
            .flat_map(|policy| &mut policy.files);
        files
            .map(|it| (it.copy.clone(), std::mem::take(&mut it.text)))
            .collect()
    }

    fn add_policy(&mut self, archived: ArchivedPolicy) {
        let policy = self.policies.entry(archived.digest).or_default();
        let mut files = Vec::new();
        for file in archived.files {
            files.push(PolicyFile {
                // Not by the stated hash, which another machine chose.
                copy: format!(
                    "{}-{:.16}.toml",
                    file.layer,
                    sha256_hex(file.text.as_bytes())
                ),
                exact: file.is_exact(),
                layer: file.layer,
                file: file.file,
                sha256: file.sha256,
                text: file.text,
            });
        }
        policy.release = Some(archived.release);
        policy.files = files;
    }

    fn add(&mut self, events: &mut Events, call: WithOutcome) {
        let receipt = &call.record.receipt;
        if !self.period.includes(receipt.time) {
            return;
        }
        match &receipt.entry {
            Entry::Decision(decided) => {
                let policy = self.policies.entry(decided.policy.clone()).or_default();
                policy.calls += 1;
                policy
                    .span
                    .get_or_insert(Span::at(receipt.time))
                    .cover(receipt.time);
                events.add_decision(&call, decided);
            }
            Entry::Outcome(reported) => {
                let action = reported.action.as_ref().map(ToString::to_string);
                events.add_contradiction(
                    receipt,
                    reported.runtime,
                    reported.contradiction,
                    &action.unwrap_or_default(),
                );
                events.add_exposure(reported.secrets.as_ref().map(|it| it.handling));
            }
            Entry::Gap { .. } => events.gaps.extend(Gap::recorded_in(receipt)),
            _ => events.changes.push(call.record.receipt),
        }
    }
}

impl Events {
    fn add_decision(&mut self, call: &WithOutcome, decided: &Decided) {
        let receipt = &call.record.receipt;
        let action = || shorten(&explain::action_of(decided), MAX_ACTION_LENGTH);
        if call.contradiction.is_some() {
            self.add_contradiction(receipt, decided.runtime, call.contradiction, &action());
        }
        if decided.probe {
            return;
        }
        self.calls
            .entry(decided.runtime)
            .or_default()
            .add(Treatment::of(decided));
        self.add_exposure(call.secrets.as_ref().map(|it| it.handling));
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

    fn add_contradiction(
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

    fn add_exposure(&mut self, handling: Option<Handling>) {
        self.secrets_exposed += u64::from(handling == Some(Handling::Exposed));
    }

    fn add_status(&mut self, status: MachineStatus) {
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
            let is_same = |it: &&mut ExceptionSeen| {
                (it.layer, &it.exception) == (found.layer, &found.exception)
            };
            match self.exceptions.iter_mut().find(is_same) {
                Some(seen) => seen.span.cover(time),
                None => self.exceptions.push(ExceptionSeen {
                    layer: found.layer,
                    exception: found.exception,
                    span: Span::at(time),
                }),
            }
        }
    }

    fn finished(mut self) -> Self {
        self.statuses = self.status_times.len() as u64;
        let pairs = self
            .status_times
            .iter()
            .zip(self.status_times.iter().skip(1));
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
