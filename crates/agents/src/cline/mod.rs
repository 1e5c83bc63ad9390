//! Cline's command-line program. A hook file can only end the whole run, so a plugin of ours starts
//! the hook, and both ends of the wire are ours.

mod asking;
mod commands;
mod decode;
mod health;
mod install;
mod output;
mod shell;
mod transcript;

use crate::adapter::Adapter;
use crate::install::WindowsLaunch;
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

const BEFORE_TOOL: &str = "beforeTool";

pub(crate) static ADAPTER: Adapter = Adapter {
    capabilities: Capabilities {
        title: "Cline",
        observed_on: Some("3.0.76"),
        ask: AskSupport::Always,
        fail_closed: FailClosed::Always,
        output: OutputControl::ReplaceOnSuccess,
        call_ids: true,
        refuses_config_changes: false,
        reports_skipped_as_run: false,
        needs_trust: false,
        loses_fast_answers: false,
        blind_spots: &[
            "It runs a call if the plugin has not answered in 3 s, and starts without a plugin that \
             has not loaded in 4 s. The plugin refuses after 2.5 s, which a stalled machine can miss.",
            "A project's own plugins load with no trust step, and can change a call after it was \
             judged.",
            "Only its command-line program is known to load the plugin, and not its editor extension.",
        ],
    },
    before_tool: BEFORE_TOOL,
    other_gates: &[],
    dialog_event: None,
    is_interactive: |_| true,
    keeps_ask: asking::keeps_ask,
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
