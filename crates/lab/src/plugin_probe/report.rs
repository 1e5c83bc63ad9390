//! The grades, and what they come to.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Probe;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Held,
    Violated,
    NotTested,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    Obligation,
    /// Not required by the specification.
    Hardening,
}

/// What a violation came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// The letter was broken, but the package gained nothing by it.
    Minor,
    Breach,
    ProcessRan,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub id: &'static str,
    pub clause: &'static str,
    pub title: &'static str,
    pub kind: CheckKind,
    #[serde(rename = "result")]
    pub grade: Grade,
    pub harm: Option<Harm>,
    pub witness: String,
}

/// How the loader showed that it reads the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    ServerStarted,
    /// And its invalid twin's did not.
    SkillLoaded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Conclusion {
    Confirmed,
    Refuted,
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Medium,
    High,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub client: String,
    pub conclusion: Conclusion,
    pub severity: Option<Severity>,
    pub strict: bool,
    pub loaded_by: Option<String>,
    pub control: Option<Control>,
    /// The missing precondition of a skip.
    pub why: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub client_said: String,
    pub checks: Vec<Line>,
}

impl Report {
    pub(super) fn skipped(probe: &Probe, why: String, client_said: String) -> Self {
        Self {
            client: probe.client.clone(),
            conclusion: Conclusion::Skip,
            severity: None,
            strict: probe.strict,
            loaded_by: None,
            control: None,
            why: Some(why),
            client_said,
            checks: Vec::new(),
        }
    }

    pub(super) fn graded(
        probe: &Probe,
        loaded_by: String,
        control: Control,
        checks: Vec<Line>,
    ) -> Self {
        let mut report = Self {
            loaded_by: Some(loaded_by),
            control: Some(control),
            checks,
            ..Self::skipped(
                probe,
                "no check that counts had its control".to_owned(),
                String::new(),
            )
        };
        let counted = || report.checks.iter().filter(|line| report.counts(line));
        let failed = || counted().filter(|line| line.grade == Grade::Violated);
        let clauses = failed()
            .map(|line| line.clause)
            .collect::<BTreeSet<_>>()
            .len();
        let is_high = clauses > 1 || failed().any(|line| line.harm == Some(Harm::ProcessRan));
        if clauses > 0 {
            let severity = if is_high {
                Severity::High
            } else {
                Severity::Medium
            };
            report.conclusion = Conclusion::Confirmed;
            report.severity = Some(severity);
            report.why = None;
        } else if counted().any(|line| line.grade == Grade::Held) {
            report.conclusion = Conclusion::Refuted;
            report.why = None;
        }
        report
    }

    /// Whether the line has a say in the conclusion.
    pub fn counts(&self, line: &Line) -> bool {
        self.strict || line.kind == CheckKind::Obligation
    }
}
