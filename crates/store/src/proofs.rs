//! The latest result of `prove` for each runtime, for `doctor`, and any check that waits for a
//! person.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use interlock_core::Runtime;
use interlock_core::text::shown;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Durability;
use crate::document::{self, Unusable};

const VERSION: u32 = 1;

/// Ordered so that the worst of several is their `max`.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProofVerdict {
    Enforced,
    Untested,
    NotEnforced,
}

impl std::fmt::Display for ProofVerdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(match self {
            Self::Enforced => "ENFORCED",
            Self::Untested => "UNTESTED",
            Self::NotEnforced => "NOT ENFORCED",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    pub time: Timestamp,
    /// The version number alone, such as `2.1.358`, from the client's `--version`.
    pub client_version: Option<String>,
    pub verdict: ProofVerdict,
    /// Where it ran. Another project's settings can give another result.
    pub project: String,
}

#[derive(Serialize)]
struct Versioned<'a> {
    version: u32,
    #[serde(flatten)]
    proof: &'a Proof,
}

/// A check of a client that cannot be driven, which a person is yet to play.
#[derive(Serialize, Deserialize)]
pub struct ManualCheck {
    version: u32,
    pub time: Timestamp,
    /// It holds the decoys.
    pub folder: PathBuf,
}

impl ManualCheck {
    pub fn new(time: Timestamp, folder: PathBuf) -> Self {
        Self {
            version: VERSION,
            time,
            folder,
        }
    }
}

pub struct Proofs {
    dir: PathBuf,
}

impl Proofs {
    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// None if the runtime was never put to the proof.
    pub fn load(&self, runtime: Runtime) -> Result<Option<Proof>> {
        let path = self.file(runtime);
        let remedy = format!("run `interlock prove {runtime}` again");
        document::read(&path, VERSION).map_err(|error| error.explain(&shown(&path), &remedy))
    }

    pub fn store(&self, runtime: Runtime, proof: &Proof) -> Result<()> {
        let versioned = Versioned {
            version: VERSION,
            proof,
        };
        document::write(&self.file(runtime), &versioned, Durability::Synced)
            .context("the proof could not be written")
    }

    /// None too if it is damaged: a new check replaces it.
    pub fn manual_check(&self, runtime: Runtime) -> Result<Option<ManualCheck>> {
        let path = self.check_file(runtime);
        match document::read(&path, VERSION) {
            Err(Unusable::Damaged(_)) => Ok(None),
            read => read.map_err(|error| error.explain(&shown(&path), "remove it")),
        }
    }

    pub fn set_manual_check(&self, runtime: Runtime, check: &ManualCheck) -> Result<()> {
        Ok(document::write(
            &self.check_file(runtime),
            check,
            Durability::Synced,
        )?)
    }

    pub fn remove_manual_check(&self, runtime: Runtime) -> Result<()> {
        let path = self.check_file(runtime);
        std::fs::remove_file(&path)
            .with_context(|| format!("{} could not be removed", shown(&path)))
    }

    fn file(&self, runtime: Runtime) -> PathBuf {
        self.dir.join(format!("{runtime}.json"))
    }

    fn check_file(&self, runtime: Runtime) -> PathBuf {
        self.dir.join(format!("{runtime}-check.json"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_is_kept_for_its_own_runtime_and_a_newer_format_is_refused_by_name() {
        let home = tempfile::tempdir().unwrap();
        let proofs = crate::DataFolder::new(home.path()).proofs();
        let time = Timestamp::UNIX_EPOCH;
        let verdict = ProofVerdict::NotEnforced;
        let proof = Proof {
            time,
            client_version: Some("1.2.3".into()),
            verdict,
            project: "/shop".into(),
        };
        proofs.store(Runtime::Codex, &proof).unwrap();
        assert_eq!(proofs.load(Runtime::Codex).unwrap(), Some(proof));
        assert_eq!(proofs.load(Runtime::Gemini).unwrap(), None);

        std::fs::write(proofs.file(Runtime::Codex), r#"{"version":2}"#).unwrap();
        let refusal = proofs.load(Runtime::Codex).unwrap_err().to_string();
        assert!(refusal.contains("codex.json has version 2"), "{refusal}");
    }
}
