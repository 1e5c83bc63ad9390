//! A second look at a script that passed a limit, so that a wipe behind the bulk is denied and not merely held.

use super::lower;
use crate::context::Context;
use crate::value::{AbsPath, SymString, sym};

impl Context<'_> {
    /// `as_code` makes one of its commands fit to run.
    pub(super) fn scan_past_limit(&mut self, script: &str, as_code: fn(&str) -> SymString) {
        if !self.may_scan_past_limit() {
            return;
        }
        let commands = lower::last_commands(script);
        let moves = |command: &&str| matches!(command.split_ascii_whitespace().next(), Some("cd" | "pushd"));
        let folder = if commands.iter().any(moves) { AbsPath::unknown() } else { self.state.shell.cwd.clone() };
        let span = self.span.take();
        let dialect = self.state.shell.dialect;
        // One shell serves for all, since a copy costs as much as the bulk's variables.
        self.subshell(|cx| {
            for (block, problems) in commands.into_iter().map(|command| lower::parse(&as_code(command), dialect)) {
                if problems.is_empty() {
                    cx.state.shell.cwd.clone_from(&folder);
                    cx.with_reserve_steps(|cx| cx.via(sym("the part past the limit"), |cx| cx.run_block(&block)));
                }
            }
        });
        self.span = span;
    }
}
