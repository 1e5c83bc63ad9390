//! `interlock hook generic`: a line of reply for each event on standard input.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use interlock_agents::Gate;
use interlock_agents::generic::{self, CallId, Event, Stage, Unreadable};
use interlock_core::{Answer, Runtime};
use interlock_engine::guard::{self, Reply};
use interlock_engine::pipeline::{Pipeline, Response};
use interlock_os::abort_handler;

use super::frames::Frames;
use crate::output;

/// For a caller that looks at nothing else: some call must not run.
const NOT_ALL_PASSED: u8 = 2;

pub fn serve(pipeline: Pipeline) -> ExitCode {
    match answer_all(pipeline) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => NOT_ALL_PASSED.into(),
        Err(error) => {
            output::warn(format_args!("an event could not be answered: {error}"));
            NOT_ALL_PASSED.into()
        }
    }
}

/// Whether every reply was a pass.
fn answer_all(mut pipeline: Pipeline) -> io::Result<bool> {
    let call = Gate::before_tool(Runtime::Generic);
    anticipate(&mut pipeline, None, call);
    let mut frames = Frames::of(io::stdin())?;
    // No input at all is a mistake, and must not look like a pass.
    let first = frames.next().unwrap_or(Ok(Vec::new()));
    let mut all_passed = true;
    for frame in std::iter::once(first).chain(frames) {
        let event = frame
            .map_err(|cause| Unreadable::because(&cause))
            .and_then(|bytes| generic::parse(&bytes));
        if let Ok(Event { id, stage, .. }) = &event {
            anticipate(
                &mut pipeline,
                id.clone(),
                if matches!(stage, Stage::Before(_)) {
                    call
                } else {
                    Gate::notice(Runtime::Generic)
                },
            );
        }
        let (reply, output) = guard::answer(&pipeline, event);
        all_passed &= reply.verdict.is_pass();
        let mut line = line(&reply)?;
        if let Some(output) = output {
            line.insert_str(
                line.len() - "}\n".len(),
                &format!(r#","output":{}"#, output.replace(['\n', '\r'], "")),
            );
        }
        anticipate(&mut pipeline, None, call);
        io::stdout().write_all(line.as_bytes())?;
        io::stdout().flush()?;
    }
    Ok(all_passed)
}

/// Sets which event is answered if memory runs out. One that has not been read yet is taken for a
/// call.
fn anticipate(pipeline: &mut Pipeline, id: Option<CallId>, gate: Gate) {
    pipeline.on_abort = Some(Arc::new(move |response| last_reply(id.clone(), response)));
    pipeline.prepare_for_abort(|| Response::out_of_memory(gate));
}

/// The reply with which the process ends when memory runs out.
fn last_reply(id: Option<CallId>, mut response: Response) -> Answer {
    response.failure = Some(abort_handler::failure());
    let mut reply = Reply::from(response);
    reply.id = id;
    Answer {
        stdout: line(&reply).unwrap_or_default(),
        exit: NOT_ALL_PASSED,
        ..Answer::default()
    }
}

fn line(reply: &Reply) -> serde_json::Result<String> {
    Ok(serde_json::to_string(reply)? + "\n")
}
