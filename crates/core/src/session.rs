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
    /// Where the agent was started, if that is below its first root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<PathBuf>,
    /// The other folders that the user gave the agent.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub folders: BTreeSet<PathBuf>,
    /// Those that a person approved for the session, each with when that ends.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub approved_folders: BTreeMap<PathBuf, Timestamp>,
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
    /// The latest calls that were put to a person, until the agent reports that one ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<Held>,
}

impl Session {
    /// Those besides its roots in which it may work at this time.
    pub fn added_folders(&self, now: Timestamp) -> Vec<PathBuf> {
        let approved = self.approved_folders.iter().filter(|(_, end)| now < **end);
        let approved = approved.map(|(folder, _)| folder);
        self.folders.iter().chain(approved).cloned().collect()
    }
}

/// A call that waits for a person's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    /// A digest by which the agent's report of the call is recognised.
    pub call: String,
    /// The hosts that it would send data to.
    pub hosts: BTreeSet<String>,
}
