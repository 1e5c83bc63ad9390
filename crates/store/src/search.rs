//! Searching backwards, in stages, without parsing the lines that are of no interest.

use std::ops::{ControlFlow, Range};

use crate::segment::{Line, Rewind, Segment};
use crate::{Bookmark, Ledger, Record, StoreError};

/// A stored line that has not been parsed.
pub struct StoredLine<'a> {
    segment: &'a Segment,
    line: Line,
}

impl StoredLine<'_> {
    pub fn bytes(&self) -> &[u8] {
        &self.line.bytes
    }

    pub fn start(&self) -> Bookmark {
        Bookmark {
            day: self.segment.day,
            offset: self.line.offset,
        }
    }

    pub fn end(&self) -> Bookmark {
        Bookmark {
            day: self.segment.day,
            offset: self.line.offset + self.line.bytes.len() as u64,
        }
    }

    /// None if the line is damaged.
    pub fn record(&self) -> Option<Record> {
        Record::parse(&self.line.bytes).ok()
    }
}

impl Ledger {
    /// Shows `visit` the lines in `range`, newest first. If it breaks off, gives the end of what is
    /// left.
    ///
    /// A segment that cannot be opened is passed over; [`Ledger::records`] reports it.
    pub fn search(
        &self,
        range: Range<Bookmark>,
        mut visit: impl FnMut(&StoredLine) -> ControlFlow<()>,
    ) -> Result<Option<Bookmark>, StoreError> {
        let days = self
            .days()?
            .into_iter()
            .rev()
            .filter(|day| (range.start.day..=range.end.day).contains(day));
        for mut segment in days.filter_map(|day| self.open_to_read(day).ok()) {
            if segment.day == range.end.day {
                segment.len = segment.len.min(range.end.offset);
            }
            let mut lines = Rewind::from_end(&segment);
            while let Some(line) = lines.previous(&segment)? {
                let stored = StoredLine {
                    segment: &segment,
                    line,
                };
                if stored.start() < range.start {
                    return Ok(None);
                }
                if visit(&stored).is_break() {
                    return Ok(Some(stored.end()));
                }
            }
        }
        Ok(None)
    }
}
