//! A fleet, laid out for a person.

use std::io;

use interlock_core::VariantArray;
use interlock_core::text::escape;
use interlock_store::ProofVerdict;

use super::problems::{CurrentPolicy, ProblemKind, policy_name};
use super::{Fleet, FleetArgs, MachineRow};
use crate::exported::status::AgentStatus;
use crate::output::{Tone, counted, say};

pub fn print(fleet: &Fleet, args: &FleetArgs) -> io::Result<()> {
    let (fine, troubled): (Vec<_>, Vec<_>) = fleet
        .machines
        .iter()
        .partition(|row| row.problems.is_empty());
    let headline = format!(
        "{}, {}: {} with problems, {} fine",
        counted(fleet.machines.len() as u64, "machine"),
        counted(fleet.receipts, "receipt"),
        troubled.len(),
        fine.len()
    );
    say!("{}", Tone::Strong.paint(headline))?;
    if let CurrentPolicy::MostCommon { label, digest } = &fleet.current_policy {
        let name = policy_name(label.as_deref(), Some(digest));
        say!("The current policy is taken to be {name}, which most have. --policy names another.")?;
    }

    let names = fleet
        .machines
        .iter()
        .map(|row| name(row, fleet).chars().count());
    let width = names.max().unwrap_or(0);
    for kind in ProblemKind::VARIANTS {
        let has_it = |row: &&&MachineRow| row.problems.iter().any(|it| it.kind == *kind);
        let rows: Vec<_> = troubled.iter().filter(has_it).collect();
        if !rows.is_empty() {
            say!(
                "\n{}",
                Tone::Bad.paint(format!("{} ({})", title(*kind), rows.len()))
            )?;
        }
        for row in rows {
            for problem in row.problems.iter().filter(|it| it.kind == *kind) {
                say!("  {:<width$}  {}", name(row, fleet), problem.detail)?;
            }
        }
    }
    if args.all && !fine.is_empty() {
        say!("\n{}", Tone::Good.paint(format!("Fine ({})", fine.len())))?;
        for row in fine {
            say!("  {:<width$}  {}", name(row, fleet), describe(row))?;
        }
    }
    if fleet.unreadable > 0 {
        say!(
            "\nLeft out: {} that could not be read.",
            counted(fleet.unreadable, "line")
        )?;
    }
    Ok(())
}

/// With the start of its key, where another machine has the same name.
fn name(row: &MachineRow, fleet: &Fleet) -> String {
    let own = &row.machine;
    let mut all = fleet.machines.iter().map(|other| &other.machine);
    let is_shared = all.any(|it| (&it.host, &it.user) == (&own.host, &own.user) && it != own);
    match &own.key {
        Some(key) if is_shared => format!("{own} ({:.15})", escape(key)),
        _ => own.to_string(),
    }
}

fn title(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::Tampered => "Tampered",
        ProblemKind::Contradictions => "Contradictions",
        ProblemKind::NotEnforcing => "Not enforcing",
        ProblemKind::Loosened => "Loosened",
        ProblemKind::Silent => "Silent",
        ProblemKind::NoStatus => "No status",
        ProblemKind::OldPolicy => "Not on the current policy",
        ProblemKind::MissingRecords => "Missing records",
    }
}

fn describe(row: &MachineRow) -> String {
    let mut parts = vec![counted(row.receipts, "receipt")];
    if let Some(status) = &row.status {
        let policy = &status.policy;
        let agents: Vec<String> = status.present_agents().map(agent).collect();
        parts.push(if agents.is_empty() {
            "no agents".to_owned()
        } else {
            agents.join(", ")
        });
        parts.push(policy_name(
            policy.label.as_deref(),
            policy.managed_digest.as_deref(),
        ));
        let loosenings = policy.exceptions.len() + policy.lowered.len();
        if loosenings > 0 {
            parts.push(counted(loosenings as u64, "exception"));
        }
    }
    parts.join("; ")
}

fn agent(agent: &AgentStatus) -> String {
    let is_proved = agent
        .proved
        .as_ref()
        .is_some_and(|it| it.current && it.verdict == ProofVerdict::Enforced);
    let proof = if is_proved { "proved" } else { "not proved" };
    format!("{} ({proof})", escape(&agent.runtime))
}
