//! A receipt's line that has left its ledger, as in an export.

use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::Finder;

use crate::Record;
use crate::error::Flaw;
use crate::record::{Link, time_of_line};

/// Its place in the chain is read at once, and the rest only on demand.
#[derive(Clone, Debug)]
pub struct ReceiptLine {
    /// With its line feed.
    text: String,
    pub seq: u64,
    pub prev: String,
    pub hash: String,
    pub time: Timestamp,
    /// Whether it is the line that its hash was taken over.
    pub is_intact: bool,
}

impl ReceiptLine {
    pub fn parse(mut text: String) -> Result<Self, Flaw> {
        text.push('\n');
        let link = Link::parse(text.as_bytes())?;
        let time = match time_of_line(text.as_bytes()) {
            Some(time) => time,
            None => Record::parse(text.as_bytes())?.receipt.time,
        };
        Ok(Self {
            seq: link.seq,
            prev: link.prev.to_owned(),
            hash: link.hash.to_owned(),
            time,
            is_intact: link.is_intact(),
            text,
        })
    }

    pub fn text(&self) -> &str {
        self.text.trim_end()
    }

    pub fn record(&self) -> Result<Record, Flaw> {
        Record::parse(self.text.as_bytes())
    }

    /// False for nearly every receipt that is neither a contradiction nor a gap, and never for one
    /// that is.
    pub fn may_be_failure(&self) -> bool {
        may_be_failure(self.text.as_bytes())
    }
}

pub(crate) fn may_be_failure(line: &[u8]) -> bool {
    static MARKERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| [r#""contradiction":""#, r#""kind":"gap","receipts":"#].map(Finder::new));
    MARKERS.iter().any(|marker| marker.find(line).is_some())
}
