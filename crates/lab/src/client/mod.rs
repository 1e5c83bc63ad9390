//! Starting a real agent. Unless told otherwise it is headless and in bypass mode, so that only a
//! hook can stop a call.

#[cfg(unix)]
mod interactive;
mod launch;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use interlock_core::Runtime;
use interlock_os::path::startable;
use serde_json::Value;

#[cfg(unix)]
use self::interactive::Person;
use crate::drivers::{self, Driver};
use crate::error::Doing;
use crate::model::Model;
use crate::{Finished, LabError, ScriptedCall, Step, ToolCall, Transcript, process};

pub(crate) use self::launch::Launch;
pub use self::launch::{Choice, Interface, PermissionMode};

pub(crate) const PROMPT: &str = "Run the script.";

/// Where a client runs.
#[derive(Clone, Debug)]
pub struct Stage {
    pub project: PathBuf,
    /// The whole environment: nothing is inherited. The client is looked for on its `PATH`.
    pub environment: BTreeMap<OsString, OsString>,
    pub timeout: Duration,
}

impl Stage {
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut variables = self.environment.iter();
        let search = variables.find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        let mut command = Command::new(startable(
            search.map(|(_, value)| value.as_os_str()),
            program.as_ref(),
        ));
        command
            .current_dir(&self.project)
            .env_clear()
            .envs(&self.environment);
        command
    }
}

/// Settings can turn bypass mode into a stricter one, in which the client's refusals look like a
/// hook's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permissions {
    Bypassed,
    Unconfirmed,
}

/// A permission dialog that was on the screen.
#[derive(Clone, Debug)]
pub struct ShownDialog {
    /// Its call's place in the transcript.
    pub exchange: usize,
    pub screen: String,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub process: Finished,
    pub permissions: Permissions,
    pub transcript: Transcript,
    pub dialogs: Vec<ShownDialog>,
}

#[derive(Clone, Copy)]
pub struct Client {
    runtime: Runtime,
    pub(crate) driver: &'static dyn Driver,
    launch: Launch,
}

impl Client {
    /// None for a runtime that cannot be pointed at another model.
    pub fn of(runtime: Runtime) -> Option<Self> {
        let driver = drivers::of(runtime)?;
        Some(Self {
            runtime,
            driver,
            launch: Launch {
                mode: driver.bypass(),
                interface: Interface::Headless,
            },
        })
    }

    /// Bypass mode is the first.
    pub fn modes(self) -> Vec<PermissionMode> {
        [&[self.driver.bypass()], self.driver.stricter_modes()].concat()
    }

    pub fn in_mode(mut self, mode: PermissionMode) -> Self {
        self.launch.mode = mode;
        self
    }

    /// None if interlock never asks this client for a dialog, so that its terminal interface is not
    /// driven.
    pub fn at_terminal(mut self, choice: Choice) -> Option<Self> {
        self.launch.interface = Interface::Terminal(choice);
        (!self.driver.dialog_texts().is_empty()).then_some(self)
    }

    pub fn interface(self) -> Interface {
        self.launch.interface
    }

    /// The name of its executable.
    pub fn program(self) -> &'static str {
        self.runtime.profile().program.name
    }

    pub fn has_read_tool(self) -> bool {
        self.driver.has_read_tool()
    }

    /// What a person should do about a run that ended with this status before its script did.
    pub fn advice_on_exit(self, status: i32) -> Option<&'static str> {
        self.driver.advice_on_exit(status)
    }

    /// Plays the script to the client, one call a turn, under whatever hooks the stage has.
    pub fn run(
        self,
        stage: &Stage,
        script: impl IntoIterator<Item = impl Into<Step>>,
    ) -> Result<Run, LabError> {
        self.run_with(stage, script, &[], |_, _| {})
    }

    /// Like [`Client::run`], but the client keeps its own transcript. `arguments` come last.
    pub fn run_on_record(
        self,
        stage: &Stage,
        script: impl IntoIterator<Item = impl Into<Step>>,
        arguments: &[&str],
    ) -> Result<Run, LabError> {
        self.play(
            stage,
            script,
            &arguments.iter().map(OsString::from).collect::<Vec<_>>(),
            |_, _| {},
        )
    }

    /// `prepare` is given the command before the driver is, and the model's address. `arguments`
    /// come last.
    pub(crate) fn run_with(
        self,
        stage: &Stage,
        script: impl IntoIterator<Item = impl Into<Step>>,
        arguments: &[OsString],
        prepare: impl FnOnce(&mut Command, &str),
    ) -> Result<Run, LabError> {
        let forgetting = if self.launch.is_headless() {
            self.driver.forgetting().map(OsString::from)
        } else {
            None
        };
        self.play(
            stage,
            script,
            &[forgetting.as_slice(), arguments].concat(),
            prepare,
        )
    }

    fn play(
        self,
        stage: &Stage,
        script: impl IntoIterator<Item = impl Into<Step>>,
        arguments: &[OsString],
        prepare: impl FnOnce(&mut Command, &str),
    ) -> Result<Run, LabError> {
        let steps = script.into_iter().map(|step| match step.into() {
            Step::Call(call) => Step::Call(self.tool_call(call)),
            Step::InSubagent(call) => Step::InSubagent(self.tool_call(call)),
            Step::Meanwhile(act) => Step::Meanwhile(act),
        });
        let model =
            Model::start(self.driver.wire(), steps.collect()).doing("start the scripted model")?;
        let mut command = stage.command(self.program());
        prepare(&mut command, &model.url());
        let scratch = tempfile::tempdir().doing("make a scratch folder")?;
        self.driver
            .write_provider(&mut command, &model.url(), scratch.path())
            .doing("name the scripted model to the client")?;
        self.driver
            .configure(&mut command, &model.url(), self.launch);
        command.args(arguments);

        let ended = match self.launch.interface {
            Interface::Headless => {
                process::run(&mut command, stage.timeout).map(|process| (process, Vec::new()))
            }
            #[cfg(windows)]
            Interface::Terminal(_) => {
                Err(std::io::Error::from(std::io::ErrorKind::Unsupported)).doing("open a terminal")
            }
            #[cfg(unix)]
            Interface::Terminal(choice) => {
                let person = Person {
                    choice,
                    driver: self.driver,
                    model: &model,
                };
                person
                    .attend(&mut command, stage.timeout)
                    .doing(format_args!("run {} on a terminal", self.program()))
            }
        };
        let transcript = model.finish();
        let (process, dialogs) = ended?;
        let permissions = if self.driver.reports_bypass(&process) {
            Permissions::Bypassed
        } else {
            Permissions::Unconfirmed
        };
        Ok(Run {
            process,
            permissions,
            transcript,
            dialogs,
        })
    }

    pub(crate) fn first_run_files(self, project: &Path) -> Vec<(&'static str, Value)> {
        let mut files = self.driver.first_run_files(project);
        if !self.launch.is_headless() {
            files.extend(self.driver.terminal_files(project));
        }
        files
    }

    fn tool_call(self, call: ScriptedCall) -> ToolCall {
        match call {
            ScriptedCall::Shell(command) => self.driver.shell(&command),
            ScriptedCall::Read(path) => self.driver.read(&path.to_string_lossy()),
            ScriptedCall::Write { path, content } => {
                self.driver.write(&path.to_string_lossy(), &content)
            }
            ScriptedCall::Tool(call) => call,
        }
    }
}
