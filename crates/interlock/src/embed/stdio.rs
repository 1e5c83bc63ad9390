//! `interlock hook generic`: a line of reply for each event on standard input.

use std::io::{self, Write};
use std::process::ExitCode;

use interlock_agents::Gate;
use interlock_agents::generic::{self, CallId, Event, Stage, Unreadable};
use interlock_core::{Answer, Runtime};
use interlock_os::abort_handler;

use super::frames::Frames;
use super::{Guard, Reply};
use crate::hook::{Heard, Hook, OnAbort, Ruling};
use crate::output;

/// For a caller that looks at nothing else: some call must not run.
const NOT_ALL_PASSED: u8 = 2;

pub fn serve(hook: Hook) -> ExitCode {
    match answer_all(Guard { hook }) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => NOT_ALL_PASSED.into(),
        Err(error) => {
            output::warn(format_args!("an event could not be answered: {error}"));
            NOT_ALL_PASSED.into()
        }
    }
}

/// Whether every reply was a pass.
fn answer_all(mut guard: Guard) -> io::Result<bool> {
    let call = Gate::before_tool(Runtime::Generic);
    guard.anticipate(None, call);
    let mut frames = Frames::of(io::stdin())?;
    // No input at all is a mistake, and must not look like a pass.
    let first = frames.next().unwrap_or(Ok(Vec::new()));
    let mut all_passed = true;
    for frame in std::iter::once(first).chain(frames) {
        let event = frame.map_err(|cause| Unreadable::because(&cause)).and_then(|bytes| generic::parse(&bytes));
        if let Ok(Event { id, stage, .. }) = &event {
            guard.anticipate(
                id.clone(),
                if matches!(stage, Stage::Before(_)) { call } else { Gate::notice(Runtime::Generic) },
            );
        }
        let (reply, output) = guard.answer_unparsed(event);
        all_passed &= reply.verdict.is_pass();
        let mut line = line(&reply)?;
        if let Some(output) = output {
            line.insert_str(line.len() - "}\n".len(), &format!(r#","output":{}"#, output.replace(['\n', '\r'], "")));
        }
        guard.anticipate(None, call);
        io::stdout().write_all(line.as_bytes())?;
        io::stdout().flush()?;
    }
    Ok(all_passed)
}

impl Guard {
    /// Which event is answered if memory runs out. One that has not been read yet is taken for a call.
    fn anticipate(&mut self, id: Option<CallId>, gate: Gate) {
        self.hook.on_abort = OnAbort::Caller(id);
        self.hook.on_abort.prepare(|| Ruling::out_of_memory(gate));
    }
}

/// The reply with which the process ends when memory runs out.
pub fn last_reply(id: Option<CallId>, ruling: Ruling) -> Answer {
    let heard = Heard { ruling, receipt: None, is_recorded: false, failure: Some(abort_handler::failure()) };
    let stdout = line(&Reply { id, ..Reply::of(heard) }).unwrap_or_default();
    Answer { stdout, exit: NOT_ALL_PASSED, ..Answer::default() }
}

fn line(reply: &Reply) -> serde_json::Result<String> {
    Ok(serde_json::to_string(reply)? + "\n")
}
