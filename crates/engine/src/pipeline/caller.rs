//! What the pipeline does differently in a process that sees one event, and in one that stays.

use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, CallIdentity, Consent, Decision, Pairing};
use interlock_store::{DataFolder, Locations};
use jiff::SignedDuration;

use super::{Prompting, Response, consent};
use crate::evaluate::ToolListing;
use crate::machine::Secrets;
use crate::policies::{Copies, Policies};

/// What the MCP gateway knows about a call besides its event. For a hook it is the default.
#[derive(Default)]
pub struct CallContext {
    pub prompting: Prompting,
    pub listing: ToolListing,
    /// Where else relative paths may lead.
    pub folders: Vec<PathBuf>,
    /// A yes to an earlier round of this call.
    pub consent: Option<Consent>,
    pub recording: Recording,
    pub pairing: PairingSource,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    #[default]
    Always,
    /// For text of a server's that answers no call, of which there can be a great deal.
    FindingsOnly,
}

/// How a call's outcome finds its decision.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PairingSource {
    #[default]
    Disk,
    /// The caller sees both ends of the call, and gives the decision with the outcome.
    Caller(Option<Pairing>),
}

pub trait Caller: Send + Sync {
    fn policies(&self, locations: &Locations, roots: &[PathBuf]) -> Arc<Policies>;

    /// The values to mask in a tool's output.
    fn known_secrets(&self, secrets: &Secrets) -> Arc<KnownSecrets>;

    /// A yes that the person gave before the call came here.
    fn take_consent(
        &self,
        data: &DataFolder,
        action: &Action,
        decision: &Decision,
    ) -> Option<Consent>;

    /// Leaves word of a decision for a gateway that the call may go on to.
    fn leave_consent(&self, data: &DataFolder, call: &CallIdentity<'_>, response: &Response);

    /// The step that made a session untrusted is not replaced by a later one for this long. None:
    /// always.
    fn label_renewal(&self) -> Option<SignedDuration>;
}

/// It keeps nothing from one event to the next, so all goes through the disk.
pub struct ShortLived;

impl Caller for ShortLived {
    fn policies(&self, locations: &Locations, roots: &[PathBuf]) -> Arc<Policies> {
        Policies::load(locations, roots, Copies::Refresh).into()
    }

    fn known_secrets(&self, secrets: &Secrets) -> Arc<KnownSecrets> {
        let known = secrets.current();
        secrets.save_index();
        known
    }

    fn take_consent(&self, _: &DataFolder, _: &Action, _: &Decision) -> Option<Consent> {
        None
    }

    fn leave_consent(&self, data: &DataFolder, call: &CallIdentity<'_>, response: &Response) {
        consent::leave(data, call, response);
    }

    fn label_renewal(&self) -> Option<SignedDuration> {
        None
    }
}
