//! `tclsh` and `expect`. A Tcl command is written much as a shell's is, so those with effects are
//! judged as one.

use super::Script;
use crate::context::Context;
use crate::files;
use crate::lang::scripts::tree::Language;
use crate::lang::shell;
use crate::programs::{Invocation, Syntax, launch};
use crate::value::{Join, SymStr, holes, sym};

/// How a Tcl command starts, and the shell command that does the same.
const COMMANDS: &[(&str, &str)] = &[
    ("spawn -noecho ", ""),
    ("spawn ", ""),
    ("exec ", ""),
    ("system ", ""),
    ("file delete -force ", "rm -rf "),
    ("file delete ", "rm "),
    ("file rename -force ", "mv "),
    ("file copy -force ", "cp "),
];

pub fn tcl(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Leading, "-c -f");
    let operands = args
        .value("-f")
        .map_or_else(|| args.operands.clone(), |script| vec![script.to_owned()]);
    let code = match args.values("-c").as_slice() {
        [] if args.has("-v") => None,
        // Only the text is wanted, so the language is of no account.
        [] => Script::find(cx, call, Language::Lua, &operands).map(|program| program.code),
        lines => Some(lines.join_with("\n")),
    };
    let code = files::inline_files(cx, &code.unwrap_or_default());
    if code.trim().starts_with(holes::is_hole) {
        launch::execute(cx, &code);
    }
    for command in commands(&code) {
        let command = command.trim().replace("$env(HOME)", "~");
        let line = COMMANDS
            .iter()
            .find_map(|(start, shell)| Some(sym![shell, command.strip_prefix(start)?]));
        if let Some(line) = line {
            shell::subshell(cx, |cx| {
                shell::feed(cx, sym(""));
                launch::run_in_shell(cx, call.name, &line);
            });
        }
    }
    shell::print(cx, holes::OUTPUT);
}

/// Cuts at every place outside a string where a command can start or end.
fn commands(code: &SymStr) -> impl Iterator<Item = &SymStr> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    code.split(move |letter| {
        is_quoted ^= letter == '"' && !is_escaped;
        let ends = !is_quoted && !is_escaped && ";\n[]{}".contains(letter);
        is_escaped = letter == '\\' && !is_escaped;
        ends
    })
}
