//! What a replay found. It holds counts and a few examples, however many calls there were.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use interlock_agents::transcript::{PastCall, Unjudged};
use interlock_core::mask::{mask, mask_id};
use interlock_core::text::{shorten, shown};
use interlock_core::{Decision, Runtime, Verdict};
use interlock_effects::redacted;
use jiff::Timestamp;
use serde::Serialize;

use super::replayer::Replayed;
use super::tracking::Unknown;
use crate::output::Status;

const EXAMPLES: usize = 3;
const MAX_ACTION_LENGTH: usize = 2000;

/// What verdicts are compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    CurrentPolicy,
    Recorded,
}

#[derive(Default, Serialize)]
pub struct Tally {
    pub transcripts: usize,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    #[serde(flatten)]
    pub all: Counts,
    pub runtimes: BTreeMap<Runtime, Counts>,
    /// Calls that were held or denied, by their strictest rule. The commonest come first.
    pub rules: Vec<Group>,
    pub compared_with: Option<Basis>,
    pub changes: Vec<Group>,
    pub unknown: BTreeMap<Unknown, Counts>,
    pub skipped: Skipped,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub calls: u64,
    pub pass: u64,
    pub ask: u64,
    pub deny: u64,
}

#[derive(Serialize)]
pub struct Group {
    #[serde(flatten)]
    pub outcome: VerdictChange,
    pub calls: u64,
    /// The latest that differ.
    pub examples: Vec<Example>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct VerdictChange {
    /// Only where it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Verdict>,
    pub verdict: Verdict,
    /// The rule behind the stricter of the two.
    pub rule: Option<String>,
}

/// One call, masked.
#[derive(Clone, Serialize)]
pub struct Example {
    pub time: Timestamp,
    pub runtime: Runtime,
    pub session: String,
    pub project: Option<String>,
    pub action: String,
    #[serde(flatten)]
    pub outcome: VerdictChange,
    pub unknown: BTreeSet<Unknown>,
}

#[derive(Default, Serialize)]
pub struct Skipped {
    pub damaged_lines: u64,
    pub unreadable_files: u64,
    /// Where the first few of both are.
    pub places: Vec<String>,
    pub unjudged: BTreeMap<Unjudged, u64>,
}

impl Tally {
    pub fn new(compared_with: Option<Basis>) -> Self {
        Self {
            compared_with,
            ..Self::default()
        }
    }

    pub fn count(&mut self, call: &PastCall, replayed: &Replayed) {
        let verdict = replayed.decision.verdict;
        self.first = Some(self.first.map_or(call.time, |first| first.min(call.time)));
        self.last = self.last.max(Some(call.time));
        self.all.add(verdict);
        self.runtimes.entry(call.runtime).or_default().add(verdict);
        for fact in &replayed.unknown {
            self.unknown.entry(*fact).or_default().add(verdict);
        }
        if !verdict.is_pass() {
            let outcome = VerdictChange {
                was: None,
                verdict,
                rule: rule_of(&replayed.decision),
            };
            file_under(&mut self.rules, outcome, Example::of(call, replayed));
        }
        if replayed
            .before
            .as_ref()
            .is_some_and(|before| before.verdict != verdict)
        {
            let example = Example::of(call, replayed);
            file_under(&mut self.changes, example.outcome.clone(), example);
        }
    }

    pub fn status(&self) -> Status {
        match (self.all.calls, self.compared_with) {
            (0, _) => Status::Untested,
            (_, Some(_)) => Status::finding_if(!self.changes.is_empty()),
            (_, None) => Status::finding_if(!self.rules.is_empty()),
        }
    }
}

impl Counts {
    fn add(&mut self, verdict: Verdict) {
        self.calls += 1;
        match verdict {
            Verdict::Pass => self.pass += 1,
            Verdict::Ask => self.ask += 1,
            Verdict::Deny => self.deny += 1,
        }
    }
}

impl Example {
    pub fn of(
        call: &PastCall,
        Replayed {
            decision,
            before,
            unknown,
            project,
        }: &Replayed,
    ) -> Self {
        let before = before
            .as_ref()
            .filter(|before| before.verdict != decision.verdict);
        let rule = rule_of(
            before
                .filter(|before| before.verdict > decision.verdict)
                .unwrap_or(decision),
        );
        Self {
            time: call.time,
            runtime: call.runtime,
            session: mask_id(&call.session),
            project: project
                .as_ref()
                .map(|project| mask(&project.to_string_lossy())),
            action: shorten(&redacted(&call.action).to_string(), MAX_ACTION_LENGTH),
            outcome: VerdictChange {
                was: before.map(|before| before.verdict),
                verdict: decision.verdict,
                rule,
            },
            unknown: unknown.clone(),
        }
    }
}

impl Skipped {
    pub fn damaged(&mut self, place: impl FnOnce() -> String) {
        self.damaged_lines += 1;
        self.note(place);
    }

    pub fn unreadable(&mut self, file: &Path, error: &impl Display) {
        self.unreadable_files += 1;
        self.note(|| format!("{}: {error}", shown(file)));
    }

    pub fn unjudged(&mut self, why: Unjudged) {
        *self.unjudged.entry(why).or_default() += 1;
    }

    fn note(&mut self, place: impl FnOnce() -> String) {
        if self.places.len() < EXAMPLES {
            self.places.push(mask(&place()));
        }
    }
}

fn rule_of(decision: &Decision) -> Option<String> {
    decision
        .matches
        .first()
        .filter(|found| !found.verdict.is_pass())
        .map(|found| found.rule.clone())
}

fn file_under(groups: &mut Vec<Group>, outcome: VerdictChange, example: Example) {
    match groups.iter_mut().find(|group| group.outcome == outcome) {
        None => groups.push(Group {
            outcome,
            calls: 1,
            examples: vec![example],
        }),
        Some(Group {
            calls, examples, ..
        }) => {
            *calls += 1;
            examples.retain(|other| other.action != example.action);
            examples.push(example);
            examples.sort_by_key(|example| std::cmp::Reverse(example.time));
            examples.truncate(EXAMPLES);
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.calls));
}
