//! The record as JSONL, CSV or SARIF, on standard output.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};
use interlock_core::Entry;
use interlock_core::text::{escape, shorten};
use interlock_store::{Locations, Record, StoreError};
use jiff::Timestamp;
use serde_json::Value;

use super::findings::write_sarif;
use super::row::Row;
use super::status;
use crate::exported::status::Head;
use crate::old_receipts::Remasker;
use crate::output::{Status, Stdout, warn};

const COLUMNS: &str = "seq time id kind runtime session project tool action verdict answer rule \
     risk reason outcome contradiction refers_to probe hash threats model client_version";
/// Excel's cells hold 32,767 UTF-16 units, and what is over can spill into a row of its own.
const MAX_CELL_WIDTH: usize = 10_000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Every receipt, byte for byte as it is stored
    Jsonl,
    /// Every receipt as a row
    Csv,
    /// Asks, denials, contradictions and threat findings as SARIF 2.1.0
    Sarif,
}

/// Which receipts are printed.
pub struct Selection<'a> {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub session: Option<&'a str>,
}

impl Selection<'_> {
    fn includes(&self, record: &Record) -> bool {
        let time = record.receipt.time;
        let is_in_session = |start| {
            let session = record.receipt.entry.session();
            session.is_some_and(|session| session.starts_with(start))
        };
        Some(time) >= self.since
            && self.until.is_none_or(|until| time < until)
            && self.session.is_none_or(is_in_session)
    }
}

/// Damage is reported and sets `status`, and the rest follows.
fn readable<T>(item: Result<T, StoreError>, status: &mut Status) -> Option<T> {
    let item = item.inspect_err(|error| {
        warn(error);
        *status = Status::Finding;
    });
    item.ok()
}

/// All that a collector would be sent, as JSONL.
pub fn write_all(
    out: impl Write,
    locations: &Locations,
    since: Option<Timestamp>,
) -> Result<Status> {
    let data = &locations.data;
    let mut outcome = Status::Fine;
    let mut out = BufWriter::new(out);
    readable(data.ledger().close_gap(), &mut outcome);
    writeln!(out, "{}", status::this_machine(locations).heading()?)?;
    // Both are taken first, so that they name no receipt that the file lacks.
    let checkpoints = data.checkpoints().all()?;
    let newest = data.ledger().newest_first().flatten().next();

    let mut policies = HashSet::new();
    let mut has_started = false;
    let mut follower = data.ledger().follow_since(since.unwrap_or(Timestamp::MIN));
    for item in follower.poll_with_lines() {
        let Some((record, line)) = readable(item, &mut outcome) else {
            continue;
        };
        // A receipt from a clock that was set back is part of the chain all the same.
        has_started |= Some(record.receipt.time) >= since;
        if !has_started {
            continue;
        }
        if let Entry::Decision(decided) = record.receipt.entry
            && policies.insert(decided.policy.clone())
            && let Some(policy) = data.policy_archive().get(&decided.policy)
        {
            writeln!(out, "{}", serde_json::to_string(&policy)?)?;
        }
        writeln!(out, "{line}")?;
    }
    for checkpoint in checkpoints.filter_map(|item| readable(item, &mut outcome)) {
        if Some(checkpoint.claim().time) >= since {
            writeln!(out, "{}", serde_json::to_string(&checkpoint)?)?;
        }
    }
    let head = newest.map(|Record { seq, hash, .. }| Head { seq, hash });
    let now = status::now(locations, head);
    writeln!(out, "{}", status::signed(&now, locations)?)?;
    out.flush()?;
    Ok(outcome)
}

pub fn print(locations: &Locations, format: Format, selection: &Selection<'_>) -> Result<Status> {
    let mut status = Status::Fine;
    let since = selection.since.unwrap_or(Timestamp::MIN);
    let mut follower = locations.data.ledger().follow_since(since);
    let mut stored = follower
        .poll_with_lines()
        .filter_map(|item| readable(item, &mut status))
        .filter(|(record, _)| selection.includes(record))
        .peekable();
    if let (Some(session), None) = (selection.session, stored.peek()) {
        bail!("no session starts with {}", escape(session));
    }
    let mut out = BufWriter::new(Stdout);
    let mut remasker = Remasker::new(locations);
    match format {
        Format::Jsonl => stored.try_for_each(|(_, line)| writeln!(out, "{line}"))?,
        Format::Csv => write_csv(&mut out, stored.map(|(record, _)| remasker.mask(record)))?,
        Format::Sarif => write_sarif(&mut out, stored.map(|(record, _)| remasker.mask(record)))?,
    }
    out.flush()?;
    Ok(status)
}

fn write_csv(out: impl Write, records: impl Iterator<Item = Record>) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    table.write_record(COLUMNS.split(' '))?;
    for record in records {
        let fields = Row::of(&record).fields();
        let cell = |column| match (column, fields.get(column)) {
            ("seq", _) => record.seq.to_string(),
            ("time", _) => record.receipt.time.to_string(),
            ("id", _) => inert(record.receipt.id.as_str()),
            ("hash", _) => record.hash.clone(),
            (_, Some(Value::String(text))) => inert(text),
            (_, other) => other.map(Value::to_string).unwrap_or_default(),
        };
        table.write_record(COLUMNS.split(' ').map(cell))?;
    }
    table.flush()
}

/// Puts an apostrophe wherever a formula could start: at the front, and after each semicolon, at
/// which a spreadsheet splits the line where the comma is the decimal mark.
fn inert(text: &str) -> String {
    let guarded = |part: &str| {
        let bare = part.trim_start_matches(|letter: char| {
            letter.is_whitespace() || matches!(letter, '"' | '\u{feff}')
        });
        let is_formula = bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    shorten(&escape(text), MAX_CELL_WIDTH)
        .split(';')
        .map(guarded)
        .collect::<Vec<_>>()
        .join(";")
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn what_a_spreadsheet_would_run_stays_text() {
        for formula in [
            "=1+1",
            "+1",
            "-1",
            "@SUM(A1)",
            "  =1",
            "\"=1",
            "＝1",
            "\u{feff}=1",
        ] {
            assert_eq!(inert(formula), format!("'{formula}"));
        }
        assert_eq!(inert("\t=1\r\n=2"), r"\t=1\r\n=2");
        assert_eq!(inert("ls -l;=1; pwd"), "ls -l;'=1; pwd");
    }
}
