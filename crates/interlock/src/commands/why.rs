//! `why`: one receipt in full.

use anyhow::Result;
use clap::Args;
use interlock_agents::capabilities;
use interlock_core::text::escape;
use interlock_core::{Decided, Entry, Exposure, Outcome, Verdict, Witness};
use interlock_engine::undo::Undo;
use interlock_store::Locations;

use super::history::{WithOutcome, find};
use super::log::BACKGROUND;
use super::{approve, explain};
use crate::old_receipts::Remasker;
use crate::output::{Status, Tone, local, say, say_json};

#[derive(Args)]
pub struct WhyArgs {
    /// A receipt's id, or its start [default: the latest ask, deny or refused path]
    id: Option<String>,
    /// Print the receipt as JSON
    #[arg(long)]
    json: bool,
}

pub fn why(args: &WhyArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let ledger = locations.data.ledger();
    let mut found = find(&ledger, args.id.as_deref())?;
    if let Entry::Outcome(reported) = &found.record.receipt.entry
        && !args.json
    {
        if let Some(kind) = reported.contradiction {
            say!(
                "{}\n",
                Tone::Bad.paint(format!("ENFORCEMENT FAILED: {}", kind.summary()))
            )?;
        }
        let is_news = reported.contradiction.is_some()
            || reported.secrets.is_some()
            || reported.threats.is_some()
            || reported.confinement.is_some();
        if let Some(decision) = reported.pairs_with.as_ref()
            && is_news
        {
            // Retention may have dropped the decision, which leaves the report.
            found = find(&ledger, Some(decision.receipt.as_str())).unwrap_or(found);
        }
    }
    let found = found
        .masked_again(&mut Remasker::new(&locations))
        .checked_against(&Undo::new(&locations));
    match &found.record.receipt.entry {
        Entry::Decision(decided) if !args.json => describe(&found, decided, &locations)?,
        Entry::Outcome(reported) if reported.background && !args.json => {
            let which = reported
                .secrets
                .as_ref()
                .and_then(Exposure::which)
                .unwrap_or_default();
            say!("Masked in the output of {BACKGROUND}: {}", escape(&which))?;
        }
        _ => say_json(&found)?,
    }
    Ok(Status::Fine)
}

fn describe(found: &WithOutcome, decided: &Decided, locations: &Locations) -> Result<()> {
    let record = &found.record;
    explain::headline(decided.decision.verdict, &explain::action_of(decided))?;
    let title = capabilities(decided.runtime).title;
    let labels: Vec<String> = decided
        .decision
        .labels
        .iter()
        .map(ToString::to_string)
        .collect();
    let rows = [
        (
            "receipt",
            Some(format!("{} (record {})", record.receipt.id, record.seq)),
        ),
        (
            "time",
            Some(local(record.receipt.time, "%Y-%m-%d %H:%M:%S %Z")),
        ),
        (
            "agent",
            Some(
                decided
                    .tool
                    .as_ref()
                    .map_or_else(|| title.to_owned(), |tool| format!("{title}, {tool}")),
            ),
        ),
        ("version", decided.client_version.clone()),
        ("model", decided.model.clone()),
        ("session", Some(decided.session.clone())),
        (
            "project",
            decided
                .project
                .as_ref()
                .map(|project| locations.short(project)),
        ),
        (
            "folder",
            decided
                .cwd
                .as_ref()
                .filter(|cwd| Some(*cwd) != decided.project.as_ref())
                .map(|cwd| locations.short(cwd)),
        ),
        ("labels", (!labels.is_empty()).then(|| labels.join(", "))),
        (
            "policy",
            Some(format!("{:.12}, in {} mode", decided.policy, decided.mode)),
        ),
        ("answer", Some(explain::answer(decided).to_owned())),
        (
            "approval",
            decided
                .approval
                .as_ref()
                .map(|it| format!("{}, {}", it.receipt, approve::extent(it.reach))),
        ),
        ("outcome", Some(explain::outcome(found.outcome).to_owned())),
        (
            "snapshot",
            decided.snapshot.as_ref().map(ToString::to_string),
        ),
        (
            "confined",
            decided.confined.as_ref().map(ToString::to_string),
        ),
        ("then", found.confinement.as_ref().map(ToString::to_string)),
        ("witness", witness(found, decided).map(str::to_owned)),
        ("output", found.secrets.as_ref().map(ToString::to_string)),
        ("secrets", found.secrets.as_ref().and_then(Exposure::which)),
        (
            "FAILED",
            found.contradiction.map(|found| found.summary().to_owned()),
        ),
    ];
    say!("")?;
    for (name, value) in rows {
        if let Some(value) = value {
            say!(
                "  {} {}",
                Tone::Faint.paint(format!("{name:<8}")),
                escape(&value)
            )?;
        }
    }
    explain::judgement(
        &decided.analysis,
        &decided.decision,
        &locations.home,
        decided.project.as_deref(),
    )?;
    explain::threats("Threats in the call", decided.threats.as_ref())?;
    explain::threats("Threats in its output", found.output_threats.as_ref())?;
    if found.undoable {
        say!(
            "\nTo put back what it changed: interlock undo {}",
            escape(record.receipt.id.as_str())
        )?;
    }
    if approve::waiting(locations, &record.receipt.id).is_some() {
        say!(
            "\nTo let it pass when the agent tries again: interlock approve {}",
            escape(record.receipt.id.as_str())
        )?;
    }
    Ok(())
}

/// None unless the call ran after an ask.
fn witness(found: &WithOutcome, decided: &Decided) -> Option<&'static str> {
    let has_run = matches!(found.outcome, Some(Outcome::Ran | Outcome::Failed));
    match found.witness {
        Some(Witness::Dialog) => Some("the agent reported its dialog"),
        Some(Witness::Caller) => Some("the caller reported a yes"),
        None if has_run && decided.answer.verdict == Verdict::Ask => {
            Some("nothing shows that a person was asked")
        }
        None => None,
    }
}
