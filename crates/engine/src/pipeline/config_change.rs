//! A settings file that changed during a run, which the agent will load unless the hook refuses.

use std::path::Path;
use std::sync::Arc;

use interlock_agents::ChangedSettings;
use interlock_core::facts::{Facts, Route};
use interlock_core::{
    Action, Analysis, Effect, EffectKind, Event, FileChange, Operation, Runtime, Target,
};
use interlock_os::read;
use interlock_store::Locations;

use super::Response;
use super::apply_approvals::StoredApproval;
use super::receipt::{self, DecidedCall};
use super::request::Request;
use crate::evaluate::{Evaluation, apply_rules};
use crate::registrations::registered_in;

const MAX_SETTINGS_BYTES: u64 = 16 << 20;

pub fn respond(request: &Request, event: &Event, file: &Path) -> Response {
    let Some(effect) = effect_of(request.locations(), event.runtime, file) else {
        return Response::silent(request.gate());
    };
    request.open_session(event);
    let analysis = Analysis {
        effects: vec![effect],
        ..Analysis::default()
    };
    let change = FileChange::new(Operation::Edit, file.to_string_lossy().into_owned(), None);
    let action = Action::Change {
        changes: vec![change],
    };
    // The file has changed already, so there is no call to analyse.
    let call = request.call(event, &action);
    let decision = apply_rules(
        &call,
        &analysis,
        request.policies(),
        &request.locations().home,
    );
    let evaluation = Evaluation {
        analysis,
        decision,
        ..Evaluation::default()
    };

    let mut response = request.final_response(&evaluation);
    let decided = DecidedCall {
        action: Some(&action),
        evaluation,
        secrets: Arc::default(),
    };
    receipt::add_decision(request, decided, StoredApproval::None, &mut response);
    response
}

/// The effect of loading the file, if that would switch our hook off. No other change is our
/// business.
fn effect_of(locations: &Locations, runtime: Runtime, file: &Path) -> Option<Effect> {
    let text = match read::read_whole(file, MAX_SETTINGS_BYTES) {
        Ok(bytes) => bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        // What cannot be read registers nothing.
        Err(_) => Some("{}".to_owned()),
    };
    let mut managed = runtime.profile().settings.managed_folders();
    let changed = ChangedSettings {
        text: text.as_deref(),
        is_managed: managed.any(|folder| file.starts_with(folder)),
        held_our_hook: registered_in(locations, file),
    };
    let why = changed.switches_hook_off(runtime)?;
    let target = Target::Exact(format!("{why} ({})", locations.short(file)));
    Some(Effect::new(
        EffectKind::Bypass,
        target,
        Facts::NONE.route(Route::HooksOff),
    ))
}
