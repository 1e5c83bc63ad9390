//! Reading for those who count: most receipts are of calls that passed, and most of their bytes say
//! what the call was.

use interlock_core::Receipt;
use jiff::Timestamp;
use memchr::memmem::{Finder, FinderRev};

use crate::forward::Lines;
use crate::record::Link;
use crate::{Bookmark, Ledger, Record, StoreError, in_order};

/// A receipt's kind follows its version, id and time, all of which are short.
const HEAD_BYTES: usize = 110;
const PASSED: &[u8] = br#","decision":{"verdict":"pass""#;
const NO_ANALYSIS: &[u8] = br#","analysis":{"effects":[]}"#;

impl Ledger {
    /// Like [`Ledger::records_since`], but the action and analysis of a call that the policy passed
    /// are not read.
    pub fn briefs_since(
        &self,
        since: Timestamp,
    ) -> impl Iterator<Item = Result<Receipt, StoreError>> + use<> {
        let mut lines = Lines::new(self, Bookmark::start_of_day(since));
        let mut cutter = Cutter::new();
        let briefs = std::iter::from_fn(move || {
            lines.parse_next(|line| {
                Link::parse(line)?;
                in_order::parse(cutter.cut(line).unwrap_or(line))
                    .map_or_else(|| Ok(Record::parse(line)?.receipt), Ok)
            })
        });
        briefs.filter(move |item| !item.as_ref().is_ok_and(|receipt| receipt.time < since))
    }
}

struct Cutter {
    kind: Finder<'static>,
    action: Finder<'static>,
    decision: FinderRev<'static>,
    rest: Vec<u8>,
}

impl Cutter {
    fn new() -> Self {
        let kind = Finder::new(r#","kind":"decision","#);
        let action = Finder::new(r#","action":{"#);
        Self {
            kind,
            action,
            decision: FinderRev::new(r#","decision":{"#),
            rest: Vec::new(),
        }
    }

    /// A string cannot hold a bare quote, and only the action holds keys that an agent chose. So
    /// the first `action` and the last `decision` are the receipt's own.
    fn cut(&mut self, line: &[u8]) -> Option<&[u8]> {
        self.kind.find(line.get(..HEAD_BYTES)?)?;
        let (before, after) = line.split_at_checked(self.decision.rfind(line)?)?;
        if !after.starts_with(PASSED) {
            return None;
        }
        let before = before.get(..self.action.find(before)?)?;
        self.rest.clear();
        for part in [before, NO_ANALYSIS, after].iter() {
            self.rest.extend_from_slice(part);
        }
        Some(&self.rest)
    }
}
