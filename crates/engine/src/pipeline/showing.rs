//! One event as one registration is shown it.
//!
//! An agent shows each event to every registration that it has: an administrator's, the user's and
//! the project's. Some show a call again at a follow-up hook. Each showing is judged, since any of
//! them may be the only one that the agent heeds, but the call is recorded once.

use std::borrow::Cow;

use interlock_core::profiles::ToldApartBy;
use interlock_core::{
    Action, CallIdentity, CallKey, Event, EventKey, Occurrence, ReceiptId, Session, Verdict,
};
use interlock_store::{EventStage, Marker, Markers, Registrant};

use super::Pipeline;
use super::request::Request;
use crate::registrations::{is_in_project, is_in_user_settings};

/// Of calls that nothing tells apart. Later ones are recorded by each registration.
const MAX_ALIKE: usize = 1000;

/// The showing of a call that has yet to run.
pub struct Showing<'a> {
    pub call: CallIdentity<'a>,
    /// None if no other showing of this event is expected.
    pub event: Option<EventKey>,
    pub follow_up: FollowUp,
    /// Whether another showing of this call has been passed, recorded and counted.
    pub has_passed_before: bool,
    markers: Markers,
}

/// A later hook of the agent's, which has no call id and so knows the call by its content.
pub enum FollowUp {
    None,
    ToCome(CallKey),
    Now(CallKey),
}

impl<'a> Showing<'a> {
    pub fn before_call(request: &Request, event: &Event, call: CallIdentity<'a>) -> Self {
        let markers = request.data().markers();
        let occurrence = occurrence(&request.pipeline, event, &call, EventStage::Before);
        let event = occurrence.map(|occurrence| call.event_key(occurrence));

        let has_follow_up = call.runtime.profile().repeats.has_follow_up
            && matches!(call.action, Action::Shell { .. } | Action::Mcp { .. });
        let follow_up = match (has_follow_up, request.gate().is_follow_up()) {
            (false, _) => FollowUp::None,
            (true, false) => FollowUp::ToCome(call.content_key()),
            (true, true) => FollowUp::Now(call.content_key()),
        };
        let has_passed_before = match (&follow_up, &event) {
            (FollowUp::Now(key), _) => markers.remove(Marker::AwaitsFollowUp(key)),
            (_, Some(event)) => markers.contains(Marker::Answered(event, Verdict::Pass)),
            (_, None) => false,
        };
        Self {
            call,
            event,
            follow_up,
            has_passed_before,
            markers,
        }
    }

    /// The session as the call found it. An earlier showing may have counted this call against its
    /// budget.
    pub fn session_before_this_call<'s>(&self, session: &'s Session) -> Cow<'s, Session> {
        if self.has_passed_before {
            Cow::Owned(Session {
                calls: session.calls.saturating_sub(1),
                ..session.clone()
            })
        } else {
            Cow::Borrowed(session)
        }
    }

    /// The follow-up must not take this call for an earlier one that passed.
    pub fn leave_to_follow_up(&self) {
        log::debug!("the ask is left to the follow-up hook");
        if let FollowUp::ToCome(key) | FollowUp::Now(key) = &self.follow_up {
            self.markers.remove(Marker::AwaitsFollowUp(key));
        }
    }

    /// Whether this showing, with this answer, is the one to record. A different answer is always
    /// recorded.
    pub fn mark_answered(&self, answer: Verdict, receipt: &ReceiptId) -> bool {
        let is_first = match (&self.follow_up, &self.event) {
            (FollowUp::Now(_), _) => !(self.has_passed_before && answer.is_pass()),
            (_, Some(event)) => {
                let marker = Marker::Answered(event, answer);
                let is_first = self.markers.insert(marker);
                if is_first && !answer.is_pass() {
                    self.markers.attach(marker, receipt);
                }
                is_first
            }
            (_, None) => true,
        };
        if !is_first {
            log::debug!("another showing of this call has recorded the answer {answer}");
        } else if let FollowUp::ToCome(key) = &self.follow_up
            && answer.is_pass()
        {
            self.markers.insert(Marker::AwaitsFollowUp(key));
        }
        is_first
    }

    /// The receipt in which another showing has recorded this ask or denial.
    pub fn recorded_in(&self, answer: Verdict) -> Option<ReceiptId> {
        let event = self.event.as_ref().filter(|_| !answer.is_pass())?;
        self.markers.attached(Marker::Answered(event, answer))
    }
}

/// Whether this showing of a call's report is the one to record.
pub fn mark_reported(pipeline: &Pipeline, event: &Event, call: &CallIdentity<'_>) -> bool {
    match occurrence(pipeline, event, call, EventStage::After) {
        Some(occurrence) => pipeline
            .locations
            .data
            .markers()
            .insert(Marker::Reported(&call.event_key(occurrence))),
        None => true,
    }
}

/// None if no other showing of this event is expected, or none could be recognised.
fn occurrence(
    pipeline: &Pipeline,
    event: &Event,
    call: &CallIdentity<'_>,
    stage: EventStage,
) -> Option<Occurrence> {
    match call.runtime.profile().repeats.told_apart_by {
        ToldApartBy::Id => call.id_key().and(Some(Occurrence::Id)),
        ToldApartBy::Timestamp => event.fired_at.map(Occurrence::At),
        ToldApartBy::Count if may_have_other_registration(pipeline, event) => {
            count(pipeline, call, stage)
        }
        ToldApartBy::Count => None,
    }
}

/// Some calls have no id and some models reuse theirs, so each registration counts the alike events
/// that it has seen.
fn count(pipeline: &Pipeline, call: &CallIdentity<'_>, stage: EventStage) -> Option<Occurrence> {
    let markers = pipeline.locations.data.markers();
    let registrant = pipeline.registrant;
    let call = &call.key();
    let number = (0..MAX_ALIKE).find(|&number| {
        markers.insert(Marker::Counted {
            registrant,
            stage,
            call,
            number,
        })
    })?;
    Some(Occurrence::Number(number))
}

fn may_have_other_registration(pipeline: &Pipeline, event: &Event) -> bool {
    let locations = &pipeline.locations;
    if !event.runtime.is_hooked() {
        return false;
    }
    if locations.managed.is_dir() {
        return true;
    }
    match pipeline.registrant {
        Registrant::Administrator => false,
        Registrant::Person => is_in_project(locations, event),
        Registrant::Project => is_in_user_settings(locations, event.runtime),
    }
}
