//! What a destination has yet to be sent, a batch at a time.

use std::time::SystemTime;

use interlock_core::text::sha256_hex;
use interlock_store::{
    Checkpoints, Cursor, Follower, Ledger, Locations, Mark, Record, SignedCheckpoint, StoreError,
};
use jiff::Timestamp;

use super::alerts;
use super::destination::DestinationKind;
use crate::old_receipts::Remasker;

const BATCH_ITEMS: usize = 500;
const BATCH_BYTES: usize = 512 * 1024;

/// Is told what is wrong with the record but need not stop the rest from being sent.
type OnFlaw<'a> = &'a mut dyn FnMut(String);

pub enum Item {
    Receipt {
        record: Record,
        line: String,
    },
    Checkpoint {
        id: String,
        time: Timestamp,
        seq: u64,
        line: String,
    },
}

impl Item {
    /// The same at every attempt, and unlike any other machine's.
    pub fn id(&self) -> &str {
        match self {
            Self::Receipt { record, .. } => &record.hash,
            Self::Checkpoint { id, .. } => id,
        }
    }

    pub fn line(&self) -> &str {
        let (Self::Receipt { line, .. } | Self::Checkpoint { line, .. }) = self;
        line
    }

    pub fn describe(items: &[Self]) -> String {
        match items {
            [Self::Receipt { record, .. }] => format!("receipt {}", record.seq),
            [
                Self::Receipt { record: first, .. },
                ..,
                Self::Receipt { record: last, .. },
            ] => {
                format!("receipts {} to {}", first.seq, last.seq)
            }
            [_] => "a checkpoint".to_owned(),
            _ => format!("{} checkpoints", items.len()),
        }
    }
}

pub struct Feed {
    /// Just past the last batch. It may be stored only once that batch is acknowledged.
    pub cursor: Cursor,
    kind: DestinationKind,
    locations: Locations,
    ledger: Ledger,
    follower: Option<Follower>,
    checkpoints: Checkpoints,
    /// The length and time of the checkpoints' file when it was last opened, and what is left of
    /// it.
    checkpoints_seen: Option<(u64, SystemTime)>,
    unsent_checkpoints: Box<dyn Iterator<Item = Result<SignedCheckpoint, StoreError>>>,
}

impl Feed {
    pub fn new(locations: &Locations, kind: DestinationKind, cursor: Cursor) -> Self {
        let data = &locations.data;
        Self {
            cursor,
            kind,
            locations: locations.clone(),
            ledger: data.ledger(),
            follower: None,
            checkpoints: data.checkpoints(),
            checkpoints_seen: None,
            unsent_checkpoints: Box::new(std::iter::empty()),
        }
    }

    /// Empty when there is nothing more for now.
    pub fn next_batch(&mut self, on_flaw: OnFlaw) -> anyhow::Result<Vec<Item>> {
        let receipts = self.receipts(on_flaw)?;
        if receipts.is_empty() && self.kind == DestinationKind::Otlp {
            self.new_checkpoints(on_flaw)
        } else {
            Ok(receipts)
        }
    }

    fn receipts(&mut self, on_flaw: OnFlaw) -> Result<Vec<Item>, StoreError> {
        let has_just_resumed = self.follower.is_none();
        let mut follower = self
            .follower
            .take()
            .map_or_else(|| self.resume(on_flaw), Ok)?;
        let mut batch = Vec::new();
        let mut bytes = 0;
        for item in follower.poll_with_lines() {
            let Some((record, line)) = unless_damaged(item, on_flaw)? else {
                continue;
            };
            if !has_just_resumed
                && self
                    .cursor
                    .receipt
                    .as_ref()
                    .is_some_and(|last| last.hash != record.prev)
            {
                // The ledger may have been cut beneath the follower, whose place then means
                // nothing.
                return if batch.is_empty() {
                    self.receipts(on_flaw)
                } else {
                    Ok(batch)
                };
            }
            let time = record.receipt.time;
            self.cursor.receipt = Some(Mark {
                seq: record.seq,
                hash: record.hash.clone(),
                time,
            });
            if Some(time) >= self.cursor.since
                && (self.kind == DestinationKind::Otlp || alerts::is_alarming(&record))
            {
                bytes += line.len();
                // A collector gets the line, which it can verify. An alert is for people.
                let record = if self.kind == DestinationKind::Otlp {
                    record
                } else {
                    Remasker::new(&self.locations).mask(record)
                };
                batch.push(Item::Receipt { record, line });
                if self.kind != DestinationKind::Otlp
                    || batch.len() >= BATCH_ITEMS
                    || bytes >= BATCH_BYTES
                {
                    break;
                }
            }
        }
        self.follower = Some(follower);
        Ok(batch)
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
                 all that is there; run `interlock verify`. If that passes, retention dropped \
                 later receipts before they were sent",
                last.seq
            ));
            self.cursor.receipt = None;
        }
        Ok(from_start)
    }

    fn new_checkpoints(&mut self, on_flaw: OnFlaw) -> anyhow::Result<Vec<Item>> {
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
                batch.push(Item::Checkpoint {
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
