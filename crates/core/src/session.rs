//! What a run remembers from one call to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ReceiptId;

words! {
    Label { Untrusted, Sensitive }
}

/// The call that gave a session a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub receipt: ReceiptId,
    pub time: Timestamp,
    /// What the call did, masked: "used /work/shop/.env".
    pub what: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// Pinned at the first event, since later directories can be the model's choice.
    pub roots: Vec<PathBuf>,
    pub labels: BTreeMap<Label, Step>,
    /// Hosts that the session has sent data to.
    pub hosts: BTreeSet<String>,
    /// Files that the session filled with a secret.
    pub secret_copies: BTreeSet<String>,
    /// Policy denials that still count towards the breaker.
    pub denials: Vec<Timestamp>,
    pub tripped: Option<Timestamp>,
    /// Counted only under a call budget.
    pub calls: u64,
}
