//! The vocabulary that every other crate shares. Nothing here touches the machine.
//!
//! ```text
//! Event -> Action -> Analysis (effects and gaps) -> Policy -> Decision -> Answer -> Receipt
//! ```

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

/// Declares an enum whose variants are kebab-case words in policies, receipts and on the command
/// line.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $(#[$meta])*
        pub enum $name { $($variants)* }
    };
}

mod action;
mod approval;
pub mod confine;
mod contradiction;
mod decision;
mod effect;
mod event;
mod exposure;
pub mod facts;
mod identity;
pub mod mask;
pub mod os;
mod outline;
pub mod policy;
pub mod profiles;
pub mod programs;
mod receipt;
mod receipt_text;
pub mod secrets;
mod session;
pub mod stakes;
pub mod text;
mod threat;
pub mod worth;

pub use action::{Action, Dialect, FileChange, Operation, Replacement, Search, Shows};
pub use approval::{Approved, Consent, Reach, UsedApproval};
pub use contradiction::Contradiction;
pub use decision::{Decision, Fault, Match, Mode, Reader, Risk, Verdict};
pub use effect::{Analysis, Effect, EffectKind, Target};
pub use event::{Dialog, Event, Lifecycle, Outcome, Phase};
pub use exposure::{CredentialKind, ExposedSecret, Exposure, Fingerprint, Handling};
pub use identity::{CallIdentity, CallKey, EventKey, Occurrence, action_digest};
pub use outline::ShellOutline;
pub use profiles::Runtime;
pub use receipt::{
    Answer, Decided, Entry, Pairing, RECEIPT_VERSION, Receipt, ReceiptId, Registered,
    RegistrationChange, RegistrationScope, Reported, Tuning, Witness,
};
pub use receipt_text::strings_mut;
pub use session::{Held, Label, Session, Step};
/// Gives every word enum its `VARIANTS`.
pub use strum::VariantArray;
pub use threat::{Threat, ThreatHandling, Threats};
