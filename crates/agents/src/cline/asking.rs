//! Where Cline asks a person when a plugin says so. Its full-screen interface answers yes by itself
//! while auto-approval is on, which is the default, and no plugin can tell.

use crate::HeldCall;

const FLAGS: &[&str] = &[
    "--act",
    "-p",
    "--plan",
    "-y",
    "--yolo",
    "-v",
    "--verbose",
    "--worktree",
];
const TAKES_VALUE: &[&str] = &[
    "--auto-approve",
    "-c",
    "--cwd",
    "--compaction",
    "--config",
    "--data-dir",
    "-k",
    "--key",
    "-m",
    "--model",
    "-P",
    "--provider",
    "--retries",
    "-s",
    "--system",
    "-t",
    "--timeout",
];

pub(super) fn keeps_ask(call: &HeldCall<'_>) -> bool {
    let inspector = call.inspector;
    runs_one_prompt(&inspector.client_arguments())
        && inspector.is_client_terminal(0)
        && inspector.is_client_terminal(1)
        && inspector.variable("CLINE_TOOL_APPROVAL_MODE").is_none()
}

/// Whether the command line holds one prompt, and no option that could open another interface.
fn runs_one_prompt(arguments: &[String]) -> bool {
    let mut words = arguments.iter().skip(1).map(String::as_str);
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        if TAKES_VALUE.contains(&word) {
            words.next();
        } else if !FLAGS.contains(&word) {
            operands.push(word);
        }
    }
    // A single word may be a subcommand.
    matches!(operands[..], [prompt] if !prompt.starts_with('-') && prompt.trim().contains(' '))
}
