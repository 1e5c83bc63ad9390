//! What the hook is about to say and record.

use std::fmt::Display;
use std::time::Duration;

use interlock_agents::{Advice, Gate, Reply, Revision, capabilities};
use interlock_core::policy::Settings;
use interlock_core::text::escape;
use interlock_core::{Answer, Decision, Fault, Receipt, ReceiptId, Threats, UsedApproval, Verdict};
use interlock_os::abort_handler;
use interlock_store::{Approvals, StoreError, Waiting};

use crate::binary_path;

pub fn how_to_approve() -> String {
    let interlock = binary_path::command_name();
    format!("For the same call to pass, ask the user to run, in a terminal of their own: {interlock} approve")
}

#[must_use]
pub struct Ruling {
    pub gate: Gate,
    pub reply: Reply,
    /// The call passes for now, and is decided at the host's follow-up hook.
    pub is_deferred: bool,
    /// The approval that turned an ask into this pass.
    pub approval: Option<UsedApproval>,
    /// The call is held, and a person may approve it.
    pub waiting: Option<Waiting>,
    /// What `interlock approve` knows this call by, once it is stored as waiting.
    pub approvable: Option<ReceiptId>,
    pub receipt: Option<Receipt>,
    /// What the report of this call will be known by.
    pub call_key: Option<String>,
    /// What the model is to get in place of the tool's output.
    pub revision: Option<Revision>,
    /// What the model is to get beside it, if there is no revision.
    pub advice: Option<Advice>,
    /// What threat rules found in the call.
    pub threats: Option<Threats>,
    pub pause: Duration,
}

impl Ruling {
    /// No objection, and nothing to record.
    pub fn silent(gate: Gate) -> Self {
        Self {
            gate,
            reply: Reply::default(),
            is_deferred: false,
            approval: None,
            waiting: None,
            approvable: None,
            receipt: None,
            call_key: None,
            revision: None,
            advice: None,
            threats: None,
            pause: Duration::ZERO,
        }
    }

    /// For memory that runs out before the policy is known.
    pub fn out_of_memory(gate: Gate) -> Self {
        let mut ruling = Self::silent(gate);
        if gate.can_block() {
            let message = Decision::default().with_fault(Fault::Panic, abort_handler::CAUSE).message(Verdict::Deny);
            ruling.reply = Reply { verdict: Verdict::Deny, message, warning: None };
        } else {
            ruling.warn_unchecked(abort_handler::CAUSE);
        }
        ruling
    }

    pub fn warn_unchecked(&mut self, cause: &str) {
        self.warn(format_args!("this event was neither checked nor recorded: {cause}"));
    }

    /// Tells the person something, whatever the verdict.
    pub fn warn(&mut self, text: impl Display) {
        let earlier = self.reply.warning.take().map(|earlier| earlier + "\n").unwrap_or_default();
        self.reply.warning = Some(format!("{earlier}interlock: {text}"));
    }

    /// Keeps the process alive after its answer, for a host that would otherwise lose it.
    pub fn linger(&mut self, settings: &Settings) {
        if capabilities(self.gate.runtime()).loses_fast_answers {
            self.pause = Duration::from_millis(settings.cursor_pause_ms.into());
        }
    }

    /// An approval makes this a pass, which is silence: the host's own prompts still apply.
    pub fn weigh(&mut self, consumed: Result<Option<UsedApproval>, StoreError>, waiting: impl FnOnce() -> Waiting) {
        self.approval = consumed.unwrap_or_else(|error| {
            self.warn(format_args!("approvals cannot be used: {}", escape(&error.to_string())));
            None
        });
        match self.approval.take() {
            Some(approval) => self.lift(approval),
            None => self.waiting = Some(waiting()),
        }
    }

    pub fn lift(&mut self, approval: UsedApproval) {
        self.approval = Some(approval);
        self.reply = Reply { warning: self.reply.warning.take(), ..Reply::default() };
        self.is_deferred = false;
    }

    /// Stores a held call, and ends the message with the command that approves it.
    pub fn offer_approval(&mut self, approvals: &Approvals) {
        let Some(waiting) = self.waiting.take() else { return };
        match approvals.hold(&waiting) {
            Ok(()) => {
                self.reply.message += &format!("\n{} {}", how_to_approve(), waiting.held);
                self.approvable = Some(waiting.held);
            }
            Err(error) => self.warn(format_args!("this call cannot be approved: {}", escape(&error.to_string()))),
        }
    }

    /// For the host alone: a tool's output goes into no receipt.
    pub fn answer_with_output(&self) -> Answer {
        match (&self.revision, &self.advice) {
            (Some(revision), _) => self.gate.encode_revised(&self.reply, revision),
            (None, Some(advice)) => self.gate.encode_advised(&self.reply, advice),
            (None, None) => self.answer(),
        }
    }

    pub fn answer(&self) -> Answer {
        self.gate.encode(&self.reply)
    }
}
