//! Asks, denials, contradictions and threat findings as SARIF.

use std::io::{self, Write};
use std::path::Path;

use interlock_core::text::shorten;
use interlock_core::{Entry, Target, Verdict};
use interlock_store::Record;
use serde_json::{Map, Value};

use super::row::Row;
use crate::sarif::{self, Finding, Level, Place};

const MAX_MESSAGE_WIDTH: usize = 1000;
const HELP: &str = "An agent made this call. On its machine, `interlock why` explains the receipt that \
     the result names.";

pub fn write_sarif(out: impl Write, records: impl Iterator<Item = Record>) -> io::Result<()> {
    let mut log = sarif::Writer::start(out)?;
    for record in records {
        let row = Row::of(&record);
        write_threats(&mut log, &record, &row)?;
        let (rule, level) = match (row.contradiction, &row.rule, row.verdict) {
            (Some(contradiction), ..) => (format!("interlock.{contradiction}"), Level::Error),
            (None, Some(rule), Some(Verdict::Ask | Verdict::Deny)) if !row.probe => {
                match row.verdict {
                    _ if row.answer == Some(Verdict::Pass) => (rule.clone(), Level::Note),
                    Some(Verdict::Deny) => (rule.clone(), Level::Error),
                    _ => (rule.clone(), Level::Warning),
                }
            }
            _ => continue,
        };
        let action = shorten(
            row.action.as_deref().unwrap_or("(not recorded)"),
            MAX_MESSAGE_WIDTH,
        );
        log.add(Finding {
            rule: &rule,
            rule_summary: row
                .contradiction
                .map_or(&rule, |contradiction| contradiction.summary()),
            level,
            message: &format!(
                "{} The call: {action}",
                row.reason.as_deref().unwrap_or_default()
            ),
            help: HELP,
            place: place(&record),
            fingerprint: &record.hash,
            properties: properties(&record, &row),
        })?;
    }
    log.finish()
}

/// Those that held or denied a call are told by the decision.
fn write_threats(
    log: &mut sarif::Writer<impl Write>,
    record: &Record,
    row: &Row,
) -> io::Result<()> {
    let (threats, what) = match &record.receipt.entry {
        Entry::Decision(decided) => (&decided.threats, "A call"),
        Entry::Outcome(reported) => (&reported.threats, "A tool's output"),
        _ => return Ok(()),
    };
    let found = threats.iter().flat_map(|threats| threats.serious());
    for threat in found.filter(|threat| !row.probe && row.rule.as_ref() != Some(&threat.rule)) {
        log.add(Finding {
            rule: &threat.rule,
            rule_summary: &threat.title,
            level: Level::Note,
            message: &format!("{what} matches the threat rule \"{}\".", threat.title),
            help: HELP,
            place: place(record),
            fingerprint: &format!("{} {}", record.hash, threat.rule),
            properties: properties(record, row),
        })?;
    }
    Ok(())
}

/// The project's file that the call was stopped for, relative to the project. For any other
/// finding, the project's policy stands in.
fn place(record: &Record) -> Place<'_> {
    let file = || {
        let Entry::Decision(decided) = &record.receipt.entry else {
            return None;
        };
        let Target::Exact(target) = &decided.decision.matches.first()?.target else {
            return None;
        };
        let inside = Path::new(target)
            .strip_prefix(decided.project.as_ref()?)
            .ok()?;
        inside.file_name().and(Some(inside))
    };
    Place {
        path: file().unwrap_or(Path::new(".interlock/policy.toml")),
        line: None,
    }
}

fn properties(record: &Record, row: &Row) -> Map<String, Value> {
    let mut properties = row.fields();
    properties.insert("receipt".to_owned(), record.receipt.id.as_str().into());
    properties.insert("time".to_owned(), record.receipt.time.to_string().into());
    properties
}
