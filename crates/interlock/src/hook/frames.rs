//! Cuts a caller's input into events: one a line, or one over several lines.
//!
//! A line that leaves a bracket open may be the start of a long event, or a broken one whose sender
//! now waits for a reply. It is taken for broken when the next line starts an object in its first
//! column, or when none comes.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use interlock_engine::pipeline::{MAX_EVENT_BYTES, too_large};
use interlock_os::lines::{Line, Lines};

/// How long the next line of an unfinished event may take.
const TIMEOUT: Duration = Duration::from_secs(2);

/// An event's bytes, or why they could not be had.
type Frame = Result<Vec<u8>, String>;

pub struct Frames {
    lines: Receiver<Frame>,
    /// A line that ended the event before it by starting another.
    next: Option<Frame>,
}

impl Frames {
    pub fn of(input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, lines) = mpsc::sync_channel(1);
        let mut input = Lines::new(input, MAX_EVENT_BYTES as usize);
        std::thread::Builder::new().spawn(move || {
            while let Some(read) = read_line(&mut input).transpose() {
                let is_broken = read.is_err();
                if sender
                    .send(read.unwrap_or_else(|error| Err(error.to_string())))
                    .is_err()
                    || is_broken
                {
                    break;
                }
            }
        })?;
        Ok(Self { lines, next: None })
    }
}

impl Iterator for Frames {
    type Item = Frame;

    /// Waits without limit for an event to start.
    fn next(&mut self) -> Option<Frame> {
        let is_blank = |line: &Frame| line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty());
        let mut event = match self
            .next
            .take()
            .or_else(|| self.lines.iter().find(|line| !is_blank(line)))?
        {
            Ok(line) => line,
            unread => return Some(unread),
        };
        let mut depth = depth_after(0, &event);
        while depth > 0 {
            match self.lines.recv_timeout(TIMEOUT) {
                Ok(Ok(line)) if line.starts_with(b"{") => {
                    self.next = Some(Ok(line));
                    break;
                }
                Ok(Ok(line)) if (event.len() + line.len()) as u64 > MAX_EVENT_BYTES => {
                    return Some(Err(too_large()));
                }
                Ok(Ok(line)) => {
                    depth = depth_after(depth, &line);
                    event.extend(line);
                }
                Ok(unread) => return Some(unread),
                Err(_) => break,
            }
        }
        Some(Ok(event))
    }
}

fn read_line(input: &mut Lines<impl Read>) -> io::Result<Option<Frame>> {
    Ok(input.read()?.map(|line| match line {
        Line::Whole(line) => Ok(line),
        Line::Oversized { .. } => Err(too_large()),
    }))
}

/// The brackets that are open after this line. None are if it ends in a string, which no later line
/// can fix.
fn depth_after(mut depth: usize, line: &[u8]) -> usize {
    let mut bytes = line.iter();
    let mut is_in_string = false;
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    if is_in_string { 0 } else { depth }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_too_large_is_one_error_and_the_next_is_read() {
        let input = io::repeat(b'x')
            .take(MAX_EVENT_BYTES + 9)
            .chain(&b"\n{}"[..]);
        assert_eq!(
            Frames::of(input).unwrap().collect::<Vec<_>>(),
            [Err(too_large()), Ok(b"{}".to_vec())]
        );
    }
}
