//! Shells that a command starts, and terminals that it types into.

use std::rc::Rc;

use interlock_core::facts::{Facts, Route};
use interlock_core::{Dialect, EffectKind};

use crate::context::Context;
use crate::files::path::name;
use crate::holes;
use crate::programs::{Args, Call, Syntax, is_modelled};
use crate::shell::Stream;

pub fn shell(cx: &mut Context, call: &Call) {
    let dashed = |word: &String| {
        if word.starts_with('+') && word.len() <= 3 {
            word.replace('+', "-").replace(['e', 'n', 'x', 'v'], "u")
        } else {
            word.clone()
        }
    };
    let first = call.args.iter().take_while(|word| word.starts_with(['-', '+'])).count();
    let words: Vec<String> = call.args[..first].iter().map(dashed).chain(call.args[first..].iter().cloned()).collect();
    let args = Args::parse(&words, Syntax::Leading, "-o -O --rcfile --init-file");
    if args.has("-n --version --help") && !args.has("-i") {
        return cx.print(holes::OUTPUT);
    }
    let script = args.operands.first().filter(|word| !args.has("-c -s --command") && *word != "-");
    let wrapper = script.map_or(call.name, String::as_str);
    if script.is_some_and(|path| cx.is_inside(path) && cx.branches > 0) {
        return;
    }
    cx.spawn(wrapper, |cx| {
        cx.shell.dialect = if call.name == "zsh" { Dialect::Zsh } else { Dialect::Bash };
        cx.shell.stops_on_error = args.has("-e") || args.values("-o").contains(&"errexit");
        cx.shell.traces = args.has("-x");
        let startup = cx.shell.assigned("BASH_ENV").or(args.value("--rcfile --init-file")).map(str::to_owned);
        startup.into_iter().for_each(|file| cx.run_program(&[".".to_owned(), file]));
        match (script, args.operands.split_first()) {
            (Some(path), _) => run_file(cx, path, &args.operands),
            (None, Some((code, arguments))) if args.has("-c --command") => {
                if !arguments.is_empty() {
                    cx.shell.arguments = Rc::new(arguments.to_vec());
                }
                cx.run_text(code);
            }
            _ => {
                cx.shell.arguments = Rc::new([&[call.name.to_owned()], &args.operands[..]].concat());
                cx.take_commands(call.name);
            }
        }
    });
}

fn run_file(cx: &mut Context, path: &str, arguments: &[String]) {
    cx.shell.arguments = Rc::new(arguments.to_vec());
    if cx.is_installed(&cx.one_path(path)) {
        return cx.print(holes::OUTPUT);
    }
    match cx.source_text(path) {
        Some(text) => cx.run_text(&text),
        None if name(path).chars().all(holes::is_hole) => cx.execute(path),
        None => cx.print(holes::OUTPUT),
    }
}

impl Context<'_> {
    /// A shell runs whatever comes on its standard input.
    pub fn take_commands(&mut self, shell: &str) {
        match self.stream(0) {
            Stream::Socket(host) => self.reverse_shell(&host),
            Stream::Terminal => {
                self.effect(EffectKind::Bypass, shell, Facts::NONE.route(Route::BareShell));
                self.print(holes::SHELL_OUTPUT);
            }
            _ => {
                let input = self.stdin();
                let code = self.spell_out(&input);
                self.feed("");
                self.run_text(&code);
                if code.trim().chars().all(holes::is_hole) && !code.trim().is_empty() {
                    self.print(holes::SHELL_OUTPUT);
                }
            }
        }
    }
}

/// Keys typed into `tmux` or `screen` pass through a hook, so their bare shells need no question.
pub fn multiplexer(cx: &mut Context, call: &Call) {
    cx.print(holes::OUTPUT);
    let lines: Vec<String> = match call.name {
        "screen" => screen_line(call).into_iter().collect(),
        _ => {
            call.args.split(|word| word == ";").filter_map(|words| tmux_line(&Call { args: words, ..*call })).collect()
        }
    };
    for line in lines {
        let program = name(line.split_whitespace().next().unwrap_or(""));
        let is_bare_shell = !line.trim().contains(' ') && program.ends_with("sh");
        // Anything else may be typed into an editor or a chat.
        if (is_modelled(program) || program.contains('=') || !holes::is_known(program)) && !is_bare_shell {
            cx.run_in_shell(call.name, &line);
        }
    }
}

fn tmux_line(call: &Call) -> Option<String> {
    let global = call.parse(Syntax::Leading, "-L -S -f");
    let args = Args::parse(global.from(1), Syntax::Leading, "-t -s -n -c -x -y -e -F -p");
    match global.operands.first()?.as_str() {
        "send-keys" | "send" => {
            let key = |key: &String| match key.as_str() {
                "Enter" | "C-m" | "C-j" | "C-c" | "C-u" | "C-l" => "\n".to_owned(),
                "Space" => " ".to_owned(),
                _ => key.clone(),
            };
            Some(args.operands.iter().map(key).collect())
        }
        verb if ["new", "split", "respawn", "run", "pipe", "display-popup"].iter().any(|it| verb.starts_with(it)) => {
            Some(command_line(&args.operands))
        }
        _ => None,
    }
}

fn screen_line(call: &Call) -> Option<String> {
    let args = call.parse(Syntax::Leading, "-S -p -c -t");
    match args.operands.split_first()? {
        (verb, keys) if verb == "stuff" => Some(super::print::unescape(&keys.concat()).replace("^M", "\n")),
        _ => Some(command_line(&args.operands)),
    }
}

/// One word is a line for a shell; several are a program and its arguments.
fn command_line(words: &[String]) -> String {
    match words {
        [line] => line.clone(),
        _ => words.iter().map(|word| interlock_core::text::shell_quote(word)).collect::<Vec<_>>().join(" "),
    }
}
