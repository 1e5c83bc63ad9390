//! Programs that exist to start other programs, and the small file tools that scripts use to be
//! portable.

use super::commands::{run_command, run_line};
use super::scripts;
use crate::context::Context;
use crate::files;
use crate::files::Depth;
use crate::lang::shell;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, launch, with_arguments};
use crate::state::flow;
use crate::value::{Join, SymStr, SymString, holes, sym};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("cross-env",
        &[("",
            Delegate(|cx, call,
                args| with_variables(cx, args.from(0), |cx,
                    rest| launch::run_child(cx, call.name, rest))))]),
    program("cross-env-shell", &[("", Delegate(|cx, call, args| {
        with_variables(cx, args.from(0), |cx,
            rest| launch::run_in_shell(cx, call.name, &rest.join_with(" ")));
    }))]),
    program("dotenv dotenvx env-cmd", &[
        ("run", Delegate(dotenv_run)),
        ("list|get", Custom(dotenv_show)),
        ("set|unset|encrypt|decrypt", Nothing),
        ("", Delegate(dotenv_run)),
    ]).takes_value("-e -f -v -p -c? --file --env-file --env --environments --format"),
    program("concurrently conc", &[("", Custom(concurrently))])
        .takes_value("-n -c -p -m -s -l -t --names --prefix --prefix-colors --max-processes \
             --success --restart-tries --restart-after"),
    program("npm-run-all npm-run-all2 run-s run-p", &[("", Custom(scripts::run_all))])
        .takes_value("--max-parallel --npm-path"),
    program("turbo", &[("", Custom(scripts::run_everywhere))])
        .takes_value("-F --filter --concurrency --cache-dir --cwd --output-logs --log-order --ui")
            .previews("--dry --dry-run --graph -h"),
    program("nodemon", &[("", Custom(nodemon))])
        .takes_value("-x -w -e -i -d --exec --watch --ext --ignore --delay --config --signal"),
    program("watchexec", &[("", Delegate(run_line))])
        .takes_value("-w -e -i -f -d -s --watch --exts --ignore --filter --debounce --signal"),
    program("nyc c8",
        &[("report|check-coverage|merge|instrument", Nothing), ("", Delegate(run_command))])
        .takes_value("-r -x -n -o --reporter --exclude --include --report-dir"),
    program("xcrun", &[("-f|--find", Nothing), ("", Delegate(run_command))])
        .takes_value("--sdk --toolchain"),
    program("rimraf del del-cli premove trash trash-put", &[("", Custom(delete_trees))])
        .takes_value("--impl --tmp --max-retries --retry-delay --cwd").previews("--dry-run -h"),
    program("shx", &[("", Delegate(|cx, call, args| {
        launch::run_child(cx, call.name,
            &args.operands.iter().map(|word| word.with_globs()).collect::<Vec<_>>());
    }))]),
];

fn with_variables(
    cx: &mut Context,
    words: &[SymString],
    work: impl FnOnce(&mut Context, &[SymString]),
) {
    let assignments: Vec<_> = words
        .iter()
        .map_while(|word| word.split_once('=').filter(|(name, _)| !name.contains(' ')))
        .collect();
    shell::subshell(cx, |cx| {
        for (name, value) in assignments.iter() {
            cx.state.shell.export(name, (*value).to_owned());
        }
        work(cx, &words[assignments.len()..]);
    });
}

fn env_files<'a>(call: &Invocation, args: &'a Args) -> Vec<&'a SymStr> {
    // Only dotenv's `-e` names a file.
    let files = args.values(if call.name == "dotenv" {
        "-e -f --file"
    } else {
        "-f --file --env-file"
    });
    if files.is_empty() {
        vec![sym(".env")]
    } else {
        files
    }
}

fn dotenv_run(cx: &mut Context, call: &Invocation, args: &Args) {
    shell::subshell(cx, |cx| {
        for file in env_files(call, args) {
            shell::load_env_file(cx, file);
        }
        if let Some(value) = args.value("-p").and_then(|name| shell::variable(cx, name)) {
            shell::print(cx, &value);
        }
        // `-c production -- COMMAND` leaves the environment's name among the operands.
        let cascade = if args.has("-c") {
            args.operands.iter().take(2).position(|word| word == "--")
        } else {
            None
        };
        launch::run_child(
            cx,
            call.name,
            args.from(cascade.map_or(0, |dashes| dashes + 1)),
        );
    });
}

fn dotenv_show(cx: &mut Context, call: &Invocation, args: &Args) {
    shell::subshell(cx, |cx| {
        for file in env_files(call, args) {
            let shown = match args.operands.get(1) {
                Some(name) => {
                    shell::load_env_file(cx, file);
                    shell::variable(cx, name).unwrap_or_default()
                }
                None => files::read(cx, file),
            };
            shell::print(cx, &shown);
        }
    });
}

fn concurrently(cx: &mut Context, call: &Invocation, args: &Args) {
    for line in &args.operands {
        match line.split_once(':') {
            Some((manager, script))
                if matches!(manager.as_str(), "npm" | "pnpm" | "yarn" | "bun") =>
            {
                scripts::run_matching(cx, script)
            }
            _ => flow::maybe(cx, |cx| launch::run_in_shell(cx, call.name, line)),
        }
    }
}

fn nodemon(cx: &mut Context, call: &Invocation, args: &Args) {
    match args.value("-x --exec") {
        Some(line) => launch::run_in_shell(cx, call.name, &with_arguments(line, &args.operands)),
        None if args.operands.is_empty() => run_generic(cx, call),
        None => launch::run_in_shell(cx, call.name, &with_arguments(sym("node"), &args.operands)),
    }
}

/// These match globs themselves, so that a script can quote them.
fn delete_trees(cx: &mut Context, _: &Invocation, args: &Args) {
    shell::subshell(cx, |cx| {
        for folder in args.values("--cwd") {
            shell::enter(cx, folder);
        }
        for path in args.operands.iter().filter(|path| !path.starts_with('!')) {
            for path in braces_expanded(path).iter() {
                files::delete(cx, &path.with_globs(), Depth::Tree);
            }
        }
    });
    shell::print(cx, holes::OUTPUT);
}

fn braces_expanded(glob: &SymStr) -> Vec<SymString> {
    match glob
        .split_once('{')
        .and_then(|(start, rest)| Some((start, rest.split_once('}')?)))
    {
        Some((start, (choices, end))) => choices
            .split(',')
            .map(|choice| sym![start, choice, end])
            .collect(),
        None => vec![glob.to_owned()],
    }
}
