//! Pairs what an agent reports after a call with the decision that was made before it.

use interlock_core::mask::mask_id;
use interlock_core::{CallIdentity, Outcome, Pairing, Reported, Verdict};
use interlock_store::{OpenCall, StoreError};
use jiff::SignedDuration;

use super::caller::PairingSource;
use super::request::Request;
use super::truncate;
use crate::machine::Secrets;

/// A call that has been silent this long was probably refused, and yields to a newer one just like
/// it.
const OVERDUE: SignedDuration = SignedDuration::from_mins(30);

/// What to record of a call's outcome. None for a report that only repeats another.
pub fn pair(request: &Request, call: &CallIdentity<'_>, outcome: Outcome) -> Option<Reported> {
    let decision = match &request.context.pairing {
        PairingSource::Disk => take_decision(request, call, outcome),
        PairingSource::Caller(decision) => Ok(decision.clone()),
    };
    let had_no_decision = matches!(decision, Ok(None));
    // Such an agent's reports without an id only repeat those with one.
    if had_no_decision && call.id.is_none() && call.runtime.profile().repeats.has_follow_up {
        return None;
    }
    let mut reported = Reported {
        call_id: call.id.map(str::to_owned),
        tool: call.tool.map(mask_id),
        pairs_with: decision.ok().flatten(),
        ..Reported::bare(call.runtime, call.session.to_owned(), outcome)
    };
    if had_no_decision {
        add_action(request, call, &mut reported);
    }
    Some(reported)
}

/// For an outcome that no decision's receipt explains.
pub fn add_action(request: &Request, call: &CallIdentity<'_>, reported: &mut Reported) {
    if reported.action.is_none() {
        let secrets = Secrets::new(request.locations(), &request.workspace()).indexed_or_current();
        reported.action = Some(truncate::action_without(&secrets, call.action));
    }
}

fn take_decision(
    request: &Request,
    call: &CallIdentity<'_>,
    outcome: Outcome,
) -> Result<Option<Pairing>, StoreError> {
    // Identical calls pair in order, except that a denied or held one is not said to have run while
    // another may have.
    let rank = |open: &OpenCall| {
        let is_denied = open.decision.answer == Verdict::Deny;
        let is_unlikely = is_denied != (outcome == Outcome::Refused);
        let is_overdue = request.time.duration_since(open.time) > OVERDUE;
        (is_unlikely, is_overdue, open.decision.answer)
    };
    let calls = request.data().calls();
    let mut open = calls.take(&call.key(), rank)?;
    // The decision may have been made at the follow-up hook, which has no id.
    if open.is_none() && call.id.is_some() && call.runtime.profile().repeats.has_follow_up {
        open = calls.take(&call.content_key(), rank)?;
    }
    Ok(open.map(|open| open.decision))
}
