//! `guard`: answers JSON lines of hook events from threat rules alone, as `atr guard` does.

mod actions;
mod answer;
mod cache;
mod settings;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::Parser;
use interlock_core::text::{escape, shorten, without_bom};
use interlock_os::abort_handler;
use interlock_os::lines::{Line, Lines};
use interlock_threats::mapping::{Input, Json, MAX_VALUES, failure_text};
use interlock_threats::{Pack, Subject, ToolCall};
use serde::Serialize;

use self::answer::Judgement;
use self::settings::{Mode, OnError, Settings};
use crate::output::warn;

pub use self::settings::GuardArgs;

const MAX_LINE: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Serialize, strum::EnumString)]
enum Event {
    #[serde(rename = "PreToolUse")]
    #[strum(serialize = "PreToolUse")]
    ToolCall,
    #[serde(rename = "PostToolUse")]
    #[strum(serialize = "PostToolUse")]
    Output,
    #[serde(rename = "PostToolUseFailure")]
    #[strum(serialize = "PostToolUseFailure")]
    Failure,
}

/// From `guard` on. Wrong usage ends with 1, since an agent would take 2 for a denial.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    match GuardArgs::try_parse_from(arguments) {
        Ok(args) => run(args),
        Err(error) if error.print().is_err() || error.use_stderr() => ExitCode::FAILURE,
        Err(_) => ExitCode::SUCCESS,
    }
}

pub fn run(args: GuardArgs) -> ExitCode {
    let served = args
        .settings()
        .map_err(io::Error::other)
        .and_then(|settings| {
            anticipate(Event::ToolCall, &settings);
            // The process ends next, which frees the pack faster.
            ManuallyDrop::new(Guard::new(settings)).serve()
        });
    match served {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            warn(error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Which event is answered if memory runs out.
fn anticipate(event: Event, settings: &Settings) {
    abort_handler::prepare(Judgement::abort_handler(event, settings));
}

/// None for a blank line. It takes the bytes, so that they are not held during the scan.
fn parse(line: Vec<u8>) -> Option<serde_json::Result<Json>> {
    Some(without_bom(&String::from_utf8_lossy(&line)).trim())
        .filter(|line| !line.is_empty())
        .map(Json::parse)
}

fn excess(body: &Json) -> Option<String> {
    body.has_too_many_values()
        .then(|| format!("the line holds more than the limit of {MAX_VALUES} values"))
}

struct Guard {
    settings: Settings,
    /// Without rules every event is an error, and none is reported clean.
    pack: anyhow::Result<Pack>,
}

impl Guard {
    fn new(settings: Settings) -> Self {
        let pack = settings
            .rules
            .as_deref()
            .map_or_else(super::rules::packs::usual_pack, cache::pack);
        match &pack {
            Ok(pack) => {
                let blocking = if settings.mode == Mode::Blocking {
                    "on"
                } else {
                    "off (advisory)"
                };
                let count = pack.rules().len();
                let lane = settings.scan.lane;
                let dry_run = if settings.dry_run { " (dry-run)" } else { "" };
                warn(format!(
                    "Loaded {count} rules{dry_run}; lane={lane} blocking={blocking}"
                ));
                for id in settings
                    .scan
                    .muted
                    .iter()
                    .filter(|id| pack.rules().iter().all(|rule| rule.id != **id))
                {
                    warn(format_args!("there is no rule {} to mute", escape(id)));
                }
            }
            Err(error) => warn(format_args!("{error:#}")),
        }
        Self { settings, pack }
    }

    fn serve(&self) -> io::Result<()> {
        let mut input = Lines::new(io::stdin().lock(), MAX_LINE);
        let mut output = io::stdout().lock();
        while let Some(line) = input.read()? {
            let (event, judgement) = match line {
                Line::Oversized { .. } => self.unreadable("the line is longer than 64 MiB"),
                Line::Whole(bytes) => match parse(bytes) {
                    None => continue,
                    Some(Ok(body)) => self.judge(&body),
                    Some(Err(error)) => {
                        self.unreadable(&format!("the line is not valid JSON: {error}"))
                    }
                },
            };
            let answer = judgement.text(event, &self.settings)?;
            anticipate(Event::ToolCall, &self.settings);
            output.write_all(answer.as_bytes())?;
            output.flush()?;
        }
        Ok(())
    }

    /// Answered as a call, the one event that can still be stopped.
    fn unreadable(&self, cause: &str) -> (Event, Judgement<'_>) {
        (
            Event::ToolCall,
            Judgement::failed(cause, self.settings.on_error),
        )
    }

    fn judge(&self, body: &Json) -> (Event, Judgement<'_>) {
        if !body.is_object() {
            return self.unreadable(
                &excess(body).unwrap_or_else(|| "the line is not a JSON object".to_owned()),
            );
        }
        let name = body.get("hook_event_name").or(body.get("hook"));
        if name.is_none() && matches!(self.settings.on_error, OnError::FailClosed) {
            return self.unreadable("the line names no event");
        }
        let name = name.map_or("undefined".into(), |name| {
            name.text().unwrap_or_else(|| name.to_string().into())
        });
        match (name.parse(), &self.pack) {
            (Ok(event), Ok(pack)) => (event, self.scan(pack, event, body)),
            (Ok(event), Err(error)) => (
                event,
                Judgement::failed(format!("{error:#}"), self.settings.on_error),
            ),
            (Err(_), _) => (
                Event::ToolCall,
                Judgement::passed(format!("Unknown hook type: {}", shorten(&name, 100))),
            ),
        }
    }

    fn scan<'a>(&self, pack: &'a Pack, event: Event, body: &Json) -> Judgement<'a> {
        anticipate(event, &self.settings);
        let tool = body
            .get("tool_name")
            .and_then(Json::text)
            .unwrap_or_default();
        let given = body.get("tool_input");
        let input = Input::new(&tool, given);
        let call = input.call();
        let output = match (event, body.get("error").and_then(Json::text)) {
            (Event::ToolCall, _) => String::new(),
            (Event::Failure, Some(error)) => failure_text(&error).to_owned(),
            _ => body
                .get("tool_response")
                .or(body.get("error"))
                .map(|it| input.output_text(it))
                .unwrap_or_default(),
        };
        let content = if output.is_empty() {
            call.content.unwrap_or(call.args)
        } else {
            &output
        };
        let inline = given.and_then(|given| given.get("output").or(given.get("response"))?.text());
        let subject = match (event, inline) {
            // The format lets the content stand in for a missing name.
            (Event::ToolCall, _) if tool.is_empty() => Subject::call(ToolCall {
                tool: content,
                ..call
            }),
            (Event::ToolCall, _) => Subject::call(call),
            (_, Some(inline)) if output.is_empty() && !inline.is_empty() => {
                Subject::inline_output(call, &inline)
            }
            _ => Subject::output(call, &output),
        };
        let scan = pack.scan(subject, &self.settings.scan);
        let judgement = Judgement::of(&scan, excess(body), &self.settings);
        if !self.settings.dry_run {
            actions::run(&scan, &judgement, event, content);
        }
        judgement
    }
}
