//! Delivers to one destination, at least once: the cursor moves only after an acknowledgement.

use std::fmt::Display;
use std::time::Duration;

use anyhow::{Result, bail};
use interlock_store::{Cursor, CursorFile, DestinationKind, Locations};
use jiff::Timestamp;
use serde::Serialize;

use super::alerts::Alert;
use super::destination::Destination;
use super::feed::Feed;
use super::http::Reply;
use super::item::{Batch, LogItem};
use super::retry::{GaveUp, Poster};
use super::{otlp, webhooks};
use crate::exported::Machine;
use crate::output::warn;

const POLL: Duration = Duration::from_millis(500);
/// How long a service waits after a refusal, before it offers the same again.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(300);
/// Each ask starts a notifier, and they must not pile up while a webhook is down.
const NOTIFY_PATIENCE: Duration = Duration::from_secs(15);
/// A new channel is not flooded with every old denial.
const ALERT_BACKLOG: Duration = Duration::from_secs(24 * 3600);

/// How one run of `export` sends.
#[derive(Clone, Copy)]
pub struct Plan {
    pub run: Run,
    /// Where a new cursor starts.
    pub since: Option<Timestamp>,
    pub refused: Refused,
}

#[derive(Clone, Copy)]
pub enum Run {
    /// Each request is tried for this long.
    Once {
        retry_for: Duration,
    },
    Follow {
        status_interval: Duration,
    },
    /// Only the receipts' alerts, after any other run that is sending there.
    Notify,
}

/// What becomes of a batch that the destination will not take.
#[derive(Clone, Copy, PartialEq)]
pub enum Refused {
    Keep,
    Skip,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    UpToDate,
    Unreachable,
    Stopped,
}

#[derive(Serialize)]
pub struct Summary {
    pub destination: String,
    pub ending: Ending,
    /// Receipts, checkpoints and alerts.
    pub sent: u64,
    pub statuses: u64,
    pub rejected: u64,
    /// Damaged lines, and receipts that were sent and have since left the ledger.
    pub flaws: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

struct Exporter<'a> {
    destination: &'a Destination,
    machine: &'a Machine,
    plan: Plan,
    poster: Poster<'a>,
    file: CursorFile,
    stored: Cursor,
    summary: &'a mut Summary,
}

pub fn run(
    destination: &Destination,
    machine: &Machine,
    plan: Plan,
    locations: &Locations,
) -> Summary {
    let mut summary = Summary {
        destination: destination.to_string(),
        ending: Ending::UpToDate,
        sent: 0,
        statuses: 0,
        rejected: 0,
        flaws: 0,
    };
    let sent = Exporter::open(destination, machine, plan, locations, &mut summary)
        .and_then(|mut exporter| exporter.outlast_refusals(locations));
    if let Err(error) = sent {
        warn(format_args!("{destination}: {error:#}"));
        summary.ending = if error.is::<GaveUp>() {
            Ending::Unreachable
        } else {
            Ending::Stopped
        };
    }
    summary
}

impl<'a> Exporter<'a> {
    fn open(
        destination: &'a Destination,
        machine: &'a Machine,
        plan: Plan,
        locations: &Locations,
        summary: &'a mut Summary,
    ) -> Result<Self> {
        let wait = match plan.run {
            Run::Notify => NOTIFY_PATIENCE,
            Run::Once { .. } | Run::Follow { .. } => Duration::ZERO,
        };
        let file = locations
            .data
            .export_cursors()
            .lock(&destination.key(), wait)?;
        let backlog = match destination.kind {
            DestinationKind::Otlp => None,
            DestinationKind::Webhook | DestinationKind::Slack => {
                Timestamp::now().checked_sub(ALERT_BACKLOG).ok()
            }
        };
        let stored = file.load(plan.since.or(backlog))?;
        let patience = match plan.run {
            Run::Once { retry_for } => Some(retry_for),
            Run::Notify => Some(NOTIFY_PATIENCE),
            Run::Follow { .. } => None,
        };
        Ok(Self {
            destination,
            machine,
            plan,
            poster: Poster::new(destination, patience, stored.not_before)?,
            file,
            stored,
            summary,
        })
    }

    /// A service stays up, and goes on as soon as the destination has been fixed.
    fn outlast_refusals(&mut self, locations: &Locations) -> Result<()> {
        let mut pause = FIRST_PAUSE;
        loop {
            let before = self.stored.receipt.clone();
            match (self.send_all(locations), self.plan.run) {
                (Err(error), Run::Follow { .. }) if error.is::<Refusal>() => {
                    if self.stored.receipt != before {
                        pause = FIRST_PAUSE;
                    }
                    self.tell(format_args!(
                        "{error}; trying again in {} s",
                        pause.as_secs()
                    ));
                    std::thread::sleep(pause);
                    pause = MAX_PAUSE.min(pause * 2);
                }
                (ended, _) => return ended,
            }
        }
    }

    fn send_all(&mut self, locations: &Locations) -> Result<()> {
        let mut feed = Feed::new(locations, self.destination, self.stored.clone());
        let mut last_status: Option<Timestamp> = None;
        loop {
            let is_status_due = match (last_status, self.plan.run) {
                (_, Run::Notify) => false,
                (None, _) => true,
                // By the clock, which goes on while a laptop sleeps.
                (Some(last), Run::Follow { status_interval }) => {
                    last.duration_until(Timestamp::now()).unsigned_abs() >= status_interval
                }
                (Some(_), Run::Once { .. }) => false,
            };
            let mut on_flaw = |flaw| {
                warn(format_args!("{}: {flaw}", self.destination));
                self.summary.flaws += 1;
            };
            let mut batch = feed.next_batch(&mut on_flaw)?;
            let is_idle = batch.is_none() && !is_status_due;
            if batch.is_none() && is_status_due {
                last_status = Some(Timestamp::now());
                batch = feed.status(&mut on_flaw);
            }
            let rejected_before = self.summary.rejected;
            match batch {
                Some(Batch::Items(items)) => self.send_items(&items)?,
                Some(Batch::Alerts(alerts)) => {
                    alerts.iter().try_for_each(|it| self.send_alert(it))?
                }
                None => {}
            }
            feed.cursor.rejected += self.summary.rejected - rejected_before;
            feed.cursor.not_before = self.poster.not_before;
            if feed.cursor != self.stored {
                self.stored = feed.cursor.clone();
                self.file.store(&self.stored)?;
            }
            match self.plan.run {
                _ if !is_idle => {}
                Run::Follow { .. } => std::thread::sleep(POLL),
                Run::Once { .. } | Run::Notify => return Ok(()),
            }
        }
    }

    fn send_items(&mut self, items: &[LogItem]) -> Result<()> {
        let body = otlp::request(items, self.machine);
        let reply = self.post(&[("content-type", otlp::CONTENT_TYPE)], &body)?;
        let count = LogItem::count_records(items);
        if reply.status == 413 && items.len() > 1 {
            let (first, second) = items.split_at(items.len() / 2);
            self.send_items(first)?;
            return self.send_items(second);
        }
        if !reply.is_accepted() {
            return self.refused(&LogItem::describe(items), count, &reply);
        }
        let Some((rejected, message)) = otlp::partial_success(&reply) else {
            bail!(Refusal(
                "the reply is not a collector's; check the URL".to_owned()
            ));
        };
        let message = self.destination.quote(&message);
        // The protocol does not say which were rejected, and forbids sending them again.
        if rejected > 0 {
            let which = LogItem::describe(items);
            self.tell(format_args!("rejected {rejected} of {which}: {message}"));
        } else if !message.is_empty() {
            self.tell(format_args!("accepted with a warning: {message}"));
        }
        let rejected = rejected.min(items.len() as u64);
        self.summary.rejected += rejected;
        self.summary.sent += count.saturating_sub(rejected);
        if matches!(items, [LogItem::Status { .. }]) && rejected == 0 {
            self.summary.statuses += 1;
        }
        Ok(())
    }

    fn send_alert(&mut self, alert: &Alert) -> Result<()> {
        let body = match self.destination.kind {
            DestinationKind::Slack => webhooks::slack(alert, self.machine),
            _ => webhooks::generic(alert, self.machine),
        };
        let headers = [
            ("content-type", "application/json"),
            ("idempotency-key", &alert.id),
        ];
        let reply = self.post(&headers, &serde_json::to_vec(&body)?)?;
        if !reply.is_accepted() {
            let what = match &alert.receipt {
                Some(record) => format!("receipt {}", record.seq),
                None => "an alert".to_owned(),
            };
            return self.refused(&what, 1, &reply);
        }
        self.summary.sent += 1;
        Ok(())
    }

    /// A wait that the destination asks for is stored at once, so that the next run keeps it too.
    fn post(&mut self, headers: &[(&str, &str)], body: &[u8]) -> Result<Reply> {
        self.poster.post(headers, body, |not_before| {
            self.stored.not_before = Some(not_before);
            self.file.store(&self.stored)
        })
    }

    fn refused(&mut self, what: &str, count: u64, reply: &Reply) -> Result<()> {
        let complaint = self.poster.complaint(reply);
        let advice = match reply.status {
            200..300 | 400 | 413 | 422 | 500 if self.plan.refused == Refused::Skip => {
                self.tell(format_args!("dropped {what}: {complaint}"));
                self.summary.rejected += count;
                return Ok(());
            }
            200..300 | 400 | 413 | 422 | 500 => {
                "Fix the destination, or drop them with --skip-refused"
            }
            300..400 => "Redirects are not followed; name the final URL",
            401 | 403 => "Check the headers file",
            _ => "Check the URL and the destination's log",
        };
        bail!(Refusal(format!("refused {what} ({complaint}). {advice}")))
    }

    fn tell(&self, text: impl Display) {
        warn(format_args!("{}: {text}", self.destination));
    }
}
