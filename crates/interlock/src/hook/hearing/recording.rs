//! From a decision to the answer for this host, and to its receipt.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use interlock_agents::{NO_SESSION, reports_dialogs};
use interlock_core::mask::{hide_known, mask_id};
use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, Decided, Decision, Entry, Phase, Receipt, Verdict};

use super::Hearing;
use crate::hook::delivery::{Delivery, Recipient};
use crate::hook::ruling::Ruling;
use crate::hook::{client, truncate};
use crate::judge::Judgement;
use crate::policies::Policies;
use crate::{binary_path, probes};

impl Hearing {
    pub(super) fn rule(&self, policies: &Policies, action: Option<&Action>, decision: &Decision) -> Ruling {
        let mut ruling = Ruling::silent(self.gate());
        let settings = policies.policy.settings();
        let recipient = Recipient {
            hook: &self.hook,
            gate: ruling.gate,
            prompting: self.context.prompting,
            decoded: self.decoded(),
        };
        match recipient.deliver(action, decision, &settings) {
            Delivery::Now(reply) => ruling.reply = reply,
            Delivery::Deferred => ruling.is_deferred = true,
        }
        ruling.linger(&settings);
        for problem in &policies.problems {
            ruling.warn(problem);
        }
        ruling
    }

    /// Adds the receipt, which holds the answer as it now stands. The judgement must be free of known values.
    pub(super) fn recorded(
        &self,
        mut ruling: Ruling,
        action: Option<&Action>,
        judgement: Judgement,
        known: &KnownSecrets,
    ) -> Ruling {
        let Judgement { analysis, mut decision } = judgement;
        if let Some(waiting) = &mut ruling.waiting {
            let length = waiting.text.len();
            hide_known(&mut waiting.text, known);
            waiting.is_masked |= waiting.text.len() != length;
        }
        if !ruling.reply.verdict.is_pass() {
            ruling.reply.message += &format!("\nDetails: {} why {}", binary_path::command_name(), self.receipt);
        }
        let probe = action.is_some_and(|action| probes::consume(&self.hook.locations, ruling.gate.runtime(), action));
        if !probe {
            ruling.offer_approval(&self.approvals());
        }
        if ruling.reply.verdict == Verdict::Deny {
            decision.labels.clear();
        }
        let session = match self.input.get() {
            Some(Ok(decoded)) => Some(decoded.event.session.as_str()),
            Some(Err(bad)) => bad.session.as_deref(),
            None => None,
        };
        let event = self.event();
        let built_in = Policies::default();
        let policy = &self.policies.get().map_or(&built_in, Arc::as_ref).policy;
        let call = event.filter(|event| matches!(event.phase, Phase::Before(_)));
        let runtime = ruling.gate.runtime();
        let expects_dialog = ruling.reply.verdict == Verdict::Ask && reports_dialogs(runtime);
        let decided = Decided {
            runtime,
            session: session.unwrap_or(NO_SESSION).to_owned(),
            call_id: event.and_then(|event| event.call_id.clone()),
            tool: event.and_then(|event| event.tool.as_deref().map(mask_id)),
            project: self.project().map(storable),
            cwd: event.and_then(|event| event.cwd.as_deref().map(storable)),
            action: action.map(|action| truncate::action_without(known, action)),
            analysis: truncate::analysis(&analysis, &decision),
            decision,
            mode: policy.settings().mode,
            policy: policy.digest(),
            answer: ruling.answer(),
            client_version: if expects_dialog { client::version(runtime) } else { None },
            approval: ruling.approval.take(),
            probe,
            threats: ruling.threats.take(),
        };
        Ruling {
            receipt: Some(Receipt::new(self.receipt.clone(), self.time, Entry::Decision(decided.into()))),
            call_key: call.and_then(|event| self.caller.call_key(event, action)),
            ..ruling
        }
    }
}

/// JSON cannot hold a path that is not UTF-8, and such a name must not cost the receipt.
fn storable(path: &Path) -> PathBuf {
    path.to_string_lossy().as_ref().into()
}
