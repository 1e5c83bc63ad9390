//! What each agent's folder supplies. Everything else in this crate reaches an agent through its
//! [`Adapter`].

use interlock_core::{Answer, Event, Runtime};

use crate::fields::{Fields, Malformed};
use crate::gate::{FittedReply, Point};
use crate::health::Inspection;
use crate::install::{Plan, Site, WindowsLaunch};
use crate::output::OutputContract;
use crate::shell::ShellContract;
use crate::{
    Ambient, Capabilities, ChangedSettings, HeldCall, Inspector, claude_code, cline, codex,
    copilot, cursor, gemini, generic, opencode, pi, qwen, transcript,
};

type Normalise = fn(&mut Fields<'_>) -> Option<&'static str>;

pub(crate) struct Adapter {
    pub capabilities: Capabilities,
    /// The event that comes before every tool call.
    pub before_tool: &'static str,
    /// The other events at which the agent waits for a verdict.
    pub other_gates: &'static [(&'static str, Point)],
    /// The event by which the agent reports that it is showing a dialog.
    pub dialog_event: Option<&'static str>,
    /// For an agent that can ask only when it is interactive: whether this client is.
    pub is_interactive: fn(&dyn Inspector) -> bool,
    /// For an agent that can ask: whether it is known not to drop an ask about this call.
    pub keeps_ask: fn(&HeldCall<'_>) -> bool,
    /// Whether the model is told what a hook that refuses a call wrote to standard error.
    pub shows_stderr: bool,
    /// Whether the agent expands `$NAME` in a hook's command before the shell sees any quotes.
    pub expands_variables: bool,
    pub windows_launch: WindowsLaunch,
    /// Whether this agent sent a payload that came through the registration of `entry`, which may
    /// be another's.
    pub claims: fn(entry: Runtime, &Fields<'_>) -> bool,
    /// Gives a payload the keys that other agents use. For a payload that names no event, it tells
    /// which it is.
    pub normalise: Option<Normalise>,
    pub decode: fn(event: &str, &Fields<'_>, &Ambient) -> Result<Event, Malformed>,
    pub encode: fn(Point, &FittedReply<'_>) -> Answer,
    pub output: OutputContract,
    /// None if its commands cannot be confined.
    pub shell: Option<&'static ShellContract>,
    /// For an agent that reloads settings in a run: why loading this file would switch our hook
    /// off, if it would.
    pub switches_hook_off: Option<fn(&ChangedSettings<'_>) -> Option<String>>,
    /// None if `replay` cannot read its transcripts.
    pub transcripts: Option<&'static transcript::Format>,
    pub plan: fn(&Site) -> Plan,
    /// Finds our registrations, and what keeps the agent from running them.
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
            Runtime::Pi => &pi::ADAPTER,
            Runtime::Qwen => &qwen::ADAPTER,
            Runtime::Cline => &cline::ADAPTER,
            Runtime::Generic => &generic::ADAPTER,
            Runtime::Mcp => &generic::GATEWAY,
        }
    }

    pub fn point(&self, event: &str) -> Point {
        if event == self.before_tool {
            return Point::BeforeTool;
        }
        self.other_gates
            .iter()
            .find(|(name, _)| *name == event)
            .map_or(Point::Notice, |(_, point)| *point)
    }
}
