//! opencode. It has no command hooks, so a plugin of ours starts the hook, and both ends of the
//! wire are ours.

mod decode;
mod health;
mod install;
mod output;
mod shell;

use crate::adapter::Adapter;
use crate::install::WindowsLaunch;
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

const BEFORE_TOOL: &str = "tool.execute.before";

pub(crate) static ADAPTER: Adapter = Adapter {
    capabilities: Capabilities {
        title: "opencode",
        observed_on: Some("1.19.5"),
        ask: AskSupport::Never,
        fail_closed: FailClosed::Always,
        output: OutputControl::ReplaceOnSuccess,
        call_ids: true,
        refuses_config_changes: false,
        reports_skipped_as_run: false,
        needs_trust: false,
        loses_fast_answers: false,
        blind_spots: &[
            "`--pure` starts it with no plugins, and no setting prevents that.",
            "A project's own plugins load with no trust step, and can change a call after it was \
             judged.",
        ],
    },
    before_tool: BEFORE_TOOL,
    other_gates: &[],
    dialog_event: None,
    is_interactive: |_| true,
    keeps_ask: |_| false,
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
    transcripts: None,
    plan: install::plan,
    examine: health::examine,
};
