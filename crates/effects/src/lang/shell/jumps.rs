//! `exit`, `return`, `break` and `continue`.
//!
//! A path that has left adds nothing to a later join, which is why `git commit || exit` excuses
//! what follows. So a path ends only where the shell is sure to leave.

use crate::context::Context;
use crate::state::flow;
use crate::state::flow::{ControlFlow, Status};
use crate::value::SymString;

/// Follows the command if it is a jump.
pub(super) fn follow(cx: &mut Context, name: &str, arguments: &[SymString]) {
    let enclosing = cx.flow.enclosing;
    let kinds = match name {
        "exit" => statuses(arguments)
            .iter()
            .copied()
            .map(ControlFlow::Exit)
            .collect(),
        "return" if enclosing.can_return => statuses(arguments)
            .iter()
            .copied()
            .map(ControlFlow::Return)
            .collect(),
        "break" | "continue" if enclosing.has_loop && arguments.is_empty() => {
            vec![ControlFlow::Break]
        }
        "break" | "continue" if enclosing.has_loop => vec![ControlFlow::BreakOuter],
        _ => return,
    };
    for kind in kinds {
        flow::may_jump(cx, kind);
    }
    // With an option or a second argument, a shell may complain and go on.
    if arguments.len() <= 1 && !arguments.iter().any(|word| word.starts_with("--")) {
        flow::end_path(cx);
    }
}

fn statuses(arguments: &[SymString]) -> &'static [Status] {
    match arguments.first().and_then(|code| code.parse::<u8>().ok()) {
        Some(0) => &[Status::Success],
        Some(_) => &[Status::Failure],
        None => &[Status::Success, Status::Failure],
    }
}
