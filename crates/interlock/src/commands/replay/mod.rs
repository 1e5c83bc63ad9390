//! `replay`: what the guard would have done with past calls. It runs nothing and writes nothing.

mod files;
mod progress;
mod replayer;
mod report;
mod stream;
mod tally;
mod tracking;
mod transcripts;
mod worker_pool;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use interlock_agents::transcript::{PastCall, Unjudged};
use interlock_core::{Decided, Entry, ReceiptId, Runtime, Step};
use interlock_engine::confine::Wrapping;
use interlock_engine::evaluate::{ToolListing, labels_of_outcome};
use interlock_os::worker;
use interlock_store::Locations;
use jiff::Timestamp;

use self::progress::Progress;
use self::replayer::Recorded;
use self::tally::{Basis, Tally};
use self::worker_pool::WorkerPool;
use super::options::{hooked_runtime, moment};
use crate::output::{Form, Status, say_json};

#[derive(Args)]
pub struct ReplayArgs {
    /// Transcripts, or folders of them [default: all that your agents have kept]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Replay the ledger instead, and show what has changed since each decision
    #[arg(long, conflicts_with = "transcripts")]
    ledger: bool,
    /// Show what would change if this file were your policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Only this agent
    #[arg(long, value_parser = hooked_runtime())]
    runtime: Option<Runtime>,
    /// Only from this time on: 2h, 3d, 2027-01-31 or 2027-01-31T18:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// List every call with its verdict, instead of the summary
    #[arg(long)]
    list: bool,
    /// Print the summary as JSON; with --list, each call as one line of JSON
    #[arg(long)]
    json: bool,
}

struct Replay {
    args: ReplayArgs,
    locations: Locations,
    pool: WorkerPool,
    tally: Tally,
    progress: Progress,
}

pub fn replay(args: ReplayArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    worker::silence_panics();
    worker::run_with_deadline(Duration::MAX, || Replay::new(args, locations)?.run())
        .map_err(|failure| anyhow!(failure.cause))?
}

impl Replay {
    fn new(args: ReplayArgs, locations: Locations) -> Result<Self> {
        let basis = match (&args.policy, args.ledger) {
            (Some(_), _) => Some(Basis::CurrentPolicy),
            (None, true) => Some(Basis::Recorded),
            (None, false) => None,
        };
        let pool = WorkerPool::new(&locations, args.policy.as_deref())?;
        Ok(Self {
            pool,
            tally: Tally::new(basis),
            progress: Progress::new(&args),
            args,
            locations,
        })
    }

    fn run(mut self) -> Result<Status> {
        let read = if self.args.ledger {
            self.read_ledger()
        } else {
            self.read_transcripts()
        };
        let read = read.and_then(|()| {
            while self.count_next()? {}
            Ok(())
        });
        self.progress.clear();
        read?;
        match (self.args.list, self.args.json) {
            (true, _) => report::warn_of_omissions(&self.tally, &self.args),
            (false, true) => say_json(&self.tally)?,
            (false, false) => report::summary(&self.tally, &self.args)?,
        }
        Ok(self.tally.status())
    }

    fn read_ledger(&mut self) -> Result<()> {
        for record in self.locations.data.ledger().records() {
            let Ok(record) =
                record.inspect_err(|error| self.tally.skipped.damaged(|| error.to_string()))
            else {
                continue;
            };
            let receipt = record.receipt;
            match receipt.entry {
                Entry::Decision(decided) => {
                    self.replay_decision(&receipt.id, receipt.time, *decided)?
                }
                Entry::Outcome(reported) => {
                    for (label, what) in labels_of_outcome(&reported) {
                        let step = Step {
                            receipt: receipt.id.clone(),
                            time: receipt.time,
                            what,
                        };
                        self.pool
                            .label(reported.runtime, &reported.session, label, step);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn replay_decision(&mut self, id: &ReceiptId, time: Timestamp, decided: Decided) -> Result<()> {
        if decided.probe {
            return Ok(());
        }
        let Some(action) = decided.action else {
            self.tally.skipped.unjudged(Unjudged::Malformed);
            return Ok(());
        };
        let call = PastCall {
            runtime: decided.runtime,
            session: decided.session,
            identity: id.to_string(),
            time,
            start: decided.project.or_else(|| decided.cwd.clone()),
            cwd: decided.cwd,
            action,
            tool: decided.tool,
            input: None,
        };
        let recorded = Recorded {
            listing: ToolListing::recorded_in(&decided.analysis),
            wrapping: decided.confined.as_ref().map(Wrapping::from),
            threats: decided
                .threats
                .map(|threats| threats.findings)
                .unwrap_or_default(),
            decision: decided.decision,
            snapshot: decided.snapshot,
        };
        self.replay(call, Some(recorded))
    }

    fn replay(&mut self, call: PastCall, recorded: Option<Recorded>) -> Result<()> {
        // A call from before `--since` is judged too, for what it leaves in its session.
        if self
            .args
            .runtime
            .is_none_or(|runtime| runtime == call.runtime)
        {
            self.pool.submit(call, recorded);
        }
        while self.pool.is_full() && self.count_next()? {}
        Ok(())
    }

    /// False when no call is left to count.
    fn count_next(&mut self) -> Result<bool> {
        let Some((call, replayed)) = self.pool.next_result()? else {
            return Ok(false);
        };
        if Some(call.time) >= self.args.since {
            self.tally.count(&call, &replayed);
            if self.args.list {
                report::listed(
                    &tally::Example::of(&call, &replayed),
                    Form::json_if(self.args.json),
                )?;
            }
        }
        self.progress.tick();
        Ok(true)
    }
}
