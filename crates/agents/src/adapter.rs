//! What each agent's folder supplies.

use interlock_core::{Answer, Event, Runtime};

use crate::fields::{Fields, Malformed};
use crate::gate::{Point, Response};
use crate::health::Inspection;
use crate::install::{Footprint, Plan, Site};
use crate::output::OutputContract;
use crate::{Ambient, Capabilities, HeldCall, claude_code, codex, copilot, cursor, gemini, generic, opencode};

pub(crate) struct Adapter {
    pub capabilities: Capabilities,
    pub footprint: Footprint,
    /// The event that comes before every tool call.
    pub before_tool: &'static str,
    /// The other events at which the host waits for a verdict.
    pub other_gates: &'static [(&'static str, Point)],
    /// The event by which the host reports that it is showing a dialog.
    pub dialog_event: Option<&'static str>,
    /// For a host that can ask: whether it is known not to drop an ask about this call.
    pub keeps_ask: fn(&HeldCall<'_>) -> bool,
    /// Whether the model is told what a hook that refuses a call wrote to standard error.
    pub shows_stderr: bool,
    pub decode: fn(event: &str, &Fields<'_>, &Ambient) -> Result<Event, Malformed>,
    pub encode: fn(Point, &Response<'_>) -> Answer,
    pub output: OutputContract,
    pub plan: fn(&Site) -> Plan,
    /// Finds our registrations, and what keeps the host from running them.
    pub examine: fn(&mut Inspection<'_>),
}

impl Adapter {
    pub fn of(runtime: Runtime) -> &'static Self {
        match runtime {
            Runtime::ClaudeCode => &claude_code::ADAPTER,
            Runtime::Codex => &codex::ADAPTER,
            Runtime::Gemini => &gemini::ADAPTER,
            Runtime::Cursor => &cursor::ADAPTER,
            Runtime::Copilot => &copilot::ADAPTER,
            Runtime::Opencode => &opencode::ADAPTER,
            Runtime::Generic => &generic::ADAPTER,
            Runtime::Mcp => &generic::GATEWAY,
        }
    }

    pub fn point(&self, event: &str) -> Point {
        if event == self.before_tool {
            return Point::BeforeTool;
        }
        self.other_gates.iter().find(|(name, _)| *name == event).map_or(Point::Notice, |(_, point)| *point)
    }
}
