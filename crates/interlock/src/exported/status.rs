//! What a machine says of itself each time that it exports, so that an idle one can be told from an
//! unguarded one. `docs/formats.md` describes the keys.

use anyhow::Result;
use interlock_core::Mode;
use interlock_core::policy::{Exception, Layer, Locks};
use interlock_core::text::escape;
use interlock_store::{ProofVerdict, PublicKey, Purpose, Signer};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::VERSION;

const SIGNATURE_KEY: &str = r#","signature":"#;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MachineStatus {
    /// It counts up under one key, and so orders statuses whatever the clock did.
    pub number: u64,
    pub time: Timestamp,
    pub host: String,
    pub user: String,
    pub os: String,
    /// The version of interlock.
    pub release: String,
    pub policy: PolicyStatus,
    pub agents: Vec<AgentStatus>,
    /// The last receipt that was sent before it. None for an empty record.
    pub head: Option<Head>,
    /// What `verify` finds wrong with the machine's own copy of its record.
    pub damage: Option<String>,
}

/// As it is outside any project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyStatus {
    pub label: Option<String>,
    /// Of the managed files alone.
    pub managed_digest: Option<String>,
    /// Of all layers, as in a decision.
    pub digest: String,
    pub mode: Mode,
    /// Of the managed files alone.
    pub lock: Locks,
    pub masks_secrets: bool,
    /// The files that do not load.
    pub problems: Vec<String>,
    /// Those that count and have not expired. Masked.
    pub exceptions: Vec<ExceptionInForce>,
    /// The built-in rules whose verdict the user has lowered.
    pub lowered: Vec<String>,
    pub trusted_projects: Vec<TrustedProject>,
    pub workspace_folders: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExceptionInForce {
    pub layer: Layer,
    pub exception: Exception,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrustedProject {
    pub project: String,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentStatus {
    /// Not a [`Runtime`](interlock_core::Runtime), since a newer machine may know more agents.
    pub runtime: String,
    /// Whether this account has the agent, or has used it.
    pub present: bool,
    pub version: Option<String>,
    pub installed: bool,
    pub enforcing: bool,
    /// Why not, in `doctor`'s words.
    pub cause: Option<String>,
    pub proved: Option<Proved>,
    pub last_call: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proved {
    pub verdict: ProofVerdict,
    pub time: Timestamp,
    /// False if the agent has been updated since.
    pub current: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub seq: u64,
    pub hash: String,
}

impl MachineStatus {
    /// One line, whose last key signs all the bytes before it.
    pub fn signed(&self, signer: &Signer) -> Result<String> {
        #[derive(Serialize)]
        struct Line<'a> {
            version: u32,
            kind: &'a str,
            #[serde(flatten)]
            status: &'a MachineStatus,
        }
        let mut line = serde_json::to_string(&Line {
            version: VERSION,
            kind: "status",
            status: self,
        })?;
        line.pop();
        let signature = serde_json::to_string(&signer.sign(Purpose::Status, line.as_bytes())?)?;
        Ok(format!("{line}{SIGNATURE_KEY}{signature}}}"))
    }

    /// Safe to print.
    pub fn own_damage(&self) -> Option<String> {
        let damage = escape(self.damage.as_ref()?);
        Some(format!("its own copy does not verify: {damage}"))
    }

    pub fn head_seq(&self) -> u64 {
        self.head.as_ref().map_or(0, |head| head.seq)
    }

    pub fn present_agents(&self) -> impl Iterator<Item = &AgentStatus> {
        self.agents.iter().filter(|agent| agent.present)
    }

    /// Why calls may run unjudged or unstopped there. Safe to print.
    pub fn weaknesses(&self) -> Vec<String> {
        let mut found = Vec::new();
        if self.policy.mode == Mode::Observe {
            found.push("the policy is in observe mode".to_owned());
        }
        found.extend(self.unguarded_agents().map(AgentStatus::weakness));
        found
    }

    /// Observe mode stops every agent from enforcing, and is told once for all.
    pub fn unguarded_agents(&self) -> impl Iterator<Item = &AgentStatus> {
        let is_observing = self.policy.mode == Mode::Observe;
        self.present_agents()
            .filter(move |agent| !agent.installed || !(agent.enforcing || is_observing))
    }
}

impl AgentStatus {
    /// Safe to print.
    pub fn weakness(&self) -> String {
        escape(&match (&self.cause, self.installed) {
            (_, false) => format!("{}: the hook is not installed", self.runtime),
            (Some(cause), true) => format!("{}: {cause}", self.runtime),
            (None, true) => format!("{}: the hook does not enforce", self.runtime),
        })
    }
}

/// The fingerprint of the key that signed a status. None unless the line is whole, and its
/// signature holds.
pub fn signer(line: &str) -> Option<String> {
    let (signed, signature) = line.strip_suffix('}')?.rsplit_once(SIGNATURE_KEY)?;
    let signature: String = serde_json::from_str(signature).ok()?;
    let key = PublicKey::that_signed(Purpose::Status, signed.as_bytes(), &signature).ok()?;
    Some(key.fingerprint())
}
