//! Copies, for each machine, the unbroken stretch of its chain that covers the period.
//!
//! The stretch goes on to the next signed head, so that the machine's own key vouches for all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use interlock_core::Entry;
use interlock_core::text::escape;
use serde::{Deserialize, Serialize};

use super::Period;
use crate::exported::history::Histories;
use crate::exported::{ExportedArgs, Item, Machine};

/// What the copy cannot hold. The signed findings carry it instead.
#[derive(Serialize, Deserialize)]
pub struct Omissions {
    /// Lines and files of the source that could not be read.
    pub unreadable: u64,
    /// Checkpoints, statuses and receipts that are beyond repair, by the id of their machine.
    pub damage: BTreeMap<String, BTreeSet<String>>,
}

impl Omissions {
    pub fn add_to(&self, histories: &mut Histories) {
        for (id, history) in &mut histories.by_id {
            for problem in self.damage.get(id).into_iter().flatten() {
                history.add_damage(escape(problem));
            }
        }
    }
}

#[derive(Default)]
struct Stretch {
    first: Option<u64>,
    last: u64,
    /// The numbers that checkpoints and statuses have signed.
    signed: BTreeSet<u64>,
    policies: HashSet<String>,
}

impl Stretch {
    fn cover(&mut self, first: u64, last: u64) {
        self.first = Some(self.first.map_or(first, |known| known.min(first)));
        self.last = self.last.max(last);
    }

    fn includes(&self, seq: u64) -> bool {
        self.first
            .is_some_and(|first| (first..=self.last).contains(&seq))
    }
}

pub fn copy(source: &ExportedArgs, period: Period, file: &Path) -> Result<Omissions> {
    let (mut stretches, omissions) = measure(source, period)?;
    let mut out = BufWriter::new(File::create_new(file)?);
    let mut seen = Histories::default();
    let mut current: Option<Arc<Machine>> = None;
    source.read_again(|machine, item| {
        let Some(stretch) = stretches.get_mut(machine.id()) else {
            return Ok(());
        };
        let line = match &item {
            Item::Receipt(line) if stretch.includes(line.seq) && seen.add(machine, &item) => {
                line.text().to_owned()
            }
            Item::Checkpoint(signed) if stretch.includes(signed.claim.seq) => signed.line.clone(),
            Item::Status(signed) => {
                let head = signed.claim.head_seq();
                // One after the period is needed only if nothing before it has signed the end.
                let signs_end = head == stretch.last
                    && Some(signed.claim.time) >= period.since
                    && stretch.signed.remove(&head);
                if !period.includes(signed.claim.time) && !signs_end {
                    return Ok(());
                }
                signed.line.clone()
            }
            Item::Policy(policy) if stretch.policies.remove(&policy.digest) => {
                serde_json::to_string(policy)?
            }
            _ => return Ok(()),
        };
        if current.as_ref() != Some(machine) {
            writeln!(out, "{}", machine.heading()?)?;
            current = Some(Arc::clone(machine));
        }
        Ok(writeln!(out, "{line}")?)
    })?;
    out.flush()?;
    Ok(omissions)
}

/// Only machines that were heard of in the period have a stretch.
fn measure(source: &ExportedArgs, period: Period) -> Result<(HashMap<String, Stretch>, Omissions)> {
    let mut stretches: HashMap<String, Stretch> = HashMap::new();
    let mut damage: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let unreadable = source.read(|machine, item| {
        let stretch = stretches.entry(machine.id().to_owned()).or_default();
        match item {
            Item::Receipt(line) if period.includes(line.time) => {
                stretch.cover(line.seq, line.seq);
                if let Ok(record) = line.record()
                    && let Entry::Decision(decided) = record.receipt.entry
                {
                    stretch.policies.insert(decided.policy);
                }
            }
            Item::Checkpoint(signed) => {
                stretch.signed.insert(signed.claim.seq);
                if period.includes(signed.claim.time) {
                    stretch.last = stretch.last.max(signed.claim.seq);
                }
            }
            Item::Status(signed) => {
                let head = signed.claim.head_seq();
                stretch.signed.insert(head);
                // The status that tells of it may be from after the period, and so not be copied.
                if let Some(found) = signed.claim.own_damage() {
                    damage
                        .entry(machine.id().to_owned())
                        .or_default()
                        .insert(found);
                }
                if period.includes(signed.claim.time) {
                    stretch.cover(head.saturating_add(1), head);
                }
            }
            Item::Damaged(problem) => {
                damage
                    .entry(machine.id().to_owned())
                    .or_default()
                    .insert(problem);
            }
            Item::Receipt(_) | Item::Policy(_) => {}
        }
        Ok(())
    })?;
    stretches.retain(|_, stretch| stretch.first.is_some());
    for stretch in stretches.values_mut() {
        stretch.last = *stretch
            .signed
            .range(stretch.last..)
            .next()
            .unwrap_or(&stretch.last);
    }
    let unreadable = unreadable.0;
    Ok((stretches, Omissions { unreadable, damage }))
}
