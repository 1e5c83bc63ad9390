//! `log`: the latest decisions, oldest first.

mod filter;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use interlock_core::confine::ConfinementReport;
use interlock_core::text::{escape, shown};
use interlock_core::{
    Action, Contradiction, Entry, Exposure, ReceiptId, Registered, Reported, Runtime, Threats,
    Tuning, Verdict,
};
use interlock_engine::undo::Undo;
use interlock_store::{Gap, Locations, Record, StoreError};
use jiff::Timestamp;
use serde::Serialize;

use self::filter::Filter;
use super::explain;
use super::history::{EarlierDecisions, LaterOutcomes, WithOutcome};
use super::options::{any_runtime, moment, word};
use crate::exported::{ExportedArgs, Machine};
use crate::old_receipts::{Remasker, StoredCredentials};
use crate::output::{Status, Stdout, Tone, fitted, local, say, warn};
use crate::tally::Failure;

const POLL: Duration = Duration::from_millis(200);
/// How many of the latest calls a follower still prints the outcome of.
const MAX_AWAITED: usize = 1000;
const MAX_ACTION_WIDTH: usize = 70;

#[derive(Args)]
pub struct LogArgs {
    #[command(flatten)]
    source: ExportedArgs,
    /// Only these verdicts, as in `--verdict ask,deny`
    #[arg(long, value_delimiter = ',', value_parser = word::<Verdict>())]
    verdict: Vec<Verdict>,
    /// Only this agent
    #[arg(long, value_name = "AGENT", value_parser = any_runtime())]
    runtime: Option<Runtime>,
    /// Only sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only calls that this rule matched
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only the project that holds this folder
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Only from this time on: 2h, 3d, 2027-01-31 or 2027-01-31T18:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = moment, conflicts_with = "follow")]
    until: Option<Timestamp>,
    /// Only calls that read, changed or sent this file, or something in this folder
    #[arg(long, value_name = "PATH")]
    path: Option<PathBuf>,
    /// Also list the calls that `prove` made
    #[arg(long)]
    probes: bool,
    /// Only receipts that were stored with a credential in them, which an earlier release did not
    /// mask
    #[arg(long, conflicts_with_all = ["follow", "paths"])]
    stored_credentials: bool,
    /// How many to list
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 50)]
    limit: usize,
    /// Go on printing decisions as they are made
    #[arg(short, long, conflicts_with = "paths")]
    follow: bool,
    /// Print each receipt as one line of JSON
    #[arg(long)]
    json: bool,
}

struct Listing<'a> {
    args: &'a LogArgs,
    /// Whose receipt is being printed, if it is from an export.
    machine: Option<Arc<Machine>>,
    status: Status,
    /// Printed with no outcome yet.
    awaited: VecDeque<ReceiptId>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    call: &'a WithOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    machine: Option<&'a Machine>,
}

/// What a receipt of the relay's alone is listed as.
pub(super) const BACKGROUND: &str = "a background job or a long command";

pub fn log(args: &LogArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let filter = Filter::new(args, &locations)?;
    let mut listing = Listing {
        args,
        machine: None,
        status: Status::Fine,
        awaited: VecDeque::new(),
    };
    if args.source.is_given() {
        return listing.of_export(&filter, &locations);
    }
    let ledger = locations.data.ledger();
    // First, so that nothing falls between the two readers. What both see is told by its number.
    let mut follower = ledger.follow();

    let recent = ledger.back_to(args.since.unwrap_or(Timestamp::MIN));
    let mut later = LaterOutcomes::default();
    let mut known = StoredCredentials::new(&locations);
    let wanted = recent.filter_map(|item| {
        let mut call = later.join(listing.readable(item)?);
        let is_wanted = filter.wants(&call.record, &call.later_rules())
            && (!args.stored_credentials || known.hide_in(&mut call.record.receipt.entry));
        is_wanted.then_some(call)
    });
    let mut remasker = Remasker::new(&locations);
    let undo = Undo::new(&locations);
    let latest: Vec<WithOutcome> = wanted
        .take(args.limit)
        .map(|call| call.masked_again(&mut remasker).checked_against(&undo))
        .collect();
    latest
        .iter()
        .rev()
        .try_for_each(|call| listing.print(call, known_outcome(call)))?;
    if let Some(gap) = ledger.open_gap() {
        warn(explain::gap(&gap));
    }
    if !args.follow {
        if latest.is_empty() && !args.json {
            let is_empty = ledger.newest_first().next().is_none();
            say!(
                "{}",
                if is_empty {
                    "Nothing has been recorded yet."
                } else {
                    "No decision matches."
                }
            )?;
        }
        return Ok(listing.status);
    }
    while !Stdout::is_unread() {
        for item in follower.poll() {
            let Some(record) = listing.readable(item) else {
                continue;
            };
            if let Entry::Outcome(reported) = &record.receipt.entry
                && !filter.wants(&record, &[])
            {
                listing.print_late_outcome(&record, reported)?;
            } else if filter.wants(&record, &[])
                && latest.first().is_none_or(|old| record.seq > old.record.seq)
            {
                listing.print(
                    &WithOutcome::new(record, None).masked_again(&mut remasker),
                    None,
                )?;
            }
        }
        std::thread::sleep(POLL);
    }
    Ok(listing.status)
}

impl Listing<'_> {
    /// Machines' receipts are merged by their times.
    fn of_export(mut self, filter: &Filter<'_>, locations: &Locations) -> Result<Status> {
        let mut latest = BTreeMap::new();
        let mut keep = |(machine, call): (Arc<Machine>, WithOutcome)| {
            if filter.wants(&call.record, &call.later_rules()) {
                let Record {
                    receipt, seq, hash, ..
                } = &call.record;
                latest.insert((receipt.time, *seq, hash.clone()), (machine, call));
                if latest.len() > self.args.limit {
                    latest.pop_first();
                }
            }
        };
        let mut earlier = EarlierDecisions::new();
        let shortfall = self.args.source.read_records(
            |_, _| {},
            |machine, record| {
                if let Some(call) = earlier.add(Arc::clone(machine), record) {
                    keep(call);
                }
                Ok(())
            },
        )?;
        for call in earlier.finish() {
            keep(call);
        }
        if latest.is_empty() && !self.args.json {
            say!("No decision matches.")?;
        }
        let mut remasker = Remasker::new(locations);
        for (machine, call) in latest.into_values() {
            self.machine = Some(machine);
            let call = call.masked_again(&mut remasker);
            self.print(&call, known_outcome(&call))?;
        }
        Ok(Status::finding_if(shortfall.unreadable > 0))
    }

    /// Damage is reported, and does not hide the records around it.
    fn readable(&mut self, item: Result<Record, StoreError>) -> Option<Record> {
        let record = item.inspect_err(|error| {
            warn(error);
            self.status = Status::Finding;
        });
        record.ok()
    }

    fn print_late_outcome(&mut self, record: &Record, reported: &Reported) -> Result<()> {
        let position = |id| self.awaited.iter().position(|awaited| awaited == id);
        let position = reported
            .pairs_with
            .as_ref()
            .and_then(|decision| position(&decision.receipt));
        let Some(id) = position.and_then(|position| self.awaited.remove(position)) else {
            return Ok(());
        };
        if self.args.json {
            return Ok(say!("{}", serde_json::to_string(record)?)?);
        }
        let outcome = Tone::Faint.paint(explain::outcome(Some(reported.outcome)));
        let alarm = remarks(None, reported.secrets.as_ref(), reported.threats.as_ref())
            + &alarm(reported.contradiction);
        Ok(say!(
            "{}  {:<11}        {outcome}{alarm}",
            when(record, &id),
            reported.runtime
        )?)
    }

    fn print(&mut self, call: &WithOutcome, outcome: Option<&str>) -> Result<()> {
        let record = &call.record;
        if call.outcome.is_none() {
            self.awaited.push_front(record.receipt.id.clone());
            self.awaited.truncate(MAX_AWAITED);
        }
        if self.args.json {
            let machine = self.machine.as_deref();
            return Ok(say!(
                "{}",
                serde_json::to_string(&Listed { call, machine })?
            )?);
        }
        let mut when = when(record, &record.receipt.id);
        if let Some(machine) = &self.machine {
            when += &format!("  {machine}");
        }
        if let Some(gap) = Gap::recorded_in(&record.receipt) {
            let text = Tone::Bad.paint(format!("GAP: {}", explain::gap(&gap)));
            return Ok(say!("{when}  {:<11}  {text}", "all")?);
        }
        if let Some(Failure { runtime, text, .. }) = Failure::of(&record.receipt) {
            return Ok(say!(
                "{when}  {runtime:<11}  {}",
                Tone::Bad.paint(format!("ENFORCEMENT FAILED: {text}"))
            )?);
        }
        let decided = match &record.receipt.entry {
            Entry::Decision(decided) => decided,
            Entry::Registration(Registered {
                change,
                runtime,
                scope,
                file,
            }) => {
                return Ok(say!(
                    "{when}  {runtime:<11}  {} ({scope}): {}",
                    Tone::Strong.paint(change),
                    shown(file)
                )?);
            }
            Entry::Tuning(Tuning::Confinement { mode }) => {
                let change = Tone::Strong.paint(format!("confinement {mode}"));
                return Ok(say!("{when}  {:<11}  {change}", "all")?);
            }
            Entry::Tuning(Tuning::Mode { mode }) => {
                return Ok(say!(
                    "{when}  {:<11}  {}",
                    "all",
                    Tone::Strong.paint(format!("mode {mode}"))
                )?);
            }
            Entry::Outcome(reported) => {
                let what = match (&reported.action, &reported.tool) {
                    _ if reported.background => BACKGROUND.to_owned(),
                    (Some(Action::Bookkeeping) | None, tool) => tool.clone().unwrap_or_default(),
                    (Some(action), _) => action.to_string(),
                };
                let found = remarks(None, reported.secrets.as_ref(), reported.threats.as_ref());
                return Ok(say!(
                    "{when}  {:<11}        {}{found}",
                    reported.runtime,
                    fitted(&what, MAX_ACTION_WIDTH)
                )?);
            }
            _ => return Ok(()),
        };
        let outcome = outcome
            .map(|outcome| Tone::Faint.paint(format!("  ({outcome})")))
            .unwrap_or_default();
        let action = fitted(&explain::action_of(decided), MAX_ACTION_WIDTH);
        let undoable = if call.undoable {
            "  [can be undone]"
        } else {
            ""
        };
        let verdict = decided.decision.verdict;
        let rule = decided.decision.objections().next().map(|found| {
            let answered = match decided.answer.verdict.cmp(&verdict) {
                std::cmp::Ordering::Less if decided.approval.is_some() => ", approved",
                std::cmp::Ordering::Less => ", not enforced",
                std::cmp::Ordering::Equal => "",
                std::cmp::Ordering::Greater => ", could not ask",
            };
            format!(
                "  {}",
                Tone::of(verdict).paint(format!("[{}{answered}]", escape(&found.rule)))
            )
        });
        Ok(say!(
            "{when}  {:<11}  {}  {action}{}{outcome}{undoable}{}",
            decided.runtime,
            explain::badge(verdict),
            rule.unwrap_or_default(),
            remarks(
                decided.threats.as_ref(),
                call.secrets.as_ref(),
                call.output_threats.as_ref()
            ) + &confinement(call.confinement.as_ref())
                + &alarm(call.contradiction)
        )?)
    }
}

fn when(record: &Record, id: &ReceiptId) -> String {
    Tone::Faint.paint(format!(
        "{}  {}",
        local(record.receipt.time, "%b %d %H:%M:%S"),
        escape(id.as_str())
    ))
}

/// Silence is what is expected of a call that was refused, so it goes unsaid.
fn known_outcome(call: &WithOutcome) -> Option<&'static str> {
    let is_refused = matches!(&call.record.receipt.entry, Entry::Decision(it) if it.answer.verdict == Verdict::Deny);
    (call.outcome.is_some() || !is_refused).then(|| explain::outcome(call.outcome))
}

fn remarks(call: Option<&Threats>, secrets: Option<&Exposure>, output: Option<&Threats>) -> String {
    explain::remarks(call, secrets, output)
        .iter()
        .map(|remark| format!("  [{}]", escape(remark)))
        .collect()
}

fn confinement(report: Option<&ConfinementReport>) -> String {
    let remark = |report: &ConfinementReport| format!("  [{}]", escape(&report.to_string()));
    report.map(remark).unwrap_or_default()
}

fn alarm(found: Option<Contradiction>) -> String {
    found
        .map(|found| Tone::Bad.paint(format!("  ENFORCEMENT FAILED: {}", found.summary())))
        .unwrap_or_default()
}
