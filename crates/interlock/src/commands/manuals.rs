//! Shell completions and manual pages, from the same definitions as the help.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use interlock_core::text::shown;

use super::Cli;
use crate::output::{Status, Stdout};

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell that will load the script
    shell: Shell,
}

#[derive(Args)]
pub struct ManualsArgs {
    /// Where to write them; it is made if it is missing
    folder: PathBuf,
}

pub fn completions(args: &CompletionsArgs) -> Result<Status> {
    // The generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "interlock", &mut script);
    Stdout.write_all(&script)?;
    Ok(Status::Fine)
}

pub fn manuals(ManualsArgs { folder }: &ManualsArgs) -> Result<Status> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .with_context(|| format!("cannot write manual pages in {}", shown(folder)))?;
    Ok(Status::Fine)
}
