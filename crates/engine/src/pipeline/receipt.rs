//! Makes the receipt of a decision, and stores the receipt of any event.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_agents::{NO_SESSION, reports_dialogs};
use interlock_core::mask::mask_id;
use interlock_core::secrets::KnownSecrets;
use interlock_core::text::{escape, shorten};
use interlock_core::{
    Action, CallIdentity, CallKey, Decided, Entry, Pairing, Phase, Receipt, Verdict,
};
use interlock_os::worker::run_with_deadline;
use interlock_store::{DataFolder, Durability, Marker, OpenCall};

use super::apply_approvals::StoredApproval;
use super::caller::PairingSource;
use super::request::Request;
use super::{GRACE, Response, client, next_steps, truncate};
use crate::evaluate::Evaluation;
use crate::{masked_policy, probes};

const MAX_NAME_LENGTH: usize = 100;

pub struct DecidedCall<'a> {
    /// None if it could not be read.
    pub action: Option<&'a Action>,
    pub evaluation: Evaluation,
    /// The values to keep out of the receipt.
    pub secrets: Arc<KnownSecrets>,
}

/// Ends the message with the commands that lead to the receipt, and adds the receipt, which holds
/// that message.
pub fn add_decision(
    request: &Request,
    call: DecidedCall<'_>,
    approval: StoredApproval,
    response: &mut Response,
) {
    let DecidedCall {
        action,
        evaluation,
        secrets,
    } = call;
    let verdict = response.reply.verdict;
    let mut used_approval = None;
    match approval {
        StoredApproval::None => {}
        StoredApproval::Used(approval) => used_approval = Some(approval),
        StoredApproval::Waiting(id) => response.approvable = Some(id),
    }
    let stored_action = action.map(|action| truncate::action_without(&secrets, action));
    next_steps::add(
        request,
        &request.receipt,
        stored_action.as_ref(),
        &evaluation,
        response,
    );

    let runtime = response.gate.runtime();
    let event = request.event();
    let policy = &request.policies().policy;
    let settings = policy.settings();
    let mode = settings.mode;
    let threats = evaluation.threat_record(mode, verdict);
    let Evaluation {
        analysis,
        mut decision,
        coverage,
        granting,
        ..
    } = evaluation;
    if verdict == Verdict::Deny {
        decision.labels.clear();
    }
    let expects_dialog = verdict == Verdict::Ask && reports_dialogs(runtime);
    let named = request.decoded().map(|decoded| &decoded.client);
    let mut client_version = named.and_then(|client| name(client.version.as_deref()));
    if client_version.is_none() && expects_dialog {
        client_version = client::version(runtime);
    }
    let decided = Decided {
        runtime,
        session: request.session_id().unwrap_or(NO_SESSION).to_owned(),
        call_id: event.and_then(|event| event.call_id.clone()),
        tool: event.and_then(|event| event.tool.as_deref().map(mask_id)),
        project: request.project().map(storable),
        cwd: event.and_then(|event| event.cwd.as_deref().map(storable)),
        folders: request
            .added_folders()
            .iter()
            .map(|it| storable(it))
            .collect(),
        action: stored_action,
        analysis: truncate::analysis(&analysis, &decision),
        decision,
        mode,
        policy: policy.digest(),
        answer: response.answer(),
        model: named.and_then(|client| name(client.model.as_deref())),
        client_version,
        approval: used_approval,
        queued: settings.unattended && response.approvable.is_some(),
        probe: action.is_some_and(|action| probes::consume(request.data(), runtime, action)),
        threats,
        snapshot: coverage,
        confined: granting.map(|granting| granting.record),
    };
    response.receipt = Some(Receipt::new(
        request.receipt.clone(),
        request.time,
        Entry::Decision(decided.into()),
    ));
    response.call_key = call_key(request, action);
}

/// So that an audit can show the policy that the receipt names.
pub fn archive_policy(request: &Request, response: &Response, secrets: &KnownSecrets) {
    if let Some((_, decided)) = response.decided() {
        let policy = &request.policies().policy;
        masked_policy::archive(policy, &decided.policy, request.locations(), secrets);
    }
}

/// None for an event that no report follows. Without the action, only an id will do: reading it may
/// be what failed.
fn call_key(request: &Request, read_action: Option<&Action>) -> Option<CallKey> {
    let event = request.event()?;
    let (Phase::Before(action), PairingSource::Disk) = (&event.phase, &request.context.pairing)
    else {
        return None;
    };
    let call = CallIdentity::of(event, action);
    if read_action.is_some() {
        Some(call.key())
    } else {
        call.id_key()
    }
}

fn name(given: Option<&str>) -> Option<String> {
    let given = given.filter(|given| !given.is_empty())?;
    Some(shorten(&mask_id(given), MAX_NAME_LENGTH))
}

/// JSON cannot hold a path that is not UTF-8, and such a name must not cost the receipt.
fn storable(path: &Path) -> PathBuf {
    path.to_string_lossy().as_ref().into()
}

/// Appends the response's receipt, if it has one. A failure becomes a warning, and changes no
/// verdict.
pub fn store(data: &DataFolder, response: &mut Response) {
    log::debug!("the answer is {}", response.reply.verdict);
    let Some(receipt) = &response.receipt else {
        return;
    };
    let open_call = response.call_key.clone().zip(response.pairing());
    let stored = if response.reply.verdict.is_pass() && receipt.contradiction().is_none() {
        append(data, receipt, open_call, Durability::Buffered)
    } else {
        // A disk that hangs must not hold a refusal back until the agent gives up and runs the
        // tool.
        let data = data.clone();
        let receipt = receipt.clone();
        run_with_deadline(GRACE, move || {
            append(&data, &receipt, open_call, Durability::Synced)
        })
        .unwrap_or_else(|failure| Err(not_recorded(&failure.cause)))
    };
    match stored {
        Ok(()) => response.is_recorded = true,
        Err(cause) => response.warn(escape(&cause)),
    }
}

fn append(
    data: &DataFolder,
    receipt: &Receipt,
    open_call: Option<(CallKey, Pairing)>,
    durability: Durability,
) -> Result<(), String> {
    let appended = data.ledger().append(receipt, durability);
    // Even with no receipt there was a decision, and the call's report must not say otherwise.
    let mut opened = Ok(());
    if let Some((key, decision)) = open_call {
        opened = data.calls().add(
            &key,
            OpenCall {
                time: receipt.time,
                decision,
            },
        );
        if opened.is_err() {
            data.markers().insert(Marker::Unpairable(&key));
        }
    }
    appended.map_err(|error| not_recorded(&error.to_string()))?;
    log::debug!("the receipt {} is stored", receipt.id);
    opened.map_err(|error| format!("this call's outcome will not be paired with it: {error}"))
}

fn not_recorded(cause: &str) -> String {
    format!("this call was not recorded: {cause}")
}
