//! Checks one machine's chain from receipts that come in any order, and more than once.
//!
//! A receipt states its own hash and the one before it, and a checkpoint or a status states that of
//! a head. The chain is whole if all statements about one number agree, and no number lacks its receipt.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use interlock_store::ReceiptLine;

const PAGE: u64 = 32;
/// Half of a hash is kept. To replace a record, one would have to find a second line with those 128
/// bits.
const KEPT_DIGITS: usize = 32;

#[derive(Default)]
pub struct Chain {
    pages: BTreeMap<u64, Box<Page>>,
    /// Records that do not match their own hash.
    pub altered: BTreeSet<u64>,
    /// Records of which two hashes were stated.
    pub rewritten: BTreeSet<u64>,
    /// The first number whose receipt must be here. An export may start anywhere.
    first: Option<u64>,
    last: u64,
}

#[derive(Default)]
struct Page {
    hashes: [u128; PAGE as usize],
    is_stated: [bool; PAGE as usize],
    has_receipt: [bool; PAGE as usize],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    New,
    Repeat,
}

impl Chain {
    pub fn add(&mut self, line: &ReceiptLine) -> Novelty {
        self.expect_from(line.seq);
        let agrees = self.state(line.seq, &line.hash);
        if !line.is_intact {
            self.altered.insert(line.seq);
        } else if let Some(before) = line.seq.checked_sub(1) {
            self.state(before, &line.prev);
        }
        let (page, slot) = self.place(line.seq);
        let had_receipt = std::mem::replace(&mut page.has_receipt[slot], true);
        if had_receipt && agrees {
            Novelty::Repeat
        } else {
            Novelty::New
        }
    }

    pub fn holds(&self, line: &ReceiptLine) -> bool {
        let slot = (line.seq % PAGE) as usize;
        let page = self.pages.get(&(line.seq / PAGE));
        page.is_some_and(|page| page.has_receipt[slot] && page.hashes[slot] == kept(&line.hash))
    }

    /// False if another hash was stated for this number before.
    pub fn state(&mut self, seq: u64, hash: &str) -> bool {
        let hash = kept(hash);
        self.last = self.last.max(seq);
        let (page, slot) = self.place(seq);
        if !std::mem::replace(&mut page.is_stated[slot], true) {
            page.hashes[slot] = hash;
        }
        let agrees = page.hashes[slot] == hash;
        if !agrees {
            self.rewritten.insert(seq);
        }
        agrees
    }

    /// Every receipt from this number on must be here, as far as the chain is known to go.
    pub fn expect_from(&mut self, seq: u64) {
        self.first = Some(self.first.map_or(seq, |first| first.min(seq)));
    }

    /// None if no receipt is expected.
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        Some(self.first?..=self.last).filter(|range| !range.is_empty())
    }

    pub fn missing(&self) -> Vec<RangeInclusive<u64>> {
        let Some(range) = self.range() else {
            return Vec::new();
        };
        let mut missing = Vec::new();
        let mut next = Some(*range.start());
        for seq in self.received() {
            if let Some(next) = next.filter(|next| *next < seq) {
                missing.push(next..=seq - 1);
            }
            next = seq.checked_add(1);
        }
        if let Some(next) = next.filter(|next| *next <= self.last) {
            missing.push(next..=self.last);
        }
        missing
    }

    /// The numbers that have a receipt, in order.
    pub fn received(&self) -> impl Iterator<Item = u64> {
        self.pages.iter().flat_map(|(number, page)| {
            let slots = (0..PAGE).filter(|slot| page.has_receipt[*slot as usize]);
            slots.map(move |slot| number * PAGE + slot)
        })
    }

    fn place(&mut self, seq: u64) -> (&mut Page, usize) {
        let page = self.pages.entry(seq / PAGE).or_default();
        (page, (seq % PAGE) as usize)
    }
}

fn kept(hash: &str) -> u128 {
    let start = hash.get(..KEPT_DIGITS).unwrap_or_default();
    u128::from_str_radix(start, 16).unwrap_or_default()
}
