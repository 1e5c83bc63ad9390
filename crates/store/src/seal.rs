//! Signing the chain's head, and with it what retention has dropped.

use jiff::{Timestamp, ToSpan};

use crate::chain::Walk;
use crate::checkpoint::CHECKPOINT_VERSION;
use crate::error::About;
use crate::retention::{Expired, Retention};
use crate::segment::day_of;
use crate::{Checkpoint, DataFolder, PublicKey, SignedCheckpoint, StoreError};

#[derive(Clone, Debug)]
pub struct Sealed {
    pub checkpoint: SignedCheckpoint,
    pub key: PublicKey,
    /// How many records retention dropped this time.
    pub newly_dropped: u64,
    /// How many expired records it kept, since an export has yet to send them.
    pub unsent: u64,
}

/// Gives a checkpoint of the present head, which is the latest one if nothing has changed. None
/// without records.
///
/// It signs only a chain that continues the latest checkpoint, so that sealing never covers up
/// damage.
pub fn seal(
    data: &DataFolder,
    now: Timestamp,
    retention: Option<Retention>,
) -> Result<Option<Sealed>, StoreError> {
    let ledger = data.ledger();
    let checkpoints = data.checkpoints();
    if ledger.days()?.is_empty() && !checkpoints.path().exists() {
        return Ok(None);
    }
    let lock = checkpoints.lock()?;
    let signer = data.keys().signer()?;
    let key = signer.public();
    let latest = checkpoints.latest()?;
    let previous = latest
        .as_ref()
        .map(|latest| checkpoints.vouch_for_latest(latest, &key))
        .transpose()?;

    let gone = previous.and_then(|previous| previous.dropped.as_ref());
    let mut walk = Walk::after(&ledger, gone);
    if let Some(previous) = previous {
        let reach = |mut walk: Walk| walk.reach(previous, |_| Ok(())).map(|()| walk);
        // Where the short way fails, only the long one can name the first bad record.
        walk = Walk::from_segment(&ledger, previous.segment)
            .and_then(reach)
            .or_else(|_| reach(walk))?;
    }
    while walk.step(|_| Ok(()))? {}
    let Some(segment) = walk.segment() else {
        return Ok(None);
    };
    // Otherwise a loss of power could keep the checkpoint and lose its record, which would look
    // like a cut.
    let newest = ledger.open_to_read(segment)?;
    interlock_os::write::sync_file(&newest.path).about(&newest.path)?;

    let Expired {
        dropped: expired,
        unsent,
    } = match retention {
        Some(retention) => ledger.expired(gone, retention, now)?,
        None => Expired::default(),
    };
    let newly_dropped = expired
        .as_ref()
        .map_or(0, |now_gone| now_gone.seq - gone.map_or(0, |gone| gone.seq));
    let seq = walk.head.seq;
    let hash = walk.head.hash;
    let dropped = expired.or_else(|| gone.cloned());
    let claim = Checkpoint {
        version: CHECKPOINT_VERSION,
        time: now,
        seq,
        hash,
        segment,
        keep_days: retention.map(|retention| retention.keep_days),
        dropped,
    };

    let checkpoint = match latest {
        Some(latest)
            if Checkpoint {
                time: now,
                ..latest.claim().clone()
            } == claim =>
        {
            latest
        }
        _ => {
            let signed = SignedCheckpoint::sign(claim, &signer)?;
            checkpoints.add(&lock, &signed).map(|()| signed)?
        }
    };
    // Only now that the checkpoint accounts for them. The next seal finishes this if it is cut
    // short.
    if let Some(dropped) = &checkpoint.claim().dropped {
        ledger.remove_before(dropped.before)?;
        let kept_for = dropped
            .before
            .duration_until(day_of(now).saturating_add(1.day()));
        data.policy_archive().prune(kept_for.unsigned_abs());
    }
    Ok(Some(Sealed {
        checkpoint,
        key,
        newly_dropped,
        unsent,
    }))
}
