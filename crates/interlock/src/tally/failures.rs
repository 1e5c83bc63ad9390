//! The failures of enforcement that the record holds.

use std::collections::{BTreeMap, VecDeque};

use interlock_core::text::{escape, shorten};
use interlock_core::{Contradiction, Receipt, ReceiptId, Runtime};
use interlock_effects::redacted;
use jiff::Timestamp;
use serde::Serialize;

const MAX_LISTED: usize = 10;
const MAX_ACTION_WIDTH: usize = 70;

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub receipt: ReceiptId,
    pub time: Timestamp,
    pub runtime: Runtime,
    pub kind: Contradiction,
    /// One line, safe to print.
    pub text: String,
}

#[derive(Default)]
pub struct Failures {
    pub counts: BTreeMap<Contradiction, u64>,
    /// Newest first.
    pub latest: VecDeque<Failure>,
}

impl Failure {
    pub fn of(receipt: &Receipt) -> Option<Self> {
        let (kind, reported) = receipt.contradiction()?;
        let action = reported
            .action
            .as_ref()
            .map(|action| redacted(action).to_string())
            .unwrap_or_default();
        let text = format!(
            "{}: {}",
            kind.summary(),
            escape(&shorten(&action, MAX_ACTION_WIDTH))
        );
        Some(Self {
            receipt: receipt.id.clone(),
            time: receipt.time,
            runtime: reported.runtime,
            kind,
            text,
        })
    }
}

impl Failures {
    pub fn add(&mut self, receipt: &Receipt) {
        let Some(failure) = Failure::of(receipt) else {
            return;
        };
        *self.counts.entry(failure.kind).or_default() += 1;
        self.latest.push_front(failure);
        self.latest.truncate(MAX_LISTED);
    }

    pub fn total(&self) -> u64 {
        self.counts.values().sum()
    }
}
