//! What the validator has to say.

use std::fmt::Display;
use std::path::Path;

use interlock_core::mask::mask;
use interlock_core::text::{nearest, shorten};
use serde::Serialize;

use crate::Package;
use crate::root::PathProblem;

/// What a conformant client does, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Valid,
    ReportAndIgnore,
    SkipEntry,
    DisableComponent,
    RejectPlugin,
}

impl Outcome {
    /// Whether some part of the package would not load.
    pub fn is_failure(self) -> bool {
        self >= Self::SkipEntry
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub outcome: Outcome,
    /// A section of the specification, such as `7.2.1`.
    pub clause: &'static str,
    pub file: String,
    pub message: String,
}

/// Something that stops no conformant client.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    pub concern: Concern,
    pub clause: &'static str,
    pub file: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Concern {
    AmbientVariable,
    LegacyFallback,
    Credential,
    /// Clients may read it differently.
    Portability,
    /// It is valid, and will not do what its author meant.
    Missing,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    pub file: String,
    pub reason: String,
}

/// A broken clause, before its file and its consequence are known.
pub(crate) struct Breach {
    pub clause: &'static str,
    pub message: String,
}

pub(crate) fn breach(clause: &'static str, message: impl Display) -> Breach {
    Breach {
        clause,
        message: message.to_string(),
    }
}

impl Package {
    pub(crate) fn find(
        &mut self,
        outcome: Outcome,
        file: impl AsRef<Path>,
        Breach { clause, message }: Breach,
    ) {
        self.findings.push(Finding {
            outcome,
            clause,
            file: name_of(file),
            message,
        });
    }

    pub(crate) fn warn(
        &mut self,
        concern: Concern,
        file: impl AsRef<Path>,
        Breach { clause, message }: Breach,
    ) {
        self.warnings.push(Warning {
            concern,
            clause,
            file: name_of(file),
            message,
        });
    }

    /// For a file that is not a component's own: a client must refuse one that escapes, and might
    /// read any other.
    pub(crate) fn pass_over(&mut self, path: &Path, problem: &PathProblem) {
        match problem {
            PathProblem::Escapes => {
                self.find(Outcome::SkipEntry, path, problem.breach("4.1", "it"))
            }
            _ => self.miss(path, format!("it {problem}")),
        }
    }

    pub(crate) fn miss(&mut self, file: impl AsRef<Path>, reason: impl Display) {
        self.unread.push(Unread {
            file: name_of(file),
            reason: reason.to_string(),
        });
    }
}

pub(crate) fn name_of(file: impl AsRef<Path>) -> String {
    let file = file.as_ref();
    file.strip_prefix(".")
        .unwrap_or(file)
        .to_string_lossy()
        .into_owned()
}

/// The package's own text, for a message. It is masked first, since half a token is not recognised.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", shorten(&mask(text), 100))
}

pub(crate) fn unknown_field(field: &str, known: &[&str]) -> String {
    match nearest(field, known.iter().copied()) {
        Some(meant) => format!(
            "the field {} is unknown; remove it, or write `{meant}`",
            quoted(field)
        ),
        None => format!("the field {} is unknown; remove it", quoted(field)),
    }
}
