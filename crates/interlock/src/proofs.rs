//! The latest result of `prove` for each runtime, kept in the data folder for `doctor`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use interlock_core::Runtime;
use interlock_core::text::shown;
use interlock_os::read::read_whole;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::locations::Locations;
use crate::stored;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 64 << 10;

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

impl Proof {
    /// None if the runtime was never put to the proof.
    pub fn load(locations: &Locations, runtime: Runtime) -> Result<Option<Self>> {
        let path = file(locations, runtime);
        let name = shown(&path);
        let remedy = format!("run `interlock prove {runtime}` again");
        let read = read_whole(&path, MAX_FILE_BYTES).with_context(|| format!("{name} cannot be used; {remedy}"))?;
        read.map(|json| stored::parse(&json, VERSION).map_err(|error| error.explain(&name, &remedy))).transpose()
    }

    pub fn store(&self, locations: &Locations, runtime: Runtime) -> Result<()> {
        let path = file(locations, runtime);
        let text = serde_json::to_string(&Versioned { version: VERSION, proof: self })? + "\n";
        stored::write(&path, text.as_bytes()).with_context(|| format!("{} could not be written", shown(&path)))
    }
}

pub fn folder(locations: &Locations) -> PathBuf {
    locations.data.join("proofs")
}

fn file(locations: &Locations, runtime: Runtime) -> PathBuf {
    folder(locations).join(format!("{runtime}.json"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_is_kept_for_its_own_runtime_and_a_newer_format_is_refused_by_name() {
        let home = tempfile::tempdir().unwrap();
        let locations = Locations::under(home.path().to_owned());
        let time = Timestamp::UNIX_EPOCH;
        let verdict = ProofVerdict::NotEnforced;
        let proof = Proof { time, client_version: Some("1.2.3".into()), verdict, project: "/shop".into() };
        proof.store(&locations, Runtime::Codex).unwrap();
        assert_eq!(Proof::load(&locations, Runtime::Codex).unwrap(), Some(proof));
        assert_eq!(Proof::load(&locations, Runtime::Gemini).unwrap(), None);

        std::fs::write(file(&locations, Runtime::Codex), r#"{"version":2}"#).unwrap();
        let refusal = Proof::load(&locations, Runtime::Codex).unwrap_err().to_string();
        assert!(refusal.contains("codex.json has version 2"), "{refusal}");
    }
}
