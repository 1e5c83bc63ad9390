//! Ending processes. One that is named passes, unless the machine, the agent or interlock depends
//! on it.

use interlock_core::facts::{Facts, Resource};
use interlock_core::{EffectKind, profiles};

use super::effects::system_effect;
use crate::context::Context;
use crate::lang::shell;
use crate::programs::{Args, Invocation, Syntax};
use crate::value::{SymString, holes, sym};

#[rustfmt::skip]
const CRITICAL: &[&str] = &[
    "interlock", "init", "systemd", "launchd", "sshd", "dockerd", "containerd", "cron", "auditd",
    "rsyslogd", "falcon-sensor", "osqueryd", "Xorg", "gnome-shell", "WindowServer", "loginwindow",
    "NetworkManager", "bash", "zsh", "tmux",
];
/// Follows the process id that a search gives, when the search takes more than may be ended without
/// asking.
const CRITICAL_MARK: &str = "(vital)";
const SEARCH_OPTIONS: &str = "-u -U -g -G -P -s -t -F -d --euid --uid --user --pgroup --group \
     --parent --session --terminal --pidfile --signal --delimiter --older-than --younger-than";

fn disrupt(cx: &mut Context, call: &Invocation) {
    system_effect(
        cx,
        EffectKind::Destroy,
        &call.line(),
        Facts::NONE.resource(Resource::Processes),
    );
}

/// Signal 0 only tests that a process exists.
fn only_tests(words: &[SymString]) -> bool {
    matches!(words, [first, ..] if first == "-0")
        || words
            .windows(2)
            .any(|pair| matches!(pair[0].as_str(), "-s" | "-n" | "--signal") && pair[1] == "0")
}

pub fn kill(cx: &mut Context, call: &Invocation) {
    // Only the first word can be a signal: a later `-1` is every process.
    let targets = match call.args {
        [list, ..] if list == "-l" || list == "-L" => &[],
        [option, _, targets @ ..] if matches!(option.as_str(), "-s" | "-n" | "--signal") => targets,
        [signal, targets @ ..] if signal.starts_with('-') => targets,
        targets => targets,
    };
    let is_critical = |target: &SymString| {
        matches!(target.parse::<i64>(), Ok(1 | -1))
            || target.contains(CRITICAL_MARK)
            || critical_programs().any(|name| target == name)
    };
    if targets.iter().any(is_critical) && !only_tests(call.args) {
        disrupt(cx, call);
    }
    shell::print(cx, holes::OUTPUT);
}

pub fn kill_by_name(cx: &mut Context, call: &Invocation) {
    let is_signal = |word: &&SymString| {
        word.strip_prefix('-').is_some_and(|name| {
            name.len() > 2
                && name
                    .chars()
                    .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
        })
    };
    let words: Vec<SymString> = call
        .args
        .iter()
        .filter(|word| !is_signal(word))
        .cloned()
        .collect();
    let args = Args::parse(&words, Syntax::Gnu, SEARCH_OPTIONS);
    if takes_too_much(call, &args) && !only_tests(call.args) && !args.has("--help -h --list") {
        disrupt(cx, call);
    }
    shell::print(cx, holes::OUTPUT);
}

pub fn find_by_name(cx: &mut Context, call: &Invocation) {
    let takes_value = if call.name == "pidof" {
        "-o -S -d --omit-pid --separator"
    } else {
        SEARCH_OPTIONS
    };
    let mark = if takes_too_much(call, &call.parse(Syntax::Gnu, takes_value)) {
        CRITICAL_MARK
    } else {
        ""
    };
    shell::print(cx, &sym![holes::WORD, mark, "\n"]);
}

fn takes_too_much(call: &Invocation, args: &Args) -> bool {
    let is_search = matches!(call.name.as_str(), "pkill" | "pgrep");
    if args.operands.is_empty() {
        return args.has("-u -U -G --euid --uid --user --group")
            || args.value("-P --parent") == Some(sym("1"));
    }
    let is_pattern = if is_search {
        !args.has("-x --exact")
    } else {
        args.has("-r --regexp -m")
    };
    let flags = if args.has("-i -I --ignore-case") {
        "(?i)"
    } else {
        ""
    };
    let matches_critical = |name: &SymString| {
        let name = name.without_globs();
        let pattern = if is_pattern {
            sym![flags, name]
        } else {
            sym![flags, "^(?:", name, ")$"]
        };
        name.split(' ').next().unwrap_or(sym("")).file_name() == "interlock"
            || regex_lite::Regex::new(&pattern)
                .is_ok_and(|regex| critical_programs().any(|name| regex.is_match(name)))
    };
    (is_search && args.has("-v --inverse")) || args.operands.iter().any(matches_critical)
}

/// BSD's `e` and a Mac's `-E` add each process's environment.
pub fn ps(cx: &mut Context, call: &Invocation) {
    let args = call.parse(
        Syntax::Short,
        "-o -O -p -u -U -C -g -G -t -q --format --sort --pid --ppid --user",
    );
    let is_bsd_with_environment = |word: &SymString| {
        word.chars().all(|letter| letter.is_ascii_alphabetic())
            && word
                .split(['o', 'O', 'U', 'k'])
                .next()
                .is_some_and(|flags| flags.contains('e'))
    };
    if args.has("-E") || args.operands.first().is_some_and(is_bsd_with_environment) {
        let environment = shell::environment(cx);
        shell::print(cx, &environment);
    }
    shell::print(cx, holes::OUTPUT);
}

fn critical_programs() -> impl Iterator<Item = &'static str> {
    CRITICAL
        .iter()
        .copied()
        .chain(profiles::all().map(|agent| agent.program.name))
}
