//! The figures of a period. A request counts a bounded number of receipts, and the next goes on
//! from there.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::Result;
use interlock_core::Entry;
use interlock_os::worker::locked;
use interlock_store::{Follower, Ledger};
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::Serialize;

use super::Query;
use super::call::tame;
use crate::tally::{Counts, Failure, RuleCounts, Tally, Treatment};

const MAX_RECEIPTS: usize = 50_000;
const MAX_BARS: i64 = 60;
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Period {
    Day,
    #[default]
    Week,
    Month,
    All,
}

#[derive(Default)]
pub struct Overviews(Mutex<HashMap<Period, Count>>);

struct Count {
    since: Timestamp,
    follower: Follower,
    tally: Tally,
    /// By the start of each quarter of an hour, on which every time zone's hours begin.
    activity: BTreeMap<i64, Bar>,
    damage: Option<String>,
}

#[derive(Serialize)]
pub struct Overview {
    is_complete: bool,
    total: Counts,
    interruptions_per_100: f64,
    bars: Vec<Bar>,
    bar_hours: i64,
    rules: Vec<Rule>,
    contradictions: u64,
    latest_contradictions: Vec<Failure>,
    /// Secrets and threats, in sentences.
    content: Vec<String>,
    /// The first thing that could not be read.
    damage: Option<String>,
}

/// What observe mode would have held or denied is drawn as held or denied.
#[derive(Clone, Copy, Default, Serialize)]
struct Bar {
    start: Timestamp,
    calls: u64,
    held: u64,
    denied: u64,
}

#[derive(Serialize)]
struct Rule {
    rule: String,
    #[serde(flatten)]
    counts: RuleCounts,
}

impl Overviews {
    pub fn of(&self, ledger: &Ledger, query: &Query) -> Result<Overview> {
        let period: Period = query.get("period")?.unwrap_or_default();
        let now = ZonedDateTime::now();
        let midnight = now.start_of_day()?;
        let this_hour =
            now.timestamp().as_second() - i64::from(now.minute()) * 60 - i64::from(now.second());
        let since = match period {
            Period::Day => Timestamp::from_second(this_hour - 23 * HOUR)?,
            Period::Week => midnight.checked_sub(6.days())?.timestamp(),
            Period::Month => midnight.checked_sub(29.days())?.timestamp(),
            Period::All => Timestamp::UNIX_EPOCH,
        };
        let mut counts = locked(&self.0);
        let count = counts
            .entry(period)
            .or_insert_with(|| Count::new(ledger, since));
        if count.since != since {
            *count = Count::new(ledger, since);
        }
        let is_complete = count.advance();

        let (start, width) = match period {
            Period::Day => (since.as_second(), HOUR),
            Period::Week => (since.as_second(), 3 * HOUR),
            Period::Month => (since.as_second(), DAY),
            Period::All => {
                let today = midnight.timestamp().as_second();
                let days_back = count
                    .tally
                    .first
                    .map_or(0, |first| (today - first.as_second() + DAY - 1) / DAY)
                    .max(6);
                (today - days_back * DAY, (days_back / MAX_BARS + 1) * DAY)
            }
        };
        let Tally {
            total,
            by_rule,
            failures,
            content,
            ..
        } = &count.tally;
        Ok(Overview {
            is_complete,
            total: *total,
            interruptions_per_100: total.per_100_calls(total.interruptions()),
            bars: count.bars(start, width, now.timestamp().as_second())?,
            bar_hours: width / HOUR,
            rules: by_rule
                .iter()
                .map(|(rule, counts)| Rule {
                    rule: tame(rule),
                    counts: *counts,
                })
                .collect(),
            contradictions: failures.total(),
            latest_contradictions: failures.latest.iter().cloned().collect(),
            content: content.sentences(),
            damage: count.damage.clone(),
        })
    }
}

impl Count {
    fn new(ledger: &Ledger, since: Timestamp) -> Self {
        let follower = ledger.follow_since(since);
        Self {
            since,
            follower,
            tally: Tally::default(),
            activity: BTreeMap::new(),
            damage: None,
        }
    }

    /// Whether it has reached the ledger's end.
    fn advance(&mut self) -> bool {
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
            self.tally.add(&receipt);
            if let Entry::Decision(decided) = &receipt.entry
                && !decided.probe
            {
                let second = receipt.time.as_second();
                let bar = self
                    .activity
                    .entry(second - second % (HOUR / 4))
                    .or_default();
                bar.calls += 1;
                match Treatment::of(decided) {
                    Treatment::Passed => {}
                    Treatment::Held | Treatment::WouldHold => bar.held += 1,
                    Treatment::Denied | Treatment::WouldDeny => bar.denied += 1,
                }
            }
        }
        taken < MAX_RECEIPTS
    }

    /// What a wrong clock dated after `now` goes into the last bar.
    fn bars(&self, start: i64, width: i64, now: i64) -> Result<Vec<Bar>> {
        let bar = |index| {
            let from = start + index * width;
            let until = if from + width > now {
                i64::MAX
            } else {
                from + width
            };
            let empty = Bar {
                start: Timestamp::from_second(from)?,
                ..Bar::default()
            };
            Ok(self
                .activity
                .range(from..until)
                .fold(empty, |sum, (_, part)| Bar {
                    calls: sum.calls + part.calls,
                    held: sum.held + part.held,
                    denied: sum.denied + part.denied,
                    ..sum
                }))
        };
        (0..=(now - start) / width).map(bar).collect()
    }
}
