//! Starting programs, and where their input and output go.
//!
//! A command goes back to the shell's interpreter, with the folder, variables and input that the
//! call gives it.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Technique};

use super::{Handler, first};
use crate::context::Context;
use crate::lang::scripts::tree::Language;
use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::Walker;
use crate::lang::shell;
use crate::network;
use crate::programs::launch;
use crate::state::flow;
use crate::value::{Join, SymStr, SymString, holes, sym};

/// What `fork` gives.
const FORKED: &str = "fork()";
const SHELLS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "ash", "ksh", "fish", "cmd", "cmd.exe",
];

#[derive(Clone)]
enum CommandLine {
    Line(SymString),
    Words(Vec<SymString>),
}

impl CommandLine {
    fn run(&self, cx: &mut Context, wrapper: &SymStr) {
        match self {
            Self::Line(line) => launch::run_in_shell(cx, sym("a shell command in the code"), line),
            Self::Words(words) => {
                let (first, rest) = words
                    .split_first()
                    .map_or((sym(""), &[][..]), |(first, rest)| (first, rest));
                let programs = cx.holes.alternatives(first);
                flow::one_of(cx, programs, |cx, program| {
                    launch::run_child(cx, wrapper, &[&[program], rest].concat())
                });
            }
        }
    }

    fn has_own_code(&self) -> bool {
        match self {
            Self::Line(line) => line.contains(" -c "),
            Self::Words(words) => words.iter().any(|word| word == "-c"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OutputMode {
    Printed,
    Captured,
    /// Printed unless the code takes it, as Bun's and zx's `$` do.
    Offered,
}

#[derive(Clone)]
pub(super) struct Process {
    command: CommandLine,
    cwd: Option<SymString>,
    environment: Vec<(SymString, SymString)>,
    output: SymString,
    output_mode: OutputMode,
    /// Its failure raises an error.
    is_checked: bool,
}

pub(super) fn function(name: &str) -> Option<Handler> {
    Some(match name {
        "os.system" | "shell.exec" => |walker, it| walker.start_line(it, OutputMode::Printed),
        "os.popen"
        | "subprocess.getoutput"
        | "subprocess.getstatusoutput"
        | "commands.getoutput"
        | "child_process.exec"
        | "execa.execaCommand"
        | "pexpect.run"
        | "pexpect.spawn" => |walker, it| walker.start_line(it, OutputMode::Captured),
        "child_process.execSync" => {
            |walker, it| walker.start_line(&checked(it), OutputMode::Captured)
        }
        "child_process.execFileSync" => |walker, it| spawn(walker, &checked(it)),
        "subprocess.check_call" => |walker, it| {
            walker.start(
                &[it.get(0, "args").clone()],
                &checked(it),
                OutputMode::Printed,
            )
        },
        "asyncio.create_subprocess_shell" => {
            |walker, it| walker.start_line(it, OutputMode::Printed)
        }
        "$" | "Bun.$" | "zx.$" | "execa.$" => {
            |walker, it| walker.start_line(it, OutputMode::Offered)
        }
        "subprocess.run" | "subprocess.call" | "subprocess.Popen" | "pty.spawn" => {
            |walker, it| walker.start(&[it.get(0, "args").clone()], it, OutputMode::Printed)
        }
        "subprocess.check_output" => |walker, it| {
            walker.start(
                &[it.get(0, "args").clone()],
                &checked(it),
                OutputMode::Captured,
            )
        },
        "asyncio.create_subprocess_exec" => {
            |walker, it| walker.start(&it.list, it, OutputMode::Printed)
        }
        "os.execv" | "os.execvp" | "os.execve" | "os.execvpe" | "os.execl" | "os.execlp"
        | "os.posix_spawn" | "os.posix_spawnp" => replace_process,
        "os.spawnv" | "os.spawnvp" | "os.spawnl" | "os.spawnlp" => {
            |walker, it| replace_process(walker, &it.after(1))
        }
        "child_process.spawn"
        | "child_process.execFile"
        | "execa"
        | "execa.execa"
        | "cross-spawn"
        | "Bun.spawn"
        | "Deno.Command"
        | "Deno.run" => spawn,
        "child_process.fork" => |walker, it| {
            let words = [Value::text(sym("node")), it.at(0).clone(), it.at(1).clone()];
            walker.start(&words, it, OutputMode::Printed)
        },
        "shell.rm" => |walker, it| {
            walker.start(
                &it.with_first(Value::text(sym("rm"))).list,
                it,
                OutputMode::Printed,
            )
        },
        "os.fork" => fork,
        "os.dup2" => |walker, it| {
            walker.wire(it.at(0));
            Value::Nothing
        },
        "shlex.split" => |walker, it| {
            // The shell splits it in the same way, and is the one that knows how.
            let line = walker.text(it.at(0));
            Value::List(vec![
                Value::text(sym("sh")),
                Value::text(sym("-c")),
                Value::Text(walker.with_known_program(&line)),
            ])
        },
        "shlex.quote" | "pipes.quote" => quote,
        "shlex.join" | "subprocess.list2cmdline" => |walker, it| {
            let words: Vec<Value> = walker
                .spread(it.at(0))
                .into_iter()
                .map(|word| quote(walker, &Arguments::of(vec![word])))
                .collect();
            walker.joined(&words, sym(" "))
        },
        "shutil.which" | "Bun.which" | "util.promisify" => first,
        _ => return None,
    })
}

/// The arguments of a call that raises an error if its program fails.
fn checked(it: &Arguments) -> Arguments {
    let mut it = it.clone();
    it.named.push((sym!["check"], Value::Bool(true)));
    it
}

pub(super) fn fork(_: &mut Walker, _: &Arguments) -> Value {
    Value::Named(FORKED.to_owned())
}

pub(super) fn quote(walker: &mut Walker, it: &Arguments) -> Value {
    Value::Text(walker.text(it.at(0)).shell_quoted())
}

/// The first of the arguments is only what the program is told to call itself.
fn replace_process(walker: &mut Walker, it: &Arguments) -> Value {
    let given = walker
        .words(&it.after(1).list)
        .into_iter()
        .skip(1)
        .map(Value::Text);
    let words: Vec<Value> = [it.at(0).clone()].into_iter().chain(given).collect();
    walker.start(&words, it, OutputMode::Printed)
}

fn spawn(walker: &mut Walker, it: &Arguments) -> Value {
    let mut words: Vec<Value> = it.list.iter().take(2).cloned().collect();
    words.extend(it.option("cmd args").cloned());
    walker.start(&words, it, OutputMode::Captured)
}

impl Walker<'_, '_> {
    fn words(&mut self, values: &[Value]) -> Vec<SymString> {
        let mut words = Vec::new();
        for value in values {
            match value {
                Value::List(items) => words.extend(self.words(items)),
                Value::Map(_) | Value::Function(_) | Value::Nothing | Value::Environment => {}
                _ => words.push(self.text(value)),
            }
        }
        words
    }

    /// A computed program with arguments that can be read is like any other program without a
    /// model.
    fn with_known_program(&mut self, line: &SymStr) -> SymString {
        self.map_text(line, |walker, line| {
            let (program, rest) = line.trim_start().split_once(' ').unwrap_or((line, sym("")));
            let is_wholly_unknown = line
                .chars()
                .all(|letter| holes::is_hole(letter) || letter.is_whitespace());
            let program = program.replace(|letter| walker.is_computed(letter), holes::WORD);
            if is_wholly_unknown {
                line.to_owned()
            } else {
                sym![program, " ", rest]
            }
        })
    }

    pub(super) fn start_line(&mut self, it: &Arguments, output_mode: OutputMode) -> Value {
        let line = self.text(it.get(0, "cmd command"));
        self.launch(CommandLine::Line(line), it, output_mode)
    }

    pub(super) fn start(
        &mut self,
        words: &[Value],
        it: &Arguments,
        output_mode: OutputMode,
    ) -> Value {
        let words = self.words(words);
        let command = if it.option("shell").is_some() {
            CommandLine::Line(words.join_with(" "))
        } else {
            CommandLine::Words(words)
        };
        self.launch(command, it, output_mode)
    }

    fn launch(&mut self, command: CommandLine, it: &Arguments, output_mode: OutputMode) -> Value {
        let stream = |name: &str, position: i64, walker: &mut Self| match it.option("stdio") {
            Some(all @ Value::List(_)) => Some(walker.index(all, &Value::Number(position))),
            all => it.option(name).or(all).cloned(),
        };
        let stdin = stream("stdin", 0, self);
        let stdout = stream("stdout", 1, self);
        if let Some(stdin) = &stdin {
            self.wire(stdin);
        }
        let output_mode = match &stdout {
            Some(Value::Text(how)) if how == "inherit" => OutputMode::Printed,
            Some(_) => OutputMode::Captured,
            None if it.option("capture_output silent").is_some() => OutputMode::Captured,
            None => output_mode,
        };
        let cwd = it.option("cwd").map(|folder| self.path(folder));
        let environment = it
            .option("env")
            .map(|given| self.entries(given))
            .unwrap_or_default();
        let environment = environment.into_iter().filter(|(name, _)| name.is_known());
        let environment = environment
            .map(|(name, value)| (name, self.text(&value)))
            .collect();
        let input = match (it.option("input"), stdin) {
            (Some(input), _) => Some(self.text(input)),
            (None, Some(from @ (Value::File(..) | Value::Process(_)))) => Some(self.text(&from)),
            (None, Some(Value::Text(how))) if how == "inherit" => None,
            (None, None) if !self.language().is_javascript() => None,
            _ => Some(SymString::new()),
        };
        let command = self.judged(command);
        let is_checked = it.option("check") == Some(&Value::Bool(true));
        self.resources.processes.push(Process {
            command,
            cwd,
            environment,
            output: SymString::new(),
            output_mode,
            is_checked,
        });
        let id = self.resources.processes.len() - 1;
        self.run_process(id, input.as_deref());
        let process = Value::Process(id);
        if let Some(to @ (Value::File(..) | Value::Connection(_))) = &stdout {
            self.pipe(&process, to);
        }
        self.deliver(it, process)
    }

    /// The command with whatever is not worth an ask taken for a plain word.
    fn judged(&mut self, command: CommandLine) -> CommandLine {
        match command {
            CommandLine::Line(line) if self.is_established() => {
                CommandLine::Line(self.computed_as_words(&line))
            }
            CommandLine::Line(line) => CommandLine::Line(self.with_known_program(&line)),
            CommandLine::Words(mut words) => {
                let count = if self.is_established() {
                    words.len()
                } else {
                    1
                };
                for word in words.iter_mut().take(count) {
                    *word = self.computed_as_words(word);
                }
                CommandLine::Words(words)
            }
        }
    }

    fn run_process(&mut self, id: usize, input: Option<&SymStr>) {
        let Process {
            command,
            cwd,
            environment,
            output_mode,
            is_checked,
            ..
        } = self.resources.processes[id].clone();
        let program = match &command {
            CommandLine::Line(line) => line.split_whitespace().next().unwrap_or(sym("")),
            CommandLine::Words(words) => words.first().map_or(sym(""), SymString::as_text),
        };
        let is_shell = SHELLS.contains(&program.file_name().as_str()) && !command.has_own_code();
        if let Some(host) = self.resources.wired_to.clone()
            && (is_shell || self.language() == Language::Python)
        {
            return network::reverse_shell(self.cx, &host);
        }
        let cwd = cwd.map(|folder| {
            if self.is_established() {
                self.computed_as_words(&folder)
            } else {
                folder
            }
        });
        let wrapper = SymString::from_outside(&program.file_name().shown());
        let output = shell::capture_with_status(self.cx, |cx| {
            if let Some(folder) = &cwd {
                shell::enter(cx, folder);
            }
            for (name, value) in environment {
                cx.state.shell.export(&name, value);
            }
            if let Some(input) = input {
                shell::feed(cx, input);
            }
            command.run(cx, &wrapper);
        });
        if is_checked {
            flow::exit_on_failure(self.cx);
        } else {
            flow::ignore_status(self.cx);
        }
        if output_mode == OutputMode::Printed {
            self.resources.has_printed = true;
            shell::print(self.cx, &output);
        } else {
            self.resources.processes[id].output = output;
        }
    }

    pub fn output(&self, id: usize) -> SymString {
        self.resources.processes[id].output.clone()
    }

    /// The code has no use for the value of a call.
    pub fn discard(&mut self, value: &Value) {
        // A child that does not ask whether it is one goes round the loop too.
        if matches!(value, Value::Named(name) if name == FORKED) && self.is_in_open_loop() {
            self.cx.recorder.effect(
                EffectKind::Attack,
                sym("fork"),
                Facts::NONE.technique(Technique::ForkBomb),
            );
        }
        if let Value::Process(id) = value
            && self.resources.processes[*id].output_mode == OutputMode::Offered
        {
            shell::print(self.cx, &self.output(*id));
        }
    }

    pub(super) fn process_method(
        &mut self,
        id: usize,
        name: &str,
        it: &Arguments,
    ) -> Option<Value> {
        let process = Value::Process(id);
        if matches!(name, "communicate" | "write" | "end" | "send" | "sendline")
            && it.all().next().is_some()
        {
            let input = self.text(it.get(0, "input"));
            self.run_process(id, Some(&input));
        }
        Some(match name {
            "communicate" => Value::List(vec![
                Value::Text(self.output(id)),
                Value::text(holes::OUTPUT),
            ]),
            "read" | "text" | "quiet" => Value::Text(self.output(id)),
            "wait" | "poll" | "kill" | "terminate" | "close" => Value::word(),
            "write" | "end" | "send" | "sendline" | "output" | "spawn" | "nothrow" | "cwd"
            | "env" => process,
            _ => return None,
        })
    }
}
