//! One transcript on disk, read a record at a time.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use interlock_agents::transcript::{Damaged, Found, Reader};
use interlock_core::text::shown;
use interlock_engine::evaluate::usual_dialect;
use interlock_os::read;
use ruzstd::decoding::StreamingDecoder;

use super::tally::Skipped;

/// A longer one counts as damaged, so that no file can fill the memory.
const MAX_RECORD_LENGTH: u64 = 64 << 20;
const MAX_PATH_LENGTH: u64 = 4096;

pub struct Stream {
    file: PathBuf,
    input: Box<dyn BufRead>,
    reader: Reader,
    line: u64,
    found: VecDeque<Found>,
}

impl Stream {
    pub fn open(file: &Path) -> io::Result<Self> {
        let bytes = BufReader::new(read::open_regular(file)?);
        let input: Box<dyn BufRead> = match file.extension() {
            Some(ending) if ending == "zst" => Box::new(BufReader::new(
                StreamingDecoder::new(bytes).map_err(io::Error::other)?,
            )),
            _ => Box::new(bytes),
        };
        let read_file =
            |file: &Path| String::from_utf8(read::read_start(file, MAX_PATH_LENGTH).ok()?).ok();
        let reader = Reader::new(file, usual_dialect(), read_file);
        Ok(Self {
            file: file.to_owned(),
            input,
            reader,
            line: 0,
            found: VecDeque::new(),
        })
    }

    pub fn next(&mut self, skipped: &mut Skipped) -> Option<Found> {
        let mut record = Vec::new();
        while self.found.is_empty() {
            match self
                .next_record(&mut record)
                .inspect_err(|error| skipped.unreadable(&self.file, error))
                .ok()??
            {
                Ok(found) => self.found.extend(found),
                Err(damage) => {
                    skipped.damaged(|| format!("{}:{}: {damage}", shown(&self.file), self.line))
                }
            }
        }
        self.found.pop_front()
    }

    fn next_record(
        &mut self,
        record: &mut Vec<u8>,
    ) -> io::Result<Option<Result<Vec<Found>, Damaged>>> {
        record.clear();
        let mut input = self.input.by_ref().take(MAX_RECORD_LENGTH);
        if input.read_until(b'\n', record)? == 0 {
            return Ok(None);
        }
        self.line += 1;
        let is_document =
            self.line == 1 && self.file.extension().is_some_and(|ending| ending == "json");
        if is_document && record.trim_ascii_end().ends_with(b"{") {
            input.read_to_end(record)?;
        }
        if input.limit() == 0 && !record.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Err(Damaged)));
        }
        Ok(Some(self.reader.read(record)))
    }
}
