//! The entries of the ledger. `docs/formats.md` describes their keys.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::confine::{ConfineMode, Confined, ConfinementReport};
use crate::policy::Exception;
use crate::stakes::Coverage;
use crate::{
    Action, Analysis, Approved, Contradiction, Decision, Exposure, Mode, Outcome, Runtime, Threats,
    UsedApproval, Verdict,
};

pub const RECEIPT_VERSION: u32 = 1;

/// Short enough to type, and safe as a file name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ReceiptId(String);

impl ReceiptId {
    /// Ten characters of Crockford's base 32, which has no look-alikes, from 50 random bits.
    pub fn from_bits(bits: u64) -> Self {
        const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        Self(
            (0..10)
                .map(|index| char::from(ALPHABET[(bits >> (5 * index)) as usize % 32]))
                .collect(),
        )
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for ReceiptId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(&self.0)
    }
}

/// One record of the ledger. The ledger adds the sequence number and the hashes as it stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub version: u32,
    pub id: ReceiptId,
    pub time: Timestamp,
    #[serde(flatten)]
    pub entry: Entry,
}

impl Receipt {
    pub fn new(id: ReceiptId, time: Timestamp, entry: Entry) -> Self {
        Self {
            version: RECEIPT_VERSION,
            id,
            time,
            entry,
        }
    }

    /// The failure of enforcement that this receipt records, if any, and the report that showed it.
    pub fn contradiction(&self) -> Option<(Contradiction, &Reported)> {
        let Entry::Outcome(reported) = &self.entry else {
            return None;
        };
        Some((reported.contradiction?, reported))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Entry {
    Decision(Box<Decided>),
    Outcome(Box<Reported>),
    Approval(Box<Approved>),
    /// The approval with this receipt was taken back.
    Revocation {
        approval: ReceiptId,
    },
    /// A person changed what the policy lets through.
    Tuning(Tuning),
    Registration(Registered),
    /// A writer died in mid-record, and its torn bytes were moved to `kept_in`, beside the
    /// segments.
    Repair {
        bytes: u64,
        sha256: String,
        kept_in: String,
    },
    /// So many receipts could not be stored before this one, as on a full disk.
    Gap {
        receipts: u64,
        /// When the last of them was lost.
        latest: Timestamp,
    },
}

impl Entry {
    /// The run of an agent that it belongs to.
    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Decision(decided) => Some(&decided.session),
            Self::Outcome(reported) => Some(&reported.session),
            Self::Approval(approved) => Some(&approved.session),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Tuning {
    /// Both lists are masked.
    Exceptions {
        added: Vec<Exception>,
        removed: Vec<Exception>,
    },
    Trust {
        project: PathBuf,
        sha256: String,
    },
    WithdrawTrust {
        project: PathBuf,
    },
    Mode {
        mode: Mode,
    },
    Confinement {
        mode: ConfineMode,
    },
}

/// `install` or `uninstall` changed an agent's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registered {
    pub change: RegistrationChange,
    pub runtime: Runtime,
    pub scope: RegistrationScope,
    pub file: PathBuf,
}

words! {
    RegistrationChange { Install, Uninstall }
}

words! {
    RegistrationScope { User, Project, Managed }
}

/// A call, what was decided about it, and what the agent was told. Everything in it is masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decided {
    pub runtime: Runtime,
    pub session: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// The folders that the session was given or approved, besides its project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<PathBuf>,
    /// Absent when the input could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    pub analysis: Analysis,
    pub decision: Decision,
    pub mode: Mode,
    /// The digest of the policy that decided.
    pub policy: String,
    pub answer: Answer,
    /// As the event names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The agent's version, where the event names it or the agent was sent an ask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_version: Option<String>,
    /// Why a call that the policy holds was answered with a pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<UsedApproval>,
    /// The ask was refused and queued, since the policy says that nobody is there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub queued: bool,
    /// The call was one that `prove` had asked for. Reports leave it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub probe: bool,
    /// What threat rules found in the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threats: Option<Threats>,
    /// Absent if the call put no local file at stake, or snapshots were off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Coverage>,
    /// Present for a shell call, if the policy or the launcher asks for confinement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confined: Option<Confined>,
}

/// What a runtime said became of a call. A decision that no such receipt names has had no signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    pub runtime: Runtime,
    pub session: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairs_with: Option<Pairing>,
    /// Masked, and present only for a contradiction or if no decision was waiting for the call.
    /// With neither this nor a pairing, the decision could not be looked up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    /// For a call that ran after an ask, what shows that a person was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// Set when this outcome shows that enforcement failed. False alarms are ruled out before it is
    /// stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<Contradiction>,
    /// Credentials in the call's output. The answer holds that output, so it is not stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secrets: Option<Exposure>,
    /// This is about no one call: a background job printed the `secrets` after its call was
    /// reported.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
    /// What threat rules found in the call's output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threats: Option<Threats>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confinement: Option<ConfinementReport>,
}

impl Reported {
    /// One that names no call, and has no findings.
    pub fn bare(runtime: Runtime, session: String, outcome: Outcome) -> Self {
        Self {
            runtime,
            session,
            call_id: None,
            tool: None,
            outcome,
            pairs_with: None,
            action: None,
            witness: None,
            contradiction: None,
            secrets: None,
            background: false,
            threats: None,
            confinement: None,
        }
    }
}

words! {
    /// Evidence that a person was asked about a call.
    Witness {
        /// The agent reported its dialog.
        Dialog,
        /// The gateway, or an agent that speaks interlock's own protocol, says that it got a yes.
        Caller,
    }
}

/// The decision that an outcome belongs to, with enough of it to weigh the outcome without looking
/// it up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pairing {
    pub receipt: ReceiptId,
    /// What the policy said.
    pub verdict: Verdict,
    /// What the agent was told.
    pub answer: Verdict,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub probe: bool,
}

/// Exactly what the hook gives its agent.
#[must_use]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// What these bytes mean to the agent. An ask that cannot be shown is answered as a deny.
    pub verdict: Verdict,
    pub exit: u8,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}
