//! `report --session`: what one run of an agent did.

pub mod activity;
mod text;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use interlock_core::Entry;
use interlock_core::text::escape;
use interlock_store::{Gap, Locations, Record};
use jiff::Timestamp;

use self::activity::Activity;
use super::ReportArgs;
use crate::commands::history::{EarlierDecisions, WithOutcome};
use crate::exported::Machine;
use crate::old_receipts::Remasker;
use crate::output::{Status, say_json, warn};

const MAX_NAMED: usize = 10;

/// A session's id, and its machine if it is from an export.
type Key = (String, Option<Arc<Machine>>);

/// The receipts of every session whose id starts as given.
#[derive(Default)]
struct Found {
    sessions: BTreeMap<Key, Vec<Record>>,
    gaps: Vec<(Option<Arc<Machine>>, Gap)>,
    missing: BTreeMap<Arc<Machine>, Vec<RangeInclusive<u64>>>,
    unreadable: u64,
}

pub fn report(args: &ReportArgs, id: Option<&str>, locations: &Locations) -> Result<Status> {
    let start = match id {
        Some(id) => id.trim().to_owned(),
        None if args.source.is_given() => bail!("with an export, --session needs an id"),
        None => latest_session(locations).context("no call has been recorded yet")?,
    };
    let mut found = Found::read(args, &start, locations)?;
    let ((session, machine), records) = found.take_only(&start)?;

    let mut activity = Activity::new(session, machine.as_deref().cloned());
    activity.missing = found.missing_among(machine.as_ref(), &records);
    let mut remasker = Remasker::new(locations);
    for call in with_outcomes(records) {
        activity.add(&call.masked_again(&mut remasker));
    }
    for (of, gap) in found.gaps {
        if of == machine && activity.may_have_run_at(gap.latest) {
            activity.gaps.push(gap);
        }
    }
    if machine.is_none() {
        activity.add_snapshots(locations);
    }
    if args.json {
        say_json(&activity)?;
    } else {
        text::print(&activity, locations)?;
    }
    let is_incomplete =
        found.unreadable > 0 || !activity.missing.is_empty() || !activity.gaps.is_empty();
    Ok(Status::finding_if(
        is_incomplete || !activity.contradictions.is_empty(),
    ))
}

fn latest_session(locations: &Locations) -> Option<String> {
    let mut records = locations.data.ledger().newest_first().flatten();
    records.find_map(|record| match record.receipt.entry {
        Entry::Decision(decided) if !decided.probe => Some(decided.session),
        _ => None,
    })
}

/// In the order in which the calls were made.
pub fn with_outcomes(mut records: Vec<Record>) -> Vec<WithOutcome> {
    records.sort_by_key(|record| record.seq);
    let mut earlier = EarlierDecisions::new();
    let mut calls = Vec::new();
    for record in records {
        calls.extend(earlier.add((), record));
    }
    calls.extend(earlier.finish());
    calls.sort_by_key(|((), call)| call.record.seq);
    calls.into_iter().map(|((), call)| call).collect()
}

impl Found {
    fn read(args: &ReportArgs, start: &str, locations: &Locations) -> Result<Self> {
        let since = args.since.unwrap_or(Timestamp::MIN);
        let mut found = Self::default();
        if args.source.is_given() {
            let shortfall = args.source.read_records(
                |_, _| {},
                |machine, record| {
                    if record.receipt.time >= since {
                        found.add(Some(machine), record, start);
                    }
                    Ok(())
                },
            )?;
            found.unreadable = shortfall.unreadable;
            found.missing = shortfall.missing;
            return Ok(found);
        }
        let ledger = locations.data.ledger();
        for item in ledger.records_since(since) {
            match item {
                Ok(record) => found.add(None, record, start),
                Err(error) => {
                    warn(error);
                    found.unreadable += 1;
                }
            }
        }
        found.gaps.extend(ledger.open_gap().map(|gap| (None, gap)));
        Ok(found)
    }

    fn add(&mut self, machine: Option<&Arc<Machine>>, record: Record, start: &str) {
        if let Some(gap) = Gap::recorded_in(&record.receipt) {
            self.gaps.push((machine.cloned(), gap));
        }
        if let Some(session) = record
            .receipt
            .entry
            .session()
            .filter(|it| it.starts_with(start))
        {
            let key = (session.to_owned(), machine.cloned());
            self.sessions.entry(key).or_default().push(record);
        }
    }

    /// The numbers that a machine's chain lacks between these records, or next to them.
    fn missing_among(
        &self,
        machine: Option<&Arc<Machine>>,
        records: &[Record],
    ) -> Vec<RangeInclusive<u64>> {
        let numbers = || records.iter().map(|record| record.seq);
        let before = numbers().min().unwrap_or(0).saturating_sub(1);
        let after = numbers().max().unwrap_or(0).saturating_add(1);
        let missing = machine.and_then(|machine| self.missing.get(machine));
        let mut missing = missing.cloned().unwrap_or_default();
        missing.retain(|range| *range.start() <= after && *range.end() >= before);
        missing
    }

    fn take_only(&mut self, start: &str) -> Result<(Key, Vec<Record>)> {
        if self.sessions.keys().any(|(id, _)| id == start) {
            self.sessions.retain(|(id, _), _| id == start);
        }
        if self.sessions.len() > 1 {
            let mut names = Vec::new();
            for (id, machine) in self.sessions.keys().take(MAX_NAMED) {
                let place = machine
                    .as_ref()
                    .map(|machine| format!(" on {machine} ({:.15})", escape(machine.id())));
                names.push(escape(id) + &place.unwrap_or_default());
            }
            bail!(
                "{} sessions start with {}; give more of the id, or --machine:\n  {}",
                self.sessions.len(),
                escape(start),
                names.join("\n  ")
            );
        }
        self.sessions.pop_first().with_context(|| {
            format!(
                "no session starts with {}; `interlock why ID` names a call's",
                escape(start)
            )
        })
    }
}
