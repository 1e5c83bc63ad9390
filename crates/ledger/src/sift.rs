//! Searching backwards, in stages, without parsing the lines that are of no interest.

use std::ops::{ControlFlow, Range};
use std::str::FromStr;

use jiff::civil::Date;

use crate::segment::{Line, Rewind, Segment};
use crate::{Ledger, LedgerError, Record};

/// A place between two lines. It stays good as the ledger grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bookmark {
    day: Date,
    offset: u64,
}

impl Bookmark {
    pub const START: Self = Self { day: Date::constant(1, 1, 1), offset: 0 };

    /// Where the segment of this time's day starts.
    pub fn start_of_day(time: jiff::Timestamp) -> Self {
        Self { day: crate::segment::day_of(time), offset: 0 }
    }
}

impl std::fmt::Display for Bookmark {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}", self.day, self.offset)
    }
}

impl FromStr for Bookmark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(day, offset): (&str, &str)| Some(Self { day: day.parse().ok()?, offset: offset.parse().ok()? });
        text.split_once('.').and_then(parse).ok_or("not a place in the ledger")
    }
}

/// A stored line that has not been parsed.
pub struct Stored<'a> {
    segment: &'a Segment,
    line: Line,
}

impl Stored<'_> {
    pub fn bytes(&self) -> &[u8] {
        &self.line.bytes
    }

    pub fn start(&self) -> Bookmark {
        Bookmark { day: self.segment.day, offset: self.line.offset }
    }

    pub fn end(&self) -> Bookmark {
        Bookmark { day: self.segment.day, offset: self.line.offset + self.line.bytes.len() as u64 }
    }

    /// None if the line is damaged.
    pub fn record(&self) -> Option<Record> {
        Record::parse(&self.line.bytes).ok()
    }
}

impl Ledger {
    /// Where the last finished line ends.
    pub fn end(&self) -> Result<Bookmark, LedgerError> {
        let Some(day) = self.days()?.pop() else { return Ok(Bookmark::START) };
        let offset = self.open_to_read(day).and_then(|segment| segment.finished_len()).unwrap_or(0);
        Ok(Bookmark { day, offset })
    }

    /// Shows `visit` the lines in `range`, newest first. If it breaks off, gives the end of what is left.
    ///
    /// A segment that cannot be opened is passed over; [`Ledger::records`] reports it.
    pub fn sift(
        &self,
        range: Range<Bookmark>,
        mut visit: impl FnMut(&Stored) -> ControlFlow<()>,
    ) -> Result<Option<Bookmark>, LedgerError> {
        let days = self.days()?.into_iter().rev().filter(|day| (range.start.day..=range.end.day).contains(day));
        for mut segment in days.filter_map(|day| self.open_to_read(day).ok()) {
            if segment.day == range.end.day {
                segment.len = segment.len.min(range.end.offset);
            }
            let mut lines = Rewind::from_end(&segment);
            while let Some(line) = lines.previous(&segment)? {
                let stored = Stored { segment: &segment, line };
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
