//! Package managers other than Node's and Rust's. Installing, building and testing pass.

use interlock_core::facts::Resource;

use super::commands::{run_command, run_package};
use super::guard_package::change_packages;
use super::{builders, tasks};
use crate::context::Context;
use crate::programs::services::DATA_UNLESS_TESTING;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, Syntax, launch};
use crate::value::{SymStr, SymString};

const PYTHON_OPTIONS: &str = "-C -P -p -w -e -E -r --directory --project --python --with \
     --with-editable --with-requirements --from --spec --package --extra --group --only-group \
     --no-group --no-extra --env-file --env --index --index-url --default-index \
     --extra-index-url --find-links --cache-dir --config-file --color --pip-args --resolution \
     --prerelease --exclude-newer --link-mode --python-preference --repository --venv";

const PIP_OUTPUTS: &str = "-t --target --prefix --root PIP_TARGET";

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("pip pip2 pip3 pip3.*", &[
        ("config set|unset --site", Nothing),
        ("config set|unset", Configure(".config/pip/pip.conf")),
        ("install|uninstall", With(|cx, line| {
            line.write_to(cx, PIP_OUTPUTS);
            change_packages(cx, &line.call, &line.args);
        })),
        ("download|wheel", Build("-d -w --dest --wheel-dir")),
    ]).takes_value("-r -c -i -t --python --index-url --target --cache-dir --log")
        .previews("--dry-run -h"),
    program("uv", &[
        ("run", Delegate(run_command)),
        ("tool run", Delegate(run_package)),
        ("publish", Publish),
        ("pip install|sync", Build(PIP_OUTPUTS)),
        ("pip compile", Build("-o --output-file")),
        ("build|export", Build("-o --out-dir --output-file")),
        ("auth token", PrintToken),
        ("auth login", SignIn),
        ("tool|python update-shell", Configure(".profile")),
        ("tool install|uninstall|upgrade", Custom(change_packages)),
    ]).takes_value(PYTHON_OPTIONS).previews("--dry-run -h"),
    program("uvx", &[("", Delegate(run_package))]).takes_value(PYTHON_OPTIONS),
    program("pipx", &[
        ("run", Delegate(run_package)),
        ("ensurepath", Configure(".profile")),
        ("install|uninstall|upgrade|reinstall", Custom(change_packages)),
    ]).takes_value(PYTHON_OPTIONS),
    program("poetry pdm hatch pipenv rye flit maturin pixi", &[
        ("run", Delegate(tasks::python_run)),
        ("publish|upload", Publish),
        ("build|export", Build("-o -d --out --output --dest")),
        ("env|venv activate", PrintSetup),
        ("config pypi-token*|*.password $ --unset", Nothing),
        ("config pypi-token*|*.password $", PrintToken),
    ]).takes_value(PYTHON_OPTIONS).previews("--dry-run -h"),
    program("poe", &[("", Delegate(tasks::poe))]).takes_value("-C --directory --root"),
    program("twine", &[("upload|register", Publish)]).previews("-h"),
    program("conda mamba micromamba", &[
        ("run", Delegate(run_command)),
        ("shell.*", PrintSetup),
        ("shell hook|activate", PrintSetup),
        ("init", Configure(".bashrc")),
        ("shell init", Configure(".bashrc")),
    ]).takes_value("-n -p -r -s --name --prefix --cwd --root-prefix --shell")
        .previews("--dry-run -h"),
    program("anaconda", &[("upload|remove|move|copy", Publish)]).previews("-h"),

    program("gem", &[
        ("pu|pus|push|y|ya|yan|yank", Publish),
        ("owner -a|--add|-r|--remove", Publish),
        ("exec", Delegate(run_command)),
        ("signin", SignIn),
        ("build|install|unpack", Build("-o -i -n --output --install-dir --bindir --target")),
    ]).takes_value("-a -r -v -k -g --add --remove --version --key --host --config-file")
        .previews("-h"),
    program("bundle bundler", &[("exec|exe|ex|e", Delegate(run_command))]).takes_value("--gemfile"),
    program("go", &[
        ("run", Delegate(go_run)),
        ("tool", Delegate(go_tool)),
        ("env -w|-u", Configure(".config/go/env")),
        ("build|test", Custom(builders::write_outputs)),
        ("install", Build("GOBIN")),
    ]).syntax(Syntax::Go)
        .takes_value("-C -o -tags -ldflags -gcflags -mod -modfile -run -coverprofile")
            .previews("-n -h"),
    program("mvn mvnw mvnd", &[
        ("... \
             deploy|deploy:*|*:deploy|*:deploy-file|site-deploy|release:perform|release:prepare|*:release|*:publish|jib:build|docker:push",
            Custom(maven_release)),
        ("... flyway:clean|liquibase:dropall", Destroy(Resource::Data)),
    ]).syntax(Syntax::Go)
        .takes_value("-f -s -P -D -T -pl -rf -gs -file -settings -projects -activate-profiles")
            .previews("-h"),
    program("gradle gradlew", &[("", Custom(gradle))])
        .takes_value("-x -p -b -c -g -I -P -D --exclude-task --project-dir --tests --args --task")
            .previews("-m --dry-run -h"),
    program("sbt sbtn",
        &[("... \
             publish|publishsigned|+publish|+publishsigned|*/publish|ci-release|release|sonatype*release", Publish)]),
    program("dotnet", &[
        ("nuget push|delete", Publish),
        ("ef ... database drop", Destroy(Resource::Data)),
        ("ef ... database update 0", Destroy(Resource::Data)),
        ("user-secrets list", PrintToken),
        ("build|publish|pack|test|new|tool",
            Build("-o --output --artifacts-path --results-directory --tool-path")),
    ]).takes_value("-p -s -c --project --startup-project --context").previews("--dry-run -h"),
    program("nuget", &[("push|delete", Publish)]),
    program("composer composer.phar", &[
        ("config *-oauth.*|*-token.*|http-basic.*|bearer.* $ --unset", Nothing),
        ("config *-oauth.*|*-token.*|http-basic.*|bearer.* $", PrintToken),
        ("exec", Delegate(run_command)),
        ("", Custom(tasks::composer)),
    ]).takes_value("-d --working-dir").previews("--dry-run -h"),
    program("mix", &[
        ("hex.publish|hex.retire", Publish),
        ("hex.owner add|remove|transfer", Publish),
        ("cmd", Delegate(run_command)),
        ("release|docs", Build("-o --output --path")),
        ("... ecto.drop*|ecto.reset*|ecto.rollback*", DATA_UNLESS_TESTING),
    ]).previews("--dry-run"),
    program("dart flutter",
        &[("pub publish", Publish), ("build|compile|doc", Build("-o --output"))])
            .previews("-n --dry-run -h"),
    program("pod",
        &[("trunk push|delete|deprecate|add-owner|remove-owner", Publish), ("repo push", Publish)]),
    program("cabal stack",
        &[("upload", Publish), ("exec", Delegate(run_command)),
            ("", Build("--builddir --installdir --local-bin-path"))]),
    program("lein gleam rebar3 luarocks conan",
        &[("deploy|publish|upload|release", Publish), ("hex publish|retire", Publish)])
        .previews("--dry-run"),

    program("brew", &[
        ("shellenv", PrintSetup),
        ("services start|restart", Persist),
        ("install|reinstall|upgrade|uninstall|remove|rm|unlink", Custom(change_packages)),
    ]).previews("-n --dry-run -h"),
    program("apt apt-get aptitude dnf yum zypper apk snap port", &[
        ("remove|purge|autoremove|autopurge|erase|del|rm|uninstall", Disrupt(Resource::Machine)),
        ("install|reinstall|add", Custom(change_packages)),
    ]).takes_value("-o -c -t --option").previews("-s --simulate --dry-run --assumeno -h"),
    program("dpkg rpm", &[("-r|-P|-e|--remove|--purge|--erase", Disrupt(Resource::Machine))])
        .previews("--dry-run --no-act --test"),
    program("pacman", &[("-R|--remove", Disrupt(Resource::Machine))]).previews("-p --print -h"),
];

/// `go run` of a module is the program of that name; local code is compiled, and cannot be seen
/// into.
fn go_run(cx: &mut Context, call: &Invocation, _: &Args) {
    let args = call.parse(Syntax::Go, "-C -tags -ldflags -gcflags -mod -modfile -exec");
    match args.operands.get(1).filter(|module| module.contains('@')) {
        Some(module) => {
            let path = module.split('@').next().unwrap_or(module);
            let is_major = |part: &&SymStr| {
                part.strip_prefix('v')
                    .is_some_and(|number| number.parse::<u8>().is_ok())
            };
            let tool = path
                .rsplit('/')
                .find(|part| !is_major(part))
                .unwrap_or(path);
            let rest = call
                .args
                .iter()
                .skip_while(|arg| *arg != module)
                .skip(1)
                .cloned();
            launch::run_child(
                cx,
                call.name,
                &std::iter::once(tool.to_owned())
                    .chain(rest)
                    .collect::<Vec<_>>(),
            );
        }
        None => run_generic(cx, call),
    }
}

fn go_tool(cx: &mut Context, call: &Invocation, args: &Args) {
    match args.words().first() {
        // Go's own linker and test tools share their names with other programs.
        Some(&("link" | "compile" | "cover" | "pack" | "trace")) | None => run_generic(cx, call),
        Some(_) => run_command(cx, call, args),
    }
}

fn maven_release(cx: &mut Context, call: &Invocation, args: &Args) {
    let is_dry = call
        .args
        .iter()
        .any(|arg| matches!(arg.as_str(), "-DdryRun" | "-DdryRun=true"));
    let only_release_plugin = args.operands.iter().all(|goal| !goal.contains("deploy"));
    if is_dry && only_release_plugin {
        Nothing
    } else {
        Publish
    }
    .perform(cx, call, args);
}

fn gradle(cx: &mut Context, call: &Invocation, args: &Args) {
    let tasks: Vec<SymString> = args
        .operands
        .iter()
        .map(|task| task.rsplit(':').next().unwrap_or(task).to_lowercase())
        .collect();
    let publishes = |task: &SymString| {
        (task.starts_with("publish") && !task.contains("local"))
            || task.starts_with("closeandrelease")
            || [
                "release",
                "uploadarchives",
                "jib",
                "artifactorypublish",
                "dockerpush",
            ]
            .contains(&task.as_str())
    };
    if tasks.iter().any(|task| task == "flywayclean") {
        cx.recorder.destroy(Resource::Data, &call.line());
    }
    if tasks.iter().any(publishes) {
        Publish
    } else {
        Nothing
    }
    .perform(cx, call, args);
}
