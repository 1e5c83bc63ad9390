//! `interlock verify`: check the chain, its checkpoints, and that no receipt records a failure of
//! enforcement.

pub mod exported;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use interlock_core::text::{escape, shown, without_bom};
use interlock_os::read;
use interlock_store::{
    Damage, DataFolder, Locations, Place, PublicKey, SignedCheckpoint, StoreError, Verified,
    Verifier,
};
use jiff::Timestamp;

use self::report::Report;
use crate::exported::ExportedArgs;
use crate::output::{Status, say_json, warn};

const MAX_INPUT_BYTES: u64 = 64 << 10;

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    source: ExportedArgs,
    /// The public key that must have signed every checkpoint [default: the data folder's own]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// A checkpoint that was kept elsewhere, as written by `seal --out`
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The data folder to check, such as a copy of someone else's [default:
    /// ~/.local/share/interlock]
    #[arg(long, value_name = "FOLDER", conflicts_with = "paths")]
    data_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn verify(args: &VerifyArgs) -> Result<Status> {
    if args.source.is_given() {
        return exported::verify(args);
    }
    let data = match &args.data_dir {
        Some(folder) => DataFolder::new(folder),
        None => Locations::from_environment()?.data,
    };
    let key = match &args.key {
        Some(file) => Some(read_key(file)?),
        None => match data.keys().public() {
            Ok(own) => own,
            Err(error) => return Ok(untested(&error)),
        },
    };
    let kept = args
        .checkpoint
        .as_deref()
        .map(read_checkpoint)
        .transpose()?;
    let witness = kept.as_ref().map(|(signed, place)| {
        let verified = key
            .as_ref()
            .ok_or(Damage::NoKey)
            .and_then(|key| signed.verified(key).map_err(Damage::Unsigned));
        verified.map_err(|damage| StoreError::Damaged {
            place: place.clone(),
            damage,
        })
    });

    let mut report = Report::new(key.as_ref());
    let (verified, result) = match witness.transpose() {
        Ok(witness) => {
            let verifier = Verifier {
                key: key.as_ref(),
                witness,
                now: Timestamp::now(),
            };
            verifier.verify(&data, |record| report.add_failure(&record))
        }
        Err(invalid) => (Verified::default(), Err(invalid)),
    };
    report.add_gap(data.ledger().open_gap());
    if let Err(error) = report.conclude(verified, result) {
        return Ok(untested(&error));
    }
    let printed = if args.json {
        say_json(&report)
    } else {
        report.print()
    };
    match report.status() {
        Status::Fine => printed.map(|()| Status::Fine),
        // A closed pipe must not turn a finding into success.
        other => Ok(other),
    }
}

fn untested(error: &StoreError) -> Status {
    warn(format_args!(
        "the record could not be verified: {}",
        escape(&error.to_string())
    ));
    Status::Untested
}

pub fn read_key(file: &Path) -> Result<PublicKey> {
    let key = without_bom(&read(file)?).parse::<PublicKey>();
    key.with_context(|| shown(file))
}

/// A statement with its signature beside it, or else one line of a data folder's checkpoints.
fn read_checkpoint(file: &Path) -> Result<(SignedCheckpoint, Place)> {
    let text = read(file)?;
    let detached = file.with_added_extension("sig");
    let place = Place {
        file: file.to_owned(),
        line: 1,
    };
    let signed = if detached.exists() {
        SignedCheckpoint::from_parts(text, read(&detached)?, &place)?
    } else {
        let advice = || {
            format!(
                "there is no {}, and the checkpoint holds no signature itself",
                shown(&detached)
            )
        };
        SignedCheckpoint::from_line(text.as_bytes(), &place).with_context(advice)?
    };
    Ok((signed, place))
}

fn read(file: &Path) -> Result<String> {
    let bytes = read::read_whole(file, MAX_INPUT_BYTES).with_context(|| shown(file))?;
    let bytes = bytes.with_context(|| format!("{}: there is no such file", shown(file)))?;
    String::from_utf8(bytes).with_context(|| shown(file))
}
