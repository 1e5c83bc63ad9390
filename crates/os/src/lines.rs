//! Splits a stream into lines of a bounded length.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

/// How much of each end of an oversized line is kept, to tell which message it was.
const END: usize = 1024;
const BUFFER: usize = 64 << 10;

pub enum Line {
    /// With its line end, if it had one.
    Whole(Vec<u8>),
    /// Given as soon as it passes the limit, since it may never end.
    Oversized { head: Vec<u8> },
}

pub struct Lines<R> {
    stream: BufReader<R>,
    /// It does not count the line end.
    limit: usize,
    /// The last bytes read of an oversized line, until the next line is asked for.
    tail: Option<Vec<u8>>,
}

impl<R: Read> Lines<R> {
    pub fn new(stream: R, limit: usize) -> Self {
        Self {
            stream: BufReader::with_capacity(BUFFER, stream),
            limit,
            tail: None,
        }
    }

    /// None at the end of the stream.
    pub fn read(&mut self) -> io::Result<Option<Line>> {
        self.skip_to_tail()?;
        let mut line = Vec::new();
        loop {
            let has_ended = self.read_piece(&mut line)?;
            if line.len() > self.limit + usize::from(line.ends_with(b"\n")) {
                self.tail = Some(last_bytes(&line));
                return Ok(Some(Line::Oversized {
                    head: line[..END.min(line.len())].to_vec(),
                }));
            }
            if has_ended {
                line.shrink_to_fit();
                return Ok((!line.is_empty()).then_some(Line::Whole(line)));
            }
        }
    }

    /// Waits for the end of the oversized line that was just given.
    pub fn skip_to_tail(&mut self) -> io::Result<Vec<u8>> {
        let Some(mut tail) = self.tail.take() else {
            return Ok(Vec::new());
        };
        let mut has_ended = tail.ends_with(b"\n");
        while !has_ended {
            has_ended = self.read_piece(&mut tail)?;
            tail = last_bytes(&tail);
        }
        Ok(tail)
    }

    /// Whether the line or the stream has ended.
    fn read_piece(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        let available = match self.stream.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(false),
            other => other?,
        };
        let end = memchr::memchr(b'\n', available);
        let length = end.map_or(available.len(), |end| end + 1);
        if line.capacity() - line.len() < length {
            // Doubling could ask for twice the limit.
            line.reserve_exact(length.max(line.len() / 4));
        }
        line.extend_from_slice(&available[..length]);
        self.stream.consume(length);
        Ok(end.is_some() || length == 0)
    }
}

fn last_bytes(line: &[u8]) -> Vec<u8> {
    line[line.len().saturating_sub(END)..].to_vec()
}
