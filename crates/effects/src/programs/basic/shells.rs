//! Shells that a command starts.

use std::rc::Rc;

use interlock_core::facts::{Facts, Route};
use interlock_core::{Dialect, EffectKind};

use crate::context::Context;
use crate::lang::shell::Stream;
use crate::programs::{Args, Invocation, Syntax, prefixed};
use crate::value::{SymStr, SymString, holes, sym};

pub fn shell(cx: &mut Context, call: &Invocation) {
    let dashed = |word: &SymString| {
        if word.starts_with('+') && word.len() <= 3 {
            word.replace('+', "-").replace(['e', 'n', 'x', 'v'], "u")
        } else {
            word.clone()
        }
    };
    let first = call.args.iter().take_while(|word| word.starts_with(['-', '+'])).count();
    let words: Vec<SymString> =
        call.args[..first].iter().map(dashed).chain(call.args[first..].iter().cloned()).collect();
    let args = Args::parse(&words, Syntax::Leading, "-o -O --rcfile --init-file");
    if args.has("-n --version --help") && !args.has("-i") {
        return cx.print(holes::OUTPUT);
    }
    let script = args.operands.first().filter(|word| !args.has("-c -s --command") && *word != "-");
    let wrapper = script.map_or(call.name, SymString::as_text);
    if script.is_some_and(|path| cx.is_inside(path) && cx.flow.branches > 0) {
        return;
    }
    cx.spawn(wrapper, |cx| {
        cx.state.shell.dialect = if call.name == "zsh" { Dialect::Zsh } else { Dialect::Bash };
        cx.state.shell.stops_on_error = args.has("-e") || args.values("-o").contains(&sym("errexit"));
        cx.state.shell.traces = args.has("-x");
        let startup = cx.state.shell.assigned("BASH_ENV").or(args.value("--rcfile --init-file")).map(SymStr::to_owned);
        if let Some(file) = startup {
            cx.run_program(&[sym!["."], file]);
        }
        match (script, args.operands.split_first()) {
            (Some(path), _) => run_file(cx, path, &args.operands),
            (None, Some((code, arguments))) if args.has("-c --command") => {
                if !arguments.is_empty() {
                    cx.state.shell.arguments = Rc::new(arguments.to_vec());
                }
                cx.run_text(code);
            }
            _ => {
                cx.state.shell.arguments = Rc::new(prefixed(call.name, &args.operands));
                cx.take_commands(call.name);
            }
        }
    });
}

fn run_file(cx: &mut Context, path: &SymStr, arguments: &[SymString]) {
    cx.state.shell.arguments = Rc::new(arguments.to_vec());
    if cx.is_installed(&cx.single_path(path)) {
        return cx.print(holes::OUTPUT);
    }
    match cx.source_text(path) {
        Some(text) => cx.run_text(&text),
        None if path.file_name().chars().all(holes::is_hole) => cx.execute(path),
        None => cx.print(holes::OUTPUT),
    }
}

impl Context<'_> {
    /// A shell runs whatever comes on its standard input.
    pub fn take_commands(&mut self, shell: &SymStr) {
        match self.stream(0) {
            Stream::Socket(host) => self.reverse_shell(&host),
            Stream::Terminal => {
                self.effect(EffectKind::Bypass, shell, Facts::NONE.route(Route::BareShell));
                self.print(holes::SHELL_OUTPUT);
            }
            _ => {
                let input = self.stdin();
                let code = self.inline_files(&input);
                self.feed(sym(""));
                self.run_text(&code);
                if code.trim().chars().all(holes::is_hole) && !code.trim().is_empty() {
                    self.print(holes::SHELL_OUTPUT);
                }
            }
        }
    }
}
