//! Checking the whole record against its checkpoints, in one pass and in constant memory.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::chain::Walk;
use crate::error::Flaw;
use crate::receipt_line::may_be_failure;
use crate::record::day_of_line;
use crate::retention::first_day_kept;
use crate::{
    Checkpoint, Checkpoints, Damage, DataFolder, Dropped, Gap, Ledger, Place, PublicKey, Record,
    StoreError,
};

/// What was established. After a failure, it tells of the records before the bad one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verified {
    /// The number of the last record that was read and found chained.
    pub head: u64,
    /// The number of the last record that a checkpoint covers.
    pub sealed: u64,
    /// How many of the data folder's checkpoints matched their record.
    pub checkpoints: u64,
    pub dropped: Option<Dropped>,
    pub witness: Option<Witnessed>,
}

/// What came of a checkpoint that was kept elsewhere, if it showed no damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Witnessed {
    Matches,
    /// Every record that it covers has been dropped, so it vouches for nothing that is left.
    Outlived,
}

pub struct Verifier<'a> {
    /// What the data folder's checkpoints must be signed with.
    pub key: Option<&'a PublicKey>,
    /// A checkpoint that was kept elsewhere, and whose signature has been checked.
    pub witness: Option<&'a Checkpoint>,
    pub now: Timestamp,
}

impl Verifier<'_> {
    /// Stops at the first thing that is wrong. `on_failure` is shown each sound record that is a
    /// contradiction or a gap.
    pub fn verify(
        &self,
        data: &DataFolder,
        on_failure: impl FnMut(Record),
    ) -> (Verified, Result<(), StoreError>) {
        let mut verified = Verified::default();
        let result = self.run(data, &mut verified, on_failure);
        (verified, result)
    }

    fn run(
        &self,
        data: &DataFolder,
        found: &mut Verified,
        mut on_failure: impl FnMut(Record),
    ) -> Result<(), StoreError> {
        let ledger = data.ledger();
        let checkpoints = data.checkpoints();
        found.dropped = self.dropped(&checkpoints)?;
        let start = found.dropped.as_ref().map_or(0, |dropped| dropped.seq);
        found.head = start;
        // Opened before the segments are listed, so that none names a record that is newer than the
        // list.
        let stored = checkpoints.all()?;
        let mut walk = Walk::after(&ledger, found.dropped.as_ref());

        let mut first_day = None;
        let head = &mut found.head;
        let mut visit = |line: &[u8]| {
            first_day = first_day.or_else(|| day_of_line(line));
            if may_be_failure(line) {
                let record = Record::parse(line)?;
                let receipt = &record.receipt;
                if receipt.contradiction().is_some() || Gap::recorded_in(receipt).is_some() {
                    on_failure(record);
                }
            }
            *head += 1;
            Ok(())
        };

        let mut witness = self.witness.filter(|witness| witness.seq > start);
        let mut previous = 0;
        for (signed, line) in stored.zip(1..) {
            let blame = |damage: Damage| {
                Flaw::from(damage).at(Place {
                    file: checkpoints.path(),
                    line,
                })
            };
            let signed = signed?;
            let key = self.key.ok_or_else(|| blame(Damage::NoKey))?;
            let checkpoint = signed
                .verified(key)
                .map_err(|cause| blame(Damage::Unsigned(cause)))?;
            if checkpoint.seq < std::mem::replace(&mut previous, checkpoint.seq) {
                return Err(blame(Damage::CheckpointOutOfOrder));
            }
            if let Some(witness) = witness.take_if(|witness| witness.seq <= checkpoint.seq) {
                // The checkpoints that matched so far may be forged, so they do not narrow the
                // damage down.
                walk.reach(witness, &mut visit)
                    .map_err(|error| since(start + 1, error))?;
            }
            if checkpoint.seq > start {
                walk.reach(checkpoint, &mut visit)?;
                found.sealed = checkpoint.seq;
                found.checkpoints += 1;
            }
        }
        if let Some(witness) = witness {
            walk.reach(witness, &mut visit)
                .map_err(|error| since(start + 1, error))?;
            found.sealed = witness.seq;
        }
        while walk.step(&mut visit)? {}

        if let Some(dropped) = &found.dropped {
            self.check_retention(&ledger, dropped, first_day)?;
        }
        found.witness = self.witness.map(|kept| {
            if kept.seq > start {
                Witnessed::Matches
            } else {
                Witnessed::Outlived
            }
        });
        Ok(())
    }

    /// The furthest that a signed statement says retention has come.
    fn dropped(&self, checkpoints: &Checkpoints) -> Result<Option<Dropped>, StoreError> {
        let latest = checkpoints.latest()?;
        let local = latest
            .as_ref()
            .zip(self.key)
            .map(|(latest, key)| checkpoints.vouch_for_latest(latest, key));
        let claims = local.transpose()?.into_iter().chain(self.witness);
        Ok(claims
            .filter_map(|claim| claim.dropped.as_ref())
            .max_by_key(|dropped| dropped.seq)
            .cloned())
    }

    fn check_retention(
        &self,
        ledger: &Ledger,
        dropped: &Dropped,
        first_day: Option<Date>,
    ) -> Result<(), StoreError> {
        let blame = |day, damage: Damage| {
            Err(Flaw::from(damage).at(Place {
                file: ledger.segment_path(day),
                line: 1,
            }))
        };
        // Readers would show its records, for which nothing vouches any more.
        if let Some(day) = ledger.days()?.into_iter().find(|day| *day < dropped.before) {
            return blame(day, Damage::LeftBehind);
        }
        // Whoever holds the key can sign any drop. Only the statement kept elsewhere limits it.
        let Some(witness) = self.witness else {
            return Ok(());
        };
        let agreed = witness.dropped.as_ref().map_or(0, |agreed| agreed.seq);
        let has_expired = |day| {
            witness
                .keep_days
                .is_some_and(|days| day < first_day_kept(self.now, days))
        };
        let could_go = if witness.seq > dropped.seq {
            first_day
        } else {
            Some(witness.segment)
        };
        if dropped.seq > agreed && !could_go.is_some_and(has_expired) {
            return blame(
                dropped.before,
                Damage::DroppedEarly {
                    from: agreed + 1,
                    to: dropped.seq,
                },
            );
        }
        Ok(())
    }
}

fn since(from: u64, error: StoreError) -> StoreError {
    match error {
        StoreError::Damaged {
            place,
            damage: Damage::Rewritten { sealed, .. },
        } => StoreError::Damaged {
            place,
            damage: Damage::Rewritten { from, sealed },
        },
        other => other,
    }
}
