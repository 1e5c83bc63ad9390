//! `report`: what the guard did over a period, and what would quiet it.

mod figures;
pub mod session;
mod text;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use interlock_core::{Entry, Receipt, Runtime};
use interlock_store::{Locations, Record};
use jiff::Timestamp;

use self::figures::Figures;
use super::options::{any_runtime, moment, project_holding};
use crate::exported::{ExportedArgs, Machine};
use crate::output::{Status, counted, say_json, warn};
use crate::tally::{Counts, Tally, Treatment};

/// A ruined segment must not bury the report.
const MAX_WARNINGS: u64 = 5;

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    source: ExportedArgs,
    /// Tell what one run of an agent did, by the start of its id [default: your latest]
    #[arg(
        long,
        value_name = "ID",
        num_args = 0..=1,
        conflicts_with_all = ["until", "runtime", "project", "share", "fail_on"]
    )]
    session: Option<Option<String>>,
    /// Exit with 1 if a call got this verdict or a stricter one, and with 3 if none was
    /// recorded
    #[arg(long, value_name = "VERDICT")]
    fail_on: Option<FailOn>,
    /// Only from this time on: 2h, 7d, 2027-01-31 or 2027-01-31T18:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only calls made before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Timestamp>,
    /// Only this agent
    #[arg(long, value_name = "AGENT", value_parser = any_runtime())]
    runtime: Option<Runtime>,
    /// Only the project that holds this folder
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Print counts only: no command, path or name of your own
    #[arg(long)]
    share: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Ask,
    Deny,
}

pub fn report(args: &ReportArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    if let Some(id) = &args.session {
        return session::report(args, id.as_deref(), &locations);
    }
    let project = if args.source.is_given() {
        args.project.clone()
    } else {
        project_holding(args.project.as_deref(), &locations)?
    };
    let is_wanted = |receipt: &Receipt, tally: &Tally| {
        let fits = |runtime| {
            args.runtime.is_none_or(|only| only == runtime)
                && args.until.is_none_or(|until| receipt.time < until)
        };
        match &receipt.entry {
            Entry::Decision(decided) => {
                fits(decided.runtime) && (project.is_none() || project == decided.project)
            }
            Entry::Outcome(reported) if reported.contradiction.is_some() => {
                let is_counted = reported
                    .pairs_with
                    .as_ref()
                    .is_some_and(|decision| tally.awaits(&decision.receipt));
                is_counted || (fits(reported.runtime) && project.is_none())
            }
            // One that is paired counts if its decision did.
            Entry::Outcome(reported) => {
                reported.pairs_with.is_some() || (fits(reported.runtime) && project.is_none())
            }
            Entry::Gap { .. } => args.until.is_none_or(|until| receipt.time < until),
            _ => false,
        }
    };

    let since = args.since.unwrap_or(Timestamp::MIN);
    let mut tally = Tally::default();
    let mut by_machine: BTreeMap<Arc<Machine>, Counts> = BTreeMap::new();
    let mut unreadable = 0;
    if args.source.is_given() {
        let read = args.source.read_records(
            |_, _| {},
            |machine, Record { receipt, .. }| {
                if receipt.time >= since && is_wanted(&receipt, &tally) {
                    tally.add(&receipt);
                    if let Entry::Decision(decided) = &receipt.entry
                        && !decided.probe
                    {
                        let counts = by_machine.entry(Arc::clone(machine)).or_default();
                        counts.add(Treatment::of(decided));
                    }
                }
                Ok(())
            },
        );
        unreadable = read?.unreadable;
    } else {
        let ledger = locations.data.ledger();
        for item in ledger.briefs_since(since) {
            match item {
                Ok(receipt) if is_wanted(&receipt, &tally) => tally.add(&receipt),
                Ok(_) => {}
                Err(error) => {
                    unreadable += 1;
                    if unreadable <= MAX_WARNINGS && !args.share {
                        warn(error);
                    }
                }
            }
        }
        if let Some(gap) = ledger.open_gap().filter(|gap| gap.latest >= since) {
            tally.unstored += gap.receipts;
        }
    }

    let mut figures = Figures::of(&tally, unreadable);
    if !args.share {
        // Advice is measured against this account's policy, so there is none for an export.
        let suggestions = if args.source.is_given() {
            Vec::new()
        } else {
            tally.suggestions(&locations)
        };
        figures = figures.with_particulars(&tally, suggestions, by_machine);
    }
    if args.json {
        say_json(&figures)?;
    } else {
        text::print(&figures, &locations)?;
    }
    if unreadable > 0 || tally.unstored > 0 || tally.failures.total() > 0 {
        return Ok(Status::Finding);
    }
    Ok(args
        .fail_on
        .map_or(Status::Fine, |least| least.judge(&tally.total)))
}

impl FailOn {
    fn judge(self, total: &Counts) -> Status {
        // A job whose agent skipped the hook must not pass for a clean one.
        if total.calls == 0 {
            warn("no call was recorded, so nothing shows that the agent ran the hook");
            return Status::Untested;
        }
        let stopped = match self {
            Self::Ask => total.interruptions() + total.would_interrupt(),
            Self::Deny => total.denied + total.would_deny,
        };
        if stopped > 0 {
            let calls = counted(stopped, "call");
            warn(format_args!(
                "the policy objected to {calls}; `interlock log --verdict ask,deny` lists them"
            ));
        }
        Status::finding_if(stopped > 0)
    }
}
