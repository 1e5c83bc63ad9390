//! Tells whether a call's report shows that enforcement failed, and rules out what only looks so.

use std::path::Path;
use std::time::{Duration, SystemTime};

use interlock_agents::capabilities;
use interlock_core::text::{escape, shorten};
use interlock_core::{Action, Contradiction, Entry, Event, Mode, Outcome, Pairing, ReceiptId, Reported, Verdict};
use interlock_store::{Ledger, Sessions};

use super::outcomes;
use super::witness::Evidence;
use crate::locations::Locations;
use crate::probes;
use crate::registrations::installed_at;

/// How long a call that was under way during an install may take to be reported.
const MAX_CALL_TIME: Duration = Duration::from_secs(60 * 60);
const RECEIPTS_SEARCHED: usize = 2000;
const MAX_ACTION_WIDTH: usize = 120;

/// A session that started with the hook in place has no call from before the install.
pub fn note_start(data: &Path, event: &Event) {
    Sessions::new(data).insert_marker(&start_key(event));
}

pub fn started_at(data: &Path, event: &Event) -> Option<SystemTime> {
    Sessions::new(data).seen_at(&start_key(event))
}

/// Says that a decision was made which its report will not find. A marker is empty, so a full disk takes it.
pub fn note_unpairable(data: &Path, call_key: &str) {
    Sessions::new(data).insert_marker(&unpairable_key(call_key));
}

pub struct Audit<'a> {
    pub locations: &'a Locations,
    pub event: &'a Event,
    pub action: &'a Action,
}

impl Audit<'_> {
    /// `mode` is asked only about a call with no decision, so that a report with no output costs no policy load.
    pub fn weigh(&self, reported: &Reported, evidence: Evidence, mode: impl FnOnce() -> Mode) -> Option<Contradiction> {
        let found = match &reported.pairs_with {
            _ if reported.outcome == Outcome::Refused => return None,
            // Even for a call of `prove`, since this is the record of why asks became refusals.
            _ if evidence == Evidence::Missing => return Some(Contradiction::HeldButRan),
            Some(Pairing { probe: true, .. } | Pairing { answer: Verdict::Pass | Verdict::Ask, .. }) => return None,
            Some(Pairing { verdict: Verdict::Ask, .. }) => Contradiction::HeldButRan,
            Some(_) => Contradiction::DeniedButRan,
            None if self.is_excused(reported) || mode() == Mode::Observe => return None,
            None => Contradiction::RanUndecided,
        };
        let is_unpairable = |key: String| self.sessions().remove_marker(&unpairable_key(&key));
        (!outcomes::key(self.event, Some(self.action)).is_some_and(is_unpairable)).then_some(found)
    }

    /// Whether something other than a bypassed hook explains why no decision was waiting.
    fn is_excused(&self, reported: &Reported) -> bool {
        let could_not_look = reported.action.is_none();
        could_not_look
            || *self.action == Action::Bookkeeping
            || self.may_predate_install()
            || probes::is_expected(self.locations, self.event.runtime, self.action)
            || !self.can_leave_notes()
            || self.has_receipt(reported)
    }

    fn may_predate_install(&self) -> bool {
        let is_fresh = |time: SystemTime| time.elapsed().unwrap_or_default() < MAX_CALL_TIME;
        !self.sessions().contains_marker(&start_key(self.event)) && installed_at(self.locations).is_some_and(is_fresh)
    }

    /// Where nothing can be stored, a missing note proves nothing.
    fn can_leave_notes(&self) -> bool {
        let key = format!("trial\n{}", fastrand::u64(..));
        self.sessions().insert_marker(&key) && self.sessions().remove_marker(&key)
    }

    /// As for a report that is shown twice, or for identical calls that were taken for one.
    fn has_receipt(&self, reported: &Reported) -> bool {
        let recent = Ledger::new(&self.locations.data).newest_first().take(RECEIPTS_SEARCHED);
        recent.flatten().any(|record| {
            matches!(record.receipt.entry, Entry::Decision(decided)
                if (decided.runtime, &decided.session) == (reported.runtime, &reported.session)
                    && decided.call_id == reported.call_id
                    && (decided.call_id.is_some() || decided.action == reported.action))
        })
    }

    fn sessions(&self) -> Sessions {
        Sessions::new(&self.locations.data)
    }
}

/// What the person is told.
pub fn alarm(found: Contradiction, reported: &Reported, receipt: &ReceiptId) -> String {
    let action = reported.action.as_ref().map(|action| escape(&shorten(&action.to_string(), MAX_ACTION_WIDTH)));
    format!(
        "ENFORCEMENT FAILED in {}: {}: {}\nCheck what it did (interlock why {receipt}), then run: interlock doctor",
        capabilities(reported.runtime).title,
        found.summary(),
        action.unwrap_or_default(),
    )
}

fn start_key(event: &Event) -> String {
    format!("started\n{}\n{}", event.runtime, event.session)
}

fn unpairable_key(call_key: &str) -> String {
    format!("unpairable\n{call_key}")
}
