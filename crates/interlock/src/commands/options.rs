//! Options that several commands take, and how their words are read.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use interlock_agents::install::Scope;
use interlock_core::text::shown;
use interlock_core::{Runtime, VariantArray};
use interlock_engine::project;
use interlock_os::read;
use interlock_store::Locations;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

// For the commands that an agent starts, whose environment cannot be relied on.
#[derive(Args)]
pub struct FolderArgs {
    /// The home folder [default: $HOME]
    #[arg(long, value_name = "FOLDER")]
    home: Option<PathBuf>,
    /// Where the user's policy is [default: ~/.config/interlock]
    #[arg(long, value_name = "FOLDER")]
    config_dir: Option<PathBuf>,
    /// Where receipts are kept [default: ~/.local/share/interlock]
    #[arg(long, value_name = "FOLDER")]
    data_dir: Option<PathBuf>,
}

impl FolderArgs {
    pub fn locations(self) -> Result<Locations> {
        Locations::pinned(self.home, self.config_dir, self.data_dir)
    }
}

/// What the flag `--project` chooses.
pub fn scope(in_project: bool, locations: &Locations) -> Result<Scope> {
    if !in_project {
        return Ok(Scope::User);
    }
    let root = project::current(&locations.home)?;
    if !project::is_project(&root, &locations.home) {
        bail!(
            "{} is not a project; run this inside one, or leave out --project",
            shown(&root)
        );
    }
    Ok(Scope::Project(root))
}

/// What `--project FOLDER` narrows the record to.
pub fn project_holding(folder: Option<&Path>, locations: &Locations) -> Result<Option<PathBuf>> {
    let folder = folder
        .map(std::path::absolute)
        .transpose()
        .context("--project names no folder")?;
    Ok(folder.map(|folder| project::widen(&folder, &locations.home)))
}

/// Parses one of an enum's words, and lists them in the help.
pub fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray
        + FromStr<Err: std::error::Error + Send + Sync>
        + Copy
        + Into<&'static str>
        + Send
        + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|word| (*word).into()))
        .try_map(|word| word.parse::<T>())
}

/// Parses the name of an agent that has hooks.
pub fn hooked_runtime() -> impl TypedValueParser<Value = Runtime> {
    runtime_among(Runtime::hooked())
}

/// The same, or another source of receipts.
pub fn any_runtime() -> impl TypedValueParser<Value = Runtime> {
    runtime_among(Runtime::VARIANTS.iter().copied())
}

pub fn runtime_among(
    runtimes: impl Iterator<Item = Runtime>,
) -> impl TypedValueParser<Value = Runtime> {
    let value = |runtime: Runtime| {
        PossibleValue::new(<&str>::from(runtime)).aliases(runtime.profile().aliases)
    };
    PossibleValuesParser::new(runtimes.map(value)).try_map(|word| Runtime::named(&word))
}

/// A span back from now, or a time; one without an offset is local.
pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || {
        Some(
            ZonedDateTime::now()
                .checked_sub(text.parse::<Span>().ok()?.abs())
                .ok()?
                .timestamp(),
        )
    };
    text.parse()
        .ok()
        .or_else(|| local(text))
        .or_else(ago)
        .ok_or("write a span such as 2h or 3d, or a date such as 2027-01-31")
}

/// A span from now, or a time. As in the policy, a bare date is its first moment in UTC; a bare
/// time is local.
pub fn future(text: &str) -> Result<Timestamp, &'static str> {
    let date = || format!("{text}T00:00:00Z").parse().ok();
    let ahead = || {
        Some(
            ZonedDateTime::now()
                .checked_add(text.parse::<Span>().ok()?)
                .ok()?
                .timestamp(),
        )
    };
    let end: Option<Timestamp> = text
        .parse()
        .ok()
        .or_else(date)
        .or_else(|| local(text))
        .or_else(ahead);
    let end = end.and_then(|end| Timestamp::from_second(end.as_second()).ok());
    let end = end.ok_or("write a span such as 2h or 7d, or a date such as 2027-01-31")?;
    if end > Timestamp::now() {
        Ok(end)
    } else {
        Err("that time has passed")
    }
}

fn local(text: &str) -> Option<Timestamp> {
    Some(
        text.parse::<civil::DateTime>()
            .ok()?
            .to_zoned_datetime(TimeZone::system())
            .ok()?
            .timestamp(),
    )
}

/// To name an input that does not exist is wrong usage, which any other failure to read it is not.
pub fn ensure_exists(input: &Path) -> Result<()> {
    ensure!(
        input.try_exists().unwrap_or(true),
        "{}: there is no such file",
        shown(input)
    );
    Ok(())
}

/// A link at the end of the path is itself what is meant.
pub fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => Ok(read::resolve(parent)?.join(name)),
        _ => read::resolve(&path),
    }
}
