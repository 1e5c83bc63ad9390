//! One stored line: a receipt's JSON, with its link in the chain as the last three keys.

use interlock_core::text::sha256_hex;
use interlock_core::{RECEIPT_VERSION, Receipt};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::error::Flaw;
use crate::ledger::DATE_BYTES;
use crate::{Damage, StoreError};

const VERSION_KEY: &[u8] = br#"{"version":"#;
const TIME_KEY: &[u8] = br#","time":""#;
const SEQ_KEY: &[u8] = br#","seq":"#;
const PREV_KEY: &[u8] = br#","prev":""#;
const HASH_KEY: &[u8] = br#","hash":""#;
const LINE_END: &[u8] = b"\"}\n";
const HASH_DIGITS: usize = 64;

/// A receipt as the ledger holds it. The fields serialise in the stored order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub receipt: Receipt,
    /// Counted from 1, across segments.
    pub seq: u64,
    /// The hash of the record before; zeros for the first.
    pub prev: String,
    pub hash: String,
}

impl Record {
    pub(crate) fn parse(line: &[u8]) -> Result<Self, Flaw> {
        let link = Link::parse(line)?;
        let receipt =
            crate::in_order::parse(line).map_or_else(|| serde_json::from_slice(line), Ok)?;
        Ok(Self {
            receipt,
            seq: link.seq,
            prev: link.prev.to_owned(),
            hash: link.hash.to_owned(),
        })
    }
}

/// The last record of a chain.
pub(crate) struct Head {
    pub seq: u64,
    pub hash: String,
}

impl Head {
    pub fn of_empty_chain() -> Self {
        Self {
            seq: 0,
            hash: "0".repeat(HASH_DIGITS),
        }
    }

    pub fn next_seq(&self) -> u64 {
        self.seq.saturating_add(1)
    }
}

/// A receipt's JSON without its closing brace: all of a line that can be made before taking the
/// lock.
pub(crate) struct Body(Vec<u8>);

impl Body {
    pub fn of(receipt: &Receipt) -> Result<Self, StoreError> {
        let mut json = serde_json::to_vec(receipt).map_err(StoreError::Unstorable)?;
        json.pop();
        Ok(Self(json))
    }

    /// The whole line, and the head that the chain has once it is stored.
    pub fn link_to(self, head: &Head) -> (Vec<u8>, Head) {
        let Self(mut line) = self;
        let seq = head.next_seq();
        line.extend(
            [
                SEQ_KEY,
                seq.to_string().as_bytes(),
                PREV_KEY,
                head.hash.as_bytes(),
                b"\"",
            ]
            .concat(),
        );
        let hash = sha256_hex(&line);
        line.extend([HASH_KEY, hash.as_bytes(), LINE_END].concat());
        (line, Head { seq, hash })
    }
}

/// What a line says about its place in the chain, read without parsing the JSON between its two
/// ends.
pub(crate) struct Link<'a> {
    pub seq: u64,
    pub prev: &'a str,
    pub hash: &'a str,
    /// The bytes that `hash` is taken over.
    hashed: &'a [u8],
}

impl<'a> Link<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self, Flaw> {
        if !line.ends_with(b"\n") {
            return Err(Damage::Unfinished.into());
        }
        // The version comes first, since a newer format may end differently.
        if let Some(found) = version(line) {
            Flaw::unless_known(found, RECEIPT_VERSION)?;
        }
        Self::from_end(line).ok_or(Damage::NoLink.into())
    }

    fn from_end(line: &'a [u8]) -> Option<Self> {
        let (hashed, hash) = split_hash(line.strip_suffix(LINE_END)?, HASH_KEY)?;
        let (rest, prev) = split_hash(hashed.strip_suffix(b"\"")?, PREV_KEY)?;
        let (rest, digits) =
            rest.split_at(rest.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
        rest.ends_with(SEQ_KEY).then_some(Self {
            seq: number(digits)?,
            prev,
            hash,
            hashed,
        })
    }

    /// Whether the line is the one that its hash was taken over.
    pub fn is_intact(&self) -> bool {
        sha256_hex(self.hashed) == self.hash
    }

    pub fn into_head(self) -> Head {
        Head {
            seq: self.seq,
            hash: self.hash.to_owned(),
        }
    }
}

/// The day of a line's `time`, which comes before any text of an agent's.
pub(crate) fn day_of_line(line: &[u8]) -> Option<Date> {
    let date = from_time_on(line)?.get(..DATE_BYTES)?;
    Date::new(
        number(date.get(..4)?)?,
        number(date.get(5..7)?)?,
        number(date.get(8..)?)?,
    )
    .ok()
}

pub(crate) fn time_of_line(line: &[u8]) -> Option<Timestamp> {
    number(from_time_on(line)?.split(|byte| *byte == b'"').next()?)
}

fn from_time_on(line: &[u8]) -> Option<&[u8]> {
    let mut windows = line.windows(TIME_KEY.len());
    line.get(windows.position(|window| window == TIME_KEY)? + TIME_KEY.len()..)
}

fn version(line: &[u8]) -> Option<u32> {
    number(
        line.strip_prefix(VERSION_KEY)?
            .split(|byte| !byte.is_ascii_digit())
            .next()?,
    )
}

fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Splits `key` and a hash off the end of `bytes`.
fn split_hash<'a>(bytes: &'a [u8], key: &[u8]) -> Option<(&'a [u8], &'a str)> {
    let (rest, digits) = bytes.split_last_chunk::<HASH_DIGITS>()?;
    digits
        .iter()
        .all(u8::is_ascii_hexdigit)
        .then_some((rest.strip_suffix(key)?, str::from_utf8(digits).ok()?))
}
