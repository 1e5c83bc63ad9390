//! `export`: the record as a file, or sent to a collector or a webhook. The hook never comes here.

mod alerts;
mod destination;
mod exporter;
mod feed;
pub mod files;
mod findings;
mod http;
mod item;
mod otlp;
mod retry;
mod row;
mod settings;
mod status;
mod webhooks;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use interlock_store::{DestinationKind, Locations};
use jiff::{SignedDuration, Timestamp};

use self::destination::{Destination, Named};
use self::exporter::{Ending, Plan, Refused, Run, Summary};
use self::files::Selection;
use super::options::moment;
use crate::output::{Status, Stdout, Tone, say, say_json, warn};
use crate::person::Person;

/// How often a status is sent: by `--follow`, and by the timer of a managed install.
pub const STATUS_MINUTES: u32 = 15;
const RETRY_SECONDS: u32 = 30;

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
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = moment, conflicts_with = "sending")]
    until: Option<Timestamp>,
    /// Only sessions whose id starts with this
    #[arg(long, value_name = "ID", conflicts_with = "sending")]
    session: Option<String>,
    /// Print all that a collector would get, for `fleet` and `audit`: the machine's name, policies,
    /// checkpoints and status too
    #[arg(long, conflicts_with_all = ["sending", "format", "until", "session"])]
    status: bool,
    /// Send to the destinations in /etc/interlock/export.toml and ~/.config/interlock/export.toml
    #[arg(long)]
    send: bool,
    /// Send receipts, checkpoints and a status to this collector, as OTLP logs
    #[arg(long, value_name = "URL")]
    otlp: Option<String>,
    /// Post alerts here, as JSON
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    /// Post alerts to this incoming webhook of Slack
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
    /// With --follow: how often to send a status
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = STATUS_MINUTES * 60,
        value_parser = clap::value_parser!(u32).range(1..),
        requires = "follow"
    )]
    status_every: u32,
    /// How long to keep trying a destination that is down or busy
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = RETRY_SECONDS,
        requires = "sending",
        conflicts_with = "follow"
    )]
    retry_for: u32,
    /// Drop and count what a destination refuses for good, instead of stopping at it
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
                alerts: None,
            })?]
        }
        None if args.send => settings::configured(&locations, &mut mistakes)?,
        None if args.status => return files::write_all(Stdout, &locations, args.since),
        None => {
            let selection = Selection {
                since: args.since,
                until: args.until,
                session: args.session.as_deref(),
            };
            return files::print(&locations, args.format, &selection);
        }
    };
    for mistake in mistakes.iter() {
        warn(format_args!("{mistake:#}"));
    }
    let summaries = send(&destinations, args.plan(), &locations);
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

impl ExportArgs {
    fn plan(&self) -> Plan {
        let seconds = |count: u32| Duration::from_secs(count.into());
        Plan {
            run: if self.follow {
                Run::Follow {
                    status_interval: seconds(self.status_every),
                }
            } else {
                Run::Once {
                    retry_for: seconds(self.retry_for),
                }
            },
            since: self.since,
            refused: if self.skip_refused {
                Refused::Skip
            } else {
                Refused::Keep
            },
        }
    }
}

/// Sends what is new to the administrator's webhooks, for when no timer is left to do it.
pub fn send_last_alerts(locations: &Locations) -> Result<()> {
    let [managed, _] = locations.export_settings();
    let mut webhooks = settings::read_settings(&managed)?;
    webhooks.retain(|destination| destination.kind != DestinationKind::Otlp);
    if !webhooks.is_empty() {
        let retry_for = Duration::from_secs(RETRY_SECONDS.into());
        let plan = Plan {
            run: Run::Once { retry_for },
            since: None,
            refused: Refused::Keep,
        };
        send(&webhooks, plan, locations);
    }
    Ok(())
}

/// Every destination that takes alerts.
pub fn webhooks(locations: &Locations) -> Result<Vec<Destination>> {
    let mut webhooks = settings::configured(locations, &mut Vec::new())?;
    webhooks.retain(|destination| destination.kind != DestinationKind::Otlp);
    ensure!(!webhooks.is_empty(), "export.toml names no webhook");
    webhooks.retain(Destination::takes_asks);
    ensure!(
        !webhooks.is_empty(),
        "no webhook in export.toml has \"ask\" among its `alerts`"
    );
    Ok(webhooks)
}

/// For an ask that a person is to hear of at once. What fails is left to the next run.
pub fn send_new_alerts(asked: Timestamp, locations: &Locations) -> Result<()> {
    let plan = Plan {
        run: Run::Notify,
        // A new webhook starts here, less a moment for a call that was made beside this one.
        since: Some(asked.checked_sub(SignedDuration::from_secs(2))?),
        refused: Refused::Keep,
    };
    send(&webhooks(locations)?, plan, locations);
    Ok(())
}

/// A thread each, so that one that is down holds up no other.
fn send(destinations: &[Destination], plan: Plan, locations: &Locations) -> Vec<Summary> {
    if let Err(error) = locations.data.ledger().close_gap() {
        warn(error);
    }
    let machine = &status::this_machine(locations);
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for destination in destinations {
            threads.push(scope.spawn(move || exporter::run(destination, machine, plan, locations)));
        }
        let ended = threads.into_iter().map(|thread| thread.join());
        ended
            .map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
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
    let status = if summary.statuses > 0 {
        ", with the status"
    } else {
        ""
    };
    say!(
        "{}: {} sent{rejected}, {state}{status}",
        Tone::Strong.paint(&summary.destination),
        summary.sent
    )
}
