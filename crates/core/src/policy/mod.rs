//! Typed TOML rules in four layers. Every mistake is an error at load, so that deciding cannot
//! fail.

mod builtin;
mod confine;
mod decide;
mod definitions;
mod error;
mod exception;
mod file;
mod floor;
mod layers;
mod rule;
mod spelling;
mod threats;
mod undo;
mod workspace;

pub use decide::Scope;
pub use definitions::Definitions;
pub use error::PolicyError;
pub use exception::Exception;
pub use file::{POLICY_VERSION, PolicyFile};
pub use floor::{Lifted, Lifting, Locks};
pub use layers::{Active, Policy, Settings, Source, digest_of};
pub use rule::{AnyOf, Rule};
pub use threats::{OnError, ThreatLane, ThreatSettings};
pub use undo::UndoSettings;
pub use workspace::{ELSEWHERE_RULES, from_home};

words! {
    Layer { BuiltIn, Managed, User, TrustedProject, Project }
}

words! {
    /// What is done about credentials in a tool's output. The stricter is the greater.
    OutputSecrets { Off, Mask }
}

impl Layer {
    /// A repository can only tighten, until a person trusts its exact bytes.
    pub fn is_trusted(self) -> bool {
        self != Self::Project
    }

    fn is_project(self) -> bool {
        matches!(self, Self::TrustedProject | Self::Project)
    }
}

words! {
    /// How a person is told of an ask as it happens.
    Channel { Desktop, Webhook }
}
