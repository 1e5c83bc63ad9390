//! The figures of a period. A request counts a bounded number of receipts, and the next goes on
//! from there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use interlock_core::Entry;
use interlock_os::worker::locked;
use interlock_store::{Follower, Ledger, Locations};
use jiff::Timestamp;
use serde::Serialize;

use super::Query;
use super::call::tame;
use super::period::Period;
use crate::tally::{Counts, Failure, RuleCounts, Suggestion, Tally, Treatment};

const MAX_RECEIPTS: usize = 50_000;
/// Every time zone's hours begin on one, so the page can add them up in its own.
const QUARTER_HOUR: i64 = 15 * 60;
/// A count that took more than one request is used this long, though its oldest receipts have left
/// the period.
const LONG_COUNT_LIFETIME: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Overviews(Mutex<HashMap<Period, Count>>);

struct Count {
    since: Timestamp,
    started: Instant,
    follower: Follower,
    receipts: usize,
    oldest: Option<Timestamp>,
    is_complete: bool,
    tally: Tally,
    /// By the start of each quarter of an hour, in seconds.
    activity: BTreeMap<i64, Activity>,
    damage: Option<String>,
}

#[derive(Serialize)]
pub struct Overview {
    is_complete: bool,
    since: Timestamp,
    now: Timestamp,
    total: Counts,
    interruptions_per_100: f64,
    activity: BTreeMap<i64, Activity>,
    /// Every one, the one that interrupted most first.
    rules: Vec<Rule>,
    contradictions: u64,
    latest_contradictions: Vec<Failure>,
    /// A sentence each.
    secrets: Option<String>,
    threats: Option<String>,
    incomplete_scans: u64,
    /// The first thing that could not be read.
    damage: Option<String>,
}

/// What observe mode would have held or denied is drawn as held or denied.
#[derive(Clone, Copy, Default, Serialize)]
struct Activity {
    calls: u64,
    held: u64,
    denied: u64,
}

#[derive(Serialize)]
struct Rule {
    rule: String,
    #[serde(flatten)]
    counts: RuleCounts,
    suggestion: Option<Suggestion>,
}

impl Overviews {
    pub fn of(&self, locations: &Locations, query: &Query) -> Result<Overview> {
        let period: Period = query.get("period")?.unwrap_or_default();
        let since = period.start()?;
        let ledger = locations.data.ledger();
        let mut counts = locked(&self.0);
        let count = counts
            .entry(period)
            .or_insert_with(|| Count::new(&ledger, since));
        if count.is_outdated(since) {
            *count = Count::new(&ledger, since);
        }
        count.advance();

        let Tally {
            total,
            failures,
            content,
            ..
        } = &count.tally;
        Ok(Overview {
            is_complete: count.is_complete,
            since,
            now: Timestamp::now(),
            total: *total,
            interruptions_per_100: total.per_100_calls(total.interruptions()),
            activity: count.activity.clone(),
            rules: count.rules(locations),
            contradictions: failures.total(),
            latest_contradictions: failures.latest.iter().cloned().collect(),
            secrets: content.about_secrets(),
            threats: content.about_threats(),
            incomplete_scans: content.incomplete_scans,
            damage: count.damage.clone(),
        })
    }
}

impl Count {
    fn new(ledger: &Ledger, since: Timestamp) -> Self {
        Self {
            since,
            started: Instant::now(),
            follower: ledger.follow_since(since),
            receipts: 0,
            oldest: None,
            is_complete: false,
            tally: Tally::default(),
            activity: BTreeMap::new(),
            damage: None,
        }
    }

    fn is_outdated(&self, since: Timestamp) -> bool {
        let is_cheap = self.receipts < MAX_RECEIPTS;
        self.is_complete
            && self.oldest.is_some_and(|oldest| oldest < since)
            && (is_cheap || self.started.elapsed() > LONG_COUNT_LIFETIME)
    }

    fn advance(&mut self) {
        let mut taken = 0;
        for item in self.follower.poll().take(MAX_RECEIPTS) {
            taken += 1;
            let receipt = match item {
                Ok(record) if record.receipt.time < self.since => continue,
                Ok(record) => record.receipt,
                Err(error) => {
                    self.damage.get_or_insert_with(|| tame(&error.to_string()));
                    continue;
                }
            };
            self.oldest = Some(receipt.time.min(self.oldest.unwrap_or(receipt.time)));
            self.tally.add(&receipt);
            if let Entry::Decision(decided) = &receipt.entry
                && !decided.probe
            {
                let second = receipt.time.as_second();
                let quarter = self
                    .activity
                    .entry(second - second % QUARTER_HOUR)
                    .or_default();
                quarter.calls += 1;
                match Treatment::of(decided) {
                    Treatment::Passed => {}
                    Treatment::Held | Treatment::WouldHold => quarter.held += 1,
                    Treatment::Denied | Treatment::WouldDeny => quarter.denied += 1,
                }
            }
        }
        self.receipts += taken;
        self.is_complete = taken < MAX_RECEIPTS;
    }

    fn rules(&self, locations: &Locations) -> Vec<Rule> {
        let mut suggestions = self.tally.suggestions(locations);
        let mut rules = Vec::new();
        for (rule, counts) in &self.tally.by_rule {
            rules.push(Rule {
                rule: tame(rule),
                counts: *counts,
                suggestion: suggestions.extract_if(.., |it| it.rule == *rule).next(),
            });
        }
        rules.sort_by_key(|rule| Reverse(rule.counts.counts.calls));
        rules
    }
}
