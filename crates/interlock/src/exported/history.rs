//! What the entries of one machine add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use interlock_core::text::escape;
use interlock_store::{Checkpoint, Gap, ReceiptLine};
use jiff::Timestamp;

use super::chain::{Chain, Novelty};
use super::status::MachineStatus;
use super::{ExportedArgs, Item, Machine, Signed, Unreadable};
use crate::output::counted;
use crate::tally::{Failure, Failures};

/// Of each kind of damage, so many places are named.
const MAX_LISTED: usize = 3;

pub struct History {
    /// As its latest status names it.
    pub machine: Arc<Machine>,
    /// The latest.
    pub status: Option<MachineStatus>,
    pub first_status: Option<Timestamp>,
    /// The latest time in any of its entries.
    pub last_heard: Option<Timestamp>,
    /// The last record that a checkpoint or a status vouches for.
    pub sealed: u64,
    /// The fingerprints of the keys that signed those.
    pub signers: BTreeSet<String>,
    /// When a status first named each managed policy, by its digest.
    pub policies_first_seen: BTreeMap<String, Timestamp>,
    pub contradictions: Failures,
    pub gaps: Vec<Gap>,
    chain: Chain,
    /// The highest head that a status has named.
    longest: u64,
    damage: BTreeSet<String>,
}

/// Each machine's history, by its id.
#[derive(Default)]
pub struct Histories {
    pub by_id: BTreeMap<String, History>,
    /// Contradictions and gaps before this time are left out.
    pub since: Option<Timestamp>,
}

impl Histories {
    pub fn read(&mut self, source: &ExportedArgs) -> Result<Unreadable> {
        source.read(|machine, item| {
            self.add(machine, &item);
            Ok(())
        })
    }

    /// False for a receipt that has come before.
    pub fn add(&mut self, machine: &Arc<Machine>, item: &Item) -> bool {
        let history = match self.by_id.get_mut(machine.id()) {
            Some(history) => history,
            None => {
                let entry = self.by_id.entry(machine.id().to_owned());
                entry.or_insert_with(|| History::new(machine))
            }
        };
        match item {
            Item::Receipt(line) => return history.add_receipt(line, self.since) == Novelty::New,
            Item::Checkpoint(signed) if history.is_own(signed) => {
                history.add_checkpoint(&signed.claim);
            }
            Item::Status(signed) if history.is_own(signed) => {
                history.add_status(machine, &signed.claim);
            }
            Item::Damaged(problem) => history.add_damage(problem.clone()),
            Item::Checkpoint(_) | Item::Status(_) | Item::Policy(_) => {}
        }
        true
    }

    /// By their names.
    pub fn into_sorted(self) -> Vec<History> {
        let mut all: Vec<History> = self.by_id.into_values().collect();
        all.sort_by(|one, other| one.machine.cmp(&other.machine));
        all
    }
}

impl History {
    fn new(machine: &Arc<Machine>) -> Self {
        Self {
            machine: Arc::clone(machine),
            status: None,
            first_status: None,
            last_heard: None,
            sealed: 0,
            signers: BTreeSet::new(),
            policies_first_seen: BTreeMap::new(),
            contradictions: Failures::default(),
            gaps: Vec::new(),
            chain: Chain::default(),
            longest: 0,
            damage: BTreeSet::new(),
        }
    }

    fn add_receipt(&mut self, line: &ReceiptLine, since: Option<Timestamp>) -> Novelty {
        let novelty = self.chain.add(line);
        self.last_heard = self.last_heard.max(Some(line.time));
        if novelty == Novelty::New
            && line.may_be_failure()
            && Some(line.time) >= since
            && let Ok(record) = line.record()
        {
            self.contradictions.add(&record.receipt);
            self.gaps.extend(Gap::recorded_in(&record.receipt));
        }
        novelty
    }

    /// Anyone who can reach the collector can send under a machine's name, but cannot sign for it.
    fn is_own<T>(&mut self, signed: &Signed<T>) -> bool {
        let is_own = self
            .machine
            .key
            .as_ref()
            .is_none_or(|it| *it == signed.signer);
        if !is_own {
            self.add_damage(format!("the key {} signed in its name", signed.signer));
        } else if !self.signers.contains(&signed.signer) {
            self.signers.insert(signed.signer.clone());
        }
        is_own
    }

    pub fn add_checkpoint(&mut self, checkpoint: &Checkpoint) {
        self.add_head(checkpoint.seq, &checkpoint.hash);
        self.last_heard = self.last_heard.max(Some(checkpoint.time));
    }

    fn add_status(&mut self, machine: &Arc<Machine>, status: &MachineStatus) {
        if let Some(head) = &status.head {
            self.add_head(head.seq, &head.hash);
        }
        self.chain.expect_from(status.head_seq().saturating_add(1));
        self.longest = self.longest.max(status.head_seq());
        self.last_heard = self.last_heard.max(Some(status.time));
        if let Some(digest) = status.policy.managed_digest.clone() {
            let first = self
                .policies_first_seen
                .entry(digest)
                .or_insert(status.time);
            *first = status.time.min(*first);
        }
        self.first_status = Some(status.time.min(self.first_status.unwrap_or(status.time)));
        let order = |status: &MachineStatus| (status.number, status.time);
        if self.status.as_ref().map(order) < Some(order(status)) {
            self.status = Some(status.clone());
            self.machine = Arc::clone(machine);
        }
    }

    fn add_head(&mut self, seq: u64, hash: &str) {
        self.chain.state(seq, hash);
        self.sealed = self.sealed.max(seq);
    }

    pub fn add_damage(&mut self, problem: String) {
        if self.damage.len() < MAX_LISTED {
            self.damage.insert(problem);
        }
    }

    /// The numbers of its receipts, from the first that is here to the last that is known of.
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.chain.range()
    }

    pub fn receipts(&self) -> u64 {
        self.chain.received().count() as u64
    }

    /// What shows that its record was changed. Safe to print.
    pub fn tampering(&self) -> Vec<String> {
        let mut found = Vec::new();
        let Chain {
            altered, rewritten, ..
        } = &self.chain;
        if let Some(seq) = altered.first() {
            found.push(format!(
                "record {seq} does not match its hash{}",
                others(altered.len())
            ));
        }
        if let Some(seq) = rewritten.first() {
            let other_cause = match self.machine.key {
                Some(_) => "",
                None => ", or two accounts send under this name",
            };
            found.push(format!(
                "record {seq} has had two hashes, so the chain was rewritten{other_cause}{}",
                others(rewritten.len())
            ));
        }
        let latest = self.status.as_ref().map_or(0, MachineStatus::head_seq);
        let longest = self.longest;
        if longest > latest {
            found.push(format!(
                "the chain was cut: it had reached record {longest}, and now ends at {latest}"
            ));
        }
        let mut damage = self.damage.clone();
        damage.extend(self.status.as_ref().and_then(MachineStatus::own_damage));
        found.extend(damage);
        found
    }

    /// The receipts that are known to have existed, and are not here.
    pub fn missing(&self) -> Option<String> {
        let missing = self.chain.missing();
        let first = missing.first()?;
        let which = if first.start() == first.end() {
            format!("record {} is", first.start())
        } else {
            format!("records {} to {} are", first.start(), first.end())
        };
        Some(format!(
            "{which} missing{}: left out of the export, removed, or lost on the way",
            others(missing.len())
        ))
    }

    /// The receipts that the machine could not store.
    pub fn unstored(&self) -> Option<String> {
        let latest = self.gaps.iter().map(|gap| gap.latest).max()?;
        let count = self
            .gaps
            .iter()
            .fold(0, |sum: u64, gap| sum.saturating_add(gap.receipts));
        Some(format!(
            "{} could not be stored, the last at {latest:.0}",
            counted(count, "receipt")
        ))
    }

    pub fn contradiction(&self) -> Option<String> {
        let Failure {
            time,
            runtime,
            text,
            receipt,
            ..
        } = self.contradictions.latest.front()?;
        Some(format!(
            "{runtime}: {text} ({}, {time:.0}){}",
            escape(receipt.as_str()),
            others(self.contradictions.total() as usize)
        ))
    }
}

fn others(count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        _ => format!(" (and {} more)", count - 1),
    }
}
