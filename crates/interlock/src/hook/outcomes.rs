//! Pairs what a host reports after a call with the decision that was made before it.

use std::path::Path;

use interlock_core::mask::mask_id;
use interlock_core::{Action, Entry, Event, Outcome, Pairing, Receipt, Reported, Runtime, Verdict};
use interlock_store::{Calls, OpenCall, Sessions, StoreError};
use jiff::{SignedDuration, Timestamp};

/// A call that has been silent this long was probably refused, and yields to a newer one just like it.
const OVERDUE: SignedDuration = SignedDuration::from_mins(30);

/// What a call is known by, before and after it runs. Without an id that takes its action.
pub fn key(event: &Event, action: Option<&Action>) -> Option<String> {
    by_id(event).or_else(|| Some(by_arguments(event, action?)))
}

/// Leaves a decision where its call's report will find it.
pub fn expect(data: &Path, key: &str, receipt: &Receipt) -> Result<(), StoreError> {
    let Entry::Decision(decided) = &receipt.entry else { return Ok(()) };
    let verdict = decided.decision.verdict;
    let answer = decided.answer.verdict;
    let decision = Pairing { receipt: receipt.id.clone(), verdict, answer, probe: decided.probe };
    Calls::new(data).add(key, OpenCall { time: receipt.time, decision })
}

/// What to record of an after-event. None if another showing of it has been recorded.
pub fn report(data: &Path, event: &Event, action: &Action, outcome: Outcome, now: Timestamp) -> Option<Reported> {
    if showing(event, action).is_some_and(|showing| !Sessions::new(data).insert_marker(&showing)) {
        return None;
    }
    let found = take(&Calls::new(data), event, action, outcome, now);
    reported(event, action, outcome, found.map(|waiting| waiting.map(|waiting| waiting.decision)))
}

/// The same, for a caller that has looked for the decision itself.
pub fn reported(
    event: &Event,
    action: &Action,
    outcome: Outcome,
    found: Result<Option<Pairing>, StoreError>,
) -> Option<Reported> {
    let had_no_decision = matches!(found, Ok(None));
    // Cursor's events without an id only repeat those with one.
    if had_no_decision && event.runtime == Runtime::Cursor && event.call_id.is_none() {
        return None;
    }
    Some(Reported {
        call_id: event.call_id.clone(),
        tool: event.tool.as_deref().map(mask_id),
        pairs_with: found.ok().flatten(),
        action: had_no_decision.then(|| super::truncate::action(action)),
        ..Reported::bare(event.runtime, event.session.clone(), outcome)
    })
}

fn take(
    calls: &Calls,
    event: &Event,
    action: &Action,
    outcome: Outcome,
    now: Timestamp,
) -> Result<Option<OpenCall>, StoreError> {
    // Identical calls pair in order, except that a denied or held one is not said to have run while another may have.
    let rank = |waiting: &OpenCall| {
        let is_denied = waiting.decision.answer == Verdict::Deny;
        (
            is_denied != (outcome == Outcome::Refused),
            now.duration_since(waiting.time) > OVERDUE,
            waiting.decision.answer,
        )
    };
    let Some(id) = by_id(event) else { return calls.take(&by_arguments(event, action), rank) };
    match calls.take(&id, rank)? {
        // The decision may have been made at the follow-up hook, which has no id.
        None if event.runtime == Runtime::Cursor => calls.take(&by_arguments(event, action), rank),
        found => Ok(found),
    }
}

fn by_id(event: &Event) -> Option<String> {
    // Cursor shows an edit as a read and then a write under one id.
    let tool = event.tool.as_deref().filter(|_| event.runtime == Runtime::Cursor);
    let id = event.call_id.as_deref().filter(|id| !id.is_empty())?;
    Some(format!("id {:?}", (event.runtime, &event.session, id, tool)))
}

fn by_arguments(event: &Event, action: &Action) -> String {
    let mut call = match (event.runtime, action) {
        // Only its follow-up names the server.
        (Runtime::Cursor, Action::Mcp { tool, arguments, .. }) => format!("{tool} {arguments}"),
        // Copilot's two dialects have different names for one tool.
        (Runtime::Cursor | Runtime::Copilot, _) => format!("{action:?}"),
        _ => format!("{:?}", (&event.tool, &event.cwd, action)),
    };
    // Writing a large action leaves as much again to spare.
    call.shrink_to_fit();
    format!("arguments {:?}", (event.runtime, &event.session, call))
}

/// The same for each showing of one report, on the hosts that show it through every registration.
fn showing(event: &Event, action: &Action) -> Option<String> {
    match event.runtime {
        Runtime::Cursor => Some(format!("reported\n{}", by_id(event)?)),
        _ => Some(format!("reported\n{}\n{}", event.fired_at?, by_arguments(event, action))),
    }
}
