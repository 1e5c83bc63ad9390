//! Where an interactive Gemini CLI keeps a hook's ask. It leaves the dialog to the tool, and some
//! tools show none.

use interlock_core::Action;

use crate::HeldCall;

pub(super) fn keeps_ask(call: &HeldCall<'_>) -> bool {
    match call.action {
        // The shell tool shows no dialog for a command that would start another Gemini CLI.
        Action::Shell { command, .. } => !may_start_gemini(command),
        Action::Change { .. } | Action::Read { .. } | Action::Search(_) | Action::Fetch { .. } => {
            true
        }
        // An MCP tool runs at once if its server has `trust`, or was allowed for the session. No
        // event says so.
        Action::Mcp { .. }
        | Action::Patch { .. }
        | Action::Bookkeeping
        | Action::Unrecognised { .. } => false,
    }
}

fn may_start_gemini(command: &str) -> bool {
    let unquoted = command.replace(['\'', '"', '\\'], "").to_lowercase();
    // Its settings folder is no program.
    unquoted.replace(".gemini/", "").contains("gemini")
}
