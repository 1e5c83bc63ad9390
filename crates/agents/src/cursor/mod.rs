//! Cursor, from its documentation and public reports: it cannot be driven by a scripted model.

mod decode;
mod encode;
mod health;
mod install;
mod output;

use crate::adapter::Adapter;
use crate::fields::Fields;
use crate::gate::Point;
use crate::install::WindowsLaunch;
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

const BEFORE_TOOL: &str = "preToolUse";
const BEFORE_SHELL: &str = "beforeShellExecution";
const BEFORE_MCP: &str = "beforeMCPExecution";
const BEFORE_READ: &str = "beforeReadFile";
const BEFORE_TAB_READ: &str = "beforeTabFileRead";
const BEFORE_SUBAGENT: &str = "subagentStart";

pub(crate) static ADAPTER: Adapter = Adapter {
    capabilities: Capabilities {
        title: "Cursor",
        observed_on: None,
        ask: AskSupport::OptInAtFollowUp,
        fail_closed: FailClosed::Always,
        output: OutputControl::ReplaceMcpOnly,
        call_ids: true,
        refuses_config_changes: false,
        reports_skipped_as_run: true,
        needs_trust: false,
        loses_fast_answers: true,
        blind_spots: &[
            "`WriteShellStdin` does not show the hook what it types.",
            "A subagent has a conversation of its own, so session state does not follow it.",
            "Cloud agents do not run a user's hooks.",
        ],
    },
    before_tool: BEFORE_TOOL,
    other_gates: &[
        (BEFORE_SHELL, Point::FollowUp),
        (BEFORE_MCP, Point::FollowUp),
        (BEFORE_READ, Point::BeforeTool),
        (BEFORE_TAB_READ, Point::BeforeTool),
        (BEFORE_SUBAGENT, Point::BeforeTool),
    ],
    dialog_event: None,
    is_interactive: |_| true,
    keeps_ask: |_| true,
    shows_stderr: true,
    expands_variables: false,
    windows_launch: WindowsLaunch::ThroughShell,
    claims: |_, payload| payload.raw("cursor_version").is_some(),
    normalise: Some(normalise),
    decode: decode::decode,
    encode: encode::encode,
    output: output::CONTRACT,
    shell: None,
    switches_hook_off: None,
    transcripts: None,
    plan: install::plan,
    examine: health::examine,
};

fn normalise(payload: &mut Fields<'_>) -> Option<&'static str> {
    payload.copy("cursor_version", "client_version");
    let is_call = payload.raw("tool_name").or(payload.raw("tool_input"));
    is_call.map(|_| BEFORE_TOOL)
}
