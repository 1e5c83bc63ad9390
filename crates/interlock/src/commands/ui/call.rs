//! A call as the page shows it: of bounded size, and with controls and direction overrides made
//! visible.

use interlock_agents::capabilities;
use interlock_core::policy::Scope;
use interlock_core::text::{escape, shorten};
use interlock_core::{
    Contradiction, Decided, EffectKind, Entry, Outcome, Receipt, ReceiptId, Reported, Runtime,
    Verdict,
};
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use crate::commands::explain;
use crate::commands::history::WithOutcome;

const MAX_ACTION_LENGTH: usize = 4000;
const MAX_TEXT_LENGTH: usize = 400;
const MAX_ITEMS: usize = 40;

#[derive(Serialize)]
pub struct CallView {
    pub id: ReceiptId,
    time: Timestamp,
    agent: &'static str,
    session: String,
    project: Option<String>,
    action: String,
    /// None for a call that the hook was never asked about.
    decision: Option<DecisionView>,
    pub report: Option<ReportView>,
    shortened: bool,
}

#[derive(Serialize)]
struct DecisionView {
    verdict: Verdict,
    /// What the agent was told, and the same in words.
    answer: Verdict,
    answer_text: &'static str,
    queued: bool,
    effects: Vec<EffectView>,
    rules: Vec<Objection>,
    /// Threats in the call.
    remarks: Vec<String>,
}

/// What the agent said became of a call.
#[derive(Clone, Serialize)]
pub struct ReportView {
    outcome: Outcome,
    contradiction: Option<&'static str>,
    /// Secrets and threats in its output.
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct EffectView {
    kind: EffectKind,
    target: String,
    facts: String,
}

#[derive(Serialize)]
struct Objection {
    rule: String,
    verdict: Verdict,
    reason: String,
    instead: Option<String>,
}

impl CallView {
    /// None unless the receipt is a decision, or the report of a call that had none.
    pub fn of(receipt: &Receipt, locations: &Locations) -> Option<Self> {
        match &receipt.entry {
            Entry::Decision(decided) if !decided.probe => {
                let mut view = Self::bare(
                    receipt,
                    decided.runtime,
                    &decided.session,
                    &explain::action_of(decided),
                );
                view.project = decided
                    .project
                    .as_ref()
                    .map(|it| tame(&locations.short(it)));
                view.decision = Some(DecisionView::of(decided, receipt.time, locations));
                view.shortened |= decided
                    .analysis
                    .iter()
                    .count()
                    .max(decided.decision.matches.len())
                    > MAX_ITEMS;
                Some(view)
            }
            Entry::Outcome(reported) if reported.pairs_with.is_none() => {
                let action = reported.action.as_ref()?.to_string();
                let mut view = Self::bare(receipt, reported.runtime, &reported.session, &action);
                view.report = Some(ReportView::of(reported));
                Some(view)
            }
            _ => None,
        }
    }

    fn bare(receipt: &Receipt, runtime: Runtime, session: &str, action: &str) -> Self {
        let shown = shorten(action, MAX_ACTION_LENGTH);
        Self {
            id: receipt.id.clone(),
            time: receipt.time,
            agent: capabilities(runtime).title,
            session: tame(session),
            project: None,
            action: shown.split('\n').map(escape).collect::<Vec<_>>().join("\n"),
            decision: None,
            report: None,
            shortened: shown != action,
        }
    }
}

impl DecisionView {
    fn of(decided: &Decided, time: Timestamp, locations: &Locations) -> Self {
        let scope = Scope::new(&locations.home, decided.project.as_deref(), time);
        let mut effects = Vec::new();
        for effect in decided.analysis.iter().take(MAX_ITEMS) {
            let target = effect
                .target
                .text()
                .map(|text| tame(&scope.short_path(text)));
            effects.push(EffectView {
                kind: effect.kind,
                target: target.unwrap_or_else(|| "(unknown)".to_owned()),
                facts: shorten(&explain::details(effect), MAX_TEXT_LENGTH),
            });
        }
        let mut rules = Vec::new();
        for found in decided.decision.matches.iter().take(MAX_ITEMS) {
            rules.push(Objection {
                rule: tame(&found.rule),
                verdict: found.verdict,
                reason: tame(&found.reason),
                instead: found.instead.as_deref().map(tame),
            });
        }
        Self {
            verdict: decided.decision.verdict,
            answer: decided.answer.verdict,
            answer_text: explain::answer(decided),
            queued: decided.queued,
            effects,
            rules,
            remarks: tame_all(explain::remarks(decided.threats.as_ref(), None, None)),
        }
    }
}

impl ReportView {
    pub fn of(reported: &Reported) -> Self {
        let mut remarks =
            explain::remarks(None, reported.secrets.as_ref(), reported.threats.as_ref());
        remarks.extend(reported.confinement.as_ref().map(ToString::to_string));
        Self::new(reported.outcome, reported.contradiction, remarks)
    }

    pub fn of_call(call: &WithOutcome) -> Option<Self> {
        let mut remarks =
            explain::remarks(None, call.secrets.as_ref(), call.output_threats.as_ref());
        remarks.extend(call.confinement.as_ref().map(ToString::to_string));
        Some(Self::new(call.outcome?, call.contradiction, remarks))
    }

    fn new(outcome: Outcome, contradiction: Option<Contradiction>, remarks: Vec<String>) -> Self {
        Self {
            outcome,
            contradiction: contradiction.map(Contradiction::summary),
            remarks: tame_all(remarks),
        }
    }
}

pub fn tame(text: &str) -> String {
    escape(&shorten(text, MAX_TEXT_LENGTH))
}

fn tame_all(texts: Vec<String>) -> Vec<String> {
    texts.iter().map(|text| tame(text)).collect()
}
