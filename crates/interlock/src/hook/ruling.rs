//! What the hook is about to say and record.

use std::fmt::Display;
use std::time::Duration;

use interlock_core::{Answer, Receipt};
use interlock_runtimes::{Gate, Reply};

#[must_use]
pub struct Ruling {
    pub gate: Gate,
    pub reply: Reply,
    /// The call passes for now, and is decided at the host's follow-up hook.
    pub is_deferred: bool,
    pub receipt: Option<Receipt>,
    pub pause: Duration,
}

impl Ruling {
    /// No objection, and nothing to record.
    pub fn silent(gate: Gate) -> Self {
        Self { gate, reply: Reply::default(), is_deferred: false, receipt: None, pause: Duration::ZERO }
    }

    /// Tells the person something, whatever the verdict.
    pub fn warn(&mut self, text: impl Display) {
        let earlier = self.reply.warning.take().map(|earlier| earlier + "\n").unwrap_or_default();
        self.reply.warning = Some(format!("{earlier}interlock: {text}"));
    }

    pub fn answer(&self) -> Answer {
        self.gate.encode(&self.reply)
    }
}
