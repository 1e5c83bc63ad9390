//! `report`: what the guard did over a period, and what would quiet it.

mod figures;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use interlock_core::{Entry, Receipt, Runtime};
use interlock_store::Locations;
use jiff::Timestamp;

use self::figures::Figures;
use super::options::{any_runtime, moment, project_holding};
use crate::output::{Status, say_json, warn};
use crate::tally::Tally;

/// A ruined segment must not bury the report.
const MAX_WARNINGS: u64 = 5;

#[derive(Args)]
pub struct ReportArgs {
    /// Only from this time on: 2h, 7d, 2027-01-31 or 2027-01-31T18:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only calls made before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Timestamp>,
    /// Only this agent
    #[arg(long, value_parser = any_runtime())]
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

pub fn report(args: &ReportArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let project = project_holding(args.project.as_deref(), &locations)?;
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
            _ => false,
        }
    };

    let mut tally = Tally::default();
    let mut unreadable = 0;
    for item in locations
        .data
        .ledger()
        .briefs_since(args.since.unwrap_or(Timestamp::MIN))
    {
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
    let figures = Figures::of(&tally, unreadable);
    let figures = if args.share {
        figures
    } else {
        figures.with_particulars(&tally, &locations)
    };
    if args.json {
        say_json(&figures)?;
    } else {
        text::print(&figures, &locations)?;
    }
    Ok(Status::finding_if(
        unreadable > 0 || tally.failures.total() > 0,
    ))
}
