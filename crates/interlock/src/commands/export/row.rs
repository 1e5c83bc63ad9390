//! What tables, alerts and log attributes say of a receipt. Nothing here is escaped.

use interlock_core::{Contradiction, Entry, Exposure, Outcome, Risk, Runtime, Threats, Verdict};
use interlock_store::Record;
use serde::Serialize;

use crate::commands::explain::action_of;

#[derive(Default, Serialize)]
pub struct Row {
    pub kind: String,
    pub runtime: Option<Runtime>,
    pub session: Option<String>,
    pub project: Option<String>,
    pub tool: Option<String>,
    pub action: Option<String>,
    pub verdict: Option<Verdict>,
    pub answer: Option<Verdict>,
    pub rule: Option<String>,
    pub risk: Option<Risk>,
    pub reason: Option<String>,
    pub outcome: Option<Outcome>,
    pub contradiction: Option<Contradiction>,
    /// The receipt that this one is about.
    pub refers_to: Option<String>,
    pub probe: bool,
    /// The threat rules that matched, and what was done.
    pub threats: Option<String>,
    pub model: Option<String>,
    pub client_version: Option<String>,
}

impl Row {
    pub fn of(record: &Record) -> Self {
        match &record.receipt.entry {
            Entry::Decision(decided) => {
                let strictest = decided.decision.matches.first();
                Self {
                    kind: "decision".to_owned(),
                    runtime: Some(decided.runtime),
                    session: Some(decided.session.clone()),
                    project: decided
                        .project
                        .as_ref()
                        .map(|project| project.to_string_lossy().into_owned()),
                    tool: decided.tool.clone(),
                    action: Some(action_of(decided)),
                    verdict: Some(decided.decision.verdict),
                    answer: Some(decided.answer.verdict),
                    rule: strictest.map(|found| found.rule.clone()),
                    risk: strictest.map(|found| found.risk),
                    reason: strictest.map(|found| found.reason.clone()),
                    probe: decided.probe,
                    threats: decided.threats.as_ref().and_then(Threats::summary),
                    model: decided.model.clone(),
                    client_version: decided.client_version.clone(),
                    ..Self::default()
                }
            }
            Entry::Outcome(reported) => {
                let decision = reported.pairs_with.as_ref();
                let refused = reported
                    .confinement
                    .as_ref()
                    .and_then(|it| it.refused().first());
                Self {
                    kind: "outcome".to_owned(),
                    runtime: Some(reported.runtime),
                    session: Some(reported.session.clone()),
                    tool: reported.tool.clone(),
                    action: reported.action.as_ref().map(ToString::to_string),
                    verdict: decision.map(|decision| decision.verdict),
                    answer: decision.map(|decision| decision.answer),
                    reason: reported
                        .contradiction
                        .map(|it| format!("Enforcement failed: {}.", it.summary()))
                        .or_else(|| reported.secrets.as_ref().map(exposure_reason))
                        .or_else(|| {
                            Some(format!("Afterwards: {}.", reported.confinement.as_ref()?))
                        }),
                    rule: refused.map(|refused| refused.rule.clone()),
                    outcome: Some(reported.outcome),
                    contradiction: reported.contradiction,
                    refers_to: decision.map(|decision| decision.receipt.to_string()),
                    probe: decision.is_some_and(|decision| decision.probe),
                    threats: reported.threats.as_ref().and_then(Threats::summary),
                    ..Self::default()
                }
            }
            // The rare kinds are told by their stored keys.
            other => {
                let stored = serde_json::to_value(other).unwrap_or_default();
                let text = |key| Some(stored.get(key)?.as_str()?.to_owned());
                Self {
                    kind: text("kind").unwrap_or_default(),
                    runtime: text("runtime").and_then(|name| name.parse().ok()),
                    session: text("session"),
                    project: text("project"),
                    action: Some(stored.to_string()),
                    refers_to: text("held").or_else(|| text("approval")),
                    ..Self::default()
                }
            }
        }
    }

    /// A call that the policy denied and the agent was refused; not a held one, and not one of
    /// `prove`.
    pub fn is_denial(&self) -> bool {
        let denied = Some(Verdict::Deny);
        self.outcome.is_none() && self.verdict == denied && self.answer == denied && !self.probe
    }

    /// The fields that have a value, by name.
    pub fn fields(&self) -> serde_json::Map<String, serde_json::Value> {
        let Ok(serde_json::Value::Object(mut fields)) = serde_json::to_value(self) else {
            return Default::default();
        };
        fields.retain(|_, value| !value.is_null());
        fields
    }
}

fn exposure_reason(exposure: &Exposure) -> String {
    match exposure.which() {
        Some(which) => format!("In its output: {exposure}. It was {which}."),
        None => format!("In its output: {exposure}."),
    }
}
