//! `interlock relay`: runs one of Claude Code's shell scripts, and masks its output before the
//! client reads it.
//!
//! The script's output goes through a pipe. The relay ends when the script does, with its status.
//! If a background job still holds the pipe then, a second relay takes the pipe over.
//!
//! It has no say in any verdict, so whatever goes wrong with the masking, the command runs and its
//! output gets through. But it also confines the script, and runs none that it cannot confine.

mod buffer;
mod stream;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use interlock_agents::relay::{RELAYED_VARIABLE, SCRIPT_VARIABLE};
use interlock_agents::shell::{self, Way};
use interlock_core::policy::{OutputSecrets, Policy};
use interlock_core::{Mode, Runtime};
use interlock_engine::confine::wrapper::{AgentShell, confine_shell};
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::relay::COMMAND;
use interlock_engine::workspace;
use interlock_os::path;
use interlock_os::signals::{self, EndSignals};
use interlock_os::{metadata, pipe, process_group, processes, worker};
use interlock_store::{DataFolder, Locations};

use self::stream::{Masker, OpenStream, Stream};
use crate::output;
use crate::wrapper::{self, NOT_STARTED};

/// In the place of a shell: mask the standard input.
const INPUT: &str = "-";
/// Carries the text that was held back to the relay that takes over.
const HELD_VARIABLE: &str = "INTERLOCK_HELD";

/// What the session's script tells each relay.
struct Relay {
    locations: Locations,
    root: PathBuf,
}

/// `arguments` follow the word `relay`.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    let Ok([home, config, data, root, shell]) = <[OsString; 5]>::try_from(arguments) else {
        output::warn("Claude Code starts the relay by itself; it is no command for people");
        return output::Status::Usage.into();
    };
    worker::silence_panics();
    let locations = Locations {
        config: config.into(),
        data: DataFolder::new(data),
        ..Locations::under(home.into())
    };
    crate::debug_log::to_file(&locations.data);
    let relay = Relay {
        locations,
        root: root.into(),
    };
    let status = if shell == INPUT {
        relay.take_over().map(|()| ExitCode::SUCCESS)
    } else {
        relay.run(&shell)
    };
    status.unwrap_or_else(|error| {
        output::warn(format_args!(
            "the command's output could not be relayed: {error}"
        ));
        NOT_STARTED.into()
    })
}

fn relayed_agent() -> io::Result<Runtime> {
    let is_relayed = |runtime: &Runtime| {
        shell::contract(*runtime).is_some_and(|it| matches!(it.way, Way::Relay))
    };
    let found = Runtime::hooked().find(is_relayed);
    Ok(found.ok_or(io::ErrorKind::Unsupported)?)
}

impl Relay {
    fn run(&self, shell: &OsString) -> io::Result<ExitCode> {
        let script = std::env::var_os(SCRIPT_VARIABLE)
            .ok_or_else(|| io::Error::other("there is no script"))?;
        let mut command = Command::new(shell);
        command.arg("-c").arg(&script).env_remove(SCRIPT_VARIABLE);
        if let Err(error) = self.confine(&script.to_string_lossy(), &mut command) {
            return Ok(wrapper::refuse(&error));
        }
        let policy = self.policy();
        let settings = policy.settings();
        if settings.mode != Mode::Enforce || settings.output_secrets == OutputSecrets::Off {
            return Err(processes::replace_with(&mut command));
        }
        let mut masker = self.masker(&policy)?;
        let mut streams = attach_pipes(&mut command)?;
        let signals = EndSignals::catch()?;
        let mut child = command.spawn()?;
        // It holds the pipes' other ends.
        drop(command);

        signals.forward_to(&child)?;
        let (has_exited, closed_at_exit) = io::pipe()?;
        let waiter = std::thread::spawn(move || {
            let status = child.wait();
            drop(closed_at_exit);
            status
        });
        stream::copy(&mut streams, &mut masker, Some(&has_exited))?;
        if let Some((stream, note)) = streams.first_mut().zip(masker.note_for_model()) {
            stream.write(format!("\n{note}\n").as_bytes());
        }
        for stream in streams.into_iter().filter_map(Stream::into_open) {
            self.hand_over(stream)?;
        }
        let status = waiter
            .join()
            .map_err(|_| io::Error::other("the wait for the shell failed"))??;
        Ok(signals::shell_status(status).unwrap_or(NOT_STARTED).into())
    }

    /// The relay itself stays outside, since it reads the secrets that it masks.
    fn confine(&self, script: &str, command: &mut Command) -> io::Result<()> {
        let shell = AgentShell {
            runtime: relayed_agent()?,
            script,
            root: Some(self.root.clone()),
        };
        confine_shell(&self.locations, shell, command)
    }

    fn policy(&self) -> Policy {
        let roots = std::slice::from_ref(&self.root);
        Policies::load(&self.locations, roots, Copies::Leave).policy
    }

    fn masker(&self, policy: &Policy) -> io::Result<Masker<'_>> {
        let session = std::env::var(RELAYED_VARIABLE).unwrap_or_default();
        let folders = workspace::of_session(
            &self.locations,
            relayed_agent()?,
            &session,
            &self.root,
            policy,
        );
        Ok(Masker::new(&self.locations, folders, session))
    }

    /// Leaves a pipe that a background job still writes to with a relay that outlives this one.
    fn hand_over(
        &self,
        OpenStream {
            input,
            output,
            mut held,
        }: OpenStream,
    ) -> io::Result<()> {
        let Locations {
            home, config, data, ..
        } = &self.locations;
        let mut successor = Command::new(std::env::current_exe()?);
        successor
            .arg(COMMAND)
            .args([home, config, data.path(), &self.root])
            .arg(INPUT)
            .env_remove(SCRIPT_VARIABLE);
        held.retain(|byte| *byte != 0);
        successor.env(HELD_VARIABLE, path::from_bytes(&held));
        // A job that has left the command's process group must not lose its reader when that group
        // is killed.
        process_group::detach(&mut successor);
        successor.current_dir("/");
        successor
            .stdin(input)
            .stdout(output)
            .stderr(std::process::Stdio::null())
            .spawn()
            .map(drop)
    }

    fn take_over(&self) -> io::Result<()> {
        let input = pipe::stdin()?;
        let held = std::env::var_os(HELD_VARIABLE)
            .unwrap_or_default()
            .into_encoded_bytes();
        let mut streams = [Stream::resume(OpenStream {
            input,
            output: pipe::stdout()?,
            held,
        })];
        stream::copy(&mut streams, &mut self.masker(&self.policy())?, None)
    }
}

/// One pipe for both streams where they lead to the same file, so that their lines keep their
/// order.
fn attach_pipes(command: &mut Command) -> io::Result<Vec<Stream>> {
    let stdout = pipe::stdout()?;
    let stderr = pipe::stderr()?;
    let identity = |file: &File| file.metadata().map(|file| metadata::id(&file));
    let (reader, writer) = io::pipe()?;
    if identity(&stdout)? == identity(&stderr)? {
        command.stderr(writer.try_clone()?).stdout(writer);
        return Ok(vec![Stream::new(reader, stdout)]);
    }
    let (error_reader, error_writer) = io::pipe()?;
    command.stdout(writer).stderr(error_writer);
    Ok(vec![
        Stream::new(reader, stdout),
        Stream::new(error_reader, stderr),
    ])
}
