//! What a hearing does differently for a hook's process, which sees one event, and for one that stays.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, Decision, Event, Outcome, Receipt, Reported, Step};
use jiff::Timestamp;

use super::delivery::Prompting;
use super::outcomes;
use super::tickets::{Consent, Tickets};
use crate::host::Secrets;
use crate::judge::ToolListing;
use crate::locations::Locations;
use crate::policies::{Copies, Policies};
use crate::threats::Assessment;

/// What the caller knows about a call besides its event. A hook knows nothing.
#[derive(Default)]
pub struct CallContext {
    pub prompting: Prompting,
    pub listing: ToolListing,
    /// What threat rules found in the tool's description.
    pub threats: Assessment,
    /// Where else relative paths may lead.
    pub folders: Vec<PathBuf>,
    /// A yes to an earlier round of this call.
    pub consent: Option<Consent>,
    pub recording: Recording,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    #[default]
    Always,
    /// For text of a server's that answers no call, of which there can be a great deal.
    FindingsOnly,
}

pub trait Caller: Send + Sync {
    fn policies(&self, roots: &[PathBuf]) -> Arc<Policies>;

    /// The values to mask in a tool's output.
    fn known_secrets(&self, secrets: &Secrets) -> Arc<KnownSecrets>;

    /// A yes that the person gave before the call came here.
    fn take_consent(&self, action: &Action, decision: &Decision) -> Option<Consent>;

    /// Leaves word of a decision for a gateway that the call may go on to.
    fn leave_consent(&self, event: &Event, action: &Action, receipt: &Receipt);

    /// Whether the step that made the session untrusted is too fresh to be worth renewing.
    fn keeps(&self, untrusted: &Step, now: Timestamp) -> bool;

    /// What a decision is left on disk under, for its report to find.
    fn call_key(&self, event: &Event, action: Option<&Action>) -> Option<String>;

    /// Pairs an after-event with its decision. None if there is nothing to record.
    fn report(&self, event: &Event, action: &Action, outcome: Outcome, now: Timestamp) -> Option<Reported>;
}

/// It keeps nothing from one event to the next, so all goes through the disk.
pub struct Transient(pub Locations);

impl Caller for Transient {
    fn policies(&self, roots: &[PathBuf]) -> Arc<Policies> {
        Policies::load(&self.0, roots, Copies::Refresh).into()
    }

    fn known_secrets(&self, secrets: &Secrets) -> Arc<KnownSecrets> {
        let known = secrets.known();
        secrets.save_index();
        known
    }

    fn take_consent(&self, _: &Action, _: &Decision) -> Option<Consent> {
        None
    }

    fn leave_consent(&self, event: &Event, action: &Action, receipt: &Receipt) {
        Tickets::new(&self.0.data).note(event, action, receipt);
    }

    fn keeps(&self, _: &Step, _: Timestamp) -> bool {
        false
    }

    fn call_key(&self, event: &Event, action: Option<&Action>) -> Option<String> {
        outcomes::key(event, action)
    }

    fn report(&self, event: &Event, action: &Action, outcome: Outcome, now: Timestamp) -> Option<Reported> {
        Tickets::new(&self.0.data).withdraw(event, action);
        outcomes::report(&self.0.data, event, action, outcome, now)
    }
}
