//! `tmux` and `screen`, and what is typed into them.

use crate::context::Context;
use crate::programs::{Args, Invocation, Syntax, is_modelled};
use crate::state::flow;
use crate::value::holes;
use crate::value::path::name;

/// Keys typed into `tmux` or `screen` pass through a hook, so their bare shells need no question.
pub fn multiplexer(cx: &mut Context, call: &Invocation) {
    cx.print(holes::OUTPUT);
    let lines: Vec<String> = match call.name {
        "screen" => screen_line(call).into_iter().collect(),
        _ => call
            .args
            .split(|word| word == ";")
            .filter_map(|words| tmux_line(&Invocation { args: words, ..*call }))
            .collect(),
    };
    for line in lines {
        let program = name(line.split_whitespace().next().unwrap_or(""));
        let is_bare_shell = !line.trim().contains(' ') && program.ends_with("sh");
        // Anything else may be typed into an editor or a chat.
        if (is_modelled(program) || program.contains('=') || !holes::is_known(program)) && !is_bare_shell {
            flow::maybe(cx, |cx| cx.run_in_shell(call.name, &line));
        }
    }
}

fn tmux_line(call: &Invocation) -> Option<String> {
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

fn screen_line(call: &Invocation) -> Option<String> {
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
