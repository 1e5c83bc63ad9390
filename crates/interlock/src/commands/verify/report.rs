//! What `verify` found, for a person or as JSON.

use std::collections::VecDeque;

use anyhow::Result;
use interlock_core::text::escape;
use interlock_core::{Contradiction, ReceiptId, Runtime};
use interlock_store::{Dropped, Gap, PublicKey, Record, StoreError, Verified, Witnessed};
use jiff::Timestamp;
use serde::Serialize;

use crate::commands::explain;
use crate::output::{Status, Tone, say};

const CONTRADICTIONS_LISTED: usize = 20;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Chain {
    #[default]
    Empty,
    Intact,
    Damaged,
}

#[derive(Default, Serialize)]
pub struct Report {
    chain: Chain,
    first_bad: Option<FirstBad>,
    head: u64,
    sealed: u64,
    checkpoints: u64,
    dropped: Option<Dropped>,
    key: Option<String>,
    kept_checkpoint: Option<Witnessed>,
    contradiction_count: u64,
    /// The latest, oldest first.
    contradictions: VecDeque<Contradicting>,
    /// Where receipts could not be stored.
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct FirstBad {
    seq: Option<u64>,
    file: String,
    line: u64,
    problem: String,
}

#[derive(Serialize)]
struct Contradicting {
    seq: u64,
    receipt: ReceiptId,
    time: Timestamp,
    runtime: Runtime,
    contradiction: Contradiction,
    decision: Option<ReceiptId>,
}

impl Report {
    pub fn new(key: Option<&PublicKey>) -> Self {
        Self {
            key: key.map(PublicKey::fingerprint),
            ..Self::default()
        }
    }

    pub fn add_gap(&mut self, gap: Option<Gap>) {
        self.gaps.extend(gap);
    }

    pub fn add_failure(&mut self, Record { receipt, seq, .. }: &Record) {
        self.add_gap(Gap::recorded_in(receipt));
        let Some((contradiction, reported)) = receipt.contradiction() else {
            return;
        };
        self.contradiction_count += 1;
        if self.contradictions.len() == CONTRADICTIONS_LISTED {
            self.contradictions.pop_front();
        }
        self.contradictions.push_back(Contradicting {
            seq: *seq,
            receipt: receipt.id.clone(),
            time: receipt.time,
            runtime: reported.runtime,
            contradiction,
            decision: reported
                .pairs_with
                .as_ref()
                .map(|pairing| pairing.receipt.clone()),
        });
    }

    /// Damage is a finding. Any other error means that the record could not be checked, and is
    /// passed on.
    pub fn conclude(
        &mut self,
        verified: Verified,
        result: Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let Verified {
            head,
            sealed,
            checkpoints,
            dropped,
            witness,
        } = verified;
        self.head = head;
        self.sealed = sealed;
        self.checkpoints = checkpoints;
        self.dropped = dropped;
        self.kept_checkpoint = witness;
        self.chain = match result {
            Ok(()) if head == 0 => Chain::Empty,
            Ok(()) => Chain::Intact,
            Err(StoreError::Damaged { place, damage }) => {
                let file = place.file.to_string_lossy().into_owned();
                let line = place.line;
                self.first_bad = Some(FirstBad {
                    seq: damage.first_bad(),
                    file,
                    line,
                    problem: damage.to_string(),
                });
                Chain::Damaged
            }
            Err(error) => return Err(error),
        };
        Ok(())
    }

    pub fn status(&self) -> Status {
        if self.chain == Chain::Damaged || self.contradiction_count > 0 || !self.gaps.is_empty() {
            Status::Finding
        } else if self.chain == Chain::Empty || self.kept_checkpoint == Some(Witnessed::Outlived) {
            Status::Untested
        } else {
            Status::Fine
        }
    }

    pub fn print(&self) -> Result<()> {
        match &self.first_bad {
            Some(FirstBad {
                file,
                line,
                problem,
                ..
            }) => {
                say!(
                    "{} {}\n  at {}:{line}",
                    Tone::Bad.paint("Damaged:"),
                    escape(problem),
                    escape(file)
                )?;
                say!(
                    "\n\
                     Nothing after this was checked. Keep a copy of the data folder before you \
                     change anything."
                )?;
            }
            None if self.chain == Chain::Empty => {
                say!("There are no receipts and no checkpoints to verify.")?
            }
            None => self.print_intact()?,
        }
        if !self.gaps.is_empty() {
            say!("\n{}", Tone::Bad.paint("Gaps in the record:"))?;
            for gap in &self.gaps {
                say!("  {}", explain::gap(gap))?;
            }
        }
        if self.contradiction_count > 0 {
            self.print_contradictions()?;
        }
        Ok(())
    }

    fn print_intact(&self) -> Result<()> {
        let first = self.dropped.as_ref().map_or(1, |dropped| dropped.seq + 1);
        let state = if self.gaps.is_empty() {
            Tone::Good.paint("Intact:")
        } else {
            Tone::Caution.paint("Unchanged, but incomplete:")
        };
        say!("{state} records {first} to {}", self.head)?;
        if let Some(Dropped { seq, before, .. }) = &self.dropped {
            say!("  dropped   records 1 to {seq}, from before {before}, by retention")?;
        }
        if let Some(key) = self.key.as_ref()
            && self.sealed > 0
        {
            say!("  sealed    up to record {}, by {key}", self.sealed)?;
        }
        if self.head > self.sealed {
            let from = first.max(self.sealed + 1);
            let advice = "a cut there would not show; run: interlock seal";
            say!(
                "  {}  from record {from} on: {advice}",
                Tone::Caution.paint("unsealed")
            )?;
        }
        let (tone, closing) = match self.kept_checkpoint {
            Some(Witnessed::Matches) => (
                Tone::Good,
                "It matches the checkpoint that was kept elsewhere.",
            ),
            Some(Witnessed::Outlived) => (
                Tone::Caution,
                "The checkpoint kept elsewhere covers only dropped records. Give a later one.",
            ),
            None => (
                Tone::Faint,
                "Only a checkpoint kept elsewhere (--checkpoint) shows a rewrite by this account.",
            ),
        };
        Ok(say!("\n{}", tone.paint(closing))?)
    }

    fn print_contradictions(&self) -> Result<()> {
        let count = self.contradiction_count;
        let listed = self.contradictions.len() as u64;
        let times = if count == 1 {
            "once".to_owned()
        } else {
            format!("{count} times")
        };
        let part = if listed < count {
            format!("; the latest {listed}")
        } else {
            String::new()
        };
        say!(
            "\n{}{part}:",
            Tone::Bad.paint(format_args!("Enforcement failed {times}"))
        )?;
        for Contradicting {
            seq,
            receipt,
            time,
            runtime,
            contradiction,
            decision,
        } in &self.contradictions
        {
            let id = escape(decision.as_ref().unwrap_or(receipt).as_str());
            say!(
                "  {time:.0}  {id}  {runtime}: {} (record {seq})",
                contradiction.summary()
            )?;
        }
        Ok(say!(
            "\n\
             See `interlock why ID`, and check the wiring with `interlock doctor` and `interlock \
             prove`."
        )?)
    }
}
