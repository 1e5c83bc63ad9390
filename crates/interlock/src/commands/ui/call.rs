//! A decision as the page shows it: of bounded size, and with controls and direction overrides made
//! visible.

use interlock_agents::capabilities;
use interlock_core::policy::Scope;
use interlock_core::text::{escape, shorten};
use interlock_core::{Decided, Effect, EffectKind, Match, Outcome, Receipt, ReceiptId, Verdict};
use interlock_store::{Bookmark, Locations};
use jiff::Timestamp;
use serde::Serialize;

use crate::commands::explain;

const MAX_ACTION_LENGTH: usize = 4000;
const MAX_TEXT_LENGTH: usize = 400;
const MAX_ITEMS: usize = 40;

#[derive(Serialize)]
pub struct CallView {
    pub id: ReceiptId,
    /// Set once the receipt that tells it is found.
    pub outcome: Option<Outcome>,
    /// Secrets and threats in its output, set with the outcome.
    pub output_remarks: Vec<String>,
    /// Threats in the call.
    remarks: Vec<String>,
    time: Timestamp,
    /// Where its line ends.
    place: String,
    agent: &'static str,
    session: String,
    project: Option<String>,
    action: String,
    verdict: Verdict,
    /// What the agent was told, and the same in words.
    answer: Verdict,
    answer_text: String,
    effects: Vec<ShownEffect>,
    rules: Vec<Objection>,
    shortened: bool,
}

#[derive(Serialize)]
struct ShownEffect {
    kind: EffectKind,
    target: String,
    facts: String,
}

#[derive(Serialize)]
struct Objection {
    rule: String,
    verdict: Verdict,
    reason: String,
}

impl CallView {
    pub fn new(
        receipt: &Receipt,
        decided: &Decided,
        place: Bookmark,
        locations: &Locations,
    ) -> Self {
        let scope = Scope::new(&locations.home, decided.project.as_deref(), receipt.time);
        let effect = |effect: &Effect| ShownEffect {
            kind: effect.kind,
            target: effect.target.text().map_or_else(
                || "(unknown)".to_owned(),
                |text| tame(&scope.short_path(text)),
            ),
            facts: shorten(&explain::details(effect), MAX_TEXT_LENGTH),
        };
        let objection = |found: &Match| Objection {
            rule: tame(&found.rule),
            verdict: found.verdict,
            reason: tame(&found.reason),
        };
        let action = explain::action_of(decided);
        let shown = shorten(&action, MAX_ACTION_LENGTH);
        let items = decided
            .analysis
            .iter()
            .count()
            .max(decided.decision.matches.len());
        Self {
            id: receipt.id.clone(),
            outcome: None,
            output_remarks: Vec::new(),
            remarks: explain::remarks(decided.threats.as_ref(), None, None)
                .iter()
                .map(|it| tame(it))
                .collect(),
            time: receipt.time,
            place: place.to_string(),
            agent: capabilities(decided.runtime).title,
            session: tame(&decided.session),
            project: decided
                .project
                .as_ref()
                .map(|project| tame(&locations.short(project))),
            action: shown.split('\n').map(escape).collect::<Vec<_>>().join("\n"),
            verdict: decided.decision.verdict,
            answer: decided.answer.verdict,
            answer_text: explain::answer(decided).to_owned(),
            effects: decided
                .analysis
                .iter()
                .take(MAX_ITEMS)
                .map(effect)
                .collect(),
            rules: decided
                .decision
                .matches
                .iter()
                .take(MAX_ITEMS)
                .map(objection)
                .collect(),
            shortened: shown != action || items > MAX_ITEMS,
        }
    }
}

pub fn tame(text: &str) -> String {
    escape(&shorten(text, MAX_TEXT_LENGTH))
}
