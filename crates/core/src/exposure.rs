//! What the record keeps of credentials in a tool's output: never a value, and never the output.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

words! {
    CredentialKind { Token, PrivateKey, SecretFileValue }
}

words! {
    /// What the hook's answer asked of the host.
    Handling {
        Masked,
        Withheld,
        /// The host could do neither, or the policy only observes.
        Exposed,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exposure {
    pub kinds: BTreeSet<CredentialKind>,
    pub handling: Handling,
}

impl CredentialKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Token => "a token",
            Self::PrivateKey => "a private key",
            Self::SecretFileValue => "a value from a secret file",
        }
    }
}

impl Exposure {
    /// "a token and a private key"
    pub fn found(&self) -> String {
        self.kinds.iter().map(|kind| kind.title()).collect::<Vec<_>>().join(" and ")
    }
}

impl std::fmt::Display for Exposure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}, {}", self.found(), self.handling)
    }
}
