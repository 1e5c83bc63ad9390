//! What the record says of an agent that its settings cannot: that it lately ran a call which it should not have.

use std::ops::ControlFlow;
use std::time::Instant;

use interlock_ledger::{Bookmark, Ledger};
use interlock_runtimes::health::{Finding, Severity};
use jiff::{SignedDuration, Timestamp};
use memchr::memmem::Finder;

use super::agent::{Agent, Standing};
use super::{Here, LONGEST_SEARCH};
use crate::tally::Failure;

const PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Quotes inside a stored string are escaped, so only a key can look like this.
const KEY: &str = r#""contradiction":""#;

pub fn note(here: &Here, agents: &mut [Agent]) {
    let ledger = Ledger::new(&here.locations.data);
    let failures = recent(&ledger);
    for agent in agents.iter_mut().filter(|agent| agent.detected) {
        let mut own = failures.iter().filter(|failure| failure.runtime == agent.runtime);
        let Some(latest) = own.next() else { continue };
        let count = own.count() + 1;
        let is_mended = agent.has_passed_proof_since(latest.time);
        let problem = format!("Enforcement failed in the last 7 days ({count} in all); latest, {}", latest.text);
        let (severity, fix) = if is_mended {
            (Severity::Note, "The agent has passed a proof since.".to_owned())
        } else {
            let fix = format!("Mend the registration; this stands until `interlock prove {}` passes.", agent.runtime);
            (Severity::Doubt, fix)
        };
        let finding = Finding::new(severity, ledger.dir(), problem, fix).at(format!("receipt {}", latest.receipt));
        agent.findings.insert(0, here.show(finding));
        if !is_mended && agent.standing == Standing::Enforcing {
            (agent.standing, agent.enforcing) = (Standing::InDoubt, false);
        }
    }
}

/// Newest first. Damage to the ledger is a finding of its own.
fn recent(ledger: &Ledger) -> Vec<Failure> {
    let (key, deadline, since) = (Finder::new(KEY), Instant::now() + LONGEST_SEARCH, Timestamp::now() - PERIOD);
    let mut found = Vec::new();
    let Ok(end) = ledger.end() else { return found };
    drop(ledger.sift(Bookmark::start_of_day(since)..end, |stored| {
        let record = key.find(stored.bytes()).and_then(|_| stored.record());
        found.extend(record.and_then(|record| Failure::of(&record.receipt)).filter(|failure| failure.time >= since));
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }));
    found
}
