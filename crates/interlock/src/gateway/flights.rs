//! The client's requests that have no answer yet.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use super::call::Call;
use super::pins::Edition;
use super::rpc::{Id, Key};
use crate::hook::Ruled;

/// A server need not answer a cancelled request, so the oldest must give way.
const MOST_CANCELLED: usize = 256;
/// Nor need a client answer a question.
const MOST_HELD: usize = 256;

/// A call, and what was decided about it.
pub struct Judged {
    pub call: Call,
    pub ruled: Ruled,
    /// The changed description that it was judged under, which a person's yes pins.
    pub unpinned: Option<Edition>,
}

/// What the server's answer will be.
pub enum Flight {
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

pub struct Flights {
    sent: HashMap<Key, (Id, Flight)>,
    /// Oldest first.
    held: VecDeque<(Key, Held)>,
    cancelled: VecDeque<Key>,
    /// Why the server will answer nothing more.
    pub failure: Option<String>,
    pub last_landing: Instant,
}

impl Flights {
    pub fn new() -> Self {
        let (sent, held, cancelled) = Default::default();
        Self { sent, held, cancelled, failure: None, last_landing: Instant::now() }
    }

    pub fn has(&self, key: &Key) -> bool {
        self.sent.contains_key(key) || self.held.iter().any(|(own, _)| own == key)
    }

    pub fn owes_answers(&self) -> bool {
        self.sent.len() > self.cancelled.len()
    }

    pub fn send(&mut self, id: Id, flight: Flight) {
        self.sent.insert(id.key.clone(), (id, flight));
    }

    pub fn land(&mut self, key: &Key) -> Option<(Id, Flight)> {
        let (id, flight) = self.sent.remove(key).or_else(|| self.sent.remove(&key.coerced()))?;
        self.cancelled.retain(|cancelled| *cancelled != id.key);
        self.last_landing = Instant::now();
        Some((id, flight))
    }

    /// Gives back the call that had to make room.
    #[must_use]
    pub fn hold(&mut self, key: Key, held: Held) -> Option<Held> {
        self.held.push_back((key, held));
        if self.held.len() > MOST_HELD { self.held.pop_front().map(|(_, held)| held) } else { None }
    }

    pub fn answered(&mut self, token: &str) -> Option<Held> {
        self.unhold(|(_, held)| held.token == token)
    }

    /// Gives the call back if it was held, and so unknown to the server.
    pub fn cancel(&mut self, key: &Key) -> Option<Held> {
        if self.sent.contains_key(key) && !self.cancelled.contains(key) {
            self.cancelled.push_back(key.clone());
        }
        if self.cancelled.len() > MOST_CANCELLED {
            self.cancelled.pop_front().and_then(|oldest| self.sent.remove(&oldest));
        }
        self.unhold(|(own, _)| own == key)
    }

    fn unhold(&mut self, fits: impl Fn(&(Key, Held)) -> bool) -> Option<Held> {
        self.held.remove(self.held.iter().position(fits)?).map(|(_, held)| held)
    }

    pub fn take_held(&mut self) -> Vec<Held> {
        self.held.drain(..).map(|(_, held)| held).collect()
    }

    /// The requests whose answers the client still waits for.
    pub fn take_sent(&mut self) -> Vec<(Id, Flight)> {
        let cancelled = std::mem::take(&mut self.cancelled);
        self.sent.drain().filter(|(key, _)| !cancelled.contains(key)).map(|(_, sent)| sent).collect()
    }
}
