//! Power, schedulers, services and the kernel's settings.

use interlock_core::facts::Resource::{Machine, Processes, Protection};

use super::effects;
use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, launch};
use crate::state::flow;
use crate::value::{AbsPath, SymStr, holes, sym};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("shutdown", &[("", Disrupt(Machine))]).previews("-c -k --show"),
    program("reboot halt poweroff kexec", &[("", Disrupt(Machine))]).previews("-w --wtmp-only"),
    program("init telinit", &[("0|1|6|s", Disrupt(Machine))]),
    program("pmset", &[("sleepnow", Disrupt(Machine))]),
    program("killall5", &[("", Disrupt(Processes))]),
    program("loginctl", &[("terminate-*|kill-*", Disrupt(Processes)), ("enable-linger", Persist)]),
    program("fuser", &[("-k|--kill -m|--mount", Disrupt(Processes))]).takes_value("-n"),

    program("crontab", &[
        ("-r", Disrupt(interlock_core::facts::Resource::Data)),
        ("-l|-T|-V|-h", Nothing),
        ("", Custom(crontab)),
    ]).takes_value("-u"),
    program("at batch",
        &[("-l|-c|-V|-h", Nothing), ("-r|-d", Disrupt(Processes)), ("", Custom(at))])
            .takes_value("-f -q -t"),
    program("atrm", &[("", Disrupt(Processes))]),
    program("systemctl", &[
        ("poweroff|reboot|halt|kexec|soft-reboot|suspend*|hibernate|hybrid-sleep|rescue|emergency|isolate|exit", Disrupt(Machine)),
        ("enable|reenable|link|edit|preset*|add-wants|add-requires|set-default|set-environment|set-property", Persist),
        ("disable|mask|revert|clean", Disrupt(Processes)),
        ("--user", Nothing),
        ("stop|kill|freeze|*restart", Disrupt(Processes)),
    ])
        .takes_value("-t -p -s -n -o -H -M --type --property --state --signal --lines --output \
             --host --machine --root").previews("--dry-run -h"),
    program("service rc-service invoke-rc.d",
        &[("* stop|restart|force-reload|--full-restart", Disrupt(Processes))]),
    program("update-rc.d chkconfig rc-update",
        &[("--list", Nothing), ("show", Nothing), ("*", Persist)]),
    program("systemd-run", &[("", Delegate(systemd_run))]).takes_value(
        "-u -p -E -M -H --unit --property --setenv --machine --host --description --slice --uid \
         --gid --nice --working-directory --on-active --on-boot --on-startup --on-unit-active \
         --on-unit-inactive --on-calendar --timer-property"),
    program("launchctl", &[
        ("load|bootstrap|enable|submit|setenv|config", Persist),
        ("unload|bootout|disable|remove|kill", Disrupt(Processes)),
        ("reboot", Disrupt(Machine)),
        ("getenv *", Custom(|cx, _, args| {
            let value = args.operands.get(1).and_then(|name| shell::variable(cx, name));
            shell::print(cx, value.as_deref().unwrap_or(holes::OUTPUT));
        })),
    ]),
    program("pm2", &[("startup", Persist)]),
    program("schtasks", &[("... /create|/change", Persist)]),

    program("sysctl", &[("... *=*", Disrupt(Machine)), ("-p|--load|--system", Disrupt(Machine))])
        .previews("--dry-run"),
    program("insmod rmmod modprobe kextload kextunload", &[("*", Disrupt(Machine))])
        .previews("-n --dry-run -c --show-depends"),
    program("grub-install update-grub", &[("", Disrupt(Machine))]),
    program("nvram", &[("-c|-d", Disrupt(Machine)), ("... *=*", Disrupt(Machine))]),
    program("hostnamectl timedatectl", &[("set-*", Disrupt(Machine))]),
    program("ifdown", &[("", Disrupt(Machine))]).previews("-n --no-act"),
    program("ifconfig", &[("* ... down", Disrupt(Machine))]),
    program("ip",
        &[("l|link set ... down", Disrupt(Machine)),
            ("l|link|a|addr*|r|route del*|flush", Disrupt(Machine))]),
    program("nmcli",
        &[("n*|r* ... off", Disrupt(Machine)), ("c*|d* down|delete|disconnect", Disrupt(Machine))]),
    program("journalctl", &[("--vacuum-time|--vacuum-size|--vacuum-files", Disrupt(Protection))]),
    program("dmesg", &[("-c|-C|--clear|--read-clear", Disrupt(Protection))])
        .takes_value("-l -f -F -s -n"),
    program("log", &[("erase", Disrupt(Protection))]),
];

/// A job is judged as if it ran now, too: what is denied does not become an ask by being put off.
fn crontab(cx: &mut Context, call: &Invocation, args: &Args) {
    effects::persist(cx, &call.line());
    let table = match args.operands.first().filter(|file| *file != "-") {
        Some(file) => files::source_text(cx, file).unwrap_or_default(),
        None => shell::stdin(cx),
    };
    for line in files::inline_files(cx, &table).lines() {
        // What `crontab -l` printed may stand before the first new line.
        let line = line.trim_start_matches(holes::OUTPUT).trim_start();
        let fields = match line.chars().next() {
            Some('@') => 1,
            Some('*' | '0'..='9') => 5,
            _ => continue,
        };
        if let Some(job) = (0..fields).try_fold(line, |rest, _| {
            Some(rest.split_once([' ', '\t'])?.1.trim_start())
        }) {
            shell::subshell(cx, |cx| {
                cx.state.shell.cwd = AbsPath::from_text(&shell::home(cx));
                run_later(cx, call, job);
            });
        }
    }
    shell::print(cx, holes::OUTPUT);
}

fn at(cx: &mut Context, call: &Invocation, args: &Args) {
    effects::persist(cx, &call.line());
    let job = args
        .value("-f")
        .and_then(|file| files::source_text(cx, file))
        .unwrap_or_else(|| shell::stdin(cx));
    run_later(cx, call, &job);
    shell::print(cx, holes::OUTPUT);
}

/// Nobody reads what a scheduled job prints, and it has no input.
fn run_later(cx: &mut Context, call: &Invocation, job: &SymStr) {
    flow::maybe(cx, |cx| {
        shell::capture(cx, |cx| {
            shell::feed(cx, sym(""));
            launch::run_in_shell(cx, call.name, job);
        });
    });
}

fn systemd_run(cx: &mut Context, call: &Invocation, args: &Args) {
    if args.operands.is_empty() && !args.has("-S --shell") {
        return run_generic(cx, call);
    }
    let is_timed = args
        .options
        .iter()
        .any(|(name, _)| name.starts_with("--on-"));
    if is_timed || !args.has("--scope --wait -t --pty -P --pipe") {
        effects::persist(cx, &call.line());
    }
    if !args.has("--user") {
        effects::elevate(cx, call.name);
    }
    flow::maybe(cx, |cx| launch::run_child(cx, call.name, &args.operands));
}
