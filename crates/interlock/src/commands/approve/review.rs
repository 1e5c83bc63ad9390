//! What a person is shown before they answer.

use anyhow::{Context, Result};
use interlock_agents::capabilities;
use interlock_core::mask::mask;
use interlock_core::text::escape;
use interlock_core::{Decided, Entry};
use interlock_effects::redacted;
use interlock_engine::approval::BREAKER_RULE;
use interlock_store::{Locations, Marker, Waiting};
use jiff::Timestamp;

use super::{MAX_ACTION_WIDTH, clock};
use crate::commands::explain;
use crate::output::{Tone, fitted, say};

const STEPS_SHOWN: usize = 5;
const RECEIPTS_SEARCHED: usize = 5000;

pub struct Review {
    pub call: Waiting,
    pub decided: Decided,
    /// The session's calls before it, newest first.
    steps: Vec<(Timestamp, Decided)>,
}

impl Review {
    pub fn of(call: Waiting, locations: &Locations) -> Result<Self> {
        let mut decisions = locations
            .data
            .ledger()
            .newest_first()
            .flatten()
            .filter_map(|record| {
                let Entry::Decision(decided) = record.receipt.entry else {
                    return None;
                };
                Some((record.receipt.id, record.receipt.time, *decided))
            });
        // Times cannot bound the search: the clock may have been set since the call was held.
        let found = decisions.find(|(id, ..)| *id == call.held);
        let (.., decided) =
            found.context("this call has no receipt, so its effects cannot be shown")?;
        let steps = (decisions.take(RECEIPTS_SEARCHED))
            .filter(|(.., step)| {
                (step.runtime, &step.session) == (decided.runtime, &decided.session)
            })
            .map(|(_, time, step)| {
                (
                    time,
                    Decided {
                        action: step.action.as_ref().map(redacted),
                        ..step
                    },
                )
            })
            .take(STEPS_SHOWN)
            .collect();
        Ok(Self {
            call,
            decided,
            steps,
        })
    }

    pub fn is_session_over(&self, locations: &Locations) -> bool {
        let ended = Marker::SessionEnded(self.decided.runtime, &self.decided.session);
        locations.data.markers().contains(ended)
    }

    pub fn is_held_by_breaker(&self) -> bool {
        self.decided
            .decision
            .objections()
            .any(|it| it.rule == BREAKER_RULE)
    }

    /// The action comes last and whole, so that it stands next to the question.
    pub fn show(&self, locations: &Locations) -> Result<()> {
        let Self {
            call,
            decided,
            steps,
        } = self;
        let folder = decided.cwd.as_ref().or(decided.project.as_ref());
        let place = folder
            .map(|folder| format!(", in {}", locations.short(folder)))
            .unwrap_or_default();
        say!(
            "Held in {} at {}{place}",
            capabilities(decided.runtime).title,
            clock(call.time)
        )?;
        if let Some(project) = decided
            .project
            .as_ref()
            .filter(|project| Some(*project) != folder)
        {
            say!("The project is {}", locations.short(project))?;
        }
        let step = |(time, step): &(Timestamp, Decided)| {
            let action = fitted(&explain::action_of(step), MAX_ACTION_WIDTH);
            format!(
                "{}  {}  {action}",
                Tone::Faint.paint(clock(*time)),
                explain::badge(step.decision.verdict)
            )
        };
        explain::section(
            "Steps before it",
            steps.iter().rev().map(step).collect(),
            "none",
        )?;
        explain::judgement(
            &decided.analysis,
            &decided.decision,
            &locations.home,
            decided.project.as_deref(),
        )?;

        let text = mask(&call.text);
        let lines: Vec<&str> = text.trim_end_matches('\n').split('\n').collect();
        say!("\n{}", Tone::Strong.paint("Action"))?;
        // The bar keeps the agent's lines from passing for ours.
        lines
            .iter()
            .try_for_each(|line| say!("  {} {}", Tone::Faint.paint("│"), escape(line)))?;
        let notes = [
            (lines.len() > 1).then(|| format!("The action has {} lines.", lines.len())),
            (call.is_masked || text != call.text)
                .then(|| "What looks like a credential is masked.".to_owned()),
            (call.bytes_left_out > 0)
                .then(|| format!("{} more bytes are not shown.", call.bytes_left_out)),
        ];
        notes
            .iter()
            .flatten()
            .try_for_each(|note| say!("  {}", Tone::Caution.paint(note)))?;
        say!("")?;
        if self.is_held_by_breaker() {
            say!("Approving also ends the breaker's hold on this session.")?;
        }
        Ok(())
    }
}
