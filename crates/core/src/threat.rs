//! What the record keeps of a scan with threat rules: never the text that matched.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// More rules than this in one line bury the first.
const RULES_NAMED: usize = 3;

words! {
    /// What the hook's answer did about a scan.
    #[derive(Default)]
    ThreatHandling {
        #[default]
        Recorded,
        /// The model was told not to trust the output.
        Warned,
        /// The call was held or denied.
        Blocked,
        Withheld,
    }
}

/// One threat rule that matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Threat {
    pub rule: String,
    pub title: String,
    pub severity: String,
    /// What the rule's severity and confidence come to, whether or not it may block.
    pub verdict: Verdict,
}

/// A scan that found something, or did not finish.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Threats {
    /// Strictest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Threat>,
    /// Why some rules did not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    pub handling: ThreatHandling,
}

impl Threats {
    /// The findings that are more than a remark.
    pub fn serious(&self) -> impl Iterator<Item = &Threat> {
        self.findings
            .iter()
            .filter(|found| !found.verdict.is_pass())
    }

    /// "ACME-1, ACME-2, warned". None if there are only remarks. Not escaped.
    pub fn summary(&self) -> Option<String> {
        let mut words: Vec<String> = self
            .serious()
            .take(RULES_NAMED)
            .map(|found| found.rule.clone())
            .collect();
        let more = self.serious().skip(RULES_NAMED).count();
        if more > 0 {
            words.push(format!("{more} more"));
        }
        words.extend(
            self.incomplete
                .as_ref()
                .map(|_| "scan incomplete".to_owned()),
        );
        (!words.is_empty()).then(|| format!("{}, {}", words.join(", "), self.handling))
    }
}
