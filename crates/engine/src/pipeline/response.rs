//! What the pipeline makes of one event: the reply, any change to the tool's output, and the
//! receipt.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use interlock_agents::{Advice, Gate, Reply, Revision, ToolOutput};
use interlock_core::policy::Channel;
use interlock_core::{
    Answer, CallKey, Consent, Decided, Entry, Pairing, Reach, Reader, Receipt, ReceiptId,
    UsedApproval, Verdict,
};
use interlock_os::abort_handler;
use interlock_os::worker::Failure;
use serde_json::Value;

use super::delivery::Delivered;
use crate::evaluate::Evaluation;

#[must_use]
pub struct Response {
    pub gate: Gate,
    pub reply: Reply,
    /// Whom its message is written for.
    pub(super) reader: Reader,
    /// What the model is to get in place of the tool's output.
    pub revision: Option<Revision>,
    /// What the model is to get beside it, if there is no revision.
    pub advice: Option<Advice>,
    /// The texts in that advice.
    pub(super) notes: Vec<String>,
    /// What `interlock approve` knows this call by, if it waits for a person.
    pub approvable: Option<ReceiptId>,
    /// How a person is to be told of that.
    pub(super) notify: BTreeSet<Channel>,
    pub receipt: Option<Receipt>,
    /// Whether the receipt is in the ledger.
    pub is_recorded: bool,
    /// What the call's report will look for on disk.
    pub(super) call_key: Option<CallKey>,
    /// The panic or the deadline that cut the work short.
    pub failure: Option<Failure>,
    /// How long the process must stay alive once it has answered.
    pub pause: Duration,
}

/// What the model is to get of an output, for a caller that has no hooks.
pub struct Revised {
    /// None if the output stands, and only the note is added.
    pub output: Option<Value>,
    pub note: String,
}

impl Response {
    /// No objection, and nothing to record.
    pub fn silent(gate: Gate) -> Self {
        Self {
            gate,
            reply: Reply::default(),
            reader: Reader::Model,
            revision: None,
            advice: None,
            notes: Vec::new(),
            approvable: None,
            notify: BTreeSet::new(),
            receipt: None,
            is_recorded: false,
            call_key: None,
            failure: None,
            pause: Duration::ZERO,
        }
    }

    /// For a report that could not be read.
    pub fn unchecked(gate: Gate, cause: &str) -> Self {
        let mut response = Self::silent(gate);
        response.warn(format_args!(
            "this event was neither checked nor recorded: {cause}"
        ));
        response
    }

    /// For memory that runs out before the policy is known.
    pub fn out_of_memory(gate: Gate) -> Self {
        if !gate.can_block() {
            return Self::unchecked(gate, abort_handler::CAUSE);
        }
        let message = Evaluation::from(&abort_handler::failure())
            .decision
            .message(Verdict::Deny, Reader::Model);
        Self {
            reply: Reply {
                verdict: Verdict::Deny,
                message,
                warning: None,
            },
            ..Self::silent(gate)
        }
    }

    /// The warnings so far stay.
    pub(super) fn set_verdict(&mut self, delivered: Delivered) {
        self.reply.verdict = delivered.verdict;
        self.reply.message = delivered.message;
        self.reader = delivered.reader;
    }

    /// Tells the person something, whatever the verdict.
    pub(super) fn warn(&mut self, text: impl Display) {
        let earlier = self
            .reply
            .warning
            .take()
            .map(|earlier| earlier + "\n")
            .unwrap_or_default();
        self.reply.warning = Some(format!("{earlier}interlock: {text}"));
    }

    /// Adds a note to what the model gets of an output. False if this agent takes none.
    pub(super) fn tell_model(&mut self, output: &ToolOutput, note: &str) -> bool {
        if let Some(revision) = &mut self.revision {
            revision.note += &format!("\n{note}");
            return true;
        }
        self.notes.push(note.to_owned());
        self.advice = self.gate.advice(output, &self.notes.join("\n"));
        self.advice.is_some()
    }

    /// The bytes that receipts keep.
    pub fn answer(&self) -> Answer {
        self.gate.encode(&self.reply)
    }

    /// For the agent alone: a tool's output goes into no receipt.
    pub fn answer_with_output(&self) -> Answer {
        match (&self.revision, &self.advice) {
            (Some(revision), _) => self.gate.encode_revised(&self.reply, revision),
            (None, Some(advice)) => self.gate.encode_advised(&self.reply, advice),
            (None, None) => self.answer(),
        }
    }

    pub fn revised(&self) -> Option<Revised> {
        match &self.revision {
            Some(Revision { output, note }) => Some(Revised {
                output: Some(output.body().clone()),
                note: note.clone(),
            }),
            None => Some(Revised {
                output: None,
                note: self.advice.as_ref()?.note()?.to_owned(),
            }),
        }
    }

    /// None unless the receipt is a decision's.
    pub fn decided(&self) -> Option<(&ReceiptId, &Decided)> {
        let receipt = self.receipt.as_ref()?;
        match &receipt.entry {
            Entry::Decision(decided) => Some((&receipt.id, decided)),
            _ => None,
        }
    }

    /// What the call's outcome will name as its decision.
    pub fn pairing(&self) -> Option<Pairing> {
        let (receipt, decided) = self.decided()?;
        Some(Pairing {
            receipt: receipt.clone(),
            verdict: decided.decision.verdict,
            answer: decided.answer.verdict,
            probe: decided.probe,
        })
    }

    /// For a person: why the call is held, without what the model should do instead.
    pub fn objection(&self) -> String {
        let Some((_, decided)) = self.decided() else {
            return String::new();
        };
        decided.decision.message(self.reply.verdict, Reader::Person)
    }

    /// What the person has agreed to if the call goes on. None unless it was put to them, or passed
    /// by an approval.
    pub fn consent(&self) -> Option<Consent> {
        let (receipt, decided) = self.decided()?;
        let approval = match &decided.approval {
            Some(approval) => approval.clone(),
            None if decided.answer.verdict == Verdict::Ask => UsedApproval {
                receipt: receipt.clone(),
                held: receipt.clone(),
                reach: Reach::Once,
            },
            None => return None,
        };
        let rules = decided
            .decision
            .objections()
            .map(|found| found.rule.clone())
            .collect();
        Some(Consent { approval, rules })
    }
}
