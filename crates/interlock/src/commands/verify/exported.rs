//! `verify` for an export, which may hold many machines.

use std::io;

use anyhow::{Context, Result, bail};
use interlock_store::PublicKey;
use serde::Serialize;
use serde_json::json;

use super::{VerifyArgs, read_checkpoint, read_key};
use crate::exported::Machine;
use crate::exported::history::{Histories, History};
use crate::output::{Status, Tone, say, say_json, warn};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChainState {
    Intact,
    /// What is here is unchanged, and something is not here.
    Incomplete,
    Damaged,
}

/// What was established about one machine's chain. Its texts are safe to print.
#[derive(Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub machine: Machine,
    pub chain: ChainState,
    pub first: Option<u64>,
    pub head: Option<u64>,
    pub sealed: u64,
    pub signers: Vec<String>,
    pub problems: Vec<String>,
    pub contradiction_count: u64,
    #[serde(skip)]
    contradiction: Option<String>,
}

pub fn verify(args: &VerifyArgs) -> Result<Status> {
    let key = args.key.as_deref().map(read_key).transpose()?;
    let mut histories = Histories::default();
    let unreadable = histories.read(&args.source)?;
    let mut histories = histories.into_sorted();
    if let Some(file) = &args.checkpoint {
        let key = key
            .as_ref()
            .context("with an export, --checkpoint needs --key")?;
        let [history] = &mut histories[..] else {
            bail!("--checkpoint is for one machine; choose it with --machine");
        };
        match read_checkpoint(file)?.0.verified(key) {
            Ok(checkpoint) => {
                history.add_checkpoint(checkpoint);
                history.signers.insert(key.fingerprint());
            }
            Err(cause) => history.add_damage(format!("the checkpoint is not valid: {cause}")),
        }
    }
    if let Some(key) = &key {
        for history in &mut histories {
            require_signer(history, key);
        }
    }

    let checked: Vec<Checked> = histories.iter().map(Checked::of).collect();
    if args.json {
        say_json(&json!({"machines": checked, "unreadable": unreadable.0}))?;
    } else {
        checked.iter().try_for_each(Checked::print)?;
    }
    if checked.is_empty() {
        warn("there are no receipts and no checkpoints to verify");
        return Ok(Status::Untested);
    }
    let has_finding = |it: &Checked| it.chain != ChainState::Intact || it.contradiction_count > 0;
    Ok(Status::finding_if(
        unreadable.0 > 0 || checked.iter().any(has_finding),
    ))
}

fn require_signer(history: &mut History, key: &PublicKey) {
    let expected = key.fingerprint();
    let problem = match history.signers.iter().find(|signer| **signer != expected) {
        Some(other) => format!("it is signed by the key {other}, not by {expected}"),
        None if history.signers.is_empty() => format!("nothing in it is signed by {expected}"),
        None => return,
    };
    history.add_damage(problem);
}

impl Checked {
    pub fn of(history: &History) -> Self {
        let mut problems = history.tampering();
        let is_damaged = !problems.is_empty();
        problems.extend(history.missing());
        problems.extend(history.unstored());
        let range = history.range();
        Self {
            machine: Machine::clone(&history.machine),
            chain: match (is_damaged, problems.is_empty()) {
                (true, _) => ChainState::Damaged,
                (false, false) => ChainState::Incomplete,
                (false, true) => ChainState::Intact,
            },
            first: range.as_ref().map(|range| *range.start()),
            head: range.as_ref().map(|range| *range.end()),
            sealed: history.sealed,
            signers: history.signers.iter().cloned().collect(),
            problems,
            contradiction_count: history.contradictions.total(),
            contradiction: history.contradiction(),
        }
    }

    /// Its state in a word, and what that is said of.
    pub fn headline(&self) -> (&'static str, String) {
        let state = match self.chain {
            ChainState::Intact => "Intact",
            ChainState::Incomplete => "Incomplete",
            ChainState::Damaged => "Damaged",
        };
        let Some((first, head)) = self.first.zip(self.head) else {
            return (state, "no receipts".to_owned());
        };
        let seal = if self.sealed >= head {
            "all signed".to_owned()
        } else {
            format!("unsigned from {} on", first.max(self.sealed + 1))
        };
        (state, format!("records {first} to {head}, {seal}"))
    }

    pub fn print(&self) -> io::Result<()> {
        let (state, extent) = self.headline();
        let tone = if self.chain == ChainState::Intact {
            Tone::Good
        } else {
            Tone::Bad
        };
        say!(
            "{} {}, {extent}",
            tone.paint(format!("{state}:")),
            self.machine
        )?;
        for signer in &self.signers {
            say!("  key {signer}")?;
        }
        for problem in &self.problems {
            say!("  {problem}")?;
        }
        if let Some(latest) = &self.contradiction {
            say!("  {} {latest}", Tone::Bad.paint("Enforcement failed:"))?;
        }
        Ok(())
    }
}
