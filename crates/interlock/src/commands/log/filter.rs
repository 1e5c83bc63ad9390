//! Which receipts `log` lists.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use interlock_core::text::{path_matches, slashed};
use interlock_core::{
    Decided, Effect, EffectKind, Entry, ReceiptId, Reported, Runtime, Target, Tuning,
};
use interlock_effects::{OnConflict, UndoCalls, UndoRequest};
use interlock_engine::undo::Undo;
use interlock_store::{Locations, Record};

use super::LogArgs;
use crate::commands::options::{project_holding, resolved};

pub struct Filter<'a> {
    args: &'a LogArgs,
    project: Option<PathBuf>,
    /// A relative one starts at each call's project.
    path: Option<PathBuf>,
    /// The calls that snapshots show to have changed something there, whether or not that was foreseen.
    seen_to_change: HashSet<ReceiptId>,
}

impl<'a> Filter<'a> {
    pub fn new(args: &'a LogArgs, locations: &Locations) -> Result<Self> {
        let mut filter = Self {
            args,
            project: args.project.clone(),
            path: args.path.clone(),
            seen_to_change: HashSet::new(),
        };
        // Another machine's paths mean nothing on this one's disk.
        if args.source.is_given() {
            return Ok(filter);
        }
        filter.project = project_holding(args.project.as_deref(), locations)?;
        if let Some(path) = &args.path {
            let path = resolved(path).context("--path names no file")?;
            let request = UndoRequest {
                calls: UndoCalls::Latest,
                folder: path.clone(),
                paths: vec![path.clone()],
                on_conflict: OnConflict::Skip,
            };
            let undo = Undo::new(locations);
            let history = undo.history(None);
            filter.seen_to_change = history
                .calls_here(&request)
                .map(|it| it.header.id)
                .collect();
            filter.path = Some(path);
        }
        Ok(filter)
    }

    /// `later_rules` are those that the call's report names.
    pub fn wants(&self, record: &Record, later_rules: &[&String]) -> bool {
        let time = record.receipt.time;
        if Some(time) < self.args.since || self.args.until.is_some_and(|until| time >= until) {
            return false;
        }
        match &record.receipt.entry {
            Entry::Decision(decided) => {
                self.wants_call(decided, later_rules)
                    && self.is_about_path(&record.receipt.id, decided)
            }
            Entry::Outcome(reported) => self.is_own_line(reported),
            Entry::Registration(registered) => self.wants_switch(Some(registered.runtime)),
            Entry::Tuning(Tuning::Mode { .. } | Tuning::Confinement { .. }) => {
                self.wants_switch(None)
            }
            // Any of the calls that are asked for may have fallen into it.
            Entry::Gap { .. } => !self.args.json,
            _ => false,
        }
    }

    /// Whether it asks for something that only a decision has.
    fn needs_decision(&self) -> bool {
        !self.args.verdict.is_empty()
            || self.args.rule.is_some()
            || self.project.is_some()
            || self.path.is_some()
    }

    fn fits(&self, runtime: Runtime, session: &str) -> bool {
        self.args.runtime.is_none_or(|wanted| wanted == runtime)
            && self
                .args
                .session
                .as_ref()
                .is_none_or(|start| session.starts_with(start))
    }

    /// Switching the guard on or off explains a gap among the calls. Programs that read `--json`
    /// expect calls alone.
    fn wants_switch(&self, of: Option<Runtime>) -> bool {
        let is_about_calls = self.needs_decision() || self.args.session.is_some();
        let is_other_agent = self
            .args
            .runtime
            .zip(of)
            .is_some_and(|(wanted, found)| wanted != found);
        !self.args.json && !is_about_calls && !is_other_agent
    }

    /// A call that ran with no decision, and output that belongs to no call, have no other line to
    /// be flagged on.
    fn is_own_line(&self, reported: &Reported) -> bool {
        let is_news = reported.contradiction.is_some() || reported.secrets.is_some();
        (is_news || self.args.stored_credentials)
            && reported.pairs_with.is_none()
            && !self.needs_decision()
            && self.fits(reported.runtime, &reported.session)
    }

    fn wants_call(&self, decided: &Decided, later_rules: &[&String]) -> bool {
        let threats = decided.threats.iter().flat_map(|threats| &threats.findings);
        let mut matched = decided
            .decision
            .matches
            .iter()
            .map(|found| &found.rule)
            .chain(threats.map(|found| &found.rule))
            .chain(later_rules.iter().copied());
        let LogArgs {
            verdict,
            rule,
            probes,
            ..
        } = self.args;
        (verdict.is_empty() || verdict.contains(&decided.decision.verdict))
            && (*probes || !decided.probe)
            && self.fits(decided.runtime, &decided.session)
            && rule
                .as_ref()
                .is_none_or(|rule| matched.any(|found| found == rule))
            && (self.project.is_none() || self.project == decided.project)
    }

    fn is_about_path(&self, id: &ReceiptId, decided: &Decided) -> bool {
        let Some(path) = &self.path else { return true };
        let start = decided.project.as_ref().or(decided.cwd.as_ref());
        let path: PathBuf = start
            .map_or(path.clone(), |it| it.join(path))
            .components()
            .collect();
        self.seen_to_change.contains(id) || decided.analysis.iter().any(|it| touches(it, &path))
    }
}

/// Whether the effect is on this path or beneath it, or destroys a folder above it.
fn touches(effect: &Effect, path: &Path) -> bool {
    let takes_tree = matches!(effect.kind, EffectKind::Delete | EffectKind::Discard);
    match &effect.target {
        Target::Exact(target) => {
            Path::new(target).starts_with(path) || (takes_tree && path.starts_with(target))
        }
        Target::Pattern(pattern) => {
            let mut reached = path
                .ancestors()
                .take(if takes_tree { usize::MAX } else { 1 });
            Path::new(pattern).starts_with(path)
                || reached.any(|path| path_matches(pattern, &slashed(path)))
        }
        Target::Unknown => false,
    }
}
