//! `interlock hook`: what agents start for each event. It reads the event, runs the pipeline and
//! sends the answer.

mod frames;
mod generic;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use interlock_agents::install::HookCommand;
use interlock_core::{Answer, Runtime};
use interlock_engine::pipeline::{CallContext, Input, Pipeline, Response};
use interlock_os::{abort_handler, worker};
use interlock_store::{Locations, Registrant, moved_folders};

use crate::debug_log;

/// The status that agents read as "block".
const BLOCK: u8 = 2;

/// Reads a well-formed `hook` command line. Any other is left to the full parser, whose usage
/// errors block.
pub fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> Option<Pipeline> {
    if arguments.next()? != "hook" {
        return None;
    }
    let entry: Runtime = arguments.next()?.to_str()?.parse().ok()?;
    if entry == Runtime::Mcp {
        return None;
    }
    let options: Vec<OsString> = arguments.collect();
    let (registrant, locations) = folders_in(entry, &options)?;
    let mut pipeline = Pipeline::new(entry, locations);
    pipeline.registrant = registrant;
    Some(pipeline)
}

/// What the options after the runtime's name say.
pub fn folders_in(entry: Runtime, options: &[OsString]) -> Option<(Registrant, Locations)> {
    if options == [HookCommand::MANAGED] {
        return Some((Registrant::Administrator, Locations::of_account().ok()?));
    }
    let mut home = None;
    let mut config = None;
    let mut data = None;
    for option in options.chunks(2) {
        let [name, folder] = option else { return None };
        let folder = Some(PathBuf::from(folder));
        match name.to_str()? {
            "--home" => home = folder,
            "--config-dir" => config = folder,
            "--data-dir" => data = folder,
            _ => return None,
        }
    }
    let registrant = if home.is_some() {
        Registrant::Person
    } else {
        Registrant::Project
    };
    let pinned = Locations::pinned(home, config, data).ok()?;
    let locations = if entry.is_hooked() {
        moved_folders::applied(pinned)
    } else {
        pinned
    };
    Some((registrant, locations))
}

pub fn run(mut pipeline: Pipeline) -> ExitCode {
    // Agents read both streams, so nothing but the answer may reach them.
    worker::silence_panics();
    debug_log::to_file(&pipeline.locations.data);
    pipeline.notifier = Some(std::env::current_exe);
    if pipeline.entry == Runtime::Generic {
        return generic::serve(pipeline);
    }
    pipeline.on_abort = Some(Arc::new(|response: Response| response.answer_with_output()));
    let response = pipeline.handle(Input::Bytes(Box::new(io::stdin())), CallContext::default());
    let exit = send(&response.answer_with_output());
    // Work that was left behind may still abort, and must add no second answer.
    abort_handler::prepare(Answer {
        exit,
        ..Answer::default()
    });
    std::thread::sleep(response.pause);
    exit.into()
}

/// Gives the exit status. An agent that has closed one stream still gets the other, and the status.
fn send(answer: &Answer) -> u8 {
    let sent = io::stdout()
        .write_all(answer.stdout.as_bytes())
        .and_then(|()| io::stdout().flush());
    let _ = io::stderr().write_all(answer.stderr.as_bytes());
    // An ask travels in the text alone, so one that is lost would read as a pass.
    if sent.is_err() && !answer.verdict.is_pass() {
        BLOCK
    } else {
        answer.exit
    }
}
