//! What a runtime can do, as data.

use interlock_core::Runtime;
use serde::Serialize;

use crate::adapter::Adapter;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Capabilities {
    /// The product's name, for people.
    pub title: &'static str,
    /// The version on which all this was observed. None: it is known from documentation and
    /// reports.
    pub observed_on: Option<&'static str>,
    pub ask: AskSupport,
    pub fail_closed: FailClosed,
    pub output: OutputControl,
    /// Whether a call has one id before and after it runs.
    pub call_ids: bool,
    /// Whether a hook can refuse settings that change during a session.
    pub refuses_config_changes: bool,
    /// Whether the agent reports a call that the person skipped in the same way as one that ran.
    pub reports_skipped_as_run: bool,
    /// Whether the agent skips a hook until a person trusts it, and again when its command changes.
    pub needs_trust: bool,
    /// Whether the agent can miss the answer of a hook that exits at once.
    pub loses_fast_answers: bool,
    /// What an agent can do there without the hook being asked.
    pub blind_spots: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AskSupport {
    /// A prompt, or a refusal when nobody is there, for the calls whose asks the client keeps.
    Always,
    /// A headless client hangs on an ask.
    WhenInteractive,
    /// Only at a second hook for shell and MCP calls, and only in some run modes.
    OptInAtFollowUp,
    Never,
}

/// Which failures of the hook itself stop the call, as interlock registers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailClosed {
    Always,
    ExceptOnTimeout,
}

/// What a hook can do about a tool's output once the tool has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OutputControl {
    ReplaceOnSuccess,
    Withhold,
    ReplaceMcpOnly,
}

pub fn capabilities(runtime: Runtime) -> &'static Capabilities {
    &Adapter::of(runtime).capabilities
}
