//! `audit`: a period's evidence, as a folder that can be verified offline.
//!
//! ```text
//! the record -> the stretch of each chain that covers the period -> evidence.jsonl
//!            -> findings.json, summary.txt and policies/ -> a signed list of their hashes
//! ```

mod events;
mod evidence;
mod findings;
mod manifest;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use interlock_core::text::shown;
use interlock_os::write::{create_private_dir, entries};
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;

use self::evidence::Omissions;
use self::findings::Findings;
use super::export;
use super::options::{ensure_exists, moment};
use super::verify::exported::{ChainState, Checked};
use super::verify::read_key;
use crate::exported::ExportedArgs;
use crate::exported::history::Histories;
use crate::output::{Status, Tone, say, warn};

const EVIDENCE: &str = "evidence.jsonl";
const FINDINGS: &str = "findings.json";
const SUMMARY: &str = "summary.txt";
const POLICIES: &str = "policies";

#[derive(Args)]
pub struct AuditArgs {
    #[command(flatten)]
    source: ExportedArgs,
    /// The new folder to write the bundle to
    #[arg(long, value_name = "FOLDER", required_unless_present = "verify")]
    out: Option<PathBuf>,
    /// The start of the period: 90d or 2027-01-01 [default: the start of the log]
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Its end, which is not part of it [default: now]
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Timestamp>,
    /// Check this bundle instead; it needs no data folder and no network
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["paths", "out", "since", "until"])]
    verify: Option<PathBuf>,
    /// With --verify: the public key that must have signed the bundle [default: the one in it]
    #[arg(long, value_name = "FILE", requires = "verify", conflicts_with = "out")]
    key: Option<PathBuf>,
}

#[derive(Clone, Copy, Serialize)]
struct Period {
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

impl Period {
    fn includes(self, time: Timestamp) -> bool {
        Some(time) >= self.since && self.until.is_none_or(|until| time < until)
    }
}

pub fn audit(args: &AuditArgs) -> Result<Status> {
    match (&args.verify, &args.out) {
        (Some(bundle), _) => verify(bundle, args.key.as_deref()),
        (None, out) => write(args, out.as_deref().context("name a folder with --out")?),
    }
}

fn write(args: &AuditArgs, out: &Path) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let period = Period {
        since: args.since,
        // A bundle must not claim to cover the future.
        until: args.until.filter(|until| *until < Timestamp::now()),
    };
    ensure!(
        args.until.is_none() || args.since < args.until,
        "--since must come before --until"
    );
    let out = std::path::absolute(out).context("--out names no folder")?;
    ensure!(
        !out.is_file() && entries(&out).with_context(|| shown(&out))?.next().is_none(),
        "{} exists already; name a new folder",
        shown(&out)
    );
    let signer = locations.data.keys().signer()?;
    // A bundle appears whole or not at all.
    let parent = out.parent().context("--out names no folder")?;
    fs::create_dir_all(parent).with_context(|| shown(parent))?;
    let scratch = tempfile::tempdir_in(parent).with_context(|| shown(parent))?;
    let draft = scratch.path().join("bundle");
    create_private_dir(&draft.join(POLICIES))?;

    let mut source = args.source.clone();
    if !source.is_given() {
        let own = scratch.path().join("own.jsonl");
        let _ = export::files::write_all(fs::File::create(&own)?, &locations, period.since)?;
        source.paths.push(own);
    }
    let omissions = evidence::copy(&source, period, &draft.join(EVIDENCE))?;
    let mut findings = Findings::of(&draft.join(EVIDENCE), period, omissions, &locations)?;
    if findings.machines.is_empty() {
        warn("nothing was recorded in this period, so no bundle was written");
        return Ok(Status::Untested);
    }
    for (name, text) in findings.take_policy_texts() {
        fs::write(draft.join(POLICIES).join(name), text)?;
    }
    fs::write(
        draft.join(FINDINGS),
        serde_json::to_string_pretty(&findings)? + "\n",
    )?;
    fs::write(
        draft.join(SUMMARY),
        summary::text(&findings, &signer.public()),
    )?;
    manifest::write(&draft, &signer)?;
    // Only an empty one can be there.
    drop(fs::remove_dir(&out));
    fs::rename(&draft, &out).with_context(|| shown(&out))?;

    say!("{} {}", Tone::Good.paint("Wrote"), shown(&out))?;
    for line in summary::overview(&findings) {
        say!("  {line}")?;
    }
    say!(
        "\nStart with {SUMMARY}. It is signed by the key {}.",
        signer.public().fingerprint()
    )?;
    say!("It names people, their files and their commands, so share it as you would the log.")?;
    Ok(Status::finding_if(findings.omissions.unreadable > 0))
}

fn verify(bundle: &Path, key: Option<&Path>) -> Result<Status> {
    ensure_exists(bundle)?;
    let expected = key.map(read_key).transpose()?;
    let signer = match manifest::check(bundle, expected.as_ref())? {
        Ok(signer) => signer,
        Err(problem) => {
            say!("{} {problem}", Tone::Bad.paint("NOT VERIFIED:"))?;
            return Ok(Status::Finding);
        }
    };
    say!(
        "{} every file is as the key {} signed it",
        Tone::Good.paint("Verified:"),
        signer.fingerprint()
    )?;
    if expected.is_none() {
        let advice = "Anyone can make a key. Compare it with the one that you were given, or name \
             that with --key.";
        say!("{}", Tone::Faint.paint(advice))?;
    }

    let mut histories = Histories::default();
    let unreadable = histories.read(&ExportedArgs::file(bundle.join(EVIDENCE)))?;
    let findings = bundle.join(FINDINGS);
    let omissions: Omissions =
        serde_json::from_slice(&fs::read(&findings)?).with_context(|| shown(&findings))?;
    omissions.add_to(&mut histories);
    let checked: Vec<Checked> = histories.into_sorted().iter().map(Checked::of).collect();
    say!()?;
    checked.iter().try_for_each(Checked::print)?;
    let is_whole = checked
        .iter()
        .all(|machine| machine.chain == ChainState::Intact);
    Ok(Status::finding_if(unreadable.0 > 0 || !is_whole))
}
