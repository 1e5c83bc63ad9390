//! Reads the record after it has left its machine: as a collector stored it, in OTLP's JSON lines,
//! or as `export` printed it.
//!
//! ```text
//! files -> lines -> entries, each with its machine -> a history for each machine
//! ```
//!
//! Delivery is at least once and a collector may reorder, so entries can repeat and come in any order.

mod chain;
pub mod files;
pub mod history;
pub mod otlp_json;
mod parse;
pub mod status;

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use interlock_core::text::{escape, shorten, shown};
use interlock_store::{ArchivedPolicy, Checkpoint, ReceiptLine, Record};
use serde::{Deserialize, Serialize};

use self::chain::{Chain, Novelty};
use self::parse::Parsed;
use self::status::MachineStatus;
use crate::output::warn;

const VERSION: u32 = 1;
/// A ruined file must not bury the answer.
const MAX_WARNINGS: u64 = 5;
const MAX_NAME_WIDTH: usize = 80;

#[derive(Args, Clone, Default)]
pub struct ExportedArgs {
    /// Read what a collector stored or `export` printed, instead of your own log; files or folders
    #[arg(value_name = "EXPORT")]
    pub paths: Vec<PathBuf>,
    /// With an export: only this machine, as HOST or USER@HOST
    #[arg(long, value_name = "NAME", requires = "paths")]
    pub machine: Option<String>,
}

/// One account on one computer: whatever has a chain of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Machine {
    /// For receipts that came with no name, the path of their file.
    pub host: String,
    pub user: Option<String>,
    /// The fingerprint of its signing key. The first release sent none.
    pub key: Option<String>,
}

pub enum Item {
    Receipt(ReceiptLine),
    Checkpoint(Signed<Checkpoint>),
    Status(Box<Signed<MachineStatus>>),
    Policy(ArchivedPolicy),
    /// A checkpoint or a status whose signature does not hold, or a receipt that has lost its link.
    Damaged(String),
}

/// A statement whose signature holds.
pub struct Signed<T> {
    pub claim: T,
    /// The fingerprint of the key.
    pub signer: String,
    pub line: String,
}

/// The lines and files that could not be read. The first few have been warned of.
#[derive(Default)]
pub struct Unreadable(pub u64);

/// What a reading of records has not shown.
pub struct Shortfall {
    pub unreadable: u64,
    /// The numbers that each machine's chain lacks.
    pub missing: BTreeMap<Arc<Machine>, Vec<RangeInclusive<u64>>>,
}

impl Machine {
    /// The line that says whose the following lines of a JSONL file are.
    pub fn heading(&self) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Heading<'a> {
            version: u32,
            kind: &'a str,
            #[serde(flatten)]
            machine: &'a Machine,
        }
        serde_json::to_string(&Heading {
            version: VERSION,
            kind: "machine",
            machine: self,
        })
    }

    /// What tells it from all others. A laptop's host name can change with its network.
    pub fn id(&self) -> &str {
        self.key.as_deref().unwrap_or(&self.host)
    }

    /// The user, if it has one, and the host.
    pub fn split_name(name: &str) -> (Option<&str>, &str) {
        match name.rsplit_once('@') {
            Some((user, host)) => (Some(user), host),
            None => (None, name),
        }
    }

    /// With or without the user and the domain, in any letter case; or by the start of its key.
    pub fn is_named(&self, name: &str) -> bool {
        if self.id() == name || (name.contains(':') && self.id().starts_with(name)) {
            return true;
        }
        let (user, host) = Self::split_name(name);
        let is_same_host = host.eq_ignore_ascii_case(&self.host)
            || host.eq_ignore_ascii_case(without_domain(&self.host))
            || without_domain(host).eq_ignore_ascii_case(&self.host);
        is_same_host && user.is_none_or(|user| Some(user) == self.user.as_deref())
    }
}

fn without_domain(host: &str) -> &str {
    host.split('.').next().unwrap_or(host)
}

/// Safe to print.
impl std::fmt::Display for Machine {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match &self.user {
            Some(user) => format!("{user}@{}", self.host),
            None => self.host.clone(),
        };
        out.pad(&shorten(&escape(&name), MAX_NAME_WIDTH))
    }
}

impl Unreadable {
    fn add(&mut self, problem: impl std::fmt::Display) {
        self.0 += 1;
        if self.0 <= MAX_WARNINGS {
            warn(problem);
        }
    }
}

impl ExportedArgs {
    pub fn file(path: PathBuf) -> Self {
        Self {
            paths: vec![path],
            machine: None,
        }
    }

    pub fn is_given(&self) -> bool {
        !self.paths.is_empty()
    }

    /// Shows `visit` every entry in the order of the files, repeats included.
    pub fn read(&self, visit: impl FnMut(&Arc<Machine>, Item) -> Result<()>) -> Result<Unreadable> {
        self.read_after(Unreadable::default(), visit)
    }

    /// The same, without warning of the same lines again.
    pub fn read_again(&self, visit: impl FnMut(&Arc<Machine>, Item) -> Result<()>) -> Result<()> {
        self.read_after(Unreadable(MAX_WARNINGS), visit).map(drop)
    }

    fn read_after(
        &self,
        mut unreadable: Unreadable,
        mut visit: impl FnMut(&Arc<Machine>, Item) -> Result<()>,
    ) -> Result<Unreadable> {
        let mut has_machine = false;
        for file in files::find(&self.paths)? {
            let mut current = Arc::new(Machine {
                host: file.to_string_lossy().into_owned(),
                user: None,
                key: None,
            });
            files::parse_lines(&file, parse::line, |number, parsed| {
                for parsed in parsed.unwrap_or_else(|cause| vec![Parsed::Unreadable(cause)]) {
                    match parsed {
                        Parsed::Machine(machine) => current = machine,
                        Parsed::Item(item) if self.wants(&current) => {
                            has_machine = true;
                            visit(&current, item)?;
                        }
                        Parsed::Item(_) => {}
                        Parsed::Unreadable(cause) => {
                            unreadable.add(format_args!("{}:{number}: {cause}", shown(&file)));
                        }
                    }
                }
                Ok(())
            })?;
        }
        if let Some(name) = &self.machine {
            ensure!(
                has_machine,
                "no machine is named {}; `interlock fleet --all` lists them",
                escape(name)
            );
        }
        Ok(unreadable)
    }

    /// The same, with each receipt once and in full. A machine keeps the first name that it came under.
    pub fn read_records(
        &self,
        mut on_policy: impl FnMut(&Machine, ArchivedPolicy),
        mut visit: impl FnMut(&Arc<Machine>, Record) -> Result<()>,
    ) -> Result<Shortfall> {
        let mut chains: HashMap<String, (Arc<Machine>, Chain)> = HashMap::new();
        let mut has_bare_export = false;
        let mut damaged = Unreadable::default();
        let unreadable = self.read(|machine, item| {
            // A bare export names no machine, so its receipts may also be here under another name.
            has_bare_export |= machine.key.is_none();
            let is_known = matches!(&item, Item::Receipt(line) if has_bare_export
                && chains.values().any(|(_, chain)| chain.holds(line)));
            let (machine, chain) = chains
                .entry(machine.id().to_owned())
                .or_insert_with(|| (Arc::clone(machine), Chain::default()));
            match item {
                Item::Receipt(line) => {
                    if chain.add(&line) == Novelty::Repeat || is_known {
                        return Ok(());
                    }
                    if !line.is_intact {
                        let seq = line.seq;
                        damaged.add(format_args!(
                            "{machine}: record {seq} does not match its hash"
                        ));
                    }
                    match line.record() {
                        Ok(record) => visit(machine, record)?,
                        Err(flaw) => {
                            damaged.add(format_args!("{machine}: record {}: {flaw}", line.seq))
                        }
                    }
                }
                Item::Policy(policy) => on_policy(machine, policy),
                Item::Damaged(problem) => damaged.add(format_args!("{machine}: {problem}")),
                Item::Checkpoint(_) | Item::Status(_) => {}
            }
            Ok(())
        })?;
        let mut missing = BTreeMap::new();
        for (machine, chain) in chains.into_values() {
            // A bare export may be a selection.
            if machine.key.is_some() {
                missing.insert(machine, chain.missing());
            }
        }
        Ok(Shortfall {
            unreadable: unreadable.0 + damaged.0,
            missing,
        })
    }

    /// Whether its first file starts like an export, and so is no transcript.
    pub fn holds_export(&self) -> bool {
        let first_line = || files::first_line(files::find(&self.paths).ok()?.first()?);
        first_line().is_some_and(|line| parse::is_ours_or_otlp(&line))
    }

    fn wants(&self, machine: &Machine) -> bool {
        self.machine.as_ref().is_none_or(|it| machine.is_named(it))
    }
}
