//! Qwen Code. It has Claude Code's protocol and Gemini CLI's tool names.

mod asking;
mod decode;
mod encode;
mod health;
mod install;
mod output;
mod shell;
mod transcript;

use crate::adapter::Adapter;
use crate::install::WindowsLaunch;
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

const BEFORE_TOOL: &str = "PreToolUse";
const AFTER_TOOL: &str = "PostToolUse";
const AFTER_FAILURE: &str = "PostToolUseFailure";
const AFTER_BATCH: &str = "PostToolBatch";
const DIALOG: &str = "Notification";

pub(crate) static ADAPTER: Adapter = Adapter {
    capabilities: Capabilities {
        title: "Qwen Code",
        observed_on: Some("0.24.4"),
        ask: AskSupport::Always,
        fail_closed: FailClosed::ExceptOnTimeout,
        output: OutputControl::ReplaceOnSuccess,
        call_ids: true,
        refuses_config_changes: false,
        reports_skipped_as_run: false,
        needs_trust: false,
        loses_fast_answers: false,
        blind_spots: &[
            "A hook that times out lets the call run, and no setting changes that.",
            "`--safe-mode` and `--bare` start it without any hook, and so does a project's `.env` \
             that sets QWEN_CODE_SAFE_MODE or QWEN_CODE_SIMPLE.",
            "A project's `disableAllHooks` switches the hook off, unless a managed install forbids \
             that.",
            "With `ui.enableSpeculation`, it reads files and runs commands ahead of time with no hook.",
            "A file mentioned as @file in a prompt reaches the model without a hook.",
            "What a `monitor` prints, and the error of any call but the last of a turn, cannot be \
             masked. Under `--acp` no error can.",
        ],
    },
    before_tool: BEFORE_TOOL,
    other_gates: &[],
    dialog_event: Some(DIALOG),
    is_interactive: |_| true,
    keeps_ask: asking::keeps_ask,
    shows_stderr: true,
    expands_variables: true,
    windows_launch: WindowsLaunch::ThroughShell,
    claims: |_, _| false,
    normalise: Some(decode::normalise),
    decode: decode::decode,
    encode: encode::encode,
    output: output::CONTRACT,
    shell: Some(&shell::CONTRACT),
    switches_hook_off: None,
    transcripts: Some(&transcript::FORMAT),
    plan: install::plan,
    examine: health::examine,
};
