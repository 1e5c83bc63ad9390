//! The client's requests that have no answer yet.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use interlock_engine::pipeline::Response;
use interlock_store::ToolDigest;

use crate::call::McpCall;
use crate::rpc::{Id, Key};

/// A server need not answer a cancelled request, so the oldest must give way.
const MAX_CANCELLED: usize = 256;
/// Nor need a client answer a question.
const MAX_HELD: usize = 256;

/// A call, and what was decided about it.
pub struct Judged {
    pub call: McpCall,
    pub response: Response,
    /// The changed description that it was judged under, which a person's yes pins.
    pub unpinned: Option<ToolDigest>,
}

/// What the server's answer will be.
pub enum PendingRequest {
    Call(Box<Judged>),
    ToolList,
    /// A request with this method.
    Other(String),
}

/// A call whose question is with the client.
pub struct Held {
    pub token: String,
    pub request: Vec<u8>,
    pub judged: Box<Judged>,
}

pub struct PendingRequests {
    sent: HashMap<Key, (Id, PendingRequest)>,
    /// Oldest first.
    held: VecDeque<(Key, Held)>,
    cancelled: VecDeque<Key>,
    /// Why the server will answer nothing more.
    pub failure: Option<String>,
    pub last_completed: Instant,
}

impl PendingRequests {
    pub fn new() -> Self {
        let (sent, held, cancelled) = Default::default();
        Self {
            sent,
            held,
            cancelled,
            failure: None,
            last_completed: Instant::now(),
        }
    }

    pub fn has(&self, key: &Key) -> bool {
        self.sent.contains_key(key) || self.held.iter().any(|(own, _)| own == key)
    }

    pub fn owes_answers(&self) -> bool {
        self.sent.len() > self.cancelled.len()
    }

    pub fn send(&mut self, id: Id, request: PendingRequest) {
        self.sent.insert(id.key.clone(), (id, request));
    }

    pub fn complete(&mut self, key: &Key) -> Option<(Id, PendingRequest)> {
        let (id, request) = self
            .sent
            .remove(key)
            .or_else(|| self.sent.remove(&key.coerced()))?;
        self.cancelled.retain(|cancelled| *cancelled != id.key);
        self.last_completed = Instant::now();
        Some((id, request))
    }

    /// Gives back the call that had to make room.
    #[must_use]
    pub fn hold(&mut self, key: Key, held: Held) -> Option<Held> {
        self.held.push_back((key, held));
        if self.held.len() > MAX_HELD {
            self.held.pop_front().map(|(_, held)| held)
        } else {
            None
        }
    }

    pub fn answered(&mut self, token: &str) -> Option<Held> {
        self.unhold(|(_, held)| held.token == token)
    }

    /// Gives the call back if it was held, and so unknown to the server.
    pub fn cancel(&mut self, key: &Key) -> Option<Held> {
        if self.sent.contains_key(key) && !self.cancelled.contains(key) {
            self.cancelled.push_back(key.clone());
        }
        if self.cancelled.len() > MAX_CANCELLED {
            self.cancelled
                .pop_front()
                .and_then(|oldest| self.sent.remove(&oldest));
        }
        self.unhold(|(own, _)| own == key)
    }

    fn unhold(&mut self, fits: impl Fn(&(Key, Held)) -> bool) -> Option<Held> {
        self.held
            .remove(self.held.iter().position(fits)?)
            .map(|(_, held)| held)
    }

    pub fn take_held(&mut self) -> Vec<Held> {
        self.held.drain(..).map(|(_, held)| held).collect()
    }

    /// The requests whose answers the client still waits for.
    pub fn take_sent(&mut self) -> Vec<(Id, PendingRequest)> {
        let cancelled = std::mem::take(&mut self.cancelled);
        self.sent
            .drain()
            .filter(|(key, _)| !cancelled.contains(key))
            .map(|(_, sent)| sent)
            .collect()
    }
}
