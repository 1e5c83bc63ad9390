//! Tells the MCP gateway that a client's hook has put a call to the person, so that they are not
//! asked twice.
//!
//! No hook is told of a refusal. But the client then does not make the call, and the agent can
//! reach a gateway by another way only by running something, which voids its session's tickets.

use interlock_core::text::sha256_hex;
use interlock_core::{Action, CallIdentity, Consent, Decision, EffectKind};
use interlock_store::{AskedIn, DataFolder, Ticket};
use serde_json::{Value, json};

use super::{Response, witness};
use crate::evaluate::MARKED_RULE;

/// Follows a hook's decision. A ticket that cannot be stored costs only a second question.
pub fn leave(data: &DataFolder, call: &CallIdentity<'_>, response: &Response) {
    let Some((_, decided)) = response.decided() else {
        return;
    };
    let runs = decided
        .analysis
        .effects
        .iter()
        .any(|it| matches!(it.kind, EffectKind::Run | EffectKind::Execute));
    if runs || matches!(call.action, Action::Shell { .. }) {
        data.tickets().remove_all_of(call.runtime, call.session);
    }
    withdraw(data, call);
    let Some([name, _]) = ticket_names(call.action) else {
        return;
    };
    let Some(consent) = response.consent() else {
        return;
    };
    let mut asked_in = None;
    if decided.approval.is_none() && call.runtime.is_hooked() {
        asked_in = Some(AskedIn {
            runtime: call.runtime,
            session: call.session.to_owned(),
        });
    }
    drop(data.tickets().add(
        &name,
        call.runtime,
        call.session,
        &Ticket::new(consent, asked_in),
    ));
}

/// The call is over, or is being decided afresh.
pub fn withdraw(data: &DataFolder, call: &CallIdentity<'_>) {
    if let Some([name, _]) = ticket_names(call.action) {
        data.tickets().remove(&name, call.runtime, call.session);
    }
}

/// Uses up a ticket that covers every objection.
pub fn take(data: &DataFolder, action: &Action, decision: &Decision) -> Option<Consent> {
    let is_good = |ticket: &Ticket| covers(&ticket.consent, decision) && is_witnessed(data, ticket);
    Some(
        data.tickets()
            .take(&ticket_names(action)?, is_good)?
            .consent,
    )
}

/// A server's own mark adds nothing to a call that the person has seen whole.
pub fn covers(consent: &Consent, decision: &Decision) -> bool {
    decision
        .objections()
        .all(|found| found.rule == MARKED_RULE || consent.rules.contains(&found.rule))
}

fn is_witnessed(data: &DataFolder, ticket: &Ticket) -> bool {
    let Some(AskedIn { runtime, session }) = &ticket.asked_in else {
        return true;
    };
    witness::was_shown(data, *runtime, session, &ticket.consent.approval.held)
}

/// With the server's name, and without it, as a hook that is not told the server has it. None for a
/// call that cannot reach a gateway.
///
/// The hook and the gateway share no session or id. Clients also respell names, and join the
/// server's and the tool's in ways that cannot be undone, so only their words are compared.
fn ticket_names(action: &Action) -> Option<[String; 2]> {
    let Action::Mcp {
        server,
        tool,
        arguments,
    } = action
    else {
        return None;
    };
    let mut arguments = match arguments {
        Value::Null => json!({}),
        _ if tool == "resources/read" => arguments["uri"].clone(),
        _ => arguments.clone(),
    };
    arguments.sort_all_objects();
    let digest = |name: &str| {
        let words: Vec<&str> = name
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty())
            .collect();
        sha256_hex(format!("{} {arguments}", words.join("_").to_lowercase()).as_bytes())
    };
    let server = server.as_deref().unwrap_or_default();
    Some([digest(&format!("{server} {tool}")), digest(tool)])
}
