//! `interlock seal`: sign the chain's head, and hand out a checkpoint to keep elsewhere.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use interlock_core::text::{escape, shown};
use interlock_engine::sealing;
use interlock_os::edits::left_alone;
use interlock_os::write::write_atomically;
use interlock_store::{Locations, Sealed, StoreError};
use serde_json::json;

use crate::output::{Status, Tone, say, say_json, warn};

const READABLE: u32 = 0o644;

#[derive(Args)]
pub struct SealArgs {
    /// Also write the checkpoint to FILE, its signature to FILE.sig and the public key to FILE.pub
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn seal(args: &SealArgs) -> Result<Status> {
    let files = args.out.as_deref().map(files_to_write).transpose()?;
    let sealed = match sealing::seal(&Locations::from_environment()?) {
        Ok(Some(sealed)) => sealed,
        Ok(None) => {
            warn("there are no receipts to seal");
            return Ok(Status::Untested);
        }
        Err(damage @ StoreError::Damaged { .. }) => {
            warn(format_args!(
                "nothing was sealed: {}. Run: interlock verify",
                escape(&damage.to_string())
            ));
            return Ok(Status::Finding);
        }
        Err(error) => return Err(error).context("the record could not be sealed"),
    };
    if let Some(files) = &files {
        hand_out(&sealed, files)?;
    }
    let Sealed {
        checkpoint,
        key,
        newly_dropped,
        unsent,
    } = &sealed;
    if *unsent > 0 {
        warn(sealing::overdue(&sealed));
    }
    if args.json {
        say_json(&json!({
            "checkpoint": checkpoint.claim(), "statement": checkpoint.statement(), "signature": checkpoint.signature(),
            "key": key.to_string(), "fingerprint": key.fingerprint(), "newly_dropped": newly_dropped,
            "unsent": unsent,
        }))?;
        return Ok(Status::Fine);
    }
    say!(
        "{} up to record {}",
        Tone::Good.paint("Sealed"),
        checkpoint.claim().seq
    )?;
    say!(
        "  head  {}\n  key   {}",
        checkpoint.claim().hash,
        key.fingerprint()
    )?;
    if *newly_dropped > 0 {
        say!("  Retention dropped {newly_dropped} older records.")?;
    }
    match args.out.as_deref().map(shown) {
        Some(file) => say!(
            "\n\
             Keep {file}, {file}.sig and {file}.pub where this account cannot write. To check \
             against them:\n  interlock verify --checkpoint {file} --key {file}.pub"
        ),
        None => say!(
            "\n\
             This account can rewrite what it keeps here. For a copy to keep elsewhere: \
             interlock seal --out FILE"
        ),
    }?;
    Ok(Status::Fine)
}

/// The checkpoint, its signature and the key. Writing replaces whatever has the name, even a link
/// or a device.
fn files_to_write(file: &Path) -> Result<[PathBuf; 3]> {
    let files = [
        file.to_owned(),
        file.with_added_extension("sig"),
        file.with_added_extension("pub"),
    ];
    for path in &files {
        let Ok(found) = path.symlink_metadata() else {
            continue;
        };
        let what = if found.is_symlink() {
            "a link"
        } else {
            "not a regular file"
        };
        ensure!(
            found.is_file(),
            "{}: it is {what}. Name a file, or print the checkpoint with --json",
            left_alone(path)
        );
    }
    Ok(files)
}

fn hand_out(
    Sealed {
        checkpoint, key, ..
    }: &Sealed,
    files: &[PathBuf; 3],
) -> Result<()> {
    let key = format!("{key}\n");
    for (path, text) in files
        .iter()
        .zip([checkpoint.statement(), checkpoint.signature(), &key])
    {
        write_atomically(path, text.as_bytes(), READABLE)
            .with_context(|| format!("cannot write {}", shown(path)))?;
    }
    Ok(())
}
