//! Dropping the segments that have expired.

use std::fs;
use std::num::NonZeroU16;

use interlock_os::write::{entries, unless_missing};
use jiff::civil::Date;
use jiff::{Span, Timestamp};

use crate::chain::Walk;
use crate::error::About;
use crate::segment::day_of;
use crate::{Dropped, Ledger, StoreError};

#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub keep_days: NonZeroU16,
    /// No record after this number goes, since an export has yet to send it.
    pub sent: u64,
}

#[derive(Default)]
pub(crate) struct Expired {
    pub dropped: Option<Dropped>,
    /// How many more could go if they had been sent.
    pub unsent: u64,
}

pub(crate) fn first_day_kept(now: Timestamp, keep_days: NonZeroU16) -> Date {
    day_of(now).saturating_sub(Span::new().days(i32::from(keep_days.get())))
}

impl Ledger {
    /// What can go beyond `gone`, once its chain has been checked.
    ///
    /// The newest expired segment stays: its first record shows a verifier that all before it had
    /// expired too.
    pub(crate) fn expired(
        &self,
        gone: Option<&Dropped>,
        retention: Retention,
        now: Timestamp,
    ) -> Result<Expired, StoreError> {
        let first_kept = first_day_kept(now, retention.keep_days);
        let mut walk = Walk::after(self, gone);
        let mut expired = Expired::default();
        loop {
            let seq = walk.head.seq;
            let hash = walk.head.hash.clone();
            let left = walk.segment();
            let reached = if walk.step(|_| Ok(()))? {
                walk.segment()
            } else {
                None
            };
            let Some(before) = reached.filter(|day| *day < first_kept) else {
                return Ok(expired);
            };
            if left.is_some_and(|left| left != before) {
                if seq <= retention.sent {
                    expired.dropped = Some(Dropped { seq, hash, before });
                } else {
                    let last_gone = expired.dropped.as_ref().or(gone);
                    expired.unsent = seq - last_gone.map_or(0, |dropped| dropped.seq);
                }
            }
        }
    }

    /// Segments, and the torn bytes that their repairs name.
    pub(crate) fn remove_before(&self, day: Date) -> Result<(), StoreError> {
        for entry in entries(&self.dir).about(&self.dir)? {
            let path = entry.about(&self.dir)?.path();
            let named = path.file_name().and_then(|name| {
                name.to_str()?
                    .get(..crate::ledger::DATE_BYTES)?
                    .parse::<Date>()
                    .ok()
            });
            let is_ours = |named| {
                path == self.segment_path(named)
                    || path.extension().is_some_and(|end| end == "torn")
            };
            if named.is_some_and(|named| named < day && is_ours(named)) {
                unless_missing(fs::remove_file(&path)).about(&path)?;
            }
        }
        Ok(())
    }
}
