//! What the record says of an agent that its settings cannot: that it lately ran a call which it
//! should not have.

use std::ops::ControlFlow;
use std::time::Instant;

use interlock_agents::health::{Finding, Severity};
use interlock_store::{Bookmark, Ledger};
use jiff::{SignedDuration, Timestamp};
use memchr::memmem::Finder;

use super::agent::{Agent, AgentStatus};
use super::{Here, MAX_SEARCH_TIME};
use crate::tally::Failure;

const PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Quotes inside a stored string are escaped, so only a key can look like this.
const KEY: &str = r#""contradiction":""#;

pub fn note(here: &Here, agents: &mut [Agent]) {
    let ledger = here.locations.data.ledger();
    let failures = recent(&ledger);
    for agent in agents.iter_mut().filter(|agent| agent.detected) {
        let mut own = failures
            .iter()
            .filter(|failure| failure.runtime == agent.runtime);
        let Some(latest) = own.next() else { continue };
        let count = own.count() + 1;
        let is_fixed = agent.has_passed_proof_since(latest.time);
        let problem = format!(
            "Enforcement failed in the last 7 days ({count} in all); latest, {}",
            latest.text
        );
        let (severity, fix) = if is_fixed {
            (
                Severity::Note,
                "The agent has passed a proof since.".to_owned(),
            )
        } else {
            let fix = format!(
                "Fix the registration; this stands until `interlock prove {}` passes.",
                agent.runtime
            );
            (Severity::Doubt, fix)
        };
        let finding = Finding::new(severity, ledger.dir(), problem, fix)
            .at(format!("receipt {}", latest.receipt));
        agent.findings.insert(0, here.show(finding));
        if !is_fixed && agent.standing == AgentStatus::Enforcing {
            agent.standing = AgentStatus::InDoubt;
            agent.enforcing = false;
        }
    }
}

/// Newest first. Damage to the ledger is a finding of its own.
fn recent(ledger: &Ledger) -> Vec<Failure> {
    let key = Finder::new(KEY);
    let deadline = Instant::now() + MAX_SEARCH_TIME;
    let since = Timestamp::now() - PERIOD;
    let mut found = Vec::new();
    let Ok(end) = ledger.end() else { return found };
    drop(ledger.search(Bookmark::start_of_day(since)..end, |stored| {
        let record = key.find(stored.bytes()).and_then(|_| stored.record());
        found.extend(
            record
                .and_then(|record| Failure::of(&record.receipt))
                .filter(|failure| failure.time >= since),
        );
        if Instant::now() < deadline {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }));
    found
}
