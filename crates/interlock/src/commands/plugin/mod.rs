//! `plugin check`: whether a package is valid, and what loading it would do.

mod loading;
mod sarif;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use interlock_core::mask::mask_json_within;
use interlock_core::text::shown;
use interlock_plugins::{Package, VERSION};
use serde_json::json;

use self::loading::Loading;
use crate::output::{Status, say_json};

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Validate a package offline, and judge its commands and skills without running anything
    Check(CheckArgs),
}

#[derive(Args)]
pub struct CheckArgs {
    /// The folder that holds plugin.json
    dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print SARIF
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

/// A client chooses the real one. This is never made, and is judged as a place that a program may
/// write to.
const DATA_FOLDER: &str = "/tmp/PLUGIN_DATA";

impl PluginCommand {
    pub fn run(self) -> Result<Status> {
        let Self::Check(args) = self;
        ensure!(
            args.dir.is_dir(),
            "{} is not a folder; name the one that holds plugin.json",
            shown(&args.dir)
        );
        let package =
            Package::read(&args.dir, DATA_FOLDER.as_ref()).with_context(|| shown(&args.dir))?;
        let loading = Loading::of(&package)?;
        if args.sarif {
            sarif::write(&args.dir, &package, &loading)?;
        } else if args.json {
            let report = json!({
                "specification": VERSION, "root": package.root().to_string_lossy(), "name": package.name,
                "valid": !package.outcome().is_failure(), "outcome": package.outcome(),
                "findings": package.findings, "warnings": package.warnings, "skills": package.skills,
                "loading": loading,
            });
            say_json(&mask_json_within(&report, usize::MAX))?;
        } else {
            text::write(&package, &loading)?;
        }
        Ok(
            if package.outcome().is_failure() || loading.objections > 0 {
                Status::Finding
            } else if loading.unread.is_empty() {
                Status::Fine
            } else {
                Status::Untested
            },
        )
    }
}
