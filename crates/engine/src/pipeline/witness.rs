//! Tells whether a person was asked about a call that ran after an ask.
//!
//! A client reports its dialog in an event of its own, which names no call by id. So each ask is
//! stored with the subjects that such an event may give, and a later dialog about one of them is
//! its witness.

use interlock_agents::{capabilities, reports_dialogs};
use interlock_core::text::sha256_hex;
use interlock_core::{
    Action, CallIdentity, Dialog, Event, Outcome, ReceiptId, Reported, Runtime, Verdict, Witness,
    action_digest,
};
use interlock_store::{AskEvent, DataFolder, DialogReport, Marker};

use super::request::Request;
use super::{Pipeline, Response};
use crate::registrations::dialog_reports::{self, DialogReports};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// No ask was sent, or the call did not run.
    NotNeeded,
    Found(Witness),
    /// The client would have reported a dialog, and reported none.
    Missing,
    /// The registration is from before dialogs were reported.
    NotRegistered,
    /// There is no telling, as when the ask could not be stored.
    Unavailable,
}

/// A failure leaves the ask without a witness, and raises no alarm.
pub fn note_ask(request: &Request, event: &Event, action: &Action, response: &Response) {
    if response.reply.verdict != Verdict::Ask || !reports_dialogs(event.runtime) {
        return;
    }
    let mut subjects = vec![
        action_digest(action),
        reason_subject(&response.reply.message),
    ];
    subjects.extend(event.tool.clone().map(|tool| subject(&Dialog::Tool(tool))));
    if !matches!(action, Action::Shell { .. }) {
        subjects.push(subject(&Dialog::OtherThanShell));
    }
    let report = expected_report(&request.pipeline, event);
    let ask = AskEvent::Ask {
        receipt: request.receipt.clone(),
        subjects,
        report,
    };
    drop(
        request
            .data()
            .asks()
            .add(event.runtime, &event.session, ask),
    );
}

pub fn note_dialog(data: &DataFolder, event: &Event, dialog: &Dialog) {
    let asks = data.asks();
    // Most dialogs are the client's own, in sessions that we never asked in.
    if asks
        .history(event.runtime, &event.session)
        .is_ok_and(|events| events.is_empty())
    {
        return;
    }
    if asks
        .add(
            event.runtime,
            &event.session,
            AskEvent::Dialog {
                subject: subject(dialog),
            },
        )
        .is_err()
    {
        data.markers()
            .insert(Marker::LostDialog(event.runtime, &event.session));
    }
}

/// Whether the client has reported a dialog for this ask.
pub fn was_shown(data: &DataFolder, runtime: Runtime, session: &str, receipt: &ReceiptId) -> bool {
    let history = data.asks().history(runtime, session).unwrap_or_default();
    position_of(&history, receipt).is_some_and(|ask| has_dialog(&history[ask..], None))
}

pub fn evidence(data: &DataFolder, call: &CallIdentity<'_>, reported: &Reported) -> Evidence {
    let asked = reported
        .pairs_with
        .as_ref()
        .filter(|decision| decision.answer == Verdict::Ask);
    let (Some(decision), Outcome::Ran | Outcome::Failed) = (asked, reported.outcome) else {
        return Evidence::NotNeeded;
    };
    if !call.runtime.is_hooked() {
        return Evidence::Found(Witness::Caller);
    }
    let history = data
        .asks()
        .history(call.runtime, call.session)
        .unwrap_or_default();
    let as_run = action_digest(call.action);
    let Some(mut ask) = position_of(&history, &decision.receipt) else {
        return Evidence::Unavailable;
    };
    if call.id.is_none() {
        // Identical calls without ids cannot be told apart, and the dialog of one that was refused
        // must not count.
        let is_alike = |earlier: &AskEvent| matches!(earlier, AskEvent::Ask { subjects, .. } if subjects.contains(&as_run));
        ask = history.iter().rposition(is_alike).unwrap_or(ask);
    }
    if has_dialog(&history[ask..], Some(&as_run)) {
        return Evidence::Found(Witness::Dialog);
    }
    // Gemini CLI shows no dialog for an edit that cannot apply. Such an edit changes nothing.
    let is_failed_edit =
        reported.outcome == Outcome::Failed && matches!(call.action, Action::Change { .. });
    if is_failed_edit
        || data
            .markers()
            .contains(Marker::LostDialog(call.runtime, call.session))
    {
        return Evidence::Unavailable;
    }
    match history[ask] {
        AskEvent::Ask {
            report: DialogReport::Due,
            ..
        } => Evidence::Missing,
        AskEvent::Ask {
            report: DialogReport::NotRegistered,
            ..
        } => Evidence::NotRegistered,
        _ => Evidence::Unavailable,
    }
}

/// Silence is a failure only from a client that was told to report its dialogs.
fn expected_report(pipeline: &Pipeline, event: &Event) -> DialogReport {
    match dialog_reports::find(&pipeline.locations, event) {
        DialogReports::Since(registered) => {
            // Only a client that reloads its settings in mid-session lets a hook refuse a change to
            // them.
            let reloads = capabilities(event.runtime).refuses_config_changes;
            let started = pipeline
                .locations
                .data
                .markers()
                .inserted_at(Marker::SessionStarted(event.runtime, &event.session));
            let has_older_settings =
                !reloads && started.is_some_and(|started| started < registered);
            if has_older_settings {
                DialogReport::Uncertain
            } else {
                DialogReport::Due
            }
        }
        DialogReports::NotRegistered => DialogReport::NotRegistered,
        // Copilot CLI runs a project's Claude Code hooks, and reports no dialog to them.
        DialogReports::Unknown if pipeline.entry != event.runtime => DialogReport::NotRegistered,
        DialogReports::Unknown => DialogReport::Due,
    }
}

fn position_of(history: &[AskEvent], wanted: &ReceiptId) -> Option<usize> {
    history
        .iter()
        .position(|event| matches!(event, AskEvent::Ask { receipt, .. } if receipt == wanted))
}

/// `events` start with the ask. Another hook may have rewritten the call, and the dialog then shows
/// it `as_run`.
fn has_dialog(events: &[AskEvent], as_run: Option<&String>) -> bool {
    let [AskEvent::Ask { subjects, .. }, later @ ..] = events else {
        return false;
    };
    later.iter().any(|event| match event {
        AskEvent::Dialog { subject } => subjects.contains(subject) || as_run == Some(subject),
        AskEvent::Ask { .. } => false,
    })
}

fn subject(dialog: &Dialog) -> String {
    match dialog {
        Dialog::Call(action) => action_digest(action),
        Dialog::Reason(text) => reason_subject(text),
        Dialog::Tool(name) => sha256_hex(format!("tool {name}").as_bytes()),
        Dialog::OtherThanShell => "other-than-shell".to_owned(),
    }
}

/// The first line, which is the same from each registration that answers.
fn reason_subject(reason: &str) -> String {
    sha256_hex(reason.lines().next().unwrap_or_default().as_bytes())
}
