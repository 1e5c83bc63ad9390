//! `fleet`: which machines need attention, from what a collector has stored.

mod problems;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use interlock_core::text::{name_words, shown};
use interlock_os::read;
use jiff::Timestamp;
use serde::Serialize;

use self::problems::{CurrentPolicy, Expectations, Problem, ProblemKind};
use super::options::{ensure_exists, moment};
use crate::exported::history::{Histories, History};
use crate::exported::status::MachineStatus;
use crate::exported::{ExportedArgs, Machine, files};
use crate::output::{Status, say_json, warn};

#[derive(Args)]
pub struct FleetArgs {
    /// What a collector stored as OTLP JSON lines, or `export --status` printed; files or folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A machine is silent if it has sent nothing since then: 24h, 3d or 2027-01-31
    #[arg(long, value_name = "TIME", value_parser = moment, default_value = "24h")]
    silent_since: Timestamp,
    /// The label or digest of a managed policy that is current; can be given more than once
    /// [default: the one on most machines]
    #[arg(long, value_name = "LABEL|DIGEST")]
    policy: Vec<String>,
    /// The machines that should be there, one HOST or USER@HOST a line, to find those that never
    /// sent anything
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// Only contradictions, unstored receipts and replaced records from this time on
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Also list the machines that are fine
    #[arg(long)]
    all: bool,
    /// Print every machine as JSON, with its latest status
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Fleet {
    machines: Vec<MachineRow>,
    receipts: u64,
    current_policy: CurrentPolicy,
    /// Lines and files that could not be read.
    unreadable: u64,
}

#[derive(Serialize)]
struct MachineRow {
    #[serde(flatten)]
    machine: Machine,
    problems: Vec<Problem>,
    last_heard: Option<Timestamp>,
    receipts: u64,
    status: Option<MachineStatus>,
}

pub fn fleet(args: &FleetArgs) -> Result<Status> {
    let expected = args.expect.as_deref().map(read_names).transpose()?;
    let source = ExportedArgs {
        paths: args.paths.clone(),
        machine: None,
    };
    let mut histories = Histories {
        since: args.since,
        ..Histories::default()
    };
    let unreadable = histories.read(&source)?;
    let histories = histories.into_sorted();
    let expectations = Expectations {
        heard_since: args.silent_since,
        since: args.since,
        policy: CurrentPolicy::choose(&args.policy, &histories),
    };

    let mut machines = Vec::new();
    for history in &histories {
        machines.push(MachineRow::of(
            history,
            expectations.unmet_by(history, &histories),
        ));
    }
    for name in expected.unwrap_or_default() {
        if !machines.iter().any(|row| row.machine.is_named(&name)) {
            machines.push(MachineRow::never_heard_of(&name));
        }
    }
    let fleet = Fleet {
        receipts: machines.iter().map(|row| row.receipts).sum(),
        machines,
        current_policy: expectations.policy,
        unreadable: unreadable.0,
    };
    if args.json {
        say_json(&fleet)?;
    } else if !fleet.machines.is_empty() {
        text::print(&fleet, args)?;
    }
    if fleet.machines.is_empty() {
        warn("these files hold nothing that interlock sent");
        return Ok(Status::Untested);
    }
    let has_problems = fleet.machines.iter().any(|row| !row.problems.is_empty());
    Ok(Status::finding_if(has_problems || fleet.unreadable > 0))
}

impl MachineRow {
    fn of(history: &History, problems: Vec<Problem>) -> Self {
        Self {
            machine: Machine::clone(&history.machine),
            problems,
            last_heard: history.last_heard,
            receipts: history.receipts(),
            status: history.status.clone(),
        }
    }

    fn never_heard_of(name: &str) -> Self {
        let (user, host) = Machine::split_name(name);
        Self {
            machine: Machine {
                host: host.to_owned(),
                user: user.map(str::to_owned),
                key: None,
            },
            problems: vec![ProblemKind::Silent.because("it is expected, and has sent nothing")],
            last_heard: None,
            receipts: 0,
            status: None,
        }
    }
}

/// The first column, so that an inventory saved as CSV will do.
fn read_names(file: &Path) -> Result<Vec<String>> {
    const HEADING_WORDS: [&str; 6] = ["host", "hostname", "name", "machine", "computer", "device"];
    ensure_exists(file)?;
    let opened = read::open_regular(file).with_context(|| shown(file))?;
    let text = std::io::read_to_string(files::decoded(opened)).with_context(|| shown(file))?;
    let first_line = text.lines().next().unwrap_or_default();
    let delimiter = first_line.bytes().find(|byte| b",;\t".contains(byte));
    let mut table = csv::ReaderBuilder::new()
        .delimiter(delimiter.unwrap_or(b','))
        .comment(Some(b'#'))
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut names = Vec::new();
    for row in table.records() {
        let row = row.with_context(|| shown(file))?;
        let name = row.get(0).unwrap_or_default().trim();
        let is_heading = names.is_empty()
            && name_words(name)
                .iter()
                .all(|word| HEADING_WORDS.contains(&word.as_str()))
            && !name.contains(|letter: char| letter.is_numeric());
        if !name.is_empty() && !is_heading {
            names.push(name.to_owned());
        }
    }
    ensure!(!names.is_empty(), "{} names no machine", shown(file));
    Ok(names)
}
