//! What a report says. It starts as what can be shared, so that no printer has to remember to leave
//! something out.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::policy::Policy;
use interlock_core::{Contradiction, Fault, Runtime, VariantArray};
use jiff::Timestamp;
use serde::Serialize;

use crate::exported::Machine;
use crate::tally::{Content, Counts, Denial, Failure, Outcomes, RuleCounts, Suggestion, Tally};

#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub total: Counts,
    pub interruptions_per_100_calls: f64,
    pub would_interrupt_per_100_calls: f64,
    pub outcomes: Outcomes,
    pub contradictions: BTreeMap<Contradiction, u64>,
    #[serde(flatten)]
    pub content: Content,
    pub runtimes: BTreeMap<Runtime, Counts>,
    /// The busiest first.
    pub rules: Vec<RuleRow>,
    pub project_count: usize,
    pub repeated_denial_count: usize,
    pub unreadable: u64,
    /// Receipts that could not be stored.
    pub unstored: u64,
    #[serde(flatten)]
    pub details: Option<Details>,
}

#[derive(Serialize)]
pub struct Details {
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    pub latest_contradictions: Vec<Failure>,
    pub projects: Vec<ProjectRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<MachineRow>,
    pub repeated_denials: Vec<Repeated>,
    pub suggestions: Vec<Suggestion>,
    /// How many calls and outputs each threat rule matched.
    pub threat_rules: BTreeMap<String, u64>,
}

#[derive(Serialize)]
pub struct RuleRow {
    pub rule: String,
    #[serde(flatten)]
    pub figures: RuleCounts,
}

#[derive(Serialize)]
pub struct ProjectRow {
    pub project: Option<PathBuf>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct MachineRow {
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct Repeated {
    #[serde(flatten)]
    pub denial: Denial,
    pub times: u64,
}

impl Figures {
    /// Counts only. A rule that is not built in gets a number, since its name can tell of a
    /// customer or a system.
    pub fn of(tally: &Tally, unreadable: u64) -> Self {
        let mut public: Vec<String> = Policy::default()
            .all_rules()
            .iter()
            .map(|it| it.rule.id.clone())
            .collect();
        public.extend(
            Fault::VARIANTS
                .iter()
                .map(|fault| format!("interlock.{fault}")),
        );
        let mut rules = rule_rows(tally);
        for (index, row) in rules
            .iter_mut()
            .filter(|row| !public.contains(&row.rule))
            .enumerate()
        {
            row.rule = format!("(own rule {})", index + 1);
        }
        let total = tally.total;
        Self {
            total,
            interruptions_per_100_calls: total.per_100_calls(total.interruptions()),
            would_interrupt_per_100_calls: total.per_100_calls(total.would_interrupt()),
            outcomes: tally.outcomes(),
            contradictions: tally.failures.counts.clone(),
            content: tally.content.clone(),
            runtimes: tally.by_runtime.clone(),
            rules,
            project_count: tally.by_project.keys().flatten().count(),
            repeated_denial_count: tally.repeated_denials().len(),
            unreadable,
            unstored: tally.unstored,
            details: None,
        }
    }

    pub fn with_particulars(
        self,
        tally: &Tally,
        suggestions: Vec<Suggestion>,
        by_machine: BTreeMap<Arc<Machine>, Counts>,
    ) -> Self {
        let mut machines = Vec::new();
        for (machine, counts) in by_machine {
            let machine = Arc::unwrap_or_clone(machine);
            machines.push(MachineRow { machine, counts });
        }
        let row = |(project, counts): (&Option<_>, &Counts)| ProjectRow {
            project: project.clone(),
            counts: *counts,
        };
        let mut projects: Vec<_> = tally.by_project.iter().map(row).collect();
        projects.sort_by_key(|row| Reverse(row.counts.calls));
        let repeated = |(denial, times): (&Denial, u64)| Repeated {
            denial: denial.clone(),
            times,
        };
        let details = Details {
            first: tally.first,
            last: tally.last,
            latest_contradictions: tally.failures.latest.iter().cloned().collect(),
            projects,
            repeated_denials: tally.repeated_denials().into_iter().map(repeated).collect(),
            suggestions,
            machines,
            threat_rules: tally.content.by_threat_rule.clone(),
        };
        Self {
            rules: rule_rows(tally),
            details: Some(details),
            ..self
        }
    }
}

fn rule_rows(tally: &Tally) -> Vec<RuleRow> {
    let row = |(rule, figures): (&String, &RuleCounts)| RuleRow {
        rule: rule.clone(),
        figures: *figures,
    };
    let mut rows: Vec<_> = tally.by_rule.iter().map(row).collect();
    rows.sort_by_key(|row| Reverse(row.figures.counts.calls));
    rows
}
