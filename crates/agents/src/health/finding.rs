//! One thing that `doctor` has found: how grave it is, where it lies, and how to fix it.

use std::path::{Path, PathBuf};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Worth knowing; calls are still judged.
    Note,
    /// Some calls, or some runs, may go unjudged.
    Doubt,
    /// Calls are not judged.
    Off,
}

/// Where the cause of a finding is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    File(PathBuf),
    Environment,
    Process(u32),
}

#[must_use]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub source: Source,
    /// The key, variable or option. None: the whole file.
    pub key: Option<String>,
    pub problem: String,
    pub fix: String,
}

impl Finding {
    pub fn new(
        severity: Severity,
        source: impl Into<Source>,
        problem: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            source: source.into(),
            key: None,
            problem: problem.into(),
            fix: fix.into(),
        }
    }

    pub fn off(
        source: impl Into<Source>,
        problem: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self::new(Severity::Off, source, problem, fix)
    }

    pub fn at(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Source {
    fn from(file: &P) -> Self {
        Self::File(file.as_ref().to_owned())
    }
}
