//! Claude Code.

mod asking;
mod decode;
mod encode;
mod health;
mod install;
mod output;
pub mod relay;
mod settings;
mod shell;
mod transcript;

use crate::adapter::Adapter;
use crate::gate::Point;
use crate::install::WindowsLaunch;
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

const BEFORE_TOOL: &str = "PreToolUse";
const DIALOG: &str = "PermissionRequest";
const FOLDER_ADDED: &str = "DirectoryAdded";
const CONFIG_CHANGE: &str = "ConfigChange";

pub(crate) static ADAPTER: Adapter = Adapter {
    capabilities: Capabilities {
        title: "Claude Code",
        observed_on: Some("2.1.358"),
        ask: AskSupport::Always,
        fail_closed: FailClosed::Always,
        output: OutputControl::ReplaceOnSuccess,
        call_ids: true,
        refuses_config_changes: true,
        reports_skipped_as_run: false,
        needs_trust: false,
        loses_fast_answers: false,
        blind_spots: &[
            "A file mentioned as @file in a prompt reaches the model without a hook.",
            "Commands inside a skill file run without a hook; `disableSkillShellExecution` stops \
             them.",
            "When a file that the agent has read or written changes on disk, the changed lines \
             and their neighbours reach the model without a hook, with any key that is among \
             them.",
        ],
    },
    before_tool: BEFORE_TOOL,
    other_gates: &[(CONFIG_CHANGE, Point::ConfigChange)],
    dialog_event: Some(DIALOG),
    is_interactive: |_| true,
    keeps_ask: asking::keeps_ask,
    shows_stderr: true,
    expands_variables: false,
    windows_launch: WindowsLaunch::Direct,
    claims: |_, _| false,
    normalise: None,
    decode: decode::decode,
    encode: encode::encode,
    output: output::CONTRACT,
    shell: Some(&shell::CONTRACT),
    switches_hook_off: Some(settings::switches_hook_off),
    transcripts: Some(&transcript::FORMAT),
    plan: install::plan,
    examine: health::examine,
};
