//! Cursor shows one call several times: through each registration that it loads, and again at a follow-up hook.
//! Copilot shows it through its own registrations and a project's for Claude Code.
//! Each showing is judged, since any of them may be the only one, but the call is recorded once.

use interlock_agents::Gate;
use interlock_core::{Action, Event, ReceiptId, Runtime, Verdict};
use interlock_store::Sessions;

use crate::approval::{Claimant, FollowUp};

pub struct Showing<'a> {
    sessions: &'a Sessions,
    event: &'a Event,
    action: &'a Action,
    /// Pairs a call with its follow-up, which has no id. None where there is no follow-up.
    pair: Option<String>,
    /// What the other registration knows this call by, where an administrator's lies beside a person's.
    twin: Option<String>,
    is_follow_up: bool,
    passed_before: bool,
}

impl<'a> Showing<'a> {
    pub fn new(sessions: &'a Sessions, gate: Gate, event: &'a Event, action: &'a Action, twin: Option<String>) -> Self {
        let pair = match action {
            _ if event.runtime != Runtime::Cursor => None,
            Action::Shell { command, .. } => Some(format!("passed\n{}\n{command}", event.session)),
            Action::Mcp { tool, arguments, .. } => Some(format!("passed\n{}\n{tool} {arguments}", event.session)),
            _ => None,
        };
        let is_follow_up = gate.is_follow_up();
        let mut showing = Self { sessions, event, action, pair, twin, is_follow_up, passed_before: false };
        showing.passed_before = match &showing.pair {
            Some(pair) if is_follow_up => sessions.remove_marker(pair),
            _ => showing.key(Verdict::Pass).is_some_and(|key| sessions.contains_marker(&key)),
        };
        showing
    }

    /// Whether another showing of this call has been passed, recorded and counted.
    pub fn passed_before(&self) -> bool {
        self.passed_before
    }

    pub fn has_twin(&self) -> bool {
        self.twin.is_some()
    }

    /// So that all the showings of one call use one approval.
    pub fn claimant(&self, receipt: &ReceiptId) -> Claimant<'_> {
        let follow_up = match self.pair.as_deref() {
            Some(pair) if !self.is_follow_up => FollowUp::ToCome(pair),
            Some(pair) if self.passed_before => FollowUp::Now(pair),
            _ => FollowUp::None,
        };
        let identity = self.key(Verdict::Pass).unwrap_or_else(|| receipt.to_string());
        Claimant { runtime: self.event.runtime, session: &self.event.session, identity, follow_up }
    }

    /// Leaves the call to its follow-up, which must not take it for an earlier one that passed.
    pub fn defer(&self) {
        if let Some(pair) = &self.pair {
            self.sessions.remove_marker(pair);
        }
    }

    /// Whether this showing, with this answer, is the one to record. A different answer is always news.
    pub fn claim(&self, answer: Verdict) -> bool {
        if self.is_follow_up {
            return !(self.passed_before && answer.is_pass());
        }
        let is_first = self.key(answer).is_none_or(|key| self.sessions.insert_marker(&key));
        if let Some(pair) = self.pair.as_ref().filter(|_| is_first && answer.is_pass()) {
            self.sessions.insert_marker(pair);
        }
        is_first
    }

    /// It holds the action, since an edit is shown as a read and then a write under one id.
    fn key(&self, answer: Verdict) -> Option<String> {
        let id = match self.event.runtime {
            Runtime::Cursor => self.event.call_id.clone()?,
            _ => self.twin.clone().or_else(|| Some(self.event.fired_at?.to_string()))?,
        };
        Some(format!("shown\n{}\n{id}\n{answer}\n{}", self.event.session, self.action))
    }
}
