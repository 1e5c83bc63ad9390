//! What the record keeps of credentials in a tool's output: never a value, and never the output.

use std::collections::BTreeSet;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

words! {
    CredentialKind { Token, PrivateKey, SecretFileValue }
}

words! {
    /// What the hook's answer asked of the agent.
    Handling {
        Masked,
        Withheld,
        /// The agent could do neither, or the policy only observes.
        Exposed,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exposure {
    pub kinds: BTreeSet<CredentialKind>,
    pub handling: Handling,
    /// Which they were. The first release did not say.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub found: BTreeSet<ExposedSecret>,
}

/// Enough to tell the user what to rotate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExposedSecret {
    pub kind: CredentialKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// Absent if the key could not be stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
}

/// The same for one value on one machine. It is keyed, so that a copy of the log is no help in
/// guessing a password.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(String);

impl Fingerprint {
    const BYTES: usize = 6;

    pub fn of(value: &str, key: &[u8]) -> Option<Self> {
        let code = Hmac::<Sha256>::new_from_slice(key)
            .ok()?
            .chain_update(value)
            .finalize()
            .into_bytes();
        Some(Self(
            code.iter()
                .take(Self::BYTES)
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        ))
    }
}

impl ExposedSecret {
    /// One of which nothing more is known.
    pub fn of_kind(kind: CredentialKind) -> Self {
        Self {
            kind,
            name: None,
            file: None,
            provider: None,
            fingerprint: None,
        }
    }
}

impl std::fmt::Display for ExposedSecret {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.name, &self.file, &self.provider) {
            (Some(name), Some(file), _) => write!(out, "{name} in {file}")?,
            (Some(name), None, _) => write!(out, "${name}")?,
            (None, Some(file), _) => write!(out, "{} in {file}", self.kind.noun())?,
            (None, None, Some(provider)) => write!(out, "a token of {provider}")?,
            (None, None, None) => write!(out, "{}", self.kind.title())?,
        }
        match &self.fingerprint {
            Some(Fingerprint(digits)) => write!(out, " (fingerprint {digits})"),
            None => Ok(()),
        }
    }
}

impl CredentialKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Token => "a token",
            Self::PrivateKey => "a private key",
            Self::SecretFileValue => "a value from a secret file",
        }
    }

    fn noun(self) -> &'static str {
        if self == Self::SecretFileValue {
            "a value"
        } else {
            self.title()
        }
    }

    /// What the model gets in its place.
    pub fn placeholder(self) -> String {
        format!("[interlock masked {}]", self.title())
    }
}

impl Exposure {
    pub fn of(found: BTreeSet<ExposedSecret>, handling: Handling) -> Self {
        Self {
            kinds: found.iter().map(|secret| secret.kind).collect(),
            handling,
            found,
        }
    }

    /// "API_KEY in .env (fingerprint 1f0c3a9be277)", if the receipt says.
    pub fn which(&self) -> Option<String> {
        let each: Vec<String> = self.found.iter().map(ToString::to_string).collect();
        (!each.is_empty()).then(|| each.join(", "))
    }

    /// "a token and a private key"
    pub fn titles(&self) -> String {
        self.kinds
            .iter()
            .map(|kind| kind.title())
            .collect::<Vec<_>>()
            .join(" and ")
    }
}

impl std::fmt::Display for Exposure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}, {}", self.titles(), self.handling)
    }
}
