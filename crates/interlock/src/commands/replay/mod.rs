//! `replay`: what the guard would have done with past calls. It runs nothing and writes nothing.

mod exported;
mod files;
mod progress;
mod replayer;
mod report;
mod stream;
mod tally;
mod tracking;
mod transcripts;
mod worker_pool;

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use interlock_agents::transcript::{PastCall, Unjudged};
use interlock_core::{Decided, Entry, ReceiptId, Runtime, Step};
use interlock_engine::confine::Wrapping;
use interlock_engine::evaluate::{ToolListing, labels_of_outcome};
use interlock_os::worker;
use interlock_store::{Locations, Record};
use jiff::Timestamp;

use self::exported::ExportReplayer;
use self::progress::Progress;
use self::replayer::{Recorded, Replayed};
use self::tally::{Basis, Tally};
use self::worker_pool::WorkerPool;
use super::options::{hooked_runtime, moment};
use crate::exported::ExportedArgs;
use crate::output::{Form, Status, say_json};

#[derive(Args)]
pub struct ReplayArgs {
    /// Transcripts or exports, or folders of them [default: all the transcripts that your agents have
    /// kept]
    #[arg(value_name = "TRANSCRIPT|EXPORT")]
    transcripts: Vec<PathBuf>,
    /// Replay interlock's own log instead, and show what has changed since each decision
    #[arg(long, conflicts_with = "transcripts")]
    ledger: bool,
    /// Show what would change if this file were your policy; for an export, the managed policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// With an export: only this machine, as HOST or USER@HOST
    #[arg(long, value_name = "NAME", requires = "transcripts")]
    machine: Option<String>,
    /// Only this agent
    #[arg(long, value_name = "AGENT", value_parser = hooked_runtime())]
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

/// Where the calls come from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Transcripts,
    Ledger,
    Export,
}

impl ReplayArgs {
    fn export(&self) -> ExportedArgs {
        ExportedArgs {
            paths: self.transcripts.clone(),
            machine: self.machine.clone(),
        }
    }

    fn source(&self) -> Source {
        if self.ledger {
            Source::Ledger
        } else if self.export().holds_export() {
            Source::Export
        } else {
            Source::Transcripts
        }
    }
}

struct Replay {
    args: ReplayArgs,
    source: Source,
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
        let source = args.source();
        ensure!(
            args.machine.is_none() || source == Source::Export,
            "--machine is for an export, and this is none"
        );
        let (basis, own_candidate) = match (args.policy.as_deref(), source) {
            (Some(_), Source::Export) => (Some(Basis::Recorded), None),
            (Some(file), _) => (Some(Basis::CurrentPolicy), Some(file)),
            (None, Source::Ledger | Source::Export) => (Some(Basis::Recorded), None),
            (None, Source::Transcripts) => (None, None),
        };
        let pool = WorkerPool::new(&locations, own_candidate)?;
        Ok(Self {
            pool,
            tally: Tally::new(basis),
            progress: Progress::new(&args),
            args,
            source,
            locations,
        })
    }

    fn run(mut self) -> Result<Status> {
        let read = match self.source {
            Source::Transcripts => self.read_transcripts(),
            Source::Ledger => self.read_ledger(),
            Source::Export => self.read_export(),
        };
        let read = read.and_then(|()| {
            while self.count_next()? {}
            Ok(())
        });
        self.progress.clear();
        read?;
        match (self.args.list, self.args.json) {
            (true, _) => report::warn_of_omissions(&self.tally, &self.args, self.source),
            (false, true) => say_json(&self.tally)?,
            (false, false) => report::summary(&self.tally, &self.args, self.source)?,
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

    fn read_export(&mut self) -> Result<()> {
        let replayer = RefCell::new(ExportReplayer::new(self.args.policy.as_deref())?);
        let shortfall = self.args.export().read_records(
            |machine, policy| replayer.borrow_mut().learn(machine, &policy),
            |machine, Record { receipt, .. }| {
                if let Entry::Decision(decided) = &receipt.entry
                    && self.args.runtime.is_none_or(|only| only == decided.runtime)
                    && Some(receipt.time) >= self.args.since
                    && let Some(call) = self.past_call(&receipt.id, receipt.time, decided)
                {
                    self.count(&call, &replayer.borrow().replay(machine, &call, decided))?;
                }
                Ok(())
            },
        )?;
        self.tally.skipped.damaged_lines += shortfall.unreadable;
        Ok(())
    }

    /// None for a call of `prove`, and for one that could not be read.
    fn past_call(
        &mut self,
        id: &ReceiptId,
        time: Timestamp,
        decided: &Decided,
    ) -> Option<PastCall> {
        if decided.probe {
            return None;
        }
        let Some(action) = decided.action.clone() else {
            self.tally.skipped.unjudged(Unjudged::Malformed);
            return None;
        };
        Some(PastCall {
            runtime: decided.runtime,
            session: decided.session.clone(),
            identity: id.to_string(),
            time,
            start: decided.project.clone().or_else(|| decided.cwd.clone()),
            cwd: decided.cwd.clone(),
            action,
            tool: decided.tool.clone(),
            input: None,
        })
    }

    fn replay_decision(&mut self, id: &ReceiptId, time: Timestamp, decided: Decided) -> Result<()> {
        let Some(call) = self.past_call(id, time, &decided) else {
            return Ok(());
        };
        let recorded = Recorded {
            folders: decided.folders.clone(),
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
        self.count(&call, &replayed)?;
        Ok(true)
    }

    fn count(&mut self, call: &PastCall, replayed: &Replayed) -> Result<()> {
        if Some(call.time) >= self.args.since {
            self.tally.count(call, replayed);
            if self.args.list {
                let example = tally::Example::of(call, replayed);
                report::listed(&example, Form::json_if(self.args.json))?;
            }
        }
        self.progress.tick();
        Ok(())
    }
}
