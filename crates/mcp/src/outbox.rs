//! A queue in front of a pipe, so that a peer that stops reading stops nothing else.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use interlock_os::worker::locked;

/// Progress is noted after each piece.
const PIECE: usize = 64 << 10;
/// What may wait for a peer before the sender does.
const MAX_QUEUED: usize = 64 << 20;
/// What may wait before a sender that can be slowed down is.
const COMFORTABLE: usize = 1 << 20;
/// A peer that takes nothing for this long has stopped reading.
pub const STALLED: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    Queued,
    Closed,
    /// The queue is full, and the peer has stopped reading.
    Stalled,
}

#[derive(Clone)]
pub struct Outbox(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    filled: Condvar,
    drained: Condvar,
}

struct State {
    lines: VecDeque<Vec<u8>>,
    /// Including the line that is being written.
    bytes: usize,
    progress: Instant,
    is_closed: bool,
    is_paced: bool,
}

impl Outbox {
    /// `on_break` is called if the peer closes its end.
    pub fn new(
        pipe: impl Write + Send + 'static,
        on_break: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        let state = State {
            lines: VecDeque::new(),
            bytes: 0,
            progress: Instant::now(),
            is_closed: false,
            is_paced: true,
        };
        let outbox = Self(Arc::new(Shared {
            state: state.into(),
            filled: Condvar::new(),
            drained: Condvar::new(),
        }));
        let own = outbox.clone();
        std::thread::Builder::new().spawn(move || {
            if own.pump(pipe).is_err() {
                own.change(|state| {
                    (state.lines, state.bytes, state.is_closed) = (VecDeque::new(), 0, true)
                });
                on_break();
            }
        })?;
        Ok(outbox)
    }

    pub fn send(&self, line: Vec<u8>) -> Sent {
        let mut state = self.wait_until(MAX_QUEUED, STALLED);
        if state.is_closed {
            return Sent::Closed;
        }
        if state.bytes > MAX_QUEUED {
            return Sent::Stalled;
        }
        if state.bytes == 0 {
            state.progress = Instant::now();
        }
        state.bytes += line.len();
        state.lines.push_back(line);
        drop(state);
        self.0.filled.notify_one();
        Sent::Queued
    }

    pub fn say(&self, message: String) {
        self.send((message + "\n").into_bytes());
    }

    /// Waits for a slow peer, as a pipe would make the sender do.
    pub fn pace(&self) {
        drop(self.0.drained.wait_while(self.state(), |state| {
            state.is_paced && state.bytes > COMFORTABLE
        }));
    }

    pub fn stop_pacing(&self) {
        self.change(|state| state.is_paced = false);
    }

    /// The pipe closes once what is queued has been written.
    pub fn close(&self) {
        self.change(|state| state.is_closed = true);
    }

    /// Waits until all is written, or the peer has taken nothing for this long.
    pub fn flush(&self, patience: Duration) {
        drop(self.wait_until(0, patience));
    }

    fn wait_until(&self, most: usize, patience: Duration) -> MutexGuard<'_, State> {
        let mut state = self.state();
        while let Some(left) = patience.checked_sub(state.progress.elapsed())
            && state.bytes > most
        {
            state = self
                .0
                .drained
                .wait_timeout(state, left)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        state
    }

    fn pump(&self, mut pipe: impl Write) -> io::Result<()> {
        loop {
            let waited = self.0.filled.wait_while(self.state(), |state| {
                state.lines.is_empty() && !state.is_closed
            });
            let Some(line) = waited
                .unwrap_or_else(PoisonError::into_inner)
                .lines
                .pop_front()
            else {
                return Ok(());
            };
            for piece in line.chunks(PIECE) {
                pipe.write_all(piece).and_then(|()| pipe.flush())?;
                self.change(|state| {
                    (state.bytes, state.progress) = (state.bytes - piece.len(), Instant::now())
                });
            }
        }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.0.filled.notify_all();
        self.0.drained.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.0.state)
    }
}
