//! The step at which a person's yes turns an ask into a pass, and a call that has none is stored to
//! wait for one.

use interlock_core::secrets::KnownSecrets;
use interlock_core::text::{escape, sha256_hex};
use interlock_core::{Consent, Decision, ReceiptId, UsedApproval, Verdict};
use interlock_store::{Marker, Wait};

use super::request::Request;
use super::showing::{FollowUp, Showing};
use super::{Response, consent};
use crate::approval::{ApprovalRequest, ApprovalUse};
use crate::evaluate::{Call, Evaluation};
use crate::probes;

pub enum Approval<'a> {
    /// The call is not held, or no approval can lift its hold.
    None,
    Given(UsedApproval),
    /// A person may still approve it.
    Missing(Box<ApprovalRequest<'a>>),
}

/// What the receipt and the message say of an approval.
pub enum StoredApproval {
    None,
    Used(UsedApproval),
    /// The call waits under this id.
    Waiting(ReceiptId),
}

/// An approval that is good for one call is used up.
pub fn apply_approvals<'a>(
    request: &Request,
    call: Call<'a>,
    evaluation: &Evaluation,
    showing: &Showing<'_>,
    response: &mut Response,
) -> Approval<'a> {
    let decision = &evaluation.decision;
    let mode = request.settings().mode;
    if decision.enforced(mode) != Verdict::Ask {
        return Approval::None;
    }
    if let Some(consent) = earlier_consent(request, &call, decision) {
        log::debug!(
            "the person has already agreed, at {}",
            consent.approval.held
        );
        return Approval::Given(consent.approval);
    }
    if request.settings().lock.approvals {
        return Approval::None;
    }
    let Some(wanted) = ApprovalRequest::of(call, decision, mode) else {
        return Approval::None;
    };
    let usage = use_by(showing, &request.receipt, wanted.binding_digest());
    match wanted.consume(&request.data().approvals(), &usage) {
        Ok(Some(approval)) => {
            log::debug!("the approval {} lets the call pass", approval.receipt);
            return Approval::Given(approval);
        }
        Ok(None) => {}
        Err(error) => response.warn(format_args!(
            "approvals cannot be used: {}",
            escape(&error.to_string())
        )),
    }
    Approval::Missing(wanted.into())
}

/// A yes at the client's own prompt, or to an earlier round of the call.
fn earlier_consent(request: &Request, call: &Call<'_>, decision: &Decision) -> Option<Consent> {
    let given = match &request.context.consent {
        Some(given) => given.clone(),
        None => request
            .pipeline
            .caller
            .take_consent(request.data(), call.action, decision)?,
    };
    consent::covers(&given, decision).then_some(given)
}

/// So that all the showings of one call use one approval.
fn use_by<'a>(showing: &Showing<'a>, receipt: &ReceiptId, binding_digest: &str) -> ApprovalUse<'a> {
    let event = showing
        .event
        .as_ref()
        .map_or_else(|| receipt.to_string(), ToString::to_string);
    let own = sha256_hex(format!("{event}\n{binding_digest}").as_bytes());
    let mut usage = ApprovalUse {
        runtime: showing.call.runtime,
        session: showing.call.session,
        leaves: vec![own.clone()],
        looks_for: own,
    };
    match &showing.follow_up {
        FollowUp::ToCome(key) => usage.leaves.push(key.digest()),
        FollowUp::Now(key) if showing.has_passed_before => usage.looks_for = key.digest(),
        FollowUp::Now(_) | FollowUp::None => {}
    }
    usage
}

impl Approval<'_> {
    pub fn is_given(&self) -> bool {
        matches!(self, Self::Given(_))
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing(_))
    }

    /// Stores a held call where `interlock approve` finds it.
    pub fn store(
        self,
        request: &Request,
        session_key: &str,
        secrets: &KnownSecrets,
        response: &mut Response,
    ) -> StoredApproval {
        let wanted = match self {
            Self::None => return StoredApproval::None,
            Self::Given(approval) => return StoredApproval::Used(approval),
            Self::Missing(wanted) => wanted,
        };
        if probes::is_expected(request.data(), request.gate().runtime(), wanted.action()) {
            return StoredApproval::None;
        }
        let waiting = wanted.into_waiting(&request.receipt, session_key, secrets);
        let wait = if request.settings().unattended {
            Wait::Queued
        } else {
            Wait::Usual
        };
        match request.data().approvals().hold(&waiting, wait) {
            Ok(()) => {
                request
                    .data()
                    .markers()
                    .insert(Marker::Waiting(&waiting.binding.digest));
                StoredApproval::Waiting(waiting.held)
            }
            Err(error) => {
                response.warn(format_args!(
                    "this call cannot be approved: {}",
                    escape(&error.to_string())
                ));
                StoredApproval::None
            }
        }
    }
}
