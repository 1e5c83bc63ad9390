//! The file that holds one UTC day's records.

use std::cell::Cell;
use std::fs::{File, OpenOptions};
use std::path::PathBuf;

use interlock_os::read::read_at;
use interlock_os::write::{cautious, entries, open_with};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::error::{About, Flaw};
use crate::{Ledger, Place, StoreError};

const SUFFIX: &str = ".jsonl";
/// One read of this size nearly always holds the whole of the last record.
const TAIL_BYTES: usize = 8 * 1024;
pub(crate) const BLOCK_BYTES: usize = 64 * 1024;

pub(crate) fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

impl Ledger {
    pub(crate) fn segment_path(&self, day: Date) -> PathBuf {
        self.dir.join(format!("{day}{SUFFIX}"))
    }

    /// The days that have a segment, oldest first.
    pub(crate) fn days(&self) -> Result<Vec<Date>, StoreError> {
        let mut days = Vec::new();
        for entry in entries(&self.dir).about(&self.dir)? {
            let path = entry.about(&self.dir)?.path();
            let day = path
                .file_stem()
                .and_then(|stem| stem.to_str()?.parse().ok());
            days.extend(day.filter(|day| path == self.segment_path(*day)));
        }
        days.sort_unstable();
        Ok(days)
    }

    pub(crate) fn open_to_read(&self, day: Date) -> Result<Segment, StoreError> {
        self.open(day, cautious().read(true))
    }

    pub(crate) fn open(&self, day: Date, options: &OpenOptions) -> Result<Segment, StoreError> {
        let path = self.segment_path(day);
        let (file, len) = open_with(&path, options).about(&path)?;
        Ok(Segment {
            day,
            path,
            file,
            len,
            counted: Cell::new((0, 0)),
        })
    }
}

pub(crate) struct Segment {
    pub day: Date,
    pub path: PathBuf,
    pub file: File,
    /// As it was when opened.
    pub len: u64,
    /// An offset and the number of lines before it, so that naming many bad lines reads the file
    /// only once.
    counted: Cell<(u64, u64)>,
}

/// A line with its line feed, if it has one.
pub(crate) struct Line {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl Line {
    pub fn is_finished(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }
}

impl Segment {
    pub fn read(&self, offset: u64, count: usize) -> Result<Vec<u8>, StoreError> {
        let mut bytes = vec![0; count];
        read_at(&self.file, &mut bytes, offset).about(&self.path)?;
        Ok(bytes)
    }

    /// Where the last finished line ends. No writer ever changes a byte before that.
    pub fn finished_len(&self) -> Result<u64, StoreError> {
        let last = Rewind::from_end(self).previous(self)?;
        Ok(last
            .filter(|line| !line.is_finished())
            .map_or(self.len, |torn| torn.offset))
    }

    /// The error for a flaw in the line that starts at `offset`.
    pub fn blame(&self, offset: u64, flaw: Flaw) -> StoreError {
        match self.lines_before(offset) {
            Ok(lines) => flaw.at(Place {
                file: self.path.clone(),
                line: lines + 1,
            }),
            Err(error) => error,
        }
    }

    fn lines_before(&self, offset: u64) -> Result<u64, StoreError> {
        let (known, lines_before_known) = self.counted.get();
        let start = known.min(offset);
        let end = known.max(offset);
        let mut between = 0;
        for block in (start..end).step_by(BLOCK_BYTES) {
            between +=
                memchr::memchr_iter(b'\n', &self.read(block, at_most(BLOCK_BYTES, end - block))?)
                    .count() as u64;
        }
        let lines = if offset < known {
            lines_before_known.saturating_sub(between)
        } else {
            lines_before_known + between
        };
        self.counted.set((offset, lines));
        Ok(lines)
    }
}

fn at_most(limit: usize, available: u64) -> usize {
    usize::try_from(available).map_or(limit, |available| available.min(limit))
}

/// A position in a segment that moves towards its start, a line at a time.
pub(crate) struct Rewind {
    /// Read but not yet given out; these are the bytes from `start` on.
    pending: Vec<u8>,
    start: u64,
}

impl Rewind {
    pub fn from_end(segment: &Segment) -> Self {
        Self {
            pending: Vec::new(),
            start: segment.len,
        }
    }

    pub fn previous(&mut self, segment: &Segment) -> Result<Option<Line>, StoreError> {
        loop {
            let before_last_byte = &self.pending[..self.pending.len().saturating_sub(1)];
            let line_start = memchr::memrchr(b'\n', before_last_byte).map(|feed| feed + 1);
            if let Some(index) = line_start.or((self.start == 0).then_some(0)) {
                let line = Line {
                    offset: self.start + index as u64,
                    bytes: self.pending.split_off(index),
                };
                return Ok(Some(line).filter(|line| !line.bytes.is_empty()));
            }
            // Doubling keeps a very long line from taking quadratic time.
            let count = at_most(TAIL_BYTES.max(self.pending.len()), self.start);
            let mut earlier = segment.read(self.start - count as u64, count)?;
            earlier.append(&mut self.pending);
            *self = Self {
                pending: earlier,
                start: self.start - count as u64,
            };
        }
    }
}
