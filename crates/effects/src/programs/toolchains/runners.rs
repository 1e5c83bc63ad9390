//! Programs that exist to start other programs, and the small file tools that scripts use to be portable.

use interlock_core::text::shell_quote;

use super::scripts;
use crate::context::Context;
use crate::files::Depth;
use crate::holes;
use crate::network::Request;
use crate::programs::table::Does::*;
use crate::programs::table::{Program, program, run_plainly};
use crate::programs::{Args, Call, is_modelled};

/// Packages whose program has another name.
#[rustfmt::skip]
const BINARIES: &[(&str, &str)] = &[
    ("@anthropic-ai/claude-code", "claude"), ("opencode-ai", "opencode"), ("@changesets/cli", "changeset"),
    ("firebase-tools", "firebase"), ("aws-cdk", "cdk"), ("awscli", "aws"), ("azure-cli", "az"), ("httpie", "http"),
    ("typescript", "tsc"), ("python-semantic-release", "semantic-release"), ("python-dotenv", "dotenv"),
];

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("cross-env", &[("", HandOn(|cx, call, args| with_variables(cx, args.from(0), |cx, rest| cx.run_child(call.name, rest))))]),
    program("cross-env-shell", &[("", HandOn(|cx, call, args| {
        with_variables(cx, args.from(0), |cx, rest| cx.run_in_shell(call.name, &rest.join(" ")));
    }))]),
    program("dotenv dotenvx env-cmd", &[
        ("run", HandOn(dotenv_run)),
        ("list|get", Custom(dotenv_show)),
        ("set|unset|encrypt|decrypt", Nothing),
        ("", HandOn(dotenv_run)),
    ]).valued("-e -f -v -p -c? --file --env-file --env --environments --format"),
    program("concurrently conc", &[("", Custom(concurrently))])
        .valued("-n -c -p -m -s -l -t --names --prefix --prefix-colors --max-processes --success --restart-tries --restart-after"),
    program("npm-run-all npm-run-all2 run-s run-p", &[("", Custom(scripts::run_all))]).valued("--max-parallel --npm-path"),
    program("turbo", &[("", Custom(scripts::run_everywhere))])
        .valued("-F --filter --concurrency --cache-dir --cwd --output-logs --log-order --ui").previews("--dry --dry-run --graph -h"),
    program("nodemon", &[("", Custom(nodemon))]).valued("-x -w -e -i -d --exec --watch --ext --ignore --delay --config --signal"),
    program("watchexec", &[("", HandOn(run_line))]).valued("-w -e -i -f -d -s --watch --exts --ignore --filter --debounce --signal"),
    program("nyc c8", &[("report|check-coverage|merge|instrument", Nothing), ("", HandOn(run_command))])
        .valued("-r -x -n -o --reporter --exclude --include --report-dir"),
    program("xcrun", &[("-f|--find", Nothing), ("", HandOn(run_command))]).valued("--sdk --toolchain"),
    program("rimraf del del-cli premove trash trash-put", &[("", Custom(delete_trees))])
        .valued("--impl --tmp --max-retries --retry-delay --cwd").previews("--dry-run -h"),
    program("shx", &[("", HandOn(|cx, call, args| {
        cx.run_child(call.name, &args.operands.iter().map(|word| holes::globbing(word)).collect::<Vec<_>>());
    }))]),
];

/// Runs the operands as a command, in the folder and with the env files that the options name.
pub fn run_command(cx: &mut Context, call: &Call, args: &Args) {
    let Some(first) = args.operands.first().filter(|_| !args.has("--help")) else { return run_plainly(cx, call) };
    cx.subshell(|cx| {
        args.values("--directory --cwd --cd -C").into_iter().for_each(|folder| cx.enter(folder));
        args.values("--env-file").into_iter().for_each(|file| load_env_file(cx, file));
        let interpreter: &[&str] = match call.name {
            "uv" if first.starts_with("http://") || first.starts_with("https://") => {
                let script = cx.request(first, &Request::default());
                return cx.execute(&script);
            }
            "uv" if args.has("-m --module") => &["python3", "-m"],
            "uv" if first == "-" || args.has("-s --script") => &["python3"],
            _ if first.ends_with(".py") => &["python3"],
            _ => &[],
        };
        let words: Vec<String> =
            interpreter.iter().map(|word| (*word).to_owned()).chain(args.operands.clone()).collect();
        cx.run_child(call.name, &words);
    });
}

/// Runs the program of the package that the first operand names.
pub fn run_package(cx: &mut Context, call: &Call, args: &Args) {
    let mut args = args.clone();
    if let Some(package) = args.operands.first_mut() {
        *package = binary_of(package);
    }
    run_command(cx, call, &args);
}

pub fn run_package_words(cx: &mut Context, call: &Call, words: &[String]) {
    run_package(cx, call, &Args::parse(words, crate::programs::Syntax::Leading, ""));
}

fn binary_of(package: &str) -> String {
    let package = package.strip_prefix("npm:").unwrap_or(package);
    if package.starts_with(['.', '/'])
        || package.contains("://")
        || !holes::is_known(package.split('@').next().unwrap_or(""))
    {
        return package.to_owned();
    }
    let version = package.char_indices().skip(1).find(|(_, letter)| "@=<>[".contains(*letter));
    let package = version.map_or(package, |(at, _)| &package[..at]);
    if let Some((_, binary)) = BINARIES.iter().find(|(known, _)| *known == package) {
        return (*binary).to_owned();
    }
    match package.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, "cli")) => scope,
        Some((_, name)) => name.trim_end_matches("-cli"),
        None if is_modelled(package) => package,
        None => package.trim_end_matches("-cli"),
    }
    .to_owned()
}

/// Hands the operands to a shell, joined by spaces.
pub fn run_line(cx: &mut Context, call: &Call, args: &Args) {
    cx.run_in_shell(call.name, &args.operands.join(" "));
}

/// Hands the values of some options to a shell.
pub fn run_option(cx: &mut Context, call: &Call, args: &Args, options: &str) {
    args.values(options).into_iter().for_each(|line| cx.run_in_shell(call.name, line));
    if !args.has(options) {
        run_plainly(cx, call);
    }
}

pub fn run_after_dashes(cx: &mut Context, call: &Call, args: &Args) {
    let mut args = args.clone();
    args.operands.drain(..args.before_dashes.unwrap_or(args.operands.len()));
    run_command(cx, call, &args);
}

/// A command line with more arguments on its end.
pub fn with_arguments(line: &str, arguments: &[String]) -> String {
    arguments.iter().fold(line.trim_end().to_owned(), |line, argument| format!("{line} {}", shell_quote(argument)))
}

pub fn load_env_file(cx: &mut Context, file: &str) {
    let contents = cx.read(file);
    cx.load_secrets(&contents);
}

fn with_variables(cx: &mut Context, words: &[String], work: impl FnOnce(&mut Context, &[String])) {
    let assignments: Vec<_> =
        words.iter().map_while(|word| word.split_once('=').filter(|(name, _)| !name.contains(' '))).collect();
    cx.subshell(|cx| {
        assignments.iter().for_each(|(name, value)| cx.shell.export(name, (*value).to_owned()));
        work(cx, &words[assignments.len()..]);
    });
}

fn env_files<'a>(call: &Call, args: &'a Args) -> Vec<&'a str> {
    // Only dotenv's `-e` names a file.
    let files = args.values(if call.name == "dotenv" { "-e -f --file" } else { "-f --file --env-file" });
    if files.is_empty() { vec![".env"] } else { files }
}

fn dotenv_run(cx: &mut Context, call: &Call, args: &Args) {
    cx.subshell(|cx| {
        env_files(call, args).into_iter().for_each(|file| load_env_file(cx, file));
        if let Some(value) = args.value("-p").and_then(|name| cx.variable(name)) {
            cx.print(&value);
        }
        // `-c production -- COMMAND` leaves the environment's name among the operands.
        let cascade = args.operands.iter().take(2).position(|word| word == "--").filter(|_| args.has("-c"));
        cx.run_child(call.name, args.from(cascade.map_or(0, |dashes| dashes + 1)));
    });
}

fn dotenv_show(cx: &mut Context, call: &Call, args: &Args) {
    cx.subshell(|cx| {
        for file in env_files(call, args) {
            let shown = match args.operands.get(1) {
                Some(name) => {
                    load_env_file(cx, file);
                    cx.variable(name).unwrap_or_default()
                }
                None => cx.read(file),
            };
            cx.print(&shown);
        }
    });
}

fn concurrently(cx: &mut Context, call: &Call, args: &Args) {
    for line in &args.operands {
        match line.split_once(':') {
            Some(("npm" | "pnpm" | "yarn" | "bun", script)) => scripts::run_matching(cx, script),
            _ => cx.run_in_shell(call.name, line),
        }
    }
}

fn nodemon(cx: &mut Context, call: &Call, args: &Args) {
    match args.value("-x --exec") {
        Some(line) => cx.run_in_shell(call.name, &with_arguments(line, &args.operands)),
        None if args.operands.is_empty() => run_plainly(cx, call),
        None => cx.run_in_shell(call.name, &with_arguments("node", &args.operands)),
    }
}

/// These match globs themselves, so that a script can quote them.
fn delete_trees(cx: &mut Context, _: &Call, args: &Args) {
    cx.subshell(|cx| {
        args.values("--cwd").into_iter().for_each(|folder| cx.enter(folder));
        for path in args.operands.iter().filter(|path| !path.starts_with('!')) {
            braces_expanded(path).iter().for_each(|path| cx.delete(&holes::globbing(path), Depth::Tree));
        }
    });
    cx.print(holes::OUTPUT);
}

fn braces_expanded(glob: &str) -> Vec<String> {
    match glob.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?))) {
        Some((start, (choices, end))) => choices.split(',').map(|choice| format!("{start}{choice}{end}")).collect(),
        None => vec![glob.to_owned()],
    }
}
