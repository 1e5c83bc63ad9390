//! Adding a record. This is on the path of every tool call.

use std::io::{ErrorKind, Write};

use interlock_core::text::sha256_hex;
use interlock_core::{Entry, Receipt, ReceiptId};
use interlock_os::read::read_at;
use interlock_os::write::{
    PRIVATE_FILE, cautious, sync_folder, truncate, write_at, write_atomically,
};
use jiff::Timestamp;
use jiff::civil::Date;

use crate::error::{About, Flaw};
use crate::ledger::DATE_BYTES;
use crate::lock::Lock;
use crate::record::{Body, Head, Link};
use crate::segment::{Line, Rewind, Segment, day_of};
use crate::{Durability, Ledger, StoreError};

/// Besides being locked, it names the newest segment, so that appending need not list a folder that
/// grows daily.
const LOCK_FILE: &str = "lock";

/// How a segment ends.
struct Tail {
    /// Absent if the segment holds no record.
    head: Option<Head>,
    /// What a writer that died left after the last finished line.
    torn: Option<Line>,
}

impl Ledger {
    /// Stores a receipt in the segment of its day, or in the newest segment if that is a later one.
    pub fn append(&self, receipt: &Receipt, durability: Durability) -> Result<(), StoreError> {
        let stored = self
            .close_gap()
            .and_then(|()| self.store(receipt, durability));
        if stored.is_err() {
            // The caller reports the first failure, which has the cause.
            drop(self.count_loss());
        }
        stored
    }

    pub(crate) fn store(
        &self,
        receipt: &Receipt,
        durability: Durability,
    ) -> Result<(), StoreError> {
        let body = Body::of(receipt)?;
        let today = day_of(receipt.time);

        let lock = Lock::take(&self.dir.join(LOCK_FILE))?;
        let mut segment = self.newest_segment(&lock, today)?;
        let tail = read_tail(&segment)?;
        let mut head = tail
            .head
            .map_or_else(|| self.head_before(segment.day), Ok)?;
        let repair = tail
            .torn
            .map(|torn| self.set_aside(&mut segment, &torn, receipt.time))
            .transpose()?;
        if segment.day < today {
            // Otherwise a loss of power could keep the new segment and drop the records that it is
            // chained to.
            segment.file.sync_data().about(&segment.path)?;
            segment = self.make_newest(&lock, today)?;
        }
        if let Some(repair) = repair {
            head = write(&mut segment, repair, &head)?;
        }
        write(&mut segment, body, &head)?;
        // Others need not wait for the disk with us.
        drop(lock);

        match durability {
            Durability::Buffered => Ok(()),
            Durability::Synced => segment.file.sync_data().about(&segment.path),
        }
    }

    /// Waits until every receipt so far is on the disk.
    pub fn sync(&self) -> Result<(), StoreError> {
        let Some(day) = self.days()?.pop() else {
            return Ok(());
        };
        let segment = self.open(day, cautious().read(true).append(true))?;
        segment.file.sync_data().about(&segment.path)
    }

    fn newest_segment(&self, lock: &Lock, today: Date) -> Result<Segment, StoreError> {
        if let Some(day) = noted_day(lock).filter(|day| *day >= today) {
            match self.open(day, cautious().read(true).append(true)) {
                Err(StoreError::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {}
                opened => return opened,
            }
        }
        self.make_newest(lock, self.days()?.pop().unwrap_or(today))
    }

    /// The note reaches the disk before the segment does, so that it never names an older one than
    /// the newest.
    fn make_newest(&self, lock: &Lock, day: Date) -> Result<Segment, StoreError> {
        let noted = write_at(lock.file(), day.to_string().as_bytes(), 0)
            .and_then(|()| lock.file().sync_data());
        noted.about(&self.dir.join(LOCK_FILE))?;
        let segment = self.open(day, cautious().read(true).append(true).create(true))?;
        sync_folder(&self.dir);
        Ok(segment)
    }

    fn head_before(&self, day: Date) -> Result<Head, StoreError> {
        for earlier in self
            .days()?
            .into_iter()
            .rev()
            .filter(|earlier| *earlier < day)
        {
            if let Some(head) = read_tail(&self.open_to_read(earlier)?)?.head {
                return Ok(head);
            }
        }
        Ok(Head::of_empty_chain())
    }

    /// Moves torn bytes to a file of their own, and gives the receipt that says so.
    fn set_aside(
        &self,
        segment: &mut Segment,
        torn: &Line,
        time: Timestamp,
    ) -> Result<Body, StoreError> {
        let id = ReceiptId::from_bits(fastrand::u64(..));
        let kept_in = format!("{}-{id}.torn", segment.day);
        let path = self.dir.join(&kept_in);
        write_atomically(&path, &torn.bytes, PRIVATE_FILE).about(&path)?;
        truncate(&segment.path, torn.offset).about(&segment.path)?;
        segment.len = torn.offset;
        let entry = Entry::Repair {
            bytes: torn.bytes.len() as u64,
            sha256: sha256_hex(&torn.bytes),
            kept_in,
        };
        Body::of(&Receipt::new(id, time, entry))
    }
}

fn noted_day(lock: &Lock) -> Option<Date> {
    let mut note = [0; DATE_BYTES];
    read_at(lock.file(), &mut note, 0).ok()?;
    str::from_utf8(&note).ok()?.parse().ok()
}

fn read_tail(segment: &Segment) -> Result<Tail, StoreError> {
    let mut lines = Rewind::from_end(segment);
    let mut torn = None;
    while let Some(line) = lines.previous(segment)? {
        match Link::parse(&line.bytes) {
            Ok(link) => {
                return Ok(Tail {
                    head: Some(link.into_head()),
                    torn,
                });
            }
            Err(newer @ Flaw::NewerVersion { .. }) => return Err(segment.blame(line.offset, newer)),
            Err(Flaw::Damaged(_)) if !line.is_finished() => torn = Some(line),
            // No crash makes such a line. It stays as evidence, and must not put an end to
            // recording.
            Err(Flaw::Damaged(_)) => {}
        }
    }
    Ok(Tail { head: None, torn })
}

fn write(segment: &mut Segment, body: Body, head: &Head) -> Result<Head, StoreError> {
    let (line, head) = body.link_to(head);
    if let Err(error) = segment.file.write_all(&line) {
        // Should this fail as well, the next writer finds a torn tail and repairs it.
        let _ = truncate(&segment.path, segment.len);
        return Err(error).about(&segment.path);
    }
    segment.len += line.len() as u64;
    Ok(head)
}
