//! JSON that is too large, too deep or too crowded to be parsed.

use std::io::{self, Write};

use serde_json::Value;

/// A parsed value can take a hundred times the bytes that spell it.
const MAX_VALUES: usize = 100_000;
/// Leaves a receipt that holds the arguments within the depth that its readers accept.
const MAX_DEPTH: usize = 64;
const MAX_KEPT_LENGTH: usize = 1024;
const MAX_OUTLINE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Outside,
    InString,
    AfterBackslash,
}

impl Place {
    fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (Self::Outside, b'"') | (Self::AfterBackslash, _) => Self::InString,
            (Self::InString, b'"') => Self::Outside,
            (Self::InString, b'\\') => Self::AfterBackslash,
            _ => self,
        }
    }
}

/// The depth, and the count of values so far, after each byte.
fn measures(json: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut place = Place::Outside;
    let mut depth = 0_usize;
    let mut values = 0;
    json.bytes().map(move |byte| {
        match (place, byte) {
            (Place::Outside, b'{' | b'[') => (depth, values) = (depth + 1, values + 1),
            (Place::Outside, b'}' | b']') => depth = depth.saturating_sub(1),
            (Place::Outside, b',') => values += 1,
            _ => place = place.after(byte),
        }
        (depth, values)
    })
}

/// The limit that a tool's arguments pass, if any.
pub(crate) fn excess(json: &str) -> Option<String> {
    let (depth, _) =
        measures(json).find(|(depth, values)| *depth > MAX_DEPTH || *values > MAX_VALUES)?;
    Some(if depth > MAX_DEPTH {
        format!("its arguments are nested deeper than the limit of {MAX_DEPTH}")
    } else {
        format!("its arguments hold more than the limit of {MAX_VALUES} values")
    })
}

/// Whether it has too many values to be parsed. See [`crate::unparsed`].
pub fn has_too_many_values(json: &str) -> bool {
    json.len() > MAX_VALUES && measures(json).any(|(_, values)| values > MAX_VALUES)
}

/// None if it is not JSON, or too deep or crowded to be parsed.
pub(crate) fn parse_output(json: &str) -> Option<Value> {
    if has_too_many_values(json) {
        None
    } else {
        serde_json::from_str(json).ok()
    }
}

/// Takes an event of any size, and keeps enough to tell which event it is: the members of the
/// outermost object, with lists, objects and long strings emptied.
#[derive(Default)]
pub struct Outline {
    kept: Vec<u8>,
    place: Place,
    depth: usize,
    /// Where the contents of the last string start in `kept`.
    string: usize,
}

impl Outline {
    pub fn json(&self) -> &[u8] {
        &self.kept
    }

    fn take(&mut self, byte: u8) {
        let before = self.place;
        let depth = self.depth;
        self.place = before.after(byte);
        match (before, byte) {
            (Place::Outside, b'{' | b'[') => self.depth += 1,
            (Place::Outside, b'}' | b']') => self.depth = depth.saturating_sub(1),
            (Place::Outside, b' ' | b'\t' | b'\r' | b'\n') => return,
            _ => {}
        }
        if depth.min(self.depth) > 1 || self.kept.len() >= MAX_OUTLINE_BYTES {
            return;
        }
        if before == Place::Outside {
            self.string = self.kept.len() + 1;
        } else if self.kept.len() - self.string >= MAX_KEPT_LENGTH {
            if self.place != Place::Outside {
                return;
            }
            self.kept.truncate(self.string);
        }
        self.kept.push(byte);
    }
}

impl Write for Outline {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for &byte in bytes {
            self.take(byte);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
