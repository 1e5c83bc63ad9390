//! What the evidence shows. It is worked out from the bundle's own copy, so that nothing is claimed
//! which the bundle lacks. Nothing here is escaped.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use interlock_core::Entry;
use interlock_core::policy::{Layer, Policy};
use interlock_core::text::sha256_hex;
use interlock_store::{ArchivedPolicy, Gap, Locations};
use jiff::Timestamp;
use serde::Serialize;

use super::Period;
use super::events::{Events, Span};
use super::evidence::Omissions;
use crate::commands::history::{EarlierDecisions, WithOutcome};
use crate::commands::verify::exported::Checked;
use crate::exported::history::Histories;
use crate::exported::{ExportedArgs, Item};
use crate::old_receipts::Remasker;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Findings {
    version: u32,
    pub written: Timestamp,
    #[serde(flatten)]
    pub period: Period,
    pub machines: Vec<MachineFindings>,
    /// By the digest that decisions name.
    pub policies: BTreeMap<String, PolicyInForce>,
    #[serde(flatten)]
    pub omissions: Omissions,
}

#[derive(Serialize)]
pub struct MachineFindings {
    #[serde(flatten)]
    pub chain: Checked,
    #[serde(flatten)]
    pub events: Events,
}

#[derive(Default, Serialize)]
pub struct PolicyInForce {
    pub calls: u64,
    #[serde(flatten)]
    pub span: Option<Span>,
    /// The version of interlock whose built-in rules applied. None if the record lacks the policy.
    pub release: Option<String>,
    pub files: Vec<PolicyFile>,
    #[serde(skip)]
    loaded: Option<Policy>,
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

impl Findings {
    pub fn of(
        evidence: &Path,
        period: Period,
        omissions: Omissions,
        locations: &Locations,
    ) -> Result<Self> {
        let mut findings = Self {
            version: VERSION,
            written: Timestamp::now(),
            period,
            machines: Vec::new(),
            policies: BTreeMap::new(),
            omissions,
        };
        let mut histories = Histories::default();
        let mut events: BTreeMap<String, Events> = BTreeMap::new();
        let mut remasker = Remasker::new(locations);
        let mut earlier = EarlierDecisions::new();
        ExportedArgs::file(evidence.to_owned()).read(|machine, item| {
            histories.add(machine, &item);
            let own = events.entry(machine.id().to_owned()).or_default();
            match item {
                Item::Receipt(line) => {
                    if let Ok(record) = line.record()
                        && let Some((machine, call)) = earlier.add(Arc::clone(machine), record)
                    {
                        findings.add(
                            events.entry(machine.id().to_owned()).or_default(),
                            call,
                            &mut remasker,
                        );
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
            findings.add(
                events.entry(machine.id().to_owned()).or_default(),
                call,
                &mut remasker,
            );
        }

        findings.omissions.add_to(&mut histories);
        let end = findings.written.min(period.until.unwrap_or(Timestamp::MAX));
        for history in histories.into_sorted() {
            let mut events = events.remove(history.machine.id()).unwrap_or_default();
            for (digest, used) in events.policies.clone() {
                if let Some(policy) = findings
                    .policies
                    .get(&digest)
                    .and_then(|it| it.loaded.as_ref())
                {
                    events.add_policy(policy, used);
                }
            }
            findings.machines.push(MachineFindings {
                chain: Checked::of(&history),
                events: events.finished(period.since, end),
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
        let policy = self.policies.entry(archived.digest.clone()).or_default();
        // Only an exact copy can be checked, so no other replaces one.
        let exact = archived.files.iter().filter(|file| file.is_exact()).count();
        if policy.release.is_some() && exact <= policy.files.iter().filter(|it| it.exact).count() {
            return;
        }
        let mut loaded = Policy::default();
        let loads = archived
            .files
            .iter()
            .all(|file| file.add_to(&mut loaded).is_ok());
        policy.loaded = loads.then_some(loaded);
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

    fn add(&mut self, events: &mut Events, mut call: WithOutcome, remasker: &mut Remasker) {
        if may_be_quoted(&call) {
            call = call.masked_again(remasker);
        }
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
                events.add_exposure(receipt, reported.runtime, reported.secrets.as_ref());
            }
            Entry::Gap { .. } => events.gaps.extend(Gap::recorded_in(receipt)),
            _ => events.changes.push(call.record.receipt),
        }
    }
}

/// Masking every receipt again would take most of the time.
fn may_be_quoted(call: &WithOutcome) -> bool {
    match &call.record.receipt.entry {
        Entry::Decision(decided) => {
            call.contradiction.is_some() || !decided.decision.verdict.is_pass()
        }
        _ => true,
    }
}
