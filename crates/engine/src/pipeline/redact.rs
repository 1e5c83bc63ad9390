//! Keeps credentials in a tool's output from the model, as far as the agent allows. It has no say
//! in any verdict.

use interlock_agents::{Recourse, Revision, ToolOutput};
use interlock_core::policy::OutputSecrets;
use interlock_core::secrets::{Found, WITHHELD, mask_output};
use interlock_core::{Exposure, Handling, Mode};
use interlock_os::{abort_handler, worker};
use interlock_threats::mapping::MAX_VALUES;
use serde_json::Value;

use super::Response;
use super::request::Request;
use crate::exposures;
use crate::machine::Secrets;

/// Revises the output, and tells what it held. It fails open: the call has run, and its report is
/// still recorded.
pub fn redact(request: &Request, output: &ToolOutput, response: &mut Response) -> Option<Exposure> {
    if request.settings().output_secrets == OutputSecrets::Off {
        return None;
    }
    let Ok(masked) = worker::caught(|| mask(request, output.clone())) else {
        // Not the panic's own text, which may quote the output.
        response.warn("this output could not be checked for secrets");
        return None;
    };
    let (exposure, revision) = masked?;
    log::debug!(
        "the output holds {}: {}",
        exposure.titles(),
        exposure.handling
    );
    if revision.is_some() {
        request.pause_after(response);
    }
    response.revision = revision;
    Some(exposure)
}

/// None if the output holds no credential.
fn mask(request: &Request, mut output: ToolOutput) -> Option<(Exposure, Option<Revision>)> {
    let mut unmaskable = std::mem::take(&mut output.unmaskable);
    let texts = output.texts_mut();
    if texts.is_empty() {
        return None;
    }
    let secrets = Secrets::new(request.locations(), &request.workspace());
    let known = request.pipeline.caller.known_secrets(&secrets);
    let mask =
        |text: &mut String| mask_output(text, &known, &|secret| secrets.is_committed(secret));
    let found: Vec<Found> = texts.into_iter().flat_map(mask).collect();
    let exposed: Vec<Found> = unmaskable.iter_mut().flat_map(mask).collect();
    if found.is_empty() && exposed.is_empty() {
        return None;
    }

    let describe = |found: &[Found], handling| {
        Exposure::of(
            exposures::identify(found, request.locations(), &request.workspace()),
            handling,
        )
    };
    if found.is_empty() {
        return Some((describe(&exposed, Handling::Exposed), None));
    }
    let handling = match (request.settings().mode, output.recourse) {
        (Mode::Enforce, Recourse::Replace | Recourse::ReplaceInRepeat) => Handling::Masked,
        (Mode::Enforce, Recourse::Withhold) => Handling::Withheld,
        (Mode::Observe, _) | (_, Recourse::None) => Handling::Exposed,
    };
    let mut exposure = describe(&found, handling);
    let revision = match output.recourse {
        Recourse::ReplaceInRepeat => None,
        _ => exposures::note_for_model(&exposure).map(|note| Revision { output, note }),
    };
    // A receipt has room for one handling, and what the model saw matters most.
    if !exposed.is_empty() {
        exposure = describe(&exposed, Handling::Exposed);
    }
    Some((exposure, revision))
}

/// The response if memory runs out: an output that may hold a credential is withheld, where the
/// agent allows that.
pub fn withhold_unchecked(request: &Request, output: Option<&ToolOutput>) -> Response {
    let mut response = Response::out_of_memory(request.gate());
    let settings = request.settings();
    let is_masking =
        settings.mode == Mode::Enforce && settings.output_secrets != OutputSecrets::Off;
    if let Some(output) = output
        && is_masking
        && can_withhold(output)
    {
        let note = format!(
            "The call ran, but interlock withheld its output, which could not be checked: {}. \
             Ask for less output.",
            abort_handler::CAUSE
        );
        response.revision = Some(Revision {
            output: output.emptied(WITHHELD),
            note,
        });
    }
    response
}

fn can_withhold(output: &ToolOutput) -> bool {
    match output.recourse {
        // A replacement keeps the shape, and copying that of a great many values would itself
        // exhaust memory.
        Recourse::Replace => count_values(output.body()) <= MAX_VALUES,
        Recourse::Withhold => true,
        Recourse::ReplaceInRepeat | Recourse::None => false,
    }
}

fn count_values(value: &Value) -> usize {
    let nested = match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    };
    1 + nested
}
