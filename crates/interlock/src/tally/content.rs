//! What was found in the text of calls and their output: secrets and threats.

use std::collections::BTreeMap;

use interlock_core::{Handling, Reported, ThreatHandling, Threats};
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Content {
    /// Outputs that held a credential, by what was done.
    pub secrets: BTreeMap<Handling, u64>,
    /// Calls and outputs with a finding that is more than a remark, by what was done.
    pub threats: BTreeMap<ThreatHandling, u64>,
    pub incomplete_scans: u64,
    #[serde(skip)]
    pub by_threat_rule: BTreeMap<String, u64>,
}

impl Content {
    pub(super) fn add_output(&mut self, reported: &Reported) {
        if let Some(exposure) = &reported.secrets {
            *self.secrets.entry(exposure.handling).or_default() += 1;
        }
        self.add_scan(reported.threats.as_ref());
    }

    pub(super) fn add_scan(&mut self, threats: Option<&Threats>) {
        let Some(threats) = threats else { return };
        self.incomplete_scans += u64::from(threats.incomplete.is_some());
        if threats.serious().next().is_some() {
            *self.threats.entry(threats.handling).or_default() += 1;
        }
        for found in threats.serious() {
            *self.by_threat_rule.entry(found.rule.clone()).or_default() += 1;
        }
    }

    /// A sentence for each kind that occurred, in counts only.
    pub fn sentences(&self) -> Vec<String> {
        let incomplete = (self.incomplete_scans > 0)
            .then(|| format!("Incomplete scans: {}.", self.incomplete_scans));
        let all = [self.about_secrets(), self.about_threats(), incomplete];
        all.into_iter().flatten().collect()
    }

    pub fn about_secrets(&self) -> Option<String> {
        sentence("Secrets in output", &self.secrets)
    }

    pub fn about_threats(&self) -> Option<String> {
        sentence("Threat findings", &self.threats)
    }
}

fn sentence(title: &str, counts: &BTreeMap<impl std::fmt::Display, u64>) -> Option<String> {
    let parts: Vec<String> = counts
        .iter()
        .map(|(handling, count)| format!("{count} {handling}"))
        .collect();
    (!parts.is_empty()).then(|| format!("{title}: {}.", parts.join(", ")))
}
