//! Times whole processes, each started afresh with an empty environment and its input in a file.

#![allow(dead_code, unused_imports, reason = "each benchmark uses a part")]

mod work;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use interlock_store::{DataFolder, Ledger};

pub use self::work::{commands, make_project};

pub const INTERLOCK: &str = env!("CARGO_BIN_EXE_interlock");
pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub const NO_INPUT: &str = "/dev/null";

pub struct Program {
    words: Vec<OsString>,
    home: PathBuf,
}

/// Seconds, and the peak of memory.
pub struct Usage {
    pub elapsed: f64,
    pub user: f64,
    pub system: f64,
    pub megabytes: f64,
}

impl Program {
    pub fn new(home: &Path, words: &[&str]) -> Self {
        Self {
            words: words.iter().map(Into::into).collect(),
            home: home.to_owned(),
        }
    }

    pub fn run(&self, input: &Path) -> Result<(Duration, Output)> {
        let mut command = self.command(&[], input)?;
        let started = Instant::now();
        let output = command
            .output()
            .with_context(|| format!("{:?} did not start", self.words))?;
        Ok((started.elapsed(), output))
    }

    /// Runs it under GNU time, whose figures end its standard error.
    pub fn measure(&self, input: &Path) -> Result<(Usage, Output)> {
        let mut timed = self.command(
            &["/usr/bin/time", "--quiet", "--format", "\n%e %U %S %M"],
            input,
        )?;
        let output = timed.output().context("GNU time did not start")?;
        let said = String::from_utf8_lossy(&output.stderr);
        let figures = said
            .lines()
            .last()
            .unwrap_or_default()
            .split(' ')
            .flat_map(str::parse);
        let [elapsed, user, system, kibibytes] = figures.collect::<Vec<f64>>()[..] else {
            bail!("GNU time gave no figures: {said}")
        };
        Ok((
            Usage {
                elapsed,
                user,
                system,
                megabytes: megabytes(kibibytes),
            },
            output,
        ))
    }

    fn command(&self, wrapper: &[&str], input: &Path) -> Result<Command> {
        let mut words = wrapper
            .iter()
            .map(OsString::from)
            .chain(self.words.iter().cloned());
        let mut command = Command::new(words.next().context("there is no program")?);
        command
            .args(words)
            .env_clear()
            .env("HOME", &self.home)
            .current_dir(&self.home);
        command
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .stdin(File::open(input)?);
        Ok(command)
    }
}

/// Without the one that Cargo adds.
pub fn arguments() -> impl Iterator<Item = String> {
    std::env::args().skip(1).filter(|word| word != "--bench")
}

pub fn ledger(home: &Path) -> Ledger {
    DataFolder::new(home.join(".local/share/interlock")).ledger()
}

pub fn megabytes(kibibytes: f64) -> f64 {
    kibibytes * 1024.0 / 1e6
}

/// In milliseconds.
pub fn percentile(times: &mut [Duration], percent: usize) -> Result<f64> {
    ensure!(!times.is_empty(), "nothing was timed");
    times.sort_unstable();
    Ok(times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3)
}
