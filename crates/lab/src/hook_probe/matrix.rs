//! What was measured, beside what is assumed.

use interlock_agents::install::Registration;
use interlock_core::Runtime;
use serde::Serialize;

use super::Behaviour;

/// What became of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallResult {
    Runs,
    Blocked,
    /// The call did not run, and the client never came back to the model.
    Stalls,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    #[error("nothing shows that the hook fired")]
    NoWitness,
    #[error("the client obeyed an answer that came after the timeout")]
    NeverTimedOut,
    #[error("the client stopped")]
    ClientStopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    Measured(CallResult),
    Untested(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cell {
    pub behaviour: Behaviour,
    pub registration: Registration,
    #[serde(flatten)]
    pub reading: Reading,
    pub assumed: Option<CallResult>,
}

impl Cell {
    pub(super) fn new(
        runtime: Runtime,
        behaviour: Behaviour,
        registration: Registration,
        reading: Reading,
    ) -> Self {
        Self {
            behaviour,
            registration,
            reading,
            assumed: behaviour.assumed(registration, runtime),
        }
    }

    pub fn differs(&self) -> bool {
        matches!((self.reading, self.assumed), (Reading::Measured(fate), Some(assumed)) if fate != assumed)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Matrix {
    pub runtime: Runtime,
    /// As the client gives it.
    #[serde(rename = "client_version")]
    pub version: Option<String>,
    /// How many times the client was started against the model.
    pub starts: usize,
    /// By behaviour, then by registration.
    pub cells: Vec<Cell>,
}
