//! Checking that no record was changed, removed or moved.

use interlock_core::text::sha256_hex;

use crate::error::Flaw;
use crate::forward::{Lines, Position};
use crate::record::{Head, Link};
use crate::{Damage, Ledger, LedgerError};

impl Ledger {
    /// The number of records, or the first that does not belong where it is.
    ///
    /// A chain alone cannot show that records are missing from its end, or that all of it was rewritten.
    pub fn check_chain(&self) -> Result<u64, LedgerError> {
        let mut lines = Lines::new(self, Position::START);
        let mut head = Head::of_empty_chain();
        while let Some(next) = lines.parse_next(|line| extend(&head, line)) {
            head = next?;
        }
        Ok(head.seq)
    }
}

fn extend(head: &Head, line: &[u8]) -> Result<Head, Flaw> {
    let link = Link::parse(line)?;
    let expected = head.next_seq();
    if sha256_hex(link.hashed) != link.hash {
        Err(Damage::Altered { seq: expected }.into())
    } else if link.seq != expected {
        Err(Damage::OutOfSequence { expected, found: link.seq }.into())
    } else if link.prev != head.hash {
        Err(Damage::Unchained { seq: expected }.into())
    } else {
        Ok(link.into_head())
    }
}
