//! Signing the chain's head, and dropping the segments that have expired.

use std::fs;
use std::num::NonZeroU16;
use std::path::Path;

use jiff::civil::Date;
use jiff::{Span, Timestamp};

use crate::chain::Walk;
use crate::checkpoint::CHECKPOINT_VERSION;
use crate::error::About;
use crate::files::{entries, unless_missing};
use crate::segment::day_of;
use crate::{Checkpoint, Checkpoints, Damage, Dropped, Keys, Ledger, LedgerError, Place, PublicKey, SignedCheckpoint};

#[derive(Clone, Debug)]
pub struct Sealed {
    pub checkpoint: SignedCheckpoint,
    pub key: PublicKey,
    /// How many records retention dropped this time.
    pub newly_dropped: u64,
}

/// Gives a checkpoint of the present head, which is the latest one if nothing has changed. None without records.
///
/// It signs only a chain that continues the latest checkpoint, so that sealing never covers up damage.
pub fn seal(data_dir: &Path, now: Timestamp, keep_days: Option<NonZeroU16>) -> Result<Option<Sealed>, LedgerError> {
    let (ledger, checkpoints) = (Ledger::new(data_dir), Checkpoints::new(data_dir));
    if ledger.days()?.is_empty() && !checkpoints.path().exists() {
        return Ok(None);
    }
    let lock = checkpoints.lock()?;
    let signer = Keys::new(data_dir).signer()?;
    let key = signer.public();
    let latest = checkpoints.latest()?;
    let previous = latest.as_ref().map(|latest| checkpoints.vouch_for_latest(latest, &key)).transpose()?;

    let gone = previous.and_then(|previous| previous.dropped.as_ref());
    let mut walk = Walk::after(&ledger, gone);
    if let Some(previous) = previous {
        let reach = |mut walk: Walk| walk.reach(previous, |_| Ok(())).map(|()| walk);
        // Where the short way fails, only the long one can name the first bad record.
        walk = Walk::from_segment(&ledger, previous.segment).and_then(reach).or_else(|_| reach(walk))?;
    }
    while walk.step(|_| Ok(()))? {}
    let Some(segment) = walk.segment() else { return Ok(None) };
    // Otherwise a loss of power could keep the checkpoint and lose its record, which would look like a cut.
    let newest = ledger.open_to_read(segment)?;
    newest.file.sync_data().about(&newest.path)?;

    let expired = keep_days.map(|days| ledger.expired(gone, first_day_kept(now, days))).transpose()?.flatten();
    let newly_dropped = expired.as_ref().map_or(0, |now_gone| now_gone.seq - gone.map_or(0, |gone| gone.seq));
    let (seq, hash, dropped) = (walk.head.seq, walk.head.hash, expired.or_else(|| gone.cloned()));
    let claim = Checkpoint { version: CHECKPOINT_VERSION, time: now, seq, hash, segment, keep_days, dropped };

    let checkpoint = match latest {
        Some(latest) if Checkpoint { time: now, ..latest.claim().clone() } == claim => latest,
        _ => {
            let signed = SignedCheckpoint::sign(claim, &signer)?;
            checkpoints.add(&lock, &signed).map(|()| signed)?
        }
    };
    // Only now that the checkpoint accounts for them. The next seal finishes this if it is cut short.
    if let Some(dropped) = &checkpoint.claim().dropped {
        ledger.remove_before(dropped.before)?;
    }
    Ok(Some(Sealed { checkpoint, key, newly_dropped }))
}

pub(crate) fn first_day_kept(now: Timestamp, keep_days: NonZeroU16) -> Date {
    day_of(now).saturating_sub(Span::new().days(i32::from(keep_days.get())))
}

impl Checkpoints {
    pub(crate) fn vouch_for_latest<'a>(
        &self,
        latest: &'a SignedCheckpoint,
        key: &PublicKey,
    ) -> Result<&'a Checkpoint, LedgerError> {
        latest.verified(key).map_err(|cause| {
            let place = Place { file: self.path(), line: self.all().map_or(1, |all| all.count() as u64) };
            LedgerError::Damaged { place, damage: Damage::Unsigned(cause) }
        })
    }
}

impl Ledger {
    /// What can go beyond `gone`, once its chain has been checked.
    ///
    /// The newest expired segment stays: its first record shows a verifier that all before it had expired too.
    fn expired(&self, gone: Option<&Dropped>, first_kept: Date) -> Result<Option<Dropped>, LedgerError> {
        let mut walk = Walk::after(self, gone);
        let mut expired = None;
        loop {
            let (seq, hash, left) = (walk.head.seq, walk.head.hash.clone(), walk.segment());
            let reached = if walk.step(|_| Ok(()))? { walk.segment() } else { None };
            let Some(before) = reached.filter(|day| *day < first_kept) else { return Ok(expired) };
            if left.is_some_and(|left| left != before) {
                expired = Some(Dropped { seq, hash, before });
            }
        }
    }

    /// Segments, and the torn bytes that their repairs name.
    fn remove_before(&self, day: Date) -> Result<(), LedgerError> {
        for entry in entries(&self.dir).about(&self.dir)? {
            let path = entry.about(&self.dir)?.path();
            let named = path.file_name().and_then(|name| name.to_str()?.get(..crate::DATE_BYTES)?.parse::<Date>().ok());
            let is_ours = |named| path == self.segment_path(named) || path.extension().is_some_and(|end| end == "torn");
            if named.is_some_and(|named| named < day && is_ours(named)) {
                unless_missing(fs::remove_file(&path)).about(&path)?;
            }
        }
        Ok(())
    }
}
