//! Which packs of threat rules a command works with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use interlock_core::text::{escape, shown};
use interlock_engine::threats::{builtin, installed};
use interlock_store::Locations;
use interlock_threats::{Builder, Built, IndexError, Pack};
use serde::Serialize;

use crate::commands::options::ensure_exists;
use crate::output::warn;

#[derive(Args)]
pub struct PackArgs {
    /// A rule file, a folder or a tarball to use instead of the installed and built-in rules
    #[arg(long, value_name = "PATH")]
    rules: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Where a pack comes from.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Named,
    Installed,
    BuiltIn,
}

impl PackArgs {
    pub fn packs(&self) -> Result<Vec<(Origin, Pack)>> {
        if let Some(path) = &self.rules {
            return Ok(vec![(Origin::Named, build(path)?.pack)]);
        }
        installed_and_built_in()
    }

    /// One pack alone, so that the counts are that pack's.
    pub fn under_test(&self) -> Result<(Origin, Built)> {
        let built = |(pack, cases)| Built {
            pack,
            cases,
            refused: Vec::new(),
        };
        if let Some(path) = &self.rules {
            return Ok((Origin::Named, build(path)?));
        }
        Ok(
            match from_index(|index| installed::read(index, Pack::read_with_cases))? {
                Some(read) => (Origin::Installed, built(read)),
                None => (Origin::BuiltIn, built(builtin::with_cases()?)),
            },
        )
    }
}

fn installed_and_built_in() -> Result<Vec<(Origin, Pack)>> {
    let installed = from_index(installed::pack)?.map(|pack| (Origin::Installed, pack));
    Ok(installed
        .into_iter()
        .chain([(Origin::BuiltIn, builtin::pack()?)])
        .collect())
}

/// What `rules scan` uses unless it is told otherwise.
pub fn scanning_packs() -> Result<Vec<Pack>> {
    Ok(installed_and_built_in()?
        .into_iter()
        .map(|(_, pack)| pack)
        .collect())
}

/// The installed pack, or else the built-in one.
pub fn usual_pack() -> Result<Pack> {
    from_index(installed::pack)?.map_or_else(|| Ok(builtin::pack()?), Ok)
}

pub fn build(path: &Path) -> Result<Built> {
    ensure_exists(path).context("cannot read rules")?;
    let mut builder = Builder::default();
    builder
        .add_path(path)
        .with_context(|| format!("cannot read rules from {}", shown(path)))?;
    let built = builder.finish()?;
    for refused in &built.refused {
        warn(escape(&format!(
            "left out {}: {}",
            refused.file, refused.reason
        )));
    }
    ensure!(
        !built.pack.rules().is_empty(),
        "there is no rule in {}",
        shown(path)
    );
    Ok(built)
}

fn from_index<T>(read: impl FnOnce(&Path) -> Result<Option<T>, IndexError>) -> Result<Option<T>> {
    let path = Locations::from_environment()?.data.threat_index();
    match read(&path) {
        Ok(Some(read)) => Ok(Some(read)),
        Ok(None) => {
            warn("using the built-in rules alone; `interlock rules install` adds a larger pack");
            Ok(None)
        }
        Err(error) => bail!(
            "cannot use {}: {error}; run `interlock rules install` again",
            shown(&path)
        ),
    }
}

pub fn summary(pack: &Pack) -> String {
    let idle = pack
        .rules()
        .iter()
        .filter(|rule| rule.not_evaluated().is_some())
        .count();
    format!(
        "Rules: {}, of which {idle} not evaluated.",
        pack.rules().len()
    )
}
