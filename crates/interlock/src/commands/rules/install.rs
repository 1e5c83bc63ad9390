//! `rules install`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use interlock_core::text::{escape, shown};
use interlock_os::write::write_private;
use interlock_store::{Durability, Locations};
use serde_json::json;

use super::packs::{build, summary};
use crate::output::{Status, say, say_json};

const PACKAGE: &str = "agent-threat-rules";

#[derive(Args)]
pub struct InstallArgs {
    /// A folder of rules, or a tarball [default: the package agent-threat-rules, through your npm]
    #[arg(value_name = "DIR | TARBALL")]
    source: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn install(args: &InstallArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let built = match &args.source {
        Some(path) => build(path)?,
        None => {
            let folder = tempfile::tempdir()?;
            build(&fetch(folder.path())?)?
        }
    };
    let path = locations.data.threat_index();
    let index = built.pack.index(&built.cases)?;
    write_private(&path, &index, Durability::Synced)
        .with_context(|| format!("cannot write {}", shown(&path)))?;
    if args.json {
        say_json(
            &json!({"index": path.to_string_lossy(), "rules": built.pack.rules().len(), "refused": built.refused}),
        )?;
    } else {
        say!(
            "Installed in {}. {}",
            locations.short(&path),
            summary(&built.pack)
        )?;
        say!("Next: `interlock rules list`, or `interlock rules scan PATH`.")?;
    }
    Ok(Status::finding_if(!built.refused.is_empty()))
}

pub fn uninstall() -> Result<Status> {
    let path = Locations::from_environment()?.data.threat_index();
    match fs::remove_file(&path) {
        Ok(()) => say!("Removed the installed pack. The built-in rules still run.")?,
        Err(error) if error.kind() == ErrorKind::NotFound => say!("No pack is installed.")?,
        Err(error) => return Err(error).with_context(|| format!("cannot remove {}", shown(&path))),
    }
    Ok(Status::Fine)
}

/// Downloads the tarball into an empty folder, where no project's `.npmrc` can choose the registry.
fn fetch(folder: &Path) -> Result<PathBuf> {
    // Without this npm would look for a project in the folders above.
    fs::write(folder.join("package.json"), "{}")?;
    let output = Command::new("npm")
        .args(["pack", PACKAGE, "--ignore-scripts", "--loglevel=error"])
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .context("cannot run npm; install it, or name a folder or a tarball of rules")?;
    let complaint = escape(String::from_utf8_lossy(&output.stderr).trim());
    ensure!(
        output.status.success(),
        "npm could not get {PACKAGE}: {complaint}"
    );
    let mut files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    files
        .find(|path| path.extension().is_some_and(|extension| extension == "tgz"))
        .context("npm left no tarball")
}
