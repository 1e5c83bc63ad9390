//! pi. It has no command hooks, so an extension of ours starts the hook, and both ends of the wire
//! are ours.

mod decode;
mod health;
mod install;
mod output;
mod shell;
mod transcript;

use crate::adapter::Adapter;
use crate::install::WindowsLaunch;
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

const BEFORE_TOOL: &str = "tool_call";
const DIALOG: &str = "dialog";

pub(crate) static ADAPTER: Adapter = Adapter {
    capabilities: Capabilities {
        title: "pi",
        observed_on: Some("1.11.0"),
        ask: AskSupport::Always,
        fail_closed: FailClosed::Always,
        output: OutputControl::ReplaceOnSuccess,
        call_ids: true,
        refuses_config_changes: false,
        reports_skipped_as_run: false,
        needs_trust: false,
        loses_fast_answers: false,
        blind_spots: &[
            "`--no-extensions` starts it without the hook, and no setting prevents that.",
            "Another extension can change a call after it was judged.",
            "A file given as @file on its command line reaches the model without a hook.",
        ],
    },
    before_tool: BEFORE_TOOL,
    other_gates: &[],
    dialog_event: Some(DIALOG),
    is_interactive: |_| true,
    // Over RPC the dialog goes to a program, which may answer it by itself.
    keeps_ask: |call| matches!(call.permission_mode, Some("tui" | "print" | "json")),
    shows_stderr: false,
    expands_variables: false,
    windows_launch: WindowsLaunch::Direct,
    claims: |_, _| false,
    normalise: None,
    decode: decode::decode,
    encode: |_, reply| reply.for_plugin(),
    output: output::CONTRACT,
    shell: Some(&shell::CONTRACT),
    switches_hook_off: None,
    transcripts: Some(&transcript::FORMAT),
    plan: install::plan,
    examine: health::examine,
};
