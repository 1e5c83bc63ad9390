//! The task runners whose files are plain JSON or TOML.
//!
//! They differ mostly in where their table of tasks lies, so one reader serves them all.

use serde_json::Value;

use super::commands::run_command;
use super::task_files::{nearest, read_data, run_task, run_with_shebang, text_of};
use crate::context::Context;
use crate::lang::shell;
use crate::programs::table::run_generic;
use crate::programs::{Args, Invocation, launch, prefixed, with_arguments, without_dashes, words};
use crate::state::flow;
use crate::value::{AbsPath, SymStr, SymString, holes, sym};

/// The names of a runner's files, and the JSON pointer to the table of tasks in them.
type TaskSource = (&'static [&'static str], &'static str);

const MISE: TaskSource = (&["mise.local.toml", "mise.toml", ".mise.toml"], "/tasks");
const MISE_FOLDERS: &[&str] = &[
    "mise-tasks",
    ".mise-tasks",
    "mise/tasks",
    ".mise/tasks",
    ".config/mise/tasks",
];
const COMPOSER: TaskSource = (&["composer.json"], "/scripts");
const PYPROJECT: &[&str] = &["pyproject.toml"];

struct Tasks {
    file: AbsPath,
    table: Value,
}

impl Tasks {
    fn find(cx: &mut Context, (names, pointer): TaskSource) -> Vec<Self> {
        let files = nearest(cx, names);
        let read = |file: AbsPath| {
            Some(Self {
                table: read_data(cx, file.as_text())?.pointer_mut(pointer)?.take(),
                file,
            })
        };
        files.into_iter().filter_map(read).collect()
    }

    /// False if there is no such task.
    fn run(&self, cx: &mut Context, name: &SymStr, arguments: &[SymString]) -> bool {
        let Some(task) = self.table.get(name.as_str()) else {
            return false;
        };
        run_task(cx, &self.file, name, |cx| {
            shell::enter(cx, self.file.parent().as_text());
            self.run_step(cx, task, arguments);
        });
        true
    }

    fn run_step(&self, cx: &mut Context, step: &Value, arguments: &[SymString]) {
        match step {
            Value::String(line) => self.run_line(cx, SymStr::from_encoded(line), arguments),
            Value::Array(steps) => {
                for step in steps.iter() {
                    shell::subshell(cx, |cx| self.run_step(cx, step, arguments));
                    flow::exit_on_failure(cx);
                }
            }
            Value::Object(fields) => {
                let values = |keys: &'static str| keys.split(' ').filter_map(|key| fields.get(key));
                let listed = |keys| {
                    values(keys).flat_map(|value| {
                        value
                            .as_array()
                            .map_or(std::slice::from_ref(value), Vec::as_slice)
                    })
                };
                for other in
                    listed("depends depends_post depends-on deps composite sequence chain ref task")
                {
                    let words = words(text_of(other).unwrap_or_default());
                    if !words
                        .split_first()
                        .is_some_and(|(name, arguments)| self.run(cx, name, arguments))
                    {
                        shell::subshell(cx, |cx| self.run_step(cx, other, &[]));
                    }
                }
                flow::exit_on_failure(cx);
                for (name, value) in values("env").filter_map(Value::as_object).flatten() {
                    cx.state
                        .shell
                        .export(name, text_of(value).unwrap_or(holes::WORD).to_owned());
                }
                let folders = values("dir cwd working_dir").filter_map(text_of);
                for folder in folders {
                    shell::enter(cx, &without_templates(folder));
                }
                for command in values("run shell file cmd") {
                    match command.as_array() {
                        Some(words) if fields.get("cmd") == Some(command) => {
                            let words = words.iter().filter_map(text_of).map(SymStr::to_owned);
                            launch::run_program(
                                cx,
                                &words.chain(arguments.iter().cloned()).collect::<Vec<_>>(),
                            );
                        }
                        // Beside `run`, `shell` names the interpreter.
                        _ if fields.contains_key("run") && fields.get("shell") == Some(command) => {
                        }
                        _ => self.run_step(cx, command, arguments),
                    }
                }
            }
            _ => {}
        }
    }

    fn run_line(&self, cx: &mut Context, line: &SymStr, arguments: &[SymString]) {
        let line = without_templates(line.trim_start());
        let reference = line.strip_prefix('@').map(words).unwrap_or_default();
        if line.starts_with("#!") {
            run_with_shebang(cx, &line, arguments);
        } else if !reference
            .split_first()
            .is_some_and(|(name, own)| self.run(cx, name, &[own, arguments].concat()))
        {
            // A script of several lines takes its arguments through templates.
            let arguments = if line.trim_end().contains('\n') {
                &[]
            } else {
                arguments
            };
            shell::run_text(cx, &with_arguments(line.trim_start_matches('@'), arguments));
        }
    }
}

/// `{{config_root}}` is where the task runs; what any other template gives is not known.
fn without_templates(text: &SymStr) -> SymString {
    let mut pieces = text.split("{{");
    let start = pieces.next().unwrap_or(sym("")).to_owned();
    pieces.fold(start, |done, piece| match piece.split_once("}}") {
        Some((template, rest)) => {
            done + if template.trim() == "config_root" {
                "."
            } else {
                holes::UNKNOWN
            } + rest
        }
        None => done + "{{" + piece,
    })
}

/// Runs the task that the first word names, wherever it is defined. False if it is defined nowhere.
fn run_named(cx: &mut Context, source: TaskSource, words: &[SymString]) -> bool {
    let Some((name, arguments)) = words.split_first() else {
        return false;
    };
    let arguments = without_dashes(arguments);
    Tasks::find(cx, source)
        .iter()
        .filter(|tasks| tasks.run(cx, name, arguments))
        .count()
        > 0
}

/// `run` in Python's project managers takes a script's name, or else a command.
pub fn python_run(cx: &mut Context, call: &Invocation, args: &Args) {
    let source: TaskSource = match call.name.as_str() {
        "pdm" => (PYPROJECT, "/tool/pdm/scripts"),
        "rye" => (PYPROJECT, "/tool/rye/scripts"),
        "hatch" => (PYPROJECT, "/tool/hatch/envs/default/scripts"),
        "pipenv" => (&["Pipfile"], "/scripts"),
        "pixi" => (&["pixi.toml"], "/tasks"),
        _ => return run_command(cx, call, args),
    };
    if !run_named(cx, source, &args.operands) {
        run_command(cx, call, args);
    }
}

pub fn poe(cx: &mut Context, call: &Invocation, args: &Args) {
    if args.has("-d --dry-run -h --help")
        || !run_named(cx, (PYPROJECT, "/tool/poe/tasks"), &args.operands)
    {
        run_generic(cx, call);
    }
}

pub fn mise(cx: &mut Context, call: &Invocation, args: &Args) {
    shell::subshell(cx, |cx| run_mise_tasks(cx, args));
    run_generic(cx, call);
}

fn run_mise_tasks(cx: &mut Context, args: &Args) {
    for folder in args.values("-C --cd") {
        shell::enter(cx, folder);
    }
    if !args.has("-n --dry-run -h --help") {
        for task in args.operands.split(|word| word == ":::") {
            let Some((name, arguments)) = task.split_first() else {
                continue;
            };
            if run_named(cx, MISE, task) {
                continue;
            }
            for folder in MISE_FOLDERS {
                for file in nearest(cx, &[&sym![folder, "/", name.replace(':', "/")]]) {
                    run_task(cx, &file, sym(""), |cx| {
                        launch::run_program(cx, &prefixed(file.as_text(), arguments))
                    });
                }
            }
        }
    }
}

pub fn composer(cx: &mut Context, call: &Invocation, args: &Args) {
    shell::subshell(cx, |cx| run_composer_scripts(cx, args));
    run_generic(cx, call);
}

fn run_composer_scripts(cx: &mut Context, args: &Args) {
    for folder in args.values("-d --working-dir") {
        shell::enter(cx, folder);
    }
    let (events, script) = match args.words().first() {
        Some(&("install" | "i")) => ("install-cmd autoload-dump", &[][..]),
        Some(&("update" | "u" | "upgrade" | "require" | "remove")) => {
            ("update-cmd autoload-dump", &[][..])
        }
        Some(&("dump-autoload" | "dumpautoload")) => ("autoload-dump", &[][..]),
        Some(&("run" | "run-script")) => ("", args.from(1)),
        _ => ("", args.from(0)),
    };
    run_named(cx, COMPOSER, script);
    if !args.has("--no-scripts") {
        for event in events.split_whitespace() {
            run_named(cx, COMPOSER, &[sym!["pre-", event]]);
            run_named(cx, COMPOSER, &[sym!["post-", event]]);
        }
    }
}
