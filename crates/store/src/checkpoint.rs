//! A signed statement of how far the chain had come.

use std::num::NonZeroU16;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::error::Flaw;
use crate::{KeyError, Place, PublicKey, Purpose, Signer, StoreError, document};

pub(crate) const CHECKPOINT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub version: u32,
    pub time: Timestamp,
    /// The last record that it covers: its number, its hash and the day of its segment.
    pub seq: u64,
    pub hash: String,
    pub segment: Date,
    /// The retention in force. A copy kept elsewhere thereby limits what may be dropped later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_days: Option<NonZeroU16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Dropped>,
}

/// All that retention has removed so far.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    /// The last record that is gone, which the first that remains is chained to.
    pub seq: u64,
    pub hash: String,
    /// The day of the first segment that remains.
    pub before: Date,
}

/// A checkpoint with the exact bytes that were signed. It serialises as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SignedCheckpoint {
    statement: String,
    signature: String,
    #[serde(skip)]
    claim: Checkpoint,
}

impl SignedCheckpoint {
    pub(crate) fn sign(claim: Checkpoint, signer: &Signer) -> Result<Self, StoreError> {
        let statement = serde_json::to_string(&claim).map_err(StoreError::Unstorable)? + "\n";
        Ok(Self {
            signature: signer.sign(Purpose::Checkpoint, statement.as_bytes())?,
            statement,
            claim,
        })
    }

    /// From a statement and its detached signature. `place` is for errors.
    pub fn from_parts(
        statement: String,
        signature: String,
        place: &Place,
    ) -> Result<Self, StoreError> {
        let claim = document::parse(statement.as_bytes(), CHECKPOINT_VERSION)
            .map_err(|error| error.at(place.clone()))?;
        Ok(Self {
            statement,
            signature,
            claim,
        })
    }

    /// From a stored line, which holds both. `place` is for errors.
    pub fn from_line(line: &[u8], place: &Place) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Parts {
            statement: String,
            signature: String,
        }
        let parts: Parts =
            serde_json::from_slice(line).map_err(|error| Flaw::from(error).at(place.clone()))?;
        Self::from_parts(parts.statement, parts.signature, place)
    }

    /// What it says, whoever signed it.
    pub fn claim(&self) -> &Checkpoint {
        &self.claim
    }

    /// What it says, if `key` signed it.
    pub fn verified(&self, key: &PublicKey) -> Result<&Checkpoint, KeyError> {
        key.verify(
            Purpose::Checkpoint,
            self.statement.as_bytes(),
            &self.signature,
        )
        .map(|()| &self.claim)
    }

    pub fn statement(&self) -> &str {
        &self.statement
    }

    pub fn signature(&self) -> &str {
        &self.signature
    }
}
