//! A second look at a script that passed a limit, so that a wipe behind the bulk is denied and not
//! merely held.

use super::run::run_block;
use super::{lower, processes};
use crate::context::Context;
use crate::value::{AbsPath, SymString, sym};

/// `as_code` makes one of its commands fit to run.
pub(super) fn scan_past_limit(cx: &mut Context, script: &str, as_code: fn(&str) -> SymString) {
    if !cx.budget.may_scan_past_limit() {
        return;
    }
    let commands = lower::last_commands(script);
    let moves = |command: &&str| {
        matches!(
            command.split_ascii_whitespace().next(),
            Some("cd" | "pushd")
        )
    };
    let folder = if commands.iter().any(moves) {
        AbsPath::unknown()
    } else {
        cx.state.shell.cwd.clone()
    };
    let span = cx.recorder.span.take();
    let dialect = cx.state.shell.dialect;
    // One shell serves for all, since a copy costs as much as the bulk's variables.
    processes::subshell(cx, |cx| {
        for (block, problems) in commands
            .into_iter()
            .map(|command| lower::parse(&as_code(command), dialect))
        {
            if problems.is_empty() {
                cx.state.shell.cwd.clone_from(&folder);
                cx.budget.open_reserve();
                cx.via(sym("the part past the limit"), |cx| run_block(cx, &block));
                cx.budget.close_reserve();
            }
        }
    });
    cx.recorder.span = span;
}
