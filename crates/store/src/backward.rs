//! Reading newest first, at a cost that depends only on how much is read.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::segment::{Rewind, Segment, day_of};
use crate::{Ledger, Record, StoreError};

impl Ledger {
    /// The items of [`Ledger::records`], in reverse.
    pub fn newest_first(&self) -> impl Iterator<Item = Result<Record, StoreError>> + use<> {
        self.back_to(Timestamp::MIN)
    }

    /// The same, as far as the segments that can hold a record of `since` or later. A record's own
    /// time cannot end a search, since the clock may have been set back.
    pub fn back_to(
        &self,
        since: Timestamp,
    ) -> impl Iterator<Item = Result<Record, StoreError>> + use<> {
        let (mut unopened, error) = self
            .days()
            .map_or_else(|error| (Vec::new(), Some(error)), |days| (days, None));
        unopened.retain(|day| *day >= day_of(since));
        let mut reader = Backward {
            ledger: self.clone(),
            newest: unopened.last().copied(),
            unopened,
            open: None,
        };
        error
            .map(Err)
            .into_iter()
            .chain(std::iter::from_fn(move || reader.previous().transpose()))
    }
}

struct Backward {
    ledger: Ledger,
    newest: Option<Date>,
    unopened: Vec<Date>,
    open: Option<(Segment, Rewind)>,
}

impl Backward {
    fn previous(&mut self) -> Result<Option<Record>, StoreError> {
        loop {
            // Taken, so that a segment that fails to be read is not tried for ever.
            let Some((segment, mut lines)) = self.open.take() else {
                let Some(day) = self.unopened.pop() else {
                    return Ok(None);
                };
                let segment = self.ledger.open_to_read(day)?;
                let lines = Rewind::from_end(&segment);
                self.open = Some((segment, lines));
                continue;
            };
            let Some(line) = lines.previous(&segment)? else {
                continue;
            };
            let (segment, _) = self.open.insert((segment, lines));
            let still_being_written = !line.is_finished() && Some(segment.day) == self.newest;
            if !still_being_written {
                return Record::parse(&line.bytes)
                    .map(Some)
                    .map_err(|flaw| segment.blame(line.offset, flaw));
            }
        }
    }
}
