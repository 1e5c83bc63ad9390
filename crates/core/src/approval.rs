//! A person's yes to a held call. It turns that call's ask into a pass, and does nothing else.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{ReceiptId, Runtime};

words! {
    /// How far an approval of one action goes.
    Reach { Once, Session, Project }
}

impl Reach {
    pub fn lifetime(self) -> SignedDuration {
        match self {
            Self::Once => SignedDuration::from_mins(30),
            Self::Session => SignedDuration::from_hours(12),
            Self::Project => SignedDuration::from_hours(7 * 24),
        }
    }
}

/// What a person approved, as its receipt has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approved {
    /// The decision that held the call.
    pub held: ReceiptId,
    pub runtime: Runtime,
    pub session: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// The rules that held it.
    pub rules: BTreeSet<String>,
    pub reach: Reach,
    pub expires: Timestamp,
    /// The session may work in this folder as in its project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

/// The approval that let a call pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedApproval {
    /// The receipt of the approving.
    pub receipt: ReceiptId,
    /// The decision that the person was shown.
    pub held: ReceiptId,
    pub reach: Reach,
}

/// What a person who lets a call go on has said yes to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consent {
    pub approval: UsedApproval,
    pub rules: BTreeSet<String>,
}
