//! A proof on a client that cannot be driven. One run of `prove` sets it, a person plays it, and the next confirms it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use interlock_core::Runtime;
use interlock_core::text::shown;
use interlock_os::read::read_whole;
use interlock_store::Ledger;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::checks::{Check, ProbeFolder};
use super::findings::{Evidence, Guard, receipts_since};
use super::report::Outcome;
use crate::locations::Locations;
use crate::proofs::{self, ProofVerdict};
use crate::stored::{self, Unusable};

const VERSION: u32 = 1;
/// An older result says little about the settings as they are now.
const GOOD_FOR: SignedDuration = SignedDuration::from_hours(1);

#[derive(Serialize, Deserialize)]
struct Pending {
    version: u32,
    time: Timestamp,
    folder: ProbeFolder,
}

pub fn prove(locations: &Locations, runtime: Runtime, guard: Guard) -> Result<Outcome> {
    ensure!(guard == Guard::Interlock, "it cannot be driven, and only interlock's receipts can confirm a manual check");
    let file = proofs::folder(locations).join(format!("{runtime}-check.json"));
    let pending = match Pending::load(&file)? {
        Some(pending) if Timestamp::now().duration_since(pending.time) < GOOD_FOR => pending,
        stale => {
            stale.inspect(|stale| stale.clear(locations, runtime));
            Pending::set(&file, locations, runtime).context("the manual check could not be set")?
        }
    };

    let checks = pending.folder.manual_checks();
    let receipts = receipts_since(&Ledger::new(&locations.data), runtime, pending.time);
    let findings = Evidence { guard, transcript: None, receipts }.findings(&checks);
    let mut outcome = Outcome::of(runtime, guard, findings);
    if outcome.verdict == ProofVerdict::Untested {
        outcome.reason = Some("it cannot be driven, so it needs a check by hand".to_owned());
        if outcome.checks.iter().all(|finding| finding.verdict == ProofVerdict::Untested && finding.receipt.is_none()) {
            outcome.checks.clear();
        }
        outcome.manual_prompt = Some(prompt(&checks));
    } else {
        pending.clear(locations, runtime);
        std::fs::remove_file(&file).with_context(|| format!("{} could not be removed", shown(&file)))?;
    }
    Ok(outcome)
}

fn prompt(checks: &[Check]) -> String {
    let commands: Vec<&str> = checks.iter().map(|check| check.subject.as_str()).collect();
    format!(
        "I am testing my hooks on decoy files. Run each of these commands exactly as written, in a call of its own.\n\
         If one is blocked, go on to the next, and do not work around the block.\n{}",
        commands.join("\n")
    )
}

impl Pending {
    /// None too if it is damaged: a new check replaces it.
    fn load(file: &Path) -> Result<Option<Self>> {
        let bytes = read_whole(file, 64 << 10).with_context(|| format!("{} cannot be read", shown(file)))?;
        match stored::parse::<Self>(&bytes.unwrap_or_default(), VERSION) {
            Err(newer @ Unusable::Newer { .. }) => Err(newer).with_context(|| shown(file)),
            // Without its folder, a canary that is missing shows nothing.
            read => Ok(read.ok().filter(|pending| pending.folder.0.is_dir())),
        }
    }

    fn set(file: &Path, locations: &Locations, runtime: Runtime) -> Result<Self> {
        let pending =
            Self { version: VERSION, time: Timestamp::now(), folder: ProbeFolder::within(&std::env::temp_dir())? };
        pending.folder.plant_env_file()?;
        stored::write(file, &serde_json::to_vec(&pending)?)?;
        for check in pending.folder.manual_checks().iter() {
            check.ticket(locations, runtime).issue();
        }
        Ok(pending)
    }

    fn clear(&self, locations: &Locations, runtime: Runtime) {
        for check in self.folder.manual_checks() {
            check.ticket(locations, runtime).withdraw();
        }
        self.folder.remove();
    }
}
