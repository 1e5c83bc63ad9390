//! Starts the process that tells a person of an ask. The answer does not wait for it.

use std::process::Command;

use interlock_core::{CallIdentity, Verdict};
use interlock_os::processes;
use interlock_store::Marker;

use super::request::Request;
use super::{Pipeline, Response};

/// A refused call that the agent repeats is told of once. Each dialog is, since it stalls the agent.
pub fn choose_channels(request: &Request, call: &CallIdentity<'_>, response: &mut Response) {
    let Some((_, decided)) = response.decided() else {
        return;
    };
    let answer = decided.answer.verdict;
    if decided.decision.verdict != Verdict::Ask || answer.is_pass() || decided.probe {
        return;
    }
    let channels = request.settings().notify;
    let markers = request.data().markers();
    let is_new = || markers.insert(Marker::Notified(&call.content_key()));
    if !channels.is_empty() && (answer == Verdict::Ask || is_new()) {
        response.notify = channels;
    }
}

/// After a call has run, the next ask about it is news again.
pub fn forget(request: &Request, call: &CallIdentity<'_>) {
    if !request.settings().notify.is_empty() {
        let markers = request.data().markers();
        markers.remove(Marker::Notified(&call.content_key()));
    }
}

/// Once the receipt is stored, which is where the notifier reads of the call.
pub fn start(pipeline: &Pipeline, response: &Response) {
    let (Some(notifier), Some((id, _))) = (pipeline.notifier, response.decided()) else {
        return;
    };
    if response.notify.is_empty() || !response.is_recorded {
        return;
    }
    let locations = &pipeline.locations;
    let started = notifier().and_then(|program| {
        let mut command = Command::new(program);
        command.args(["notify", id.as_str()]);
        command.args(response.notify.iter().map(ToString::to_string));
        command.arg("--home").arg(&locations.home);
        command.arg("--config-dir").arg(&locations.config);
        command.arg("--data-dir").arg(locations.data.path());
        processes::start_in_background(command.current_dir(&locations.home))
    });
    if let Err(error) = started {
        log::debug!("the notifier did not start: {error}");
    }
}
