//! Checking that no record was changed, removed or moved.

use jiff::civil::Date;

use crate::error::Flaw;
use crate::forward::Lines;
use crate::record::{Head, Link, day_of_line};
use crate::{Bookmark, Checkpoint, Damage, Dropped, Ledger, Place, StoreError};

impl Ledger {
    /// The number of records, or the first that does not belong where it is.
    ///
    /// It knows nothing of checkpoints or retention, and so cannot show a missing end or a
    /// rewritten whole.
    pub fn check_chain(&self) -> Result<u64, StoreError> {
        let mut walk = Walk::after(self, None);
        while walk.step(|_| Ok(()))? {}
        Ok(walk.head.seq)
    }
}

/// Goes along the chain, a checked record at a time.
pub(crate) struct Walk {
    ledger: Ledger,
    lines: Lines,
    pub head: Head,
    /// The segment and the line of the last record stepped over.
    last: Option<(Date, u64)>,
}

impl Walk {
    /// From the first record that retention has left.
    pub fn after(ledger: &Ledger, dropped: Option<&Dropped>) -> Self {
        match dropped {
            Some(gone) => Self::new(
                ledger,
                gone.before,
                Head {
                    seq: gone.seq,
                    hash: gone.hash.clone(),
                },
            ),
            None => Self::new(ledger, Date::MIN, Head::of_empty_chain()),
        }
    }

    /// From the start of a segment, taking its first record's word for what came before.
    pub fn from_segment(ledger: &Ledger, day: Date) -> Result<Self, StoreError> {
        let before = |line: &[u8]| {
            Link::parse(line).map(|link| Head {
                seq: link.seq.saturating_sub(1),
                hash: link.prev.into(),
            })
        };
        let head = Lines::new(ledger, Bookmark::start_of(day))
            .parse_next(before)
            .transpose()?;
        Ok(Self::new(
            ledger,
            day,
            head.unwrap_or_else(Head::of_empty_chain),
        ))
    }

    fn new(ledger: &Ledger, day: Date, head: Head) -> Self {
        Self {
            ledger: ledger.clone(),
            lines: Lines::new(ledger, Bookmark::start_of(day)),
            head,
            last: None,
        }
    }

    /// Checks one more record and shows its line to `visit`. False at the end.
    pub fn step(
        &mut self,
        visit: impl FnOnce(&[u8]) -> Result<(), Flaw>,
    ) -> Result<bool, StoreError> {
        let check = |line: &[u8]| {
            let head = extend(&self.head, line)?;
            visit(line).map(|()| (head, day_of_line(line)))
        };
        let Some((head, written)) = self.lines.parse_next(check).transpose()? else {
            return Ok(false);
        };
        let day = self.lines.day();
        let line = self
            .last
            .filter(|(last, _)| *last == day)
            .map_or(1, |(_, line)| line + 1);
        self.head = head;
        self.last = Some((day, line));
        // Otherwise renaming a segment would hide it from readers, and have retention drop it.
        if written.is_none_or(|written| written > day) {
            return Err(self.blame(Damage::Misfiled { seq: self.head.seq }));
        }
        Ok(true)
    }

    /// Goes on to the record that `checkpoint` names, which must be the one that it signed.
    pub fn reach(
        &mut self,
        checkpoint: &Checkpoint,
        mut visit: impl FnMut(&[u8]) -> Result<(), Flaw>,
    ) -> Result<(), StoreError> {
        let from = self.head.next_seq().min(checkpoint.seq);
        let sealed = checkpoint.seq;
        while self.head.seq < sealed {
            let stepped = self.step(&mut visit).map_err(|error| match error {
                // Whoever made a checkpoint of a version that we know could read every record that
                // it covers.
                StoreError::NewerVersion { place, .. } => StoreError::Damaged {
                    place,
                    damage: Damage::Altered {
                        seq: self.head.next_seq(),
                    },
                },
                other => other,
            });
            if !stepped? {
                let (day, line) = self.last.unwrap_or((checkpoint.segment, 0));
                let place = Place {
                    file: self.ledger.segment_path(day),
                    line: line + 1,
                };
                return Err(Flaw::from(Damage::Missing {
                    from: self.head.next_seq(),
                    sealed,
                })
                .at(place));
            }
        }
        if self.head.seq == sealed && self.head.hash == checkpoint.hash {
            return Ok(());
        }
        let (day, line) = self.last.unwrap_or((checkpoint.segment, 1));
        Err(Flaw::from(Damage::Rewritten { from, sealed }).at(Place {
            file: self.ledger.segment_path(day),
            line,
        }))
    }

    /// The day of the segment that holds the head.
    pub fn segment(&self) -> Option<Date> {
        self.last.map(|(day, _)| day)
    }

    pub fn blame(&self, damage: Damage) -> StoreError {
        let (day, line) = self.last.unwrap_or((self.lines.day(), 1));
        StoreError::Damaged {
            place: Place {
                file: self.ledger.segment_path(day),
                line,
            },
            damage,
        }
    }
}

fn extend(head: &Head, line: &[u8]) -> Result<Head, Flaw> {
    let link = Link::parse(line)?;
    let expected = head.next_seq();
    if !link.is_intact() {
        Err(Damage::Altered { seq: expected }.into())
    } else if link.seq != expected {
        Err(Damage::OutOfSequence {
            expected,
            found: link.seq,
        }
        .into())
    } else if link.prev != head.hash {
        Err(Damage::Unchained { seq: expected }.into())
    } else {
        Ok(link.into_head())
    }
}
