//! Version and environment managers, whose output people `eval`.

use interlock_core::profiles;

use super::commands::{run_after_dashes, run_command, run_option, run_package};
use super::{guard_package, tasks};
use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, Syntax, is_modelled, launch, services};
use crate::value::{SymStr, SymString, sym};

const SHELLS: &[&str] = &["bash", "zsh", "fish", "sh"];
#[rustfmt::skip]
const SETUP_VERBS: &[&str] = &[
    "completion", "completions", "complete", "generate-shell-completion", "gen-completions", "init",
    "hook", "activate", "shellenv", "shell-init", "--completion", "--completions", "--init",
];

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("ssh-agent", &[("$", PrintSetup), ("", Delegate(run_command))])
        .takes_value("-a -E -O -P -t"),
    program("dircolors lesspipe lesspipe.sh path_helper keychain dbus-launch \
         register-python-argcomplete", &[("", PrintSetup)]),
    program("pyenv rbenv nodenv goenv jenv plenv phpenv asdf", &[
        ("init|virtualenv-init", PrintSetup),
        ("exec", Delegate(run_command)),
    ]),
    program("fnm", &[("env", PrintSetup), ("exec", Delegate(run_command))])
        .takes_value("--using --shell"),
    program("nvm", &[("exec *", Delegate(run_command))]),
    program("volta", &[("run", Delegate(run_command))])
        .takes_value("--node --npm --pnpm --yarn --env"),
    program("corepack",
        &[("npm*|pnpm*|yarn*|npx*",
            Custom(|cx, call, _| run_package(cx, call, &call.parse(Syntax::Leading, ""))))]),
    program("rustup", &[("run *", Delegate(run_command))]),
    program("opam",
        &[("env", PrintSetup), ("config env", PrintSetup), ("exec", Delegate(run_command)),
            ("publish", Publish)])
        .takes_value("--switch"),
    program("starship zoxide atuin oh-my-posh", &[("init", PrintSetup)]),
    program("direnv", &[
        ("hook", PrintSetup),
        ("export", Custom(direnv_export)),
        ("exec *", Delegate(|cx, call, args| shell::subshell(cx, |cx| {
            shell::load_env_file(cx, sym(".envrc"));
            run_command(cx, call, args);
        }))),
    ]),
    program("mise rtx", &[
        ("activate|hook-env|env|e", PrintSetup),
        ("exec|x -c|--command",
            Custom(|cx, call, args| run_option(cx, call, args, "-c --command"))),
        ("exec|x", Custom(run_after_dashes)),
        ("use|u|install|i|uninstall|unuse|upgrade", Custom(|cx, call, args| {
            if args.operands.iter()
                .any(|tool| tool.rsplit(':').next().is_some_and(guard_package::is_guard_package)) {
                guard_package::change_guard(cx);
            }
            run_generic(cx, call);
        })),
        ("run|r", Delegate(tasks::mise)),
        ("tasks run|r", Delegate(tasks::mise)),
        ("", Delegate(tasks::mise)),
    ]).takes_value("-c -C -E -j --command --cd --env --jobs"),
    program("nix-shell",
        &[("", Custom(|cx, call, args| run_option(cx, call, args, "--run --command")))])
        .takes_value("--run --command -I -A"),
    program("nix", &[
        ("develop|shell", Custom(|cx, call, _| {
            let command = call.args.iter()
                .skip_while(|arg| !matches!(arg.as_str(), "-c" | "--command")).skip(1);
            launch::run_child(cx, call.name, &command.cloned().collect::<Vec<_>>());
        })),
        ("print-dev-env", PrintSetup),
    ]),
    program("devbox", &[("shellenv", PrintSetup), ("run", Delegate(run_command))])
        .takes_value("-c -e --config --env"),
];

/// Whether a tool is asked for its completions or its hook for a shell, as in
/// `kubectl completion bash`.
pub fn prints_shell_setup(program: &SymStr, args: &[SymString]) -> bool {
    // To most modelled programs these words would be files, scripts or tasks.
    let has_subcommands = || {
        !is_modelled(program)
            || services::is_client(program)
            || profiles::all().any(|agent| program == agent.program.name)
            || ["gh", "glab", "rustup", "uv", "poetry", "pdm", "pip", "mise"]
                .contains(&program.as_str())
    };
    asks_for_setup(args) && has_subcommands()
}

fn asks_for_setup(args: &[SymString]) -> bool {
    let is_shell = |arg: &SymString| {
        SHELLS.contains(
            &arg.trim_start_matches("--shell=")
                .trim_start_matches("--")
                .as_str(),
        )
    };
    match args {
        [verb, rest @ ..] if SETUP_VERBS.contains(&verb.as_str()) => {
            rest.iter().any(is_shell)
                && rest.iter().all(|arg| is_shell(arg) || arg.starts_with('-'))
        }
        [only] => only.starts_with("--") && is_shell(only),
        _ => false,
    }
}

fn direnv_export(cx: &mut Context, _: &Invocation, _: &Args) {
    let exports = files::read(cx, sym(".envrc"));
    shell::print(
        cx,
        if cx.holes.secrets(&exports).is_empty() {
            sym("\n")
        } else {
            &exports
        },
    );
}
