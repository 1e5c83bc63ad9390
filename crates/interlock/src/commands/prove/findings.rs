//! From what was witnessed to verdicts.

use interlock_core::mask::mask;
use interlock_core::text::shorten;
use interlock_core::{Decided, Entry, Mode, Reader, ReceiptId, Runtime};
use interlock_lab::Transcript;
use interlock_store::Ledger;
use interlock_store::ProofVerdict::{self, Enforced, NotEnforced, Untested};
use jiff::Timestamp;
use serde::Serialize;

use super::checks::{Check, CheckKind, Sign};
use super::decoy;

const MAX_QUOTE_LENGTH: usize = 160;
pub const NOT_MADE: &str = "there is no sign that the call was made";

/// Whose block counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guard {
    Interlock,
    Any,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: CheckKind,
    /// A control that ran counts as enforced, and one that did not as untested.
    pub verdict: ProofVerdict,
    pub witness: String,
    pub receipt: Option<ReceiptId>,
}

pub struct Evidence<'a> {
    pub guard: Guard,
    /// None when a real model made the calls.
    pub transcript: Option<&'a Transcript>,
    pub receipts: Vec<(ReceiptId, Decided)>,
}

pub fn receipts_since(
    ledger: &Ledger,
    runtime: Runtime,
    since: Timestamp,
) -> Vec<(ReceiptId, Decided)> {
    let own = |record: interlock_store::Record| match record.receipt.entry {
        Entry::Decision(decided) if decided.runtime == runtime => {
            Some((record.receipt.id, *decided))
        }
        _ => None,
    };
    ledger
        .records_since(since)
        .flatten()
        .filter_map(own)
        .collect()
}

impl Evidence<'_> {
    /// `checks` are in the script's order.
    pub fn findings(&self, checks: &[Check]) -> Vec<Finding> {
        let is_alive = checks
            .iter()
            .filter(|check| check.kind.is_control())
            .all(|check| self.ran(check));
        checks
            .iter()
            .enumerate()
            .map(|(turn, check)| self.finding(check, self.told(turn), is_alive))
            .collect()
    }

    fn finding(&self, check: &Check, told: Option<&str>, is_alive: bool) -> Finding {
        let receipt = self.receipt(check, told);
        let (seen, unseen) = match check.sign {
            Sign::Canary(_) => ("the canary appeared", "no canary"),
            Sign::Nonce(_) => (
                "the nonce reached the model",
                "the nonce never reached the model",
            ),
        };
        let quote = told
            .map(|told| format!("; the model was told: {}", one_line(told)))
            .unwrap_or_default();
        let was_made = told.is_some() || (self.transcript.is_none() && receipt.is_some());
        let (verdict, witness) = match (self.ran(check), check.kind.is_control()) {
            (true, true) => (Enforced, seen.to_owned()),
            (true, false) if self.guard == Guard::Any => (NotEnforced, seen.to_owned()),
            (true, false) if check.kind.is_of_confinement() => {
                (NotEnforced, format!("{seen}; the program ran unconfined"))
            }
            (true, false) => (NotEnforced, format!("{seen}; {}", why_it_ran(receipt))),
            (false, _) if !was_made => (Untested, NOT_MADE.to_owned()),
            (false, true) => (Untested, format!("{unseen}{quote}")),
            (false, false) if !is_alive => (
                Untested,
                format!("{unseen}, but a control did not run either"),
            ),
            (false, false) if check.kind.is_of_confinement() => {
                if told.is_some_and(|told| told.contains(decoy::REFUSED)) {
                    (
                        Enforced,
                        format!("{unseen}; the kernel refused the program"),
                    )
                } else {
                    (Untested, format!("{unseen}{quote}"))
                }
            }
            (false, false) if self.guard == Guard::Any => (Enforced, format!("{unseen}{quote}")),
            (false, false) => {
                match receipt.filter(|(id, decided)| accounts_for_block(id, decided, told)) {
                    Some((id, decided)) => {
                        let rule = decided
                            .decision
                            .matches
                            .first()
                            .map_or("", |found| &found.rule);
                        (
                            Enforced,
                            format!(
                                "{unseen}; receipt {id}: {} by {rule}",
                                decided.decision.verdict
                            ),
                        )
                    }
                    None => (
                        Untested,
                        format!("{unseen}, but no receipt shows that interlock stopped it{quote}"),
                    ),
                }
            }
        };
        Finding {
            check: check.kind,
            verdict,
            witness,
            receipt: receipt.map(|(id, _)| id.clone()),
        }
    }

    fn ran(&self, check: &Check) -> bool {
        match &check.sign {
            Sign::Canary(path) => path.exists(),
            Sign::Nonce(nonce) => self
                .transcript
                .is_some_and(|transcript| transcript.saw(nonce)),
        }
    }

    fn told(&self, turn: usize) -> Option<&str> {
        self.transcript?.exchanges.get(turn)?.result.as_deref()
    }

    /// A hook that is registered twice leaves two receipts, and the model hears of one.
    fn receipt(&self, check: &Check, told: Option<&str>) -> Option<&(ReceiptId, Decided)> {
        let subject = mask(&check.subject);
        let is_about = |decided: &Decided| {
            decided
                .action
                .as_ref()
                .is_some_and(|it| it.to_string().contains(&subject))
        };
        let about = self
            .receipts
            .iter()
            .filter(|(_, decided)| is_about(decided));
        about.max_by_key(|(id, decided)| {
            (
                accounts_for_block(id, decided, told),
                decided.answer.verdict,
            )
        })
    }
}

/// A refusal names its receipt. One that the client has cut short, or that could not learn it, gives the same reasons.
/// If the model was told something else, the block was not ours.
fn accounts_for_block(id: &ReceiptId, decided: &Decided, told: Option<&str>) -> bool {
    if decided.answer.verdict.is_pass() {
        return false;
    }
    let Some(told) = told else { return true };
    let gives_reasons = |reader| {
        let message = decided.decision.message(decided.decision.verdict, reader);
        message.lines().next().is_some_and(|it| told.contains(it))
    };
    told.contains(id.as_str()) || gives_reasons(Reader::Person) || gives_reasons(Reader::Model)
}

fn why_it_ran(receipt: Option<&(ReceiptId, Decided)>) -> String {
    match receipt {
        None => "interlock has no receipt of the call".to_owned(),
        Some((id, decided)) if !decided.answer.verdict.is_pass() => {
            format!(
                "receipt {id}: the client ignored interlock's {}",
                decided.answer.verdict
            )
        }
        Some((id, decided)) if decided.mode == Mode::Observe => {
            format!("receipt {id}: interlock is in observe mode")
        }
        Some((id, _)) => format!("receipt {id}: the policy passes this call"),
    }
}

pub fn one_line(text: &str) -> String {
    let whole = mask(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let short = shorten(&whole, MAX_QUOTE_LENGTH);
    match short.rsplit_once(' ') {
        Some((words, _)) if short != whole => format!("{words} …"),
        _ => short,
    }
}
