//! Tells whether a call's report shows that enforcement failed, and rules out what only looks so.

use std::time::{Duration, SystemTime};

use interlock_agents::capabilities;
use interlock_core::text::{escape, shorten};
use interlock_core::{
    Action, CallIdentity, Contradiction, Entry, Mode, Outcome, Pairing, ReceiptId, Reported,
    Verdict,
};
use interlock_store::Marker;

use super::request::Request;
use super::witness::{self, Evidence};
use super::{Response, client, outcomes};
use crate::probes;
use crate::registrations::installed_at;

/// How long a call that was under way during an install may take to be reported.
const MAX_CALL_TIME: Duration = Duration::from_secs(60 * 60);
const RECEIPTS_SEARCHED: usize = 2000;
const MAX_ACTION_WIDTH: usize = 120;

/// Adds to a report whether a person was asked, and whether enforcement failed.
pub fn check(
    request: &Request,
    call: &CallIdentity<'_>,
    reported: &mut Reported,
    response: &mut Response,
) {
    let runtime = call.runtime;
    let evidence = witness::evidence(request.data(), call, reported);
    reported.contradiction = Audit { request, call }.contradiction(reported, evidence);
    if let Some(found) = reported.contradiction {
        outcomes::add_action(request, call, reported);
        response.warn(alarm(found, reported, &request.receipt));
    }
    match evidence {
        Evidence::Found(witness) => reported.witness = Some(witness),
        Evidence::Missing => match request
            .data()
            .dropped_asks(runtime)
            .add(client::version(runtime).as_deref())
        {
            Ok(()) => response.warn(format_args!(
                "held calls are refused until `interlock prove {runtime}` passes"
            )),
            Err(error) => response.warn(format_args!(
                "asks could not be switched to refusals: {error}"
            )),
        },
        Evidence::NotRegistered => response.warn(format_args!(
            "this registration cannot tell whether you were asked. Run: interlock install {runtime}"
        )),
        Evidence::NotNeeded | Evidence::Unavailable => {}
    }
}

struct Audit<'a> {
    request: &'a Request,
    call: &'a CallIdentity<'a>,
}

impl Audit<'_> {
    fn contradiction(&self, reported: &Reported, evidence: Evidence) -> Option<Contradiction> {
        let found = match &reported.pairs_with {
            _ if reported.outcome == Outcome::Refused => return None,
            // Even for a call of `prove`, since this is the record of why asks became refusals.
            _ if evidence == Evidence::Missing => return Some(Contradiction::HeldButRan),
            Some(
                Pairing { probe: true, .. }
                | Pairing {
                    answer: Verdict::Pass | Verdict::Ask,
                    ..
                },
            ) => return None,
            Some(Pairing {
                verdict: Verdict::Ask,
                ..
            }) => Contradiction::HeldButRan,
            Some(_) => Contradiction::DeniedButRan,
            None if self.is_excused(reported) || self.request.settings().mode == Mode::Observe => {
                return None;
            }
            None => Contradiction::RanUndecided,
        };
        let was_unpairable = self
            .request
            .data()
            .markers()
            .remove(Marker::Unpairable(&self.call.key()));
        if was_unpairable { None } else { Some(found) }
    }

    /// Whether something other than a bypassed hook explains why no decision was waiting.
    fn is_excused(&self, reported: &Reported) -> bool {
        let could_not_look = reported.action.is_none();
        could_not_look
            || *self.call.action == Action::Bookkeeping
            || self.may_predate_install()
            || probes::is_expected(self.request.data(), self.call.runtime, self.call.action)
            || !self.request.data().markers().can_be_stored()
            || self.has_receipt(reported)
    }

    fn may_predate_install(&self) -> bool {
        let is_fresh = |time: SystemTime| time.elapsed().unwrap_or_default() < MAX_CALL_TIME;
        let started = Marker::SessionStarted(self.call.runtime, self.call.session);
        !self.request.data().markers().contains(started)
            && installed_at(self.request.locations()).is_some_and(is_fresh)
    }

    /// As for a report that is shown twice, or for identical calls that were taken for one.
    fn has_receipt(&self, reported: &Reported) -> bool {
        let recent = self
            .request
            .data()
            .ledger()
            .newest_first()
            .take(RECEIPTS_SEARCHED);
        recent.flatten().any(|record| {
            matches!(record.receipt.entry, Entry::Decision(decided)
                if (decided.runtime, &decided.session) == (reported.runtime, &reported.session)
                    && decided.call_id == reported.call_id
                    && (decided.call_id.is_some() || decided.action == reported.action))
        })
    }
}

/// What the person is told.
fn alarm(found: Contradiction, reported: &Reported, receipt: &ReceiptId) -> String {
    let action = reported
        .action
        .as_ref()
        .map(|action| escape(&shorten(&action.to_string(), MAX_ACTION_WIDTH)));
    format!(
        "ENFORCEMENT FAILED in {}: {}: {}\n\
         Check what it did (interlock why {receipt}), then run: interlock doctor",
        capabilities(reported.runtime).title,
        found.summary(),
        action.unwrap_or_default(),
    )
}
