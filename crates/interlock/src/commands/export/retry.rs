//! Posts until there is an answer, and no faster than the destination wants.

use std::time::{Duration, Instant};

use anyhow::Result;
use interlock_store::DestinationKind;
use jiff::Timestamp;

use super::destination::Destination;
use super::http::{Client, Reply};
use super::otlp;
use crate::output::warn;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(60);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);
/// Slack takes one message a second.
const SLACK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct GaveUp(String);

pub struct Poster<'a> {
    destination: &'a Destination,
    client: Client<'a>,
    /// How long one request is tried for; without end if none.
    patience: Option<Duration>,
    pub not_before: Option<Timestamp>,
}

impl<'a> Poster<'a> {
    pub fn new(
        destination: &'a Destination,
        patience: Option<Duration>,
        not_before: Option<Timestamp>,
    ) -> Result<Self> {
        Ok(Self {
            destination,
            client: Client::new(destination)?,
            patience,
            not_before,
        })
    }

    /// `on_wait` is told the end of each wait that the destination asks for.
    pub fn post(
        &mut self,
        headers: &[(&str, &str)],
        body: &[u8],
        mut on_wait: impl FnMut(Timestamp) -> Result<()>,
    ) -> Result<Reply> {
        let started = Instant::now();
        match self.wait_left() {
            wait if wait <= SLACK_INTERVAL => std::thread::sleep(wait),
            wait => {
                let cause = format!("it has asked for no requests for {} s more", wait.as_secs());
                self.pause(started, wait, cause)?;
            }
        }
        let mut backoff = FIRST_PAUSE;
        loop {
            let answer = self.client.post(headers, body);
            self.not_before = match self.destination.kind {
                DestinationKind::Slack => Timestamp::now().checked_add(SLACK_INTERVAL).ok(),
                DestinationKind::Otlp | DestinationKind::Webhook => None,
            };
            let cause = match answer {
                Ok(reply) if self.is_retryable(reply.status) => {
                    if let Some(asked) = reply.retry_after {
                        let end = Timestamp::now().checked_add(asked.min(MAX_RETRY_AFTER))?;
                        self.not_before = self.not_before.max(Some(end));
                        on_wait(end)?;
                    }
                    self.complaint(&reply)
                }
                Ok(reply) => return Ok(reply),
                Err(error) => self.destination.quote(&error.to_string()),
            };
            // Jitter keeps a fleet from coming back all at once.
            let pause = backoff.mul_f64(0.5 + fastrand::f64() / 2.0);
            self.pause(started, pause.max(self.wait_left()), cause)?;
            backoff = MAX_PAUSE.min(backoff * 2);
        }
    }

    pub fn complaint(&self, reply: &Reply) -> String {
        match self.destination.quote(&otlp::complaint(reply)) {
            none if none.is_empty() => format!("HTTP {}", reply.status),
            words => format!("HTTP {}: {words}", reply.status),
        }
    }

    /// A longer wait than can be asked for means that the clock has been set back.
    fn wait_left(&self) -> Duration {
        let left = self
            .not_before
            .map(|end| Timestamp::now().duration_until(end));
        let left = left.and_then(|left| Duration::try_from(left).ok());
        left.filter(|left| *left <= MAX_RETRY_AFTER)
            .unwrap_or_default()
    }

    fn pause(&self, started: Instant, pause: Duration, cause: String) -> Result<(), GaveUp> {
        if self
            .patience
            .is_some_and(|it| started.elapsed() + pause > it)
        {
            return Err(GaveUp(cause));
        }
        let seconds = pause.as_secs_f64();
        warn(format_args!(
            "{}: {cause}; trying again in {seconds:.1} s",
            self.destination
        ));
        std::thread::sleep(pause);
        Ok(())
    }

    fn is_retryable(&self, status: u16) -> bool {
        match self.destination.kind {
            DestinationKind::Otlp => matches!(status, 429 | 502 | 503 | 504),
            DestinationKind::Webhook | DestinationKind::Slack => {
                matches!(status, 408 | 429 | 500..600)
            }
        }
    }
}
