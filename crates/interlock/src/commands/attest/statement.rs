//! What is signed. It holds only counts, digests, times and fixed words, since a note is pushed for
//! all to read.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use interlock_core::text::escape;
use interlock_core::{Contradiction, Mode, Runtime, Verdict};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::git::Commit;

const STATEMENT: &str = "https://in-toto.io/Statement/v1";
const PREDICATE: &str = "urn:interlock:agent-runs:v1";
const GIT_COMMIT: &str = "gitCommit";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement<P = Predicate> {
    #[serde(rename = "_type")]
    kind: String,
    subject: Vec<Subject>,
    predicate_type: String,
    pub predicate: P,
}

#[derive(Serialize, Deserialize)]
struct Subject {
    digest: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Predicate {
    pub time: Timestamp,
    /// None if nothing has been recorded.
    pub chain: Option<ChainHead>,
    pub runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
pub struct ChainHead {
    pub seq: u64,
    pub hash: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub runtime: Runtime,
    /// The SHA-256 of the session's id.
    pub session: String,
    /// How many of the commit's files it was seen to write or delete.
    pub files_changed: usize,
    /// What the policy said.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// What the agent was told.
    pub answers: BTreeMap<Verdict, u64>,
    pub contradictions: BTreeMap<Contradiction, u64>,
    pub modes: BTreeSet<Mode>,
    pub policies: BTreeSet<String>,
}

impl Statement {
    pub fn about(commit: &Commit, predicate: Predicate) -> Result<Self> {
        let digest = [
            (GIT_COMMIT.to_owned(), commit.id.clone()),
            // The only kind of digest that cosign compares.
            ("sha256".to_owned(), commit.sha256()?),
        ];
        Ok(Self {
            kind: STATEMENT.to_owned(),
            subject: vec![Subject {
                digest: digest.into(),
            }],
            predicate_type: PREDICATE.to_owned(),
            predicate,
        })
    }

    /// Refuses a statement about any other commit: anyone who can push can copy a note.
    pub fn read(payload: &[u8], commit: &str) -> Result<Self> {
        let Statement {
            kind,
            subject,
            predicate_type,
            predicate,
        } = serde_json::from_slice::<Statement<serde_json::Value>>(payload)
            .context("it holds no statement")?;
        for (found, known) in [(&kind, STATEMENT), (&predicate_type, PREDICATE)] {
            ensure!(
                found == known,
                "it has the type {}, and this interlock knows {known}",
                escape(found)
            );
        }
        let is_named = |subject: &Subject| {
            subject
                .digest
                .get(GIT_COMMIT)
                .is_some_and(|id| id == commit)
        };
        ensure!(subject.iter().any(is_named), "it is about another commit");
        Ok(Self {
            kind,
            subject,
            predicate_type,
            predicate: serde_json::from_value(predicate)?,
        })
    }

    pub fn has_contradictions(&self) -> bool {
        self.predicate
            .runs
            .iter()
            .any(|run| !run.contradictions.is_empty())
    }
}
