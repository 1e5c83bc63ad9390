//! Running a person's own client, with their own settings, so that the run reaches nothing but the
//! scripted model.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use interlock_core::secrets::is_credential_name;
use interlock_core::text::without_bom;
use serde_json::Value;

use crate::{Client, LabError, Run, Stage, Step, process};

const PROXIES: [&str; 6] = [
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
];
const NOT_PROXIED: [&str; 2] = ["NO_PROXY", "no_proxy"];

/// Why a client is not started. It may hold text from the person's files.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Declined(pub(crate) String);

/// The folders that a run is about.
#[derive(Clone, Copy, Debug)]
pub struct UserFolders<'a> {
    pub home: &'a Path,
    /// The client's settings folder, such as `~/.codex`.
    pub user_folder: &'a Path,
    /// Private, and removed after the run.
    pub scratch: &'a Path,
    /// Folders outside the project that the script's file tools use.
    pub workspaces: &'a [PathBuf],
}

pub struct UserRun {
    pub(crate) client: Client,
    pub(crate) stage: Stage,
    /// Added to the driver's own.
    pub(crate) arguments: Vec<OsString>,
}

impl UserRun {
    /// Reads the person's settings, and overrides or declines whatever could take the run
    /// elsewhere.
    ///
    /// Nothing here may change which hooks run, or whether they are trusted.
    pub fn prepare(
        runtime: Runtime,
        mut stage: Stage,
        folders: UserFolders<'_>,
    ) -> Result<Self, Declined> {
        let undrivable = || Declined(format!("{runtime} cannot be pointed at a scripted model"));
        let client = Client::of(runtime).ok_or_else(undrivable)?;
        stage
            .environment
            .retain(|name, _| !is_credential_name(&name.to_string_lossy()));
        let mut user_run = Self {
            client,
            stage,
            arguments: Vec::new(),
        };
        client.driver.prepare_user_run(&mut user_run, folders)?;
        Ok(user_run)
    }

    /// What a launcher would add to the client's command.
    pub fn add(&mut self, arguments: Vec<String>, variables: Vec<(&str, String)>) {
        self.arguments
            .extend(arguments.into_iter().map(OsString::from));
        for (name, value) in variables {
            self.set(name, value);
        }
    }

    /// The scripted model is also the client's proxy, and forwards nothing.
    pub fn run(&self, script: Vec<Step>) -> Result<Run, LabError> {
        self.client
            .run_with(&self.stage, script, &self.arguments, |command, url| {
                command.envs(proxy_variables(url));
            })
    }

    /// The version number alone, from the client's `--version`.
    pub fn version(&self) -> Option<String> {
        let said = process::run(
            self.stage.command(self.client.program()).arg("--version"),
            self.stage.timeout,
        )
        .ok()?;
        let words = said
            .stdout
            .split_whitespace()
            .map(|word| word.trim_start_matches('v').trim_end_matches('.'));
        let is_version = |word: &&str| {
            word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.')
        };
        words.into_iter().find(is_version).map(str::to_owned)
    }

    /// None if it is empty, too.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.stage.environment.get(OsStr::new(name))?;
        Some(value.as_os_str()).filter(|value| !value.is_empty())
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.stage.environment.insert(name.into(), value.into());
    }

    pub(crate) fn unset(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.stage
            .environment
            .retain(|name, _| !is_unwanted(&name.to_string_lossy()));
    }

    /// The file of this name in the start folder and in each folder above it.
    pub(crate) fn project_files(&self, name: &str) -> Vec<PathBuf> {
        self.stage
            .project
            .ancestors()
            .map(|folder| folder.join(name))
            .collect()
    }
}

/// What sends every request but those for loopback to `url`.
pub(crate) fn proxy_variables(url: &str) -> impl Iterator<Item = (&'static str, &str)> {
    PROXIES
        .map(|name| (name, url))
        .into_iter()
        .chain(NOT_PROXIED.map(|name| (name, "127.0.0.1,localhost")))
}

pub(crate) fn is_proxy_variable(name: &str) -> bool {
    PROXIES.contains(&name) || NOT_PROXIED.contains(&name)
}

impl Declined {
    pub(crate) fn redirect(file: &Path, key: &str) -> Self {
        Self(format!(
            "`{key}` in {} could take the run to a real service, and cannot be overridden",
            file.display()
        ))
    }

    pub(crate) fn unwritten(file: &Path, cause: std::io::Error) -> Self {
        Self(format!("{} could not be written: {cause}", file.display()))
    }

    pub(crate) fn unreadable(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self(format!(
            "{} could take the run to a real service, and cannot be read: {cause}",
            file.display()
        ))
    }
}

pub(crate) fn managed_folders(runtime: Runtime) -> impl Iterator<Item = PathBuf> {
    runtime
        .profile()
        .settings
        .managed_folders()
        .map(PathBuf::from)
}

/// Empty if there is no such file.
pub(crate) fn read(file: &Path) -> Result<String, Declined> {
    match fs::metadata(file) {
        Ok(found) if found.is_file() => {
            fs::read_to_string(file).map_err(|error| Declined::unreadable(file, error))
        }
        Ok(_) => Err(Declined::unreadable(file, "it is not a regular file")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(error) => Err(Declined::unreadable(file, error)),
    }
}

/// Null if there is no such file. Comments are allowed.
pub(crate) fn read_json(file: &Path) -> Result<Value, Declined> {
    jsonc_parser::parse_to_serde_value::<Option<Value>>(
        without_bom(&read(file)?),
        &Default::default(),
    )
    .map(Option::unwrap_or_default)
    .map_err(|error| Declined::unreadable(file, error))
}

/// macOS can hold a client's managed settings in a profile, which is not read here.
pub(crate) fn decline_under_profile(domain: &str) -> Result<(), Declined> {
    let system = PathBuf::from("/Library/Managed Preferences");
    let users = fs::read_dir(&system)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut profiles = users
        .chain([system])
        .map(|folder| folder.join(format!("{domain}.plist")));
    profiles.find(|file| file.exists()).map_or(Ok(()), |file| {
        Err(Declined::unreadable(&file, "it is a profile"))
    })
}
