//! Finds receipts, each with what became of its call.

use std::collections::{HashMap, VecDeque};

use anyhow::{Context, Result, ensure};
use interlock_core::confine::ConfinementReport;
use interlock_core::text::escape;
use interlock_core::{
    Contradiction, Entry, Exposure, Outcome, ReceiptId, Reported, Threats, Witness,
};
use interlock_engine::undo::Undo;
use interlock_store::{Ledger, Record};
use serde::Serialize;

use crate::old_receipts::Remasker;
use crate::output::warn;

const MIN_ID_LENGTH: usize = 4;
/// How many later decisions there can be before one's outcome. It bounds the memory.
const MAX_WAITING: usize = 50_000;

/// A decision as `--json` gives it: its stored keys, and what became of the call.
#[derive(Serialize)]
pub struct WithOutcome {
    #[serde(flatten)]
    pub record: Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<Contradiction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<Exposure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_threats: Option<Threats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confinement: Option<ConfinementReport>,
    /// Whether `interlock undo` has something of this call's to put back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undoable: bool,
}

impl WithOutcome {
    pub fn new(record: Record, reported: Option<Reported>) -> Self {
        let Some(Reported {
            outcome,
            witness,
            contradiction,
            secrets,
            threats,
            confinement,
            ..
        }) = reported
        else {
            return Self {
                record,
                outcome: None,
                witness: None,
                contradiction: None,
                secrets: None,
                output_threats: None,
                confinement: None,
                undoable: false,
            };
        };
        Self {
            record,
            outcome: Some(outcome),
            witness,
            contradiction,
            secrets,
            output_threats: threats,
            confinement,
            undoable: false,
        }
    }

    /// The rules that its report names.
    pub fn later_rules(&self) -> Vec<&String> {
        let threats = self.output_threats.iter().flat_map(|it| &it.findings);
        let refused = self.confinement.iter().flat_map(ConfinementReport::refused);
        let rules = threats.map(|found| &found.rule);
        rules.chain(refused.map(|path| &path.rule)).collect()
    }

    #[must_use]
    pub fn checked_against(self, undo: &Undo) -> Self {
        Self {
            undoable: undo.can_undo(&self.record.receipt.id),
            ..self
        }
    }

    #[must_use]
    pub fn masked_again(self, remasker: &mut Remasker) -> Self {
        Self {
            record: remasker.mask(self.record),
            ..self
        }
    }
}

/// Read newest first, the ledger gives an outcome before its decision.
#[derive(Default)]
pub struct LaterOutcomes(HashMap<ReceiptId, Reported>);

impl LaterOutcomes {
    /// Must be shown every record, so that it holds only the calls that were under way at one
    /// moment.
    pub fn join(&mut self, record: Record) -> WithOutcome {
        if let Entry::Outcome(reported) = &record.receipt.entry
            && let Some(decision) = &reported.pairs_with
        {
            self.0
                .insert(decision.receipt.clone(), Reported::clone(reported));
        }
        let reported = self.0.remove(&record.receipt.id);
        WithOutcome::new(record, reported)
    }
}

/// Read oldest first, a decision must wait for its outcome. `T` goes with each record.
pub struct EarlierDecisions<T> {
    waiting: HashMap<ReceiptId, (T, Record)>,
    order: VecDeque<ReceiptId>,
}

impl<T> EarlierDecisions<T> {
    pub fn new() -> Self {
        Self {
            waiting: HashMap::new(),
            order: VecDeque::new(),
        }
    }

    /// Gives a decision once its outcome has come, or can no longer be expected. Any other record
    /// comes straight back, an outcome that has found its decision aside.
    pub fn add(&mut self, tag: T, record: Record) -> Option<(T, WithOutcome)> {
        match &record.receipt.entry {
            Entry::Decision(_) => {
                self.order.push_back(record.receipt.id.clone());
                self.waiting
                    .insert(record.receipt.id.clone(), (tag, record));
                if self.order.len() <= MAX_WAITING {
                    return None;
                }
                let (tag, oldest) = self.waiting.remove(&self.order.pop_front()?)?;
                Some((tag, WithOutcome::new(oldest, None)))
            }
            Entry::Outcome(reported) => {
                let paired = reported.pairs_with.as_ref();
                match paired.and_then(|it| self.waiting.remove(&it.receipt)) {
                    Some((tag, decision)) => Some((
                        tag,
                        WithOutcome::new(decision, Some(Reported::clone(reported))),
                    )),
                    None => Some((tag, WithOutcome::new(record, None))),
                }
            }
            _ => Some((tag, WithOutcome::new(record, None))),
        }
    }

    /// Those that have had no signal.
    pub fn finish(mut self) -> impl Iterator<Item = (T, WithOutcome)> {
        self.order.into_iter().filter_map(move |id| {
            let (tag, record) = self.waiting.remove(&id)?;
            Some((tag, WithOutcome::new(record, None)))
        })
    }
}

/// The newest that fits.
pub fn find(ledger: &Ledger, id: Option<&str>) -> Result<WithOutcome> {
    let mut later = LaterOutcomes::default();
    let readable = ledger
        .newest_first()
        .filter_map(|item| item.inspect_err(|error| warn(error)).ok());
    let mut records = readable.map(|record| later.join(record));
    let Some(id) = id.map(id_start).transpose()? else {
        let objected =
            |entry: &Entry| matches!(entry, Entry::Decision(it) if !it.decision.verdict.is_pass());
        return records
            .find(|found| objected(&found.record.receipt.entry) || found.confinement.is_some())
            .context("no call has been held or denied yet");
    };
    let found = records.find(|found| found.record.receipt.id.as_str().starts_with(&id));
    found.with_context(|| {
        format!(
            "no receipt has the id {}; `interlock log` lists them",
            escape(&id)
        )
    })
}

/// The start of an id, as a person typed it.
pub fn id_start(typed: &str) -> Result<String> {
    let id = typed.trim().to_lowercase();
    ensure!(
        id.len() >= MIN_ID_LENGTH,
        "give at least {MIN_ID_LENGTH} characters of the id"
    );
    Ok(id)
}
