//! What a person is shown before they answer.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use interlock_agents::{NO_SESSION, capabilities};
use interlock_core::mask::mask;
use interlock_core::text::{escape, sha256_hex};
use interlock_core::{Decided, Entry, Verdict};
use interlock_effects::redacted;
use interlock_engine::approval::BREAKER_RULE;
use interlock_store::{Binding, Locations, Marker, Waiting};
use jiff::Timestamp;

use super::{MAX_ACTION_WIDTH, clock};
use crate::commands::{explain, history};
use crate::output::{Tone, fitted, say};

const STEPS_SHOWN: usize = 5;
const RECEIPTS_SEARCHED: usize = 5000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Waiting,
    /// Only its folder is left to approve.
    Answered,
}

pub struct Review {
    pub call: Waiting,
    pub standing: Standing,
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
            standing: Standing::Waiting,
            decided,
            steps,
        })
    }

    /// For an ask that no longer waits, as after a yes at the agent's dialog.
    pub fn of_answered(id: &str, locations: &Locations) -> Result<Option<Self>> {
        let Ok(found) = history::find(&locations.data.ledger(), Some(id)) else {
            return Ok(None);
        };
        let receipt = found.record.receipt;
        let Entry::Decision(decided) = receipt.entry else {
            return Ok(None);
        };
        let has_floor = decided.decision.objections().any(|it| !it.floor.is_pass());
        if decided.decision.verdict != Verdict::Ask || has_floor || decided.session == NO_SESSION {
            return Ok(None);
        }
        let call = Waiting {
            // No call has this digest, so none passes by it.
            binding: Binding {
                digest: sha256_hex(receipt.id.as_str().as_bytes()),
                objections: BTreeSet::new(),
            },
            held: receipt.id,
            time: receipt.time,
            text: explain::action_of(&decided),
            folder: decided.cwd,
            session_key: decided.session,
            is_masked: false,
            bytes_left_out: 0,
        };
        Ok(Some(Self {
            standing: Standing::Answered,
            ..Self::of(call, locations)?
        }))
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
            ..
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
