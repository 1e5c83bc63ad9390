//! Programs that exist to run another command.
//!
//! A wrapper's own options are skipped, and the rest is run as if it had been typed.

use super::shells::take_commands;
use crate::context::Context;
use crate::files;
use crate::files::WriteMode;
use crate::lang::shell;
use crate::programs::{
    Args, Invocation, Model, Syntax, launch, system, with_arguments, without_dashes,
};
use crate::state::flow;
use crate::value::{Join, SymString, holes, sym};

/// Names, the options that take a value, and how many operands come before the command.
#[rustfmt::skip]
const PLAIN: &[(&[&str], &str, usize)] = &[
    (&["nohup", "setsid", "unbuffer", "chronic", "busybox", "toybox", "noglob", "nocorrect",
        "catchsegv", "eatmydata",
       "valgrind", "firejail", "ccache", "sccache", "dumb-init", "prlimit"], "", 0),
    (&["rlwrap"],
        "-b -C -D -e -f -g -H -l -M -O -P -q -s -S -t -w -z --file --history-filename --logfile",
        0),
    (&["fakeroot"], "-l -s -i -b --lib --faked --fd-base", 0),
    (&["torsocks"], "-u -p -a -P --user --pass --address --port", 0),
    (&["proxychains", "proxychains4"], "-f", 0),
    (&["tini"], "-p -e", 0),
    (&["dbus-run-session"], "--config-file --dbus-daemon", 0),
    (&["daemonize"], "-c -e -E -o -p -u -l", 0),
    (&["timeout"], "-s --signal -k --kill-after", 1),
    (&["nice", "ionice"], "-n -c --adjustment --class --classdata", 0),
    (&["stdbuf"], "-i -o -e --input --output --error", 0),
    (&["time"], "-f --format -o --output", 0),
    (&["caffeinate"], "-t -w", 0),
    (&["strace", "ltrace", "dtruss"], "-e -o -p -s -u -E -P", 0),
    (&["taskset", "chrt", "setarch"], "", 1),
    (&["xvfb-run"], "-n -s -f -e -p -w --server-args --server-num --auth-file --error-file --wait",
        0),
    (&["unshare"], "-R -w -S -G --root --wd --setuid --setgid --propagation --setgroups", 0),
    (&["numactl"], "-C -N -m -i -p --physcpubind --cpunodebind --membind --interleave --preferred",
        0),
    (&["systemd-inhibit"], "--what --who --why --mode", 0),
    (&["sshpass"], "-p -f -d -P", 0),
];

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "command" | "builtin" | "exec" => command,
        "env" => env,
        "sudo" | "doas" | "pkexec" | "run0" | "sudoedit" => sudo,
        "su" | "runuser" | "sg" | "chroot" | "nsenter" => su,
        "watch" => |cx, call| {
            let line = call
                .parse(Syntax::Leading, "-n --interval")
                .operands
                .join_with(" ");
            flow::maybe(cx, |cx| launch::run_in_shell(cx, sym("watch"), &line));
        },
        "hyperfine" => |cx, call| {
            let args = call.parse(
                Syntax::Short,
                "-w --warmup -r --runs -p --prepare -s --setup -c --cleanup -n --export-json",
            );
            let lines = args
                .texts()
                .into_iter()
                .chain(args.values("-p --prepare -s --setup -c --cleanup"));
            for line in lines {
                launch::run_in_shell(cx, sym("hyperfine"), line);
            }
        },
        // These come back before the command has run.
        "entr" => |cx, call| flow::maybe(cx, |cx| entr(cx, call)),
        "setsid" | "daemonize" => |cx, call| flow::maybe(cx, |cx| plain(cx, call)),
        "flock" => flock,
        "script" => script,
        _ if PLAIN.iter().any(|(names, ..)| names.contains(&name)) => plain,
        _ => return None,
    })
}

fn plain(cx: &mut Context, call: &Invocation) {
    let Some((_, takes_value, skipped)) = PLAIN
        .iter()
        .find(|(names, ..)| names.contains(&call.name.as_str()))
    else {
        return;
    };
    let args = call.parse(Syntax::Leading, takes_value);
    run_wrapped(cx, call, args.from(*skipped));
}

/// Leaves the shell's variables within reach, as `time` does for a function.
fn run_wrapped(cx: &mut Context, call: &Invocation, command: &[SymString]) {
    shell::subshell(cx, |cx| {
        cx.via(call.name, |cx| {
            launch::run_program(cx, without_dashes(command))
        })
    });
}

fn command(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Leading, if call.name == "exec" { "-a" } else { "" });
    if args.has("-v -V") {
        return super::names::locate_programs(cx, &args.operands);
    }
    cx.nested(|cx| launch::run_program(cx, &args.operands));
}

/// Exports the `NAME=value` words at the start, and gives the rest.
fn export_leading<'a>(cx: &mut Context, mut words: &'a [SymString]) -> &'a [SymString] {
    while let Some(word) = words.first() {
        match word.split_once('=') {
            Some((name, value)) => {
                files::use_secrets(cx, value);
                cx.state.shell.export(name, value.to_owned());
            }
            None if !cx.holes.secrets(word).is_empty() => shell::load_secrets(cx, word),
            None if word == "-" => {}
            None => break,
        }
        words = &words[1..];
    }
    words
}

fn env(cx: &mut Context, call: &Invocation) {
    let args = call.parse(
        Syntax::Leading,
        "-u --unset -C --chdir -S --split-string -P",
    );
    shell::spawn(cx, sym("env"), |cx| run_env(cx, &args));
}

fn run_env(cx: &mut Context, args: &Args) {
    for folder in args.values("-C --chdir") {
        shell::enter(cx, folder);
    }
    for name in args.values("-u --unset") {
        cx.state.shell.export(name, SymString::new());
    }
    if let Some(line) = args.value("-S --split-string") {
        return shell::run_text(cx, &with_arguments(line, &args.operands));
    }
    match export_leading(cx, &args.operands) {
        [] if args.has("-i --ignore-environment") => {
            shell::print(cx, &args.operands.join_with("\n"))
        }
        [] => {
            let environment = shell::environment(cx);
            shell::print(cx, &environment);
        }
        command => launch::run_program(cx, command),
    }
}

fn sudo(cx: &mut Context, call: &Invocation) {
    let args = call.parse(
        Syntax::Leading,
        "-u --user -g --group -C -D --chdir -p --prompt -h -U -T -R",
    );
    if args.operands.is_empty() && args.has("-V -k -K -l --list") {
        return shell::print(cx, holes::OUTPUT);
    }
    system::elevate(cx, &call.line());
    shell::spawn(cx, call.name, |cx| run_elevated(cx, call, &args));
}

fn run_elevated(cx: &mut Context, call: &Invocation, args: &Args) {
    for folder in args.values("-D --chdir") {
        shell::enter(cx, folder);
    }
    match export_leading(cx, &args.operands) {
        files if call.name == "sudoedit" || args.has("-e --edit") => {
            for file in files.iter() {
                files::edit(cx, file);
            }
        }
        [] if args.has("-s -i --shell --login") => take_commands(cx, call.name),
        [line] if args.has("-s -i --shell --login") => shell::run_text(cx, line),
        command => launch::run_program(cx, command),
    }
}

fn su(cx: &mut Context, call: &Invocation) {
    system::elevate(cx, call.name);
    match (
        call.name.as_str(),
        call.parse(Syntax::Gnu, "-c --command -s -u -g")
            .value("-c --command"),
    ) {
        ("chroot", _) => launch::run_child(cx, call.name, call.parse(Syntax::Leading, "").from(1)),
        ("nsenter" | "runuser", None) => launch::run_child(
            cx,
            call.name,
            &call.parse(Syntax::Leading, "-t -u -g").operands,
        ),
        (_, Some(line)) => launch::run_in_shell(cx, call.name, line),
        (_, None) => shell::spawn(cx, call.name, |cx| take_commands(cx, call.name)),
    }
}

fn entr(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Leading, "");
    if args.has("-s") {
        launch::run_in_shell(cx, sym("entr"), &args.operands.join_with(" "))
    } else {
        run_wrapped(cx, call, &args.operands)
    }
}

fn flock(cx: &mut Context, call: &Invocation) {
    match call.parse(Syntax::Leading, "-w --timeout -E").from(1) {
        [flag, line, ..] if flag == "-c" || flag == "--command" => {
            launch::run_in_shell(cx, sym("flock"), line)
        }
        command => launch::run_child(cx, sym("flock"), command),
    }
}

fn script(cx: &mut Context, call: &Invocation) {
    let leading = call.parse(Syntax::Leading, "-c --command");
    let args = if leading
        .from(1)
        .first()
        .is_some_and(|word| word.starts_with('-'))
    {
        call.parse(Syntax::Gnu, "-c --command")
    } else {
        leading
    };
    for log in args.operands.iter().take(1) {
        files::write(cx, log, WriteMode::Replace, holes::OUTPUT);
    }
    match (args.value("-c --command"), args.from(1)) {
        (Some(line), _) => launch::run_in_shell(cx, sym("script"), line),
        (None, []) => shell::spawn(cx, sym("script"), |cx| take_commands(cx, sym("script"))),
        (None, command) => launch::run_child(cx, sym("script"), command),
    }
}
