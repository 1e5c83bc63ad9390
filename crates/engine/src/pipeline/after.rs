//! After a call: checks its output, and pairs its outcome with the decision.

use std::collections::BTreeSet;

use interlock_agents::{FailureRepeats, Recourse, ToolOutput, capabilities};
use interlock_core::text::escape;
use interlock_core::{
    Action, CallIdentity, Entry, Event, ExposedSecret, Exposure, Handling, Mode, Outcome, Receipt,
    Step,
};
use interlock_store::{Marker, Registrant};

use super::caller::{PairingSource, Recording};
use super::inspector::ThisMachine;
use super::request::Request;
use super::{
    Response, audit, confinement, consent, notify, outcomes, redact, relayed, showing, snapshot,
    threat_scan,
};
use crate::approval;
use crate::evaluate::{labels_of_outcome, remember_that_it_ran};

pub fn after_call(
    request: &Request,
    event: &Event,
    action: &Action,
    outcome: Outcome,
    output: Option<&ToolOutput>,
) -> Response {
    let call = CallIdentity::of(event, action);
    let mut session = request.open_session(event);
    let mut response = Response::silent(request.gate());

    // The output is checked at every showing, since the agent may heed any one of the answers.
    let to_be_repeated = await_repeat(request, &call, output);
    let output = to_be_repeated.as_ref().or(output);
    request
        .pipeline
        .prepare_for_abort(|| redact::withhold_unchecked(request, output));
    let mut exposure = None;
    let mut threats = None;
    if let Some(output) = output {
        exposure = redact::redact(request, output, &mut response);
        threats = threat_scan::scan(request, &call, outcome, output, &mut response);
    }

    // The outcome is recorded once.
    let has_findings = exposure.is_some() || threats.is_some();
    if request.context.recording == Recording::FindingsOnly && !has_findings {
        return response;
    }
    if is_repeat(request, &call, outcome, output)
        || !showing::mark_reported(&request.pipeline, event, &call)
    {
        return response;
    }
    if request.context.pairing == PairingSource::Disk {
        consent::withdraw(request.data(), &call);
    }
    let Some(mut reported) = outcomes::pair(request, &call, outcome) else {
        return response;
    };
    audit::check(request, &call, &mut reported, &mut response);
    snapshot::close(request, &reported, output, &mut response);
    reported.confinement =
        confinement::explain(request, event, action, outcome, output, &mut response);

    let has_run = matches!(outcome, Outcome::Ran | Outcome::Failed)
        && !capabilities(call.runtime).reports_skipped_as_run;
    if has_run && reported.contradiction.is_none() {
        session.change(|state| remember_that_it_ran(state, &call));
        stop_waiting(request, event, action);
        notify::forget(request, &call);
    }

    reported.secrets = with_relayed(exposure, relayed::take(request, event, output));
    reported.threats = threats;
    if let Some(exposure) = &reported.secrets {
        warn_if_exposed(request, exposure, &mut response);
    }
    for (label, what) in labels_of_outcome(&reported) {
        let step = Step {
            receipt: request.receipt.clone(),
            time: request.time,
            what,
        };
        session.label(label, &step);
    }
    response.receipt = Some(Receipt::new(
        request.receipt.clone(),
        request.time,
        Entry::Outcome(reported.into()),
    ));
    response
}

/// The failure's output, if this hook will be shown it again and can replace it then.
fn await_repeat(
    request: &Request,
    call: &CallIdentity<'_>,
    output: Option<&ToolOutput>,
) -> Option<ToolOutput> {
    let output = output.filter(|output| output.is_error())?;
    match request.gate().repeats_failures() {
        FailureRepeats::ToManagedHook if is_managed(request) => {
            let markers = request.data().markers();
            markers.insert(Marker::AwaitsRepeat(&call.key()));
        }
        FailureRepeats::When(is_repeated) => {
            let transcript = request.decoded()?.transcript.as_deref()?;
            let inspector = ThisMachine {
                home: &request.locations().home,
            };
            if !is_repeated(transcript, call.id?, &inspector) {
                return None;
            }
        }
        FailureRepeats::ToManagedHook | FailureRepeats::Never => return None,
    }
    let mut output = output.clone();
    output.recourse = Recourse::ReplaceInRepeat;
    Some(output)
}

/// Whether this shows a failure again that has been recorded already.
fn is_repeat(
    request: &Request,
    call: &CallIdentity<'_>,
    outcome: Outcome,
    output: Option<&ToolOutput>,
) -> bool {
    match request.gate().repeats_failures() {
        FailureRepeats::Never => false,
        FailureRepeats::When(_) => output.is_some_and(ToolOutput::is_repeat),
        FailureRepeats::ToManagedHook => {
            let markers = request.data().markers();
            outcome == Outcome::Ran
                && is_managed(request)
                && markers.remove(Marker::AwaitsRepeat(&call.key()))
        }
    }
}

fn is_managed(request: &Request) -> bool {
    request.pipeline.registrant == Registrant::Administrator
}

/// A call that has run, as after a yes at the agent's own prompt, waits no longer.
fn stop_waiting(request: &Request, event: &Event, action: &Action) {
    let approvals = request.data().approvals();
    if !approvals.is_anything_waiting() {
        return;
    }
    let digest = approval::digest(&request.call(event, action));
    // The marker spares every other call a look at all that is waiting.
    if request.data().markers().remove(Marker::Waiting(&digest)) {
        // What it fails to remove is only clutter.
        drop(approvals.dismiss(&digest));
    }
}

/// What the hook itself found says how the output was handled, since it came past the relay.
fn with_relayed(own: Option<Exposure>, mut relayed: BTreeSet<ExposedSecret>) -> Option<Exposure> {
    if relayed.is_empty() {
        return own;
    }
    let handling = own.as_ref().map_or(Handling::Masked, |own| own.handling);
    relayed.extend(own.into_iter().flat_map(|own| own.found));
    Some(Exposure::of(relayed, handling))
}

fn warn_if_exposed(request: &Request, exposure: &Exposure, response: &mut Response) {
    if exposure.handling == Handling::Exposed && request.settings().mode == Mode::Enforce {
        let found = escape(&exposure.which().unwrap_or_else(|| exposure.titles()));
        let id = &request.receipt;
        response.warn(format_args!(
            "the model saw {found} in output that cannot be masked (interlock why {id})"
        ));
    }
}
