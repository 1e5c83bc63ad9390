//! A position in the ledger, from which a later search goes on.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::segment::day_of;
use crate::{Ledger, StoreError};

/// A place between two lines. It stays good as the ledger grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bookmark {
    pub(crate) day: Date,
    pub(crate) offset: u64,
}

impl Bookmark {
    pub const START: Self = Self::start_of(Date::constant(1, 1, 1));

    /// Where the segment of this time's day starts.
    pub fn start_of_day(time: Timestamp) -> Self {
        Self::start_of(day_of(time))
    }

    pub(crate) const fn start_of(day: Date) -> Self {
        Self { day, offset: 0 }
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
        let parse = |(day, offset): (&str, &str)| {
            Some(Self {
                day: day.parse().ok()?,
                offset: offset.parse().ok()?,
            })
        };
        text.split_once('.')
            .and_then(parse)
            .ok_or("not a place in the ledger")
    }
}

impl Ledger {
    /// Where the last finished line ends.
    pub fn end(&self) -> Result<Bookmark, StoreError> {
        let Some(day) = self.days()?.pop() else {
            return Ok(Bookmark::START);
        };
        let offset = self
            .open_to_read(day)
            .and_then(|segment| segment.finished_len())
            .unwrap_or(0);
        Ok(Bookmark { day, offset })
    }
}
