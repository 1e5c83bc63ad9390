//! The programs that every Unix has: file tools, filters, archivers, wrappers and shells.

mod archives;
mod awk;
mod editors;
mod file_tools;
mod filters;
mod find;
mod grep;
mod json;
mod names;
mod posix_regex;
mod print;
mod secret_filter;
mod sed;
mod shells;
mod terminals;
mod wrappers;
mod xargs;

pub use editors::apply_diff;
pub use grep::{Matcher, SearchOutput, search};
pub use posix_regex::RegexFlavor;
pub use shells::take_commands;

use super::Model;
use crate::files;
use crate::lang::shell;
use crate::state::flow;

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "echo" | "print" => print::echo,
        "printf" => print::printf,
        "printenv" => print::printenv,
        "grep" | "egrep" | "fgrep" | "zgrep" | "ugrep" | "rg" | "ag" | "ack" => grep::grep,
        "sed" => sed::sed,
        "awk" | "mawk" | "nawk" => awk::awk,
        "jq" | "yq" | "jaq" => json::jq,
        "find" | "bfs" => find::find,
        "fd" | "fdfind" => find::fd,
        "xargs" | "parallel" => |cx, call| flow::maybe(cx, |cx| xargs::xargs(cx, call)),
        "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "mksh" | "fish" | "csh" | "tcsh"
        | "rbash" => shells::shell,
        "tmux" | "screen" => terminals::multiplexer,
        "apply_patch" | "applypatch" => |cx, call| {
            let patch = call
                .args
                .first()
                .cloned()
                .unwrap_or_else(|| shell::stdin(cx));
            let patch = files::inline_files(cx, &patch);
            crate::tools::apply_patch(cx, &patch);
        },
        _ => {
            let families = [
                file_tools::model,
                filters::model,
                names::model,
                wrappers::model,
                archives::model,
            ];
            return families.iter().find_map(|family| family(name));
        }
    })
}
