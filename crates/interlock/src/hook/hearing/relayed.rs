//! The hook's part in the [relay](crate::relay): it has the session use one, and records what that has masked.

use std::collections::BTreeSet;

use interlock_agents::{Gate, ToolOutput};
use interlock_core::text::escape;
use interlock_core::{Entry, Event, ExposedSecret, Exposure, Handling, Outcome, Receipt, Reported};
use interlock_os::random;
use interlock_store::{Durability, Ledger};

use super::Hearing;
use crate::hook::ruling::Ruling;
use crate::relay;
use crate::relay::notes::Notes;

impl Hearing {
    pub(super) fn start_relay(&self, event: &Event, ruling: &mut Ruling) {
        if !ruling.gate.starts_relay() {
            return;
        }
        let Some(root) = self.roots().first() else { return };
        if let Err(error) = relay::offer(&self.hook.locations, &event.session, root) {
            let cause = escape(&error.to_string());
            ruling.warn(format_args!("secrets in the output of failing commands will not be masked: {cause}"));
        }
    }

    pub(super) fn end_relay(&self, gate: Gate, event: &Event) {
        self.take_relayed(gate, event, None);
        Notes::of(&self.hook.locations.data, &event.session).close();
    }

    /// Gives what the relay masked in this output. What it masked in any other is recorded here.
    pub(super) fn take_relayed(
        &self,
        gate: Gate,
        event: &Event,
        output: Option<&ToolOutput>,
    ) -> BTreeSet<ExposedSecret> {
        if !gate.starts_relay() {
            return BTreeSet::new();
        }
        let data = &self.hook.locations.data;
        let relayed = Notes::of(data, &event.session).take(&output.map(ToolOutput::texts).unwrap_or_default());
        if !relayed.background.is_empty() {
            let reported = Reported {
                secrets: Some(Exposure::of(relayed.background, Handling::Masked)),
                background: true,
                ..Reported::bare(event.runtime, event.session.clone(), Outcome::Ran)
            };
            let receipt = Receipt::new(random::receipt_id(), self.time, Entry::Outcome(reported.into()));
            // A ledger that cannot be written is reported with this event's own receipt.
            drop(Ledger::new(data).append(&receipt, Durability::Buffered));
        }
        relayed.own
    }
}
