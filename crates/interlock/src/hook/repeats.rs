//! Cursor shows one call several times: through each registration that it loads, and again at a follow-up hook.
//! Each showing is judged, since any of them may be the only one, but the call is recorded once.

use interlock_core::{Action, Event, Runtime, Verdict};
use interlock_ledger::Sessions;
use interlock_runtimes::Gate;

pub struct Showing<'a> {
    sessions: &'a Sessions,
    event: &'a Event,
    /// Pairs a call with its follow-up, which has no id. None where there is no follow-up.
    pair: Option<String>,
    is_follow_up: bool,
    passed_before: bool,
}

impl<'a> Showing<'a> {
    pub fn new(sessions: &'a Sessions, gate: Gate, event: &'a Event, action: &Action) -> Self {
        let pair = match action {
            _ if event.runtime != Runtime::Cursor => None,
            Action::Shell { command, .. } => Some(format!("passed\n{}\n{command}", event.session)),
            Action::Mcp { tool, arguments, .. } => Some(format!("passed\n{}\n{tool} {arguments}", event.session)),
            _ => None,
        };
        let is_follow_up = gate.is_follow_up();
        let passed_before = is_follow_up && pair.as_ref().is_some_and(|pair| sessions.unsee(pair));
        Self { sessions, event, pair, is_follow_up, passed_before }
    }

    /// Whether this is the follow-up of a call that has been passed, recorded and counted.
    pub fn passed_before(&self) -> bool {
        self.passed_before
    }

    /// Leaves the call to its follow-up, which must not take it for an earlier one that passed.
    pub fn defer(&self) {
        if let Some(pair) = &self.pair {
            self.sessions.unsee(pair);
        }
    }

    /// Whether this showing, with this answer, is the one to record. A different answer is always news.
    pub fn claim(&self, answer: Verdict) -> bool {
        let Event { runtime, session, call_id, tool, .. } = self.event;
        if self.is_follow_up {
            return !(self.passed_before && answer.is_pass());
        }
        // An edit is shown as a read and then a write, under one id.
        let key = |id| format!("shown\n{session}\n{id}\n{}\n{answer}", tool.as_deref().unwrap_or_default());
        let is_first =
            *runtime != Runtime::Cursor || call_id.as_ref().is_none_or(|id| self.sessions.first_sight(&key(id)));
        if let Some(pair) = self.pair.as_ref().filter(|_| is_first && answer.is_pass()) {
            self.sessions.first_sight(pair);
        }
        is_first
    }
}
