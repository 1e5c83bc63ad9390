//! Delivers to one destination, at least once: the cursor moves only after an acknowledgement.

use std::fmt::Display;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use super::destination::{Destination, DestinationKind};
use super::feed::{Feed, Item};
use super::http::{Client, Reply};
use super::{ExportArgs, alerts, otlp};
use crate::output::warn;

const POLL: Duration = Duration::from_millis(500);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(60);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);
/// A new channel is not flooded with every old denial.
const ALERT_BACKLOG: Duration = Duration::from_secs(24 * 3600);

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
    pub sent: u64,
    pub rejected: u64,
    /// Damaged lines, and receipts that were sent and have since left the ledger.
    pub flaws: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct GaveUp(String);

pub struct Exporter<'a> {
    destination: &'a Destination,
    args: &'a ExportArgs,
    /// How long one request is tried for; without end if none.
    patience: Option<Duration>,
    host: String,
    summary: Summary,
}

impl<'a> Exporter<'a> {
    pub fn new(
        destination: &'a Destination,
        args: &'a ExportArgs,
        patience: Option<Duration>,
    ) -> Self {
        let host = interlock_os::account::host_name();
        let summary = Summary {
            destination: destination.to_string(),
            ending: Ending::UpToDate,
            sent: 0,
            rejected: 0,
            flaws: 0,
        };
        Self {
            destination,
            args,
            patience,
            host,
            summary,
        }
    }

    pub fn run(mut self, locations: &Locations) -> Summary {
        if let Err(error) = self.send_all(locations) {
            self.tell(format_args!("{error:#}"));
            self.summary.ending = if error.is::<GaveUp>() {
                Ending::Unreachable
            } else {
                Ending::Stopped
            };
        }
        self.summary
    }

    fn send_all(&mut self, locations: &Locations) -> Result<()> {
        let kind = self.destination.kind;
        let client = Client::new(self.destination)?;
        let file = locations
            .data
            .export_cursors()
            .lock(&self.destination.key())?;
        let backlog = if kind != DestinationKind::Otlp {
            Timestamp::now().checked_sub(ALERT_BACKLOG).ok()
        } else {
            None
        };
        let mut stored = file.load(self.args.since.or(backlog))?;
        let mut feed = Feed::new(locations, kind, stored.clone());
        loop {
            let items = feed.next_batch(&mut |flaw| {
                self.tell(flaw);
                self.summary.flaws += 1;
            })?;
            let rejected = if items.is_empty() {
                0
            } else {
                self.deliver(&client, &items)?
            };
            self.summary.sent += items.len() as u64 - rejected;
            self.summary.rejected += rejected;
            feed.cursor.rejected += rejected;
            if feed.cursor != stored {
                stored = feed.cursor.clone();
                file.store(&stored)?;
            }
            match (items.is_empty(), self.args.follow) {
                (false, _) => {}
                (true, true) => std::thread::sleep(POLL),
                (true, false) => return Ok(()),
            }
        }
    }

    /// Tells how many of the items were rejected for good.
    fn deliver(&self, client: &Client, items: &[Item]) -> Result<u64> {
        let reply = self.post_until_answered(client, items)?;
        let count = items.len() as u64;
        match reply.status {
            200..300 if self.destination.kind != DestinationKind::Otlp => Ok(0),
            200..300 => {
                let Some((rejected, message)) = otlp::partial_success(&reply) else {
                    bail!("the reply is not a collector's; check the URL");
                };
                let message = self.destination.quote(&message);
                // The protocol does not say which were rejected, and forbids sending them again.
                if rejected > 0 {
                    self.tell(format_args!(
                        "rejected {rejected} of {}: {message}",
                        Item::describe(items)
                    ));
                } else if !message.is_empty() {
                    self.tell(format_args!("accepted with a warning: {message}"));
                }
                Ok(rejected.min(count))
            }
            413 if items.len() > 1 => {
                let (first, second) = items.split_at(items.len() / 2);
                Ok(self.deliver(client, first)? + self.deliver(client, second)?)
            }
            400 | 413 | 422 if self.args.skip_refused => {
                self.tell(format_args!(
                    "dropped {}: {}",
                    Item::describe(items),
                    self.complaint(&reply)
                ));
                Ok(count)
            }
            status => {
                let advice = match status {
                    300..400 => "Redirects are not followed; name the final URL",
                    401 | 403 => "Check the headers file",
                    400 | 413 | 422 => "Fix the destination, or drop them with --skip-refused",
                    _ => "Check the URL and the destination's log",
                };
                bail!(
                    "refused {} ({}). {advice}",
                    Item::describe(items),
                    self.complaint(&reply)
                )
            }
        }
    }

    fn post_until_answered(&self, client: &Client, items: &[Item]) -> Result<Reply> {
        let json = |id| {
            vec![
                ("content-type", "application/json"),
                ("idempotency-key", id),
            ]
        };
        let (headers, body) = match (self.destination.kind, items) {
            (DestinationKind::Otlp, _) => (
                vec![("content-type", otlp::CONTENT_TYPE)],
                otlp::request(items, &self.host),
            ),
            (DestinationKind::Webhook, [Item::Receipt { record, .. }]) => (
                json(record.hash.as_str()),
                serde_json::to_vec(&alerts::generic(record, &self.host))?,
            ),
            (DestinationKind::Slack, [Item::Receipt { record, .. }]) => (
                json(record.hash.as_str()),
                serde_json::to_vec(&alerts::slack(record, &self.host))?,
            ),
            _ => bail!("an alert is about one receipt"),
        };
        let started = Instant::now();
        let mut backoff = FIRST_PAUSE;
        loop {
            let (cause, asked) = match client.post(&headers, &body) {
                Ok(reply) if self.is_retryable(reply.status) => {
                    (self.complaint(&reply), reply.retry_after)
                }
                Ok(reply) => return Ok(reply),
                Err(error) => (self.destination.quote(&error.to_string()), None),
            };
            // Jitter keeps a fleet from coming back all at once.
            let pause = backoff.mul_f64(0.5 + fastrand::f64() / 2.0);
            let pause = pause.max(asked.unwrap_or_default().min(MAX_RETRY_AFTER));
            if self
                .patience
                .is_some_and(|patience| started.elapsed() + pause > patience)
            {
                return Err(GaveUp(cause).into());
            }
            self.tell(format_args!(
                "{cause}; trying again in {:.1} s",
                pause.as_secs_f64()
            ));
            std::thread::sleep(pause);
            backoff = MAX_PAUSE.min(backoff * 2);
        }
    }

    fn is_retryable(&self, status: u16) -> bool {
        match self.destination.kind {
            DestinationKind::Otlp => matches!(status, 429 | 502 | 503 | 504),
            DestinationKind::Webhook | DestinationKind::Slack => {
                matches!(status, 408 | 429 | 500..600)
            }
        }
    }

    fn complaint(&self, reply: &Reply) -> String {
        match self.destination.quote(&otlp::complaint(reply)) {
            none if none.is_empty() => format!("HTTP {}", reply.status),
            words => format!("HTTP {}: {words}", reply.status),
        }
    }

    fn tell(&self, text: impl Display) {
        warn(format_args!("{}: {text}", self.destination));
    }
}
