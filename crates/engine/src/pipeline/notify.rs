//! Starts the process that tells a person of an ask. The answer does not wait for it.

use std::process::Command;

use interlock_core::{CallIdentity, Verdict};
use interlock_os::processes;
use interlock_store::Marker;

use super::request::Request;
use super::{Pipeline, Response};

/// A call that the agent repeats is told of once.
pub fn choose_channels(request: &Request, call: &CallIdentity<'_>, response: &mut Response) {
    let is_held = response.decided().is_some_and(|(_, decided)| {
        decided.decision.verdict == Verdict::Ask
            && !decided.answer.verdict.is_pass()
            && !decided.probe
    });
    if !is_held {
        return;
    }
    let channels = request.settings().notify;
    if !channels.is_empty()
        && request
            .data()
            .markers()
            .insert(Marker::Notified(&call.content_key()))
    {
        response.notify = channels;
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
