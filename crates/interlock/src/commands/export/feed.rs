//! What a destination has yet to be sent, a batch at a time.

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::Result;
use interlock_core::Entry;
use interlock_core::policy::Channel;
use interlock_core::text::sha256_hex;
use interlock_engine::policies::{Copies, Policies};
use interlock_store::{
    Checkpoints, Cursor, DestinationKind, Follower, Ledger, Locations, Mark, Record,
    SignedCheckpoint, StoreError,
};
use jiff::{SignedDuration, Timestamp};

use super::alerts::{self, Alert};
use super::destination::Destination;
use super::item::{Batch, LogItem};
use super::status;
use crate::exported::status::{Head, MachineStatus};
use crate::old_receipts::Remasker;

const BATCH_ITEMS: usize = 500;
const BATCH_BYTES: usize = 512 * 1024;
/// A policy in use is sent again after this long, so that rotated files can be read without the
/// older ones.
const POLICY_INTERVAL: SignedDuration = SignedDuration::from_hours(24);

/// Is told what is wrong with the record but need not stop the rest from being sent.
type OnFlaw<'a> = &'a mut dyn FnMut(String);

pub struct Feed<'a> {
    /// Just past the last batch. It may be stored only once that batch is acknowledged.
    pub cursor: Cursor,
    destination: &'a Destination,
    locations: &'a Locations,
    notify: BTreeSet<Channel>,
    ledger: Ledger,
    follower: Option<Follower>,
    checkpoints: Checkpoints,
    /// The length and time of the checkpoints' file when it was last opened, and what is left of
    /// it.
    checkpoints_seen: Option<(u64, SystemTime)>,
    unsent_checkpoints: Box<dyn Iterator<Item = Result<SignedCheckpoint, StoreError>>>,
}

impl<'a> Feed<'a> {
    pub fn new(locations: &'a Locations, destination: &'a Destination, cursor: Cursor) -> Self {
        let data = &locations.data;
        Self {
            cursor,
            destination,
            locations,
            notify: Policies::load(locations, &[], Copies::Leave)
                .policy
                .settings()
                .notify,
            ledger: data.ledger(),
            follower: None,
            checkpoints: data.checkpoints(),
            checkpoints_seen: None,
            unsent_checkpoints: Box::new(std::iter::empty()),
        }
    }

    /// None when there is nothing more for now.
    pub fn next_batch(&mut self, on_flaw: OnFlaw) -> Result<Option<Batch>> {
        if self.destination.kind != DestinationKind::Otlp {
            let alerts = self.alerts(on_flaw)?;
            return Ok((!alerts.is_empty()).then_some(Batch::Alerts(alerts)));
        }
        let mut items = self.receipts(on_flaw)?;
        if items.is_empty() {
            items = self.new_checkpoints(on_flaw)?;
        }
        Ok((!items.is_empty()).then_some(Batch::Items(items)))
    }

    /// For when all else has been sent. A webhook gets an alert for each loosening that is new to it.
    pub fn status(&mut self, on_flaw: OnFlaw) -> Option<Batch> {
        let status = status::now(self.locations, self.head());
        if self.destination.kind != DestinationKind::Otlp {
            return Some(Batch::Alerts(self.new_loosenings(&status)));
        }
        let line = status::signed(&status, self.locations)
            .inspect_err(|error| on_flaw(format!("no status was sent: {error:#}")))
            .ok()?;
        let status = status.into();
        Some(Batch::Items(vec![LogItem::Status { status, line }]))
    }

    /// The last receipt that has been dealt with.
    fn head(&mut self) -> Option<Head> {
        if self.cursor.receipt.is_none() {
            // Segments from before `since` are never opened.
            let mut records = self.ledger.newest_first().flatten();
            let skipped = records.find(|it| Some(it.receipt.time) < self.cursor.since);
            self.cursor.receipt = skipped.as_ref().map(Mark::of);
        }
        let Mark { seq, hash, .. } = self.cursor.receipt.clone()?;
        Some(Head { seq, hash })
    }

    fn new_loosenings(&mut self, status: &MachineStatus) -> Vec<Alert> {
        let mut new = Vec::new();
        let mut in_force = BTreeSet::new();
        for (key, alert) in alerts::of_status(status, self.locations) {
            // A new channel is not flooded with all that was there before it.
            let is_new = self
                .cursor
                .known
                .as_ref()
                .is_some_and(|it| !it.contains(&key));
            if is_new && self.destination.wants(&alert, &self.notify) {
                new.push(alert);
            }
            in_force.insert(key);
        }
        self.cursor.known = Some(in_force);
        new
    }

    fn alerts(&mut self, on_flaw: OnFlaw) -> Result<Vec<Alert>> {
        let mut found = Vec::new();
        self.advance(on_flaw, |feed, record, _| {
            let mut told = BTreeSet::new();
            if !alerts::of_receipt(&record, &mut told, feed.locations).is_empty() {
                // A collector gets the line, which it can verify. An alert is for people.
                let record = Remasker::new(feed.locations).mask(record);
                found = alerts::of_receipt(&record, &mut told, feed.locations);
                found.retain(|alert| feed.destination.wants(alert, &feed.notify));
            }
            if let Some(known) = &mut feed.cursor.known {
                known.extend(told);
            }
            !found.is_empty()
        })?;
        Ok(found)
    }

    fn receipts(&mut self, on_flaw: OnFlaw) -> Result<Vec<LogItem>> {
        let mut batch = Vec::new();
        let mut bytes = 0;
        self.advance(on_flaw, |feed, record, line| {
            let policy = feed.unsent_policy(&record);
            for item in policy
                .into_iter()
                .chain([LogItem::Receipt { record, line }])
            {
                bytes += item.line().len();
                batch.push(item);
            }
            batch.len() >= BATCH_ITEMS || bytes >= BATCH_BYTES
        })?;
        if !batch.is_empty() {
            // A receipt that was sent and then lost to a power cut would look like tampering.
            self.ledger.sync()?;
        }
        Ok(batch)
    }

    fn unsent_policy(&mut self, record: &Record) -> Option<LogItem> {
        let Entry::Decision(decided) = &record.receipt.entry else {
            return None;
        };
        let time = record.receipt.time;
        let sent = &mut self.cursor.policies;
        sent.retain(|_, then| time.duration_since(*then).abs() < POLICY_INTERVAL);
        if sent.contains_key(&decided.policy) {
            return None;
        }
        sent.insert(decided.policy.clone(), time);
        let policy = self.locations.data.policy_archive().get(&decided.policy)?;
        let line = serde_json::to_string(&policy).ok()?;
        Some(LogItem::Policy { time, line })
    }

    /// Moves the cursor along the ledger and shows `visit` each receipt that is due, until that says
    /// that it has enough.
    fn advance(
        &mut self,
        on_flaw: OnFlaw,
        mut visit: impl FnMut(&mut Self, Record, String) -> bool,
    ) -> Result<(), StoreError> {
        let has_just_resumed = self.follower.is_none();
        let mut follower = match self.follower.take() {
            Some(follower) => follower,
            None => self.resume(on_flaw)?,
        };
        for item in follower.poll_with_lines() {
            let Some((record, line)) = unless_damaged(item, on_flaw)? else {
                continue;
            };
            let last = self.cursor.receipt.as_ref();
            if !has_just_resumed && last.is_some_and(|last| last.hash != record.prev) {
                // The ledger may have been cut beneath the follower, whose place then means
                // nothing.
                return self.advance(on_flaw, visit);
            }
            let time = record.receipt.time;
            self.cursor.receipt = Some(Mark::of(&record));
            if Some(time) >= self.cursor.since && visit(self, record, line) {
                break;
            }
        }
        self.follower = Some(follower);
        Ok(())
    }

    /// A follower that stands just after the cursor's receipt, or at the start if that is gone.
    fn resume(&mut self, on_flaw: OnFlaw) -> Result<Follower, StoreError> {
        let from_start = self
            .ledger
            .follow_since(self.cursor.since.unwrap_or(Timestamp::MIN));
        let Some(last) = &self.cursor.receipt else {
            return Ok(from_start);
        };
        let mut follower = self.ledger.follow_since(last.time);
        let is_last = |item| {
            unless_damaged(item, &mut drop)
                .map(|it: Option<Record>| it.is_some_and(|it| it.hash == last.hash))
        };
        if follower
            .poll()
            .map(is_last)
            .find(|found| !matches!(found, Ok(false)))
            .transpose()?
            .is_some()
        {
            return Ok(follower);
        }
        let was_dropped_by_retention = self
            .ledger
            .records()
            .flatten()
            .next()
            .is_some_and(|it| it.prev == last.hash);
        if !was_dropped_by_retention {
            on_flaw(format!(
                "receipt {}, where the last export ended, is no longer in the ledger. Sending \
                 all that is there; run `interlock verify`",
                last.seq
            ));
            self.cursor.receipt = None;
        }
        Ok(from_start)
    }

    fn new_checkpoints(&mut self, on_flaw: OnFlaw) -> Result<Vec<LogItem>> {
        let id_of = |checkpoint: &SignedCheckpoint| sha256_hex(checkpoint.statement().as_bytes());
        let state = self
            .checkpoints
            .path()
            .metadata()
            .and_then(|file| Ok((file.len(), file.modified()?)))
            .ok();
        if state != self.checkpoints_seen {
            self.checkpoints_seen = state;
            let mut rest = self.checkpoints.all()?;
            let last = self.cursor.checkpoint.as_ref();
            if last.is_some_and(|last| !rest.any(|item| item.is_ok_and(|it| id_of(&it) == *last))) {
                on_flaw(
                    "the checkpoint that was last sent is gone. Sending all that are there"
                        .to_owned(),
                );
                self.cursor.checkpoint = None;
                rest = self.checkpoints.all()?;
            }
            self.unsent_checkpoints = Box::new(rest);
        }
        let mut batch = Vec::new();
        while batch.len() < BATCH_ITEMS
            && let Some(item) = self.unsent_checkpoints.next()
        {
            let Some(checkpoint) = unless_damaged(item, on_flaw)? else {
                continue;
            };
            let id = id_of(&checkpoint);
            let time = checkpoint.claim().time;
            let seq = checkpoint.claim().seq;
            self.cursor.checkpoint = Some(id.clone());
            if Some(time) >= self.cursor.since {
                batch.push(LogItem::Checkpoint {
                    id,
                    time,
                    seq,
                    line: serde_json::to_string(&checkpoint)?,
                });
            }
        }
        Ok(batch)
    }
}

/// A damaged line will never read, so it is passed over. Anything else may pass, and must not be
/// lost.
fn unless_damaged<T>(
    item: Result<T, StoreError>,
    on_flaw: OnFlaw,
) -> Result<Option<T>, StoreError> {
    match item {
        Err(error @ StoreError::Damaged { .. }) => {
            on_flaw(format!("not sent: {error}"));
            Ok(None)
        }
        other => other.map(Some),
    }
}
