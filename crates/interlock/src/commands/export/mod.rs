//! `export`: the record as a file, or sent to a collector or a webhook. The hook never comes here.

mod alerts;
mod destination;
mod exporter;
mod feed;
mod files;
mod findings;
mod http;
mod otlp;
mod row;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{ArgGroup, Args};
use interlock_store::Locations;
use jiff::Timestamp;

use self::destination::{Destination, DestinationKind, Named};
use self::exporter::{Ending, Exporter, Summary};
use super::options::moment;
use crate::output::{Status, Tone, say, say_json, warn};
use crate::person::Person;

#[derive(Args)]
#[command(group(ArgGroup::new("named").args(["otlp", "webhook", "slack"])))]
#[command(group(ArgGroup::new("sending").args(["otlp", "webhook", "slack", "send"])))]
pub struct ExportArgs {
    /// What to print
    #[arg(long, value_enum, default_value = "jsonl", conflicts_with = "sending")]
    format: files::Format,
    /// Only from this time on: 2h, 3d or 2027-01-31. A destination that has a cursor goes on from
    /// that instead
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Send to the destinations in /etc/interlock/export.toml and ~/.config/interlock/export.toml
    #[arg(long)]
    send: bool,
    /// Send receipts and checkpoints to this collector, as OTLP logs
    #[arg(long, value_name = "URL")]
    otlp: Option<String>,
    /// Post denials and contradictions here, as JSON
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    /// Post denials and contradictions to this incoming webhook of Slack
    #[arg(long, value_name = "URL")]
    slack: Option<String>,
    /// Headers to send, one `Name: value` a line
    #[arg(long, value_name = "FILE", requires = "named", conflicts_with = "send")]
    headers_file: Option<PathBuf>,
    /// Trust the authorities in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", requires = "named", conflicts_with = "send")]
    ca_file: Option<PathBuf>,
    /// Go on sending as receipts are made, and wait out any outage
    #[arg(short, long, requires = "sending")]
    follow: bool,
    /// How long to keep trying a destination that is down or busy
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 30,
        requires = "sending",
        conflicts_with = "follow"
    )]
    retry_for: u32,
    /// Drop and count what a destination refuses as malformed or too large, instead of stopping at
    /// it
    #[arg(long, requires = "sending")]
    skip_refused: bool,
    /// Print what was sent as JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn export(args: &ExportArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let named = [
        (DestinationKind::Otlp, &args.otlp),
        (DestinationKind::Webhook, &args.webhook),
        (DestinationKind::Slack, &args.slack),
    ];
    let mut mistakes = Vec::new();
    let destinations = match named
        .into_iter()
        .find_map(|(kind, url)| Some((kind, url.clone()?)))
    {
        Some((kind, url)) => {
            Person::present("name a destination outside export.toml")?;
            let headers_file = args.headers_file.clone();
            let ca_file = args.ca_file.clone();
            vec![Destination::new(Named {
                kind,
                url,
                headers_file,
                ca_file,
                proxy: None,
            })?]
        }
        None if args.send => destination::configured(&locations, &mut mistakes)?,
        None => return files::print(&locations, args.format, args.since),
    };
    for mistake in mistakes.iter() {
        warn(format_args!("{mistake:#}"));
    }
    let patience = (!args.follow).then(|| Duration::from_secs(args.retry_for.into()));
    // A thread each, so that one that is down holds up no other.
    let summaries: Vec<Summary> = std::thread::scope(|scope| {
        let start = |destination| {
            let exporter = Exporter::new(destination, args, patience);
            scope.spawn(|| exporter.run(&locations))
        };
        let threads: Vec<_> = destinations.iter().map(start).collect();
        threads
            .into_iter()
            .map(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    if args.json {
        say_json(&serde_json::json!({"destinations": summaries}))?;
    } else {
        summaries.iter().try_for_each(print)?;
    }
    let any = |ending| summaries.iter().any(|summary| summary.ending == ending);
    Ok(
        if !mistakes.is_empty()
            || any(Ending::Stopped)
            || summaries
                .iter()
                .any(|summary| summary.rejected + summary.flaws > 0)
        {
            Status::Finding
        } else if any(Ending::Unreachable) {
            Status::Untested
        } else {
            Status::Fine
        },
    )
}

fn print(summary: &Summary) -> std::io::Result<()> {
    let state = match summary.ending {
        Ending::UpToDate => Tone::Good.paint("up to date"),
        Ending::Unreachable => Tone::Caution.paint("not reached; the next run goes on from here"),
        Ending::Stopped => Tone::Bad.paint("stopped; the next run goes on from here"),
    };
    let rejected = if summary.rejected > 0 {
        format!(", {} rejected", summary.rejected)
    } else {
        String::new()
    };
    say!(
        "{}: {} sent{rejected}, {state}",
        Tone::Strong.paint(&summary.destination),
        summary.sent
    )
}
