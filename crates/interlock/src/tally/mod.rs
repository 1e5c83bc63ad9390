//! Adds receipts up as they stream by, in memory that does not grow with their number.

mod bounded;
mod content;
mod counts;
mod failures;
mod noise;

use std::collections::BTreeMap;
use std::path::PathBuf;

use interlock_core::text::shorten;
use interlock_core::{Decided, Entry, Outcome, Receipt, ReceiptId, Reported, Runtime, Verdict};
use interlock_effects::redacted;
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use self::bounded::{Frequent, Recent};
use self::noise::{Prompt, Prompts};

pub use self::content::Content;
pub use self::counts::{Counts, Outcomes, RuleCounts, Treatment};
pub use self::failures::{Failure, Failures};
pub use self::noise::Suggestion;

const MAX_ACTION_LENGTH: usize = 300;

/// Give it receipts in their stored order. The calls that `prove` made are left out.
#[derive(Default)]
pub struct Tally {
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    pub total: Counts,
    pub by_runtime: BTreeMap<Runtime, Counts>,
    /// None stands for the calls made outside any project.
    pub by_project: BTreeMap<Option<PathBuf>, Counts>,
    pub by_rule: BTreeMap<String, RuleCounts>,
    pub failures: Failures,
    pub content: Content,
    /// How many receipts could not be stored.
    pub unstored: u64,
    reported: Outcomes,
    /// The latest calls that were counted and have had no signal.
    awaited: Recent<ReceiptId, ()>,
    /// The latest held calls that nobody is known to have allowed.
    unanswered: Recent<ReceiptId, Unanswered>,
    denials: Frequent<Denial>,
    prompts: Prompts,
}

struct Unanswered {
    rules: Vec<String>,
    prompt: Option<Box<Prompt>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Denial {
    pub rule: String,
    pub action: String,
    pub project: Option<PathBuf>,
    /// False where observe mode let it through.
    pub enforced: bool,
}

impl Tally {
    pub fn add(&mut self, receipt: &Receipt) {
        match &receipt.entry {
            Entry::Decision(decided) if !decided.probe => self.add_decision(receipt, decided),
            Entry::Outcome(reported) => {
                self.failures.add(receipt);
                if !reported
                    .pairs_with
                    .as_ref()
                    .is_some_and(|decision| decision.probe)
                {
                    self.content.add_output(reported);
                }
                self.add_outcome(reported);
            }
            Entry::Gap { receipts, .. } => self.unstored = self.unstored.saturating_add(*receipts),
            _ => {}
        }
    }

    /// Whether this decision was counted, and has had no signal yet.
    pub fn awaits(&self, decision: &ReceiptId) -> bool {
        self.awaited.contains(decision)
    }

    /// What became of the counted calls.
    pub fn outcomes(&self) -> Outcomes {
        let Outcomes {
            ran,
            failed,
            refused,
            reported_complete,
            ..
        } = self.reported;
        Outcomes {
            no_signal: self.total.calls - (ran + failed + refused + reported_complete),
            ..self.reported
        }
    }

    /// The calls that were denied more than once, the most frequent first.
    pub fn repeated_denials(&self) -> Vec<(&Denial, u64)> {
        let mut repeated: Vec<_> = self
            .denials
            .iter()
            .filter(|(_, times)| *times > 1)
            .collect();
        repeated.sort_by_key(|(denial, times)| (std::cmp::Reverse(*times), *denial));
        repeated
    }

    /// An exception for each noisy rule, the one that saves the most first.
    pub fn suggestions(&self, locations: &Locations) -> Vec<Suggestion> {
        self.prompts.suggestions(locations)
    }

    fn add_decision(&mut self, receipt: &Receipt, decided: &Decided) {
        self.first = Some(
            self.first
                .map_or(receipt.time, |first| first.min(receipt.time)),
        );
        self.last = self.last.max(Some(receipt.time));
        let treatment = Treatment::of(decided);
        self.total.add(treatment);
        self.content.add_scan(decided.threats.as_ref());
        self.by_runtime
            .entry(decided.runtime)
            .or_default()
            .add(treatment);
        match self.by_project.get_mut(&decided.project) {
            Some(counts) => counts.add(treatment),
            None => self
                .by_project
                .entry(decided.project.clone())
                .or_default()
                .add(treatment),
        }
        self.awaited.insert(receipt.id.clone(), ());
        if let Some(approval) = &decided.approval {
            self.allow(&approval.held);
        }
        if treatment == Treatment::Passed {
            return;
        }

        let rules = deciding_rules(decided);
        for rule in rules.iter() {
            self.by_rule.entry(rule.clone()).or_default().add(treatment);
        }
        let mut prompt = None;
        if decided.decision.verdict == Verdict::Ask {
            // No exception lifts a threat rule.
            let mut threats = decided.threats.iter().flat_map(|threats| &threats.findings);
            if !threats.any(|found| rules.contains(&found.rule)) {
                prompt = self.prompts.add(decided, &rules).map(Box::new);
            }
        } else if let (Some(rule), Some(action)) = (rules.first(), &decided.action) {
            let rule = rule.clone();
            let project = decided.project.clone();
            let action = shorten(&redacted(action).to_string(), MAX_ACTION_LENGTH);
            self.denials.add(Denial {
                rule,
                action,
                project,
                enforced: treatment != Treatment::WouldDeny,
            });
        }
        if treatment == Treatment::Held {
            self.unanswered
                .insert(receipt.id.clone(), Unanswered { rules, prompt });
        }
    }

    fn add_outcome(&mut self, reported: &Reported) {
        let Some(decision) = &reported.pairs_with else {
            self.reported.unpaired += u64::from(!reported.background);
            return;
        };
        if self.awaited.remove(&decision.receipt).is_some() {
            self.reported.add(reported.outcome);
        }
        let has_run = matches!(reported.outcome, Outcome::Ran | Outcome::Failed);
        if reported.witness.is_some() {
            self.allow(&decision.receipt);
        } else if has_run && decision.answer == Verdict::Ask {
            let held = self.unanswered.remove(&decision.receipt);
            for rule in held.map(|it| it.rules).unwrap_or_default() {
                self.by_rule.entry(rule).or_default().unwitnessed += 1;
            }
        }
    }

    fn allow(&mut self, held: &ReceiptId) {
        let Some(Unanswered { rules, prompt }) = self.unanswered.remove(held) else {
            return;
        };
        for rule in rules {
            self.by_rule.entry(rule).or_default().allowed += 1;
        }
        if let Some(prompt) = prompt {
            self.prompts.approve(*prompt);
        }
    }
}

/// Each once. A rule that only asks has no part in a call that another denies.
fn deciding_rules(decided: &Decided) -> Vec<String> {
    let mut rules = Vec::new();
    for found in decided
        .decision
        .matches
        .iter()
        .filter(|found| found.verdict == decided.decision.verdict)
    {
        if !rules.contains(&found.rule) {
            rules.push(found.rule.clone());
        }
    }
    rules
}
