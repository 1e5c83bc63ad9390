//! cargo, and the subcommands that people install for it.

use interlock_core::facts::Place;

use super::guard_package::{change_guard, is_guard_package};
use crate::context::Context;
use crate::files;
use crate::files::Depth;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{ParsedCommand, Program, program, run_generic};
use crate::programs::{Args, Invocation, launch, prefixed};
use crate::value::{SymStr, SymString, sym};

const TAKES_VALUE: &str = "-C -Z -p -F -j -a -r? -x? --config --color --manifest-path --package \
     --bin --example --features --target --target-dir --profile --jobs --root --path --git \
     --branch --tag --rev --version --registry --token --add --remove";

const OUTPUTS: &str =
    "--target-dir --artifact-dir --out-dir CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR";

#[rustfmt::skip]
const CARGO: Program = program("cargo", &[
    ("publish -n", Nothing),
    ("publish|yank", Publish),
    ("owner -a|-r|--add|--remove", Publish),
    ("owner add|remove", Publish),
    ("release version|replace|hook|commit|tag|changes|config", Nothing),
    ("release|smart-release -x|--execute", Publish),
    ("workspaces|ws publish", Publish),
    ("login", SignIn),
    ("config get *token*", PrintToken),
    ("install --list", Nothing),
    ("install|uninstall|binstall|install-update", With(install)),
    ("run|r", Delegate(run)),
    ("clean", Custom(clean)),
    ("watch", Delegate(watch)),
    ("sqlx", Delegate(|cx, call, _| launch::run_child(cx, call.name, call.args))),
    ("build|b|check|c|test|t|bench|doc|d|clippy|rustc|rustdoc|package|fix|nextest|zigbuild",
        Build(OUTPUTS)),
]).takes_value(TAKES_VALUE).previews("--dry-run -h");

pub fn cargo(cx: &mut Context, call: &Invocation) {
    let args = match call.args {
        [toolchain, rest @ ..] if toolchain.starts_with('+') => rest,
        all => all,
    };
    CARGO.run(
        cx,
        &Invocation {
            name: call.name,
            args,
        },
    );
}

/// Whether the package or the workspace in a folder builds interlock.
fn builds_guard(cx: &mut Context, folder: &SymStr) -> bool {
    ["Cargo.toml", "Cargo.lock"].iter().any(|file| {
        let text = files::source_text(cx, &sym![folder, "/", file]).unwrap_or_default();
        text.contains("name = \"agent-interlock\"")
    })
}

fn install(cx: &mut Context, line: &ParsedCommand) {
    let call = &line.call;
    let args = &line.args;
    line.write_to(cx, &format!("{OUTPUTS} --root"));
    let is_guard = args
        .from(1)
        .iter()
        .map(SymString::as_text)
        .chain(args.values("--git --bin -p --package"))
        .any(is_guard_package)
        || args
            .value("--path")
            .is_some_and(|folder| builds_guard(cx, folder));
    let is_aside = args.value("--root").is_some_and(|root| {
        matches!(
            files::place(cx, &files::single_path(cx, &sym![root, "/bin/interlock"])),
            Place::Scratch | Place::Project
        )
    });
    if is_guard && !is_aside {
        change_guard(cx);
    }
    run_generic(cx, call);
}

/// A compiled program cannot be seen into, but interlock built from source is still interlock.
fn run(cx: &mut Context, call: &Invocation, args: &Args) {
    for folder in args.values("--target-dir") {
        files::build_into(cx, folder);
    }
    let is_guard = match args
        .value("--example")
        .or(args.value("--bin"))
        .or(args.value("-p --package"))
    {
        Some(target) => is_guard_package(target),
        None => {
            !args.operands.is_empty()
                && builds_guard(
                    cx,
                    args.value("--manifest-path")
                        .map_or(sym("."), SymStr::parent),
                )
        }
    };
    if is_guard {
        launch::run_child(cx, call.name, &prefixed(sym("interlock"), &args.operands));
    } else {
        run_generic(cx, call);
    }
}

fn clean(cx: &mut Context, call: &Invocation, args: &Args) {
    for folder in args.values("--target-dir") {
        files::delete(cx, folder, Depth::Tree);
    }
    run_generic(cx, call);
}

fn watch(cx: &mut Context, call: &Invocation, _: &Args) {
    let args = Args::after_verbs(
        call.args,
        1,
        "-x -s -w -i -d -C --exec --shell --watch --ignore --delay --workdir",
    );
    for line in args.values("-x --exec") {
        launch::run_in_shell(cx, call.name, &sym!["cargo ", line]);
    }
    for line in args.values("-s --shell") {
        launch::run_in_shell(cx, call.name, line);
    }
    let cargo = if args.before_dashes.is_none() {
        Some(sym!["cargo"])
    } else {
        None
    };
    launch::run_child(
        cx,
        call.name,
        &cargo.into_iter().chain(args.operands).collect::<Vec<_>>(),
    );
}
