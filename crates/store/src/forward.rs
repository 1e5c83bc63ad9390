//! Reading oldest first, and following the ledger as it grows.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Take};

use jiff::Timestamp;
use jiff::civil::Date;

use crate::error::{About, Flaw};
use crate::segment::{BLOCK_BYTES, Segment};
use crate::{Bookmark, Ledger, Record, StoreError};

impl Ledger {
    /// Every record, oldest first. A line or segment that cannot be read is an error item, and the
    /// rest follow.
    ///
    /// Hashes are not checked; [`Ledger::check_chain`] does that.
    pub fn records(&self) -> impl Iterator<Item = Result<Record, StoreError>> + use<> {
        self.records_since(Timestamp::MIN)
    }

    /// The records whose time is `since` or later, in the order in which they were stored.
    pub fn records_since(
        &self,
        since: Timestamp,
    ) -> impl Iterator<Item = Result<Record, StoreError>> + use<> {
        // No record is in a segment older than its own day, so older segments need not be opened.
        let mut lines = Lines::new(self, Bookmark::start_of_day(since));
        std::iter::from_fn(move || lines.parse_next(Record::parse)).filter(move |item| {
            !item
                .as_ref()
                .is_ok_and(|record| record.receipt.time < since)
        })
    }

    /// Starts with the segment of `since`, whose first records may be older than that.
    pub fn follow_since(&self, since: Timestamp) -> Follower {
        Follower {
            ledger: self.clone(),
            position: Bookmark::start_of_day(since),
        }
    }

    /// Starts at the present end. What keeps the ledger from being read is reported by the first
    /// poll.
    pub fn follow(&self) -> Follower {
        Follower {
            ledger: self.clone(),
            position: self.end().unwrap_or(Bookmark::START),
        }
    }
}

#[derive(Debug)]
pub struct Follower {
    ledger: Ledger,
    position: Bookmark,
}

impl Follower {
    /// The records finished since the last poll. Any that are not taken from the iterator come
    /// again next time.
    pub fn poll(&mut self) -> impl Iterator<Item = Result<Record, StoreError>> {
        self.poll_as(Record::parse)
    }

    /// The same, each with its stored line, less the line feed: only that can be checked against
    /// its hash.
    pub fn poll_with_lines(
        &mut self,
    ) -> impl Iterator<Item = Result<(Record, String), StoreError>> {
        self.poll_as(|line| {
            Ok((
                Record::parse(line)?,
                String::from_utf8_lossy(line.trim_ascii_end()).into_owned(),
            ))
        })
    }

    fn poll_as<T>(
        &mut self,
        parse: fn(&[u8]) -> Result<T, Flaw>,
    ) -> impl Iterator<Item = Result<T, StoreError>> {
        let mut lines = Lines::new(&self.ledger, self.position);
        std::iter::from_fn(move || {
            let item = lines.parse_next(parse);
            self.position = lines.position;
            item
        })
    }
}

/// The stored lines from a position on, across segments.
pub(crate) struct Lines {
    ledger: Ledger,
    position: Bookmark,
    unopened: VecDeque<Date>,
    listing_error: Option<StoreError>,
    open: Option<(Segment, BufReader<Take<File>>)>,
    line: Vec<u8>,
}

impl Lines {
    pub fn new(ledger: &Ledger, position: Bookmark) -> Self {
        let (days, listing_error) = ledger
            .days()
            .map_or_else(|error| (Vec::new(), Some(error)), |days| (days, None));
        let unopened = days
            .into_iter()
            .filter(|day| *day >= position.day)
            .collect();
        Self {
            ledger: ledger.clone(),
            position,
            unopened,
            listing_error,
            open: None,
            line: Vec::new(),
        }
    }

    /// The segment of the line last read.
    pub fn day(&self) -> Date {
        self.position.day
    }

    /// Hands the next line to `parse`, and gives any flaw that it finds a file and a line number.
    pub fn parse_next<T>(
        &mut self,
        parse: impl FnOnce(&[u8]) -> Result<T, Flaw>,
    ) -> Option<Result<T, StoreError>> {
        if let Some(error) = self.listing_error.take() {
            return Some(Err(error));
        }
        loop {
            let Some((segment, reader)) = &mut self.open else {
                let day = self.unopened.pop_front()?;
                match self.enter(day) {
                    Ok(()) => continue,
                    Err(error) => return Some(Err(error)),
                }
            };
            self.line.clear();
            match reader
                .read_until(b'\n', &mut self.line)
                .about(&segment.path)
            {
                Ok(0) => self.open = None,
                Ok(count) => {
                    let parsed =
                        parse(&self.line).map_err(|flaw| segment.blame(self.position.offset, flaw));
                    self.position.offset += count as u64;
                    return Some(parsed);
                }
                Err(error) => {
                    self.open = None;
                    return Some(Err(error));
                }
            }
        }
    }

    fn enter(&mut self, day: Date) -> Result<(), StoreError> {
        if day != self.position.day {
            self.position = Bookmark::start_of(day);
        }
        let segment = self.ledger.open_to_read(day)?;
        // Only in the newest segment can an unfinished line be one that is still being written or
        // awaits repair.
        let end = if self.unopened.is_empty() {
            segment.finished_len()?
        } else {
            segment.len
        };
        self.position.offset = self.position.offset.min(end);
        let mut file = segment.file.try_clone().about(&segment.path)?;
        file.seek(SeekFrom::Start(self.position.offset))
            .about(&segment.path)?;
        self.open = Some((
            segment,
            BufReader::with_capacity(BLOCK_BYTES, file.take(end - self.position.offset)),
        ));
        Ok(())
    }
}
