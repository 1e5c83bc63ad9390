//! Reads the events of Cline's plugin, and turns each of Cline's tools into an action.

use interlock_core::{Action, Event, Operation, Outcome, Phase, Runtime, Search, Shows};
use serde_json::Value;

use super::{BEFORE_TOOL, commands};
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::patch::with_plain_headers;
use crate::tools::{ToolUse, web_search};

const PATH_KEYS: &[&str] = &[
    "files",
    "paths",
    "file_paths",
    "path",
    "file_path",
    "filePath",
];
const BOOKKEEPING: &[&str] = &[
    "ask_question",
    "skills",
    "spawn_agent",
    "submit_and_exit",
    "ux_verifier",
];
const WIDENING_OPTIONS: &[&str] = &[
    "regexp",
    "file",
    "pre",
    "no-ignore",
    "hidden",
    "unrestricted",
];
/// How Cline's errors end when it did not start the tool for want of an approval.
const REFUSAL: &str = "NOT a tool or system failure";

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let call = ToolUse::of(payload);
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action(&call)?),
        "afterTool" => call.after(action(&call), outcome(payload)),
        _ => lifecycle(name),
    };
    let start = folder(ambient.process_dir.as_deref(), payload.text("cwd"));
    Ok(event(Runtime::Cline, payload, phase, start.clone(), start))
}

/// A tool that takes a list gives a result for each entry.
fn outcome(payload: &Fields<'_>) -> Outcome {
    let sole = payload.object("tool_response");
    let is_error = payload.is_true("is_error");
    let is_unapproved = is_error && sole.text("error").is_some_and(|it| it.contains(REFUSAL));
    let mut results = payload.objects("tool_response");
    results.push(sole);
    if is_unapproved || payload.is_true("is_skipped") {
        Outcome::Refused
    } else if is_error || results.iter().any(|it| it.raw("success") == Some("false")) {
        Outcome::Failed
    } else {
        Outcome::Ran
    }
}

fn action(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let texts = |keys: &'static [&'static str]| {
        let texts = texts_in(&call.payload.arguments()?, keys);
        if texts.is_empty() {
            return Err(Malformed::Missing(keys[0]));
        }
        Ok(texts)
    };
    match call.tool.as_str() {
        "run_commands" => commands::action(&call.payload.arguments()?),
        "read_files" => Ok(Action::Read {
            paths: texts(PATH_KEYS)?,
        }),
        "editor" if call.input.raw("insert_line").is_some() => {
            call.change(Operation::Edit, "path", "new_text")
        }
        "editor" if call.input.text("old_text").is_some() => {
            call.edit("path", "old_text", "new_text")
        }
        "editor" => call.change(Operation::Write, "path", "new_text"),
        "apply_patch" => Ok(Action::Patch {
            text: with_plain_headers(&texts(&["input"])?.join("\n")),
        }),
        "search_codebase" => search(&texts(&["queries"])?),
        "fetch_web_content" => Ok(Action::Fetch {
            urls: texts(&["requests", "url"])?,
        }),
        "web_search" => Ok(web_search()),
        tool if tool.contains("__") => call.prefixed_mcp(None),
        tool if BOOKKEEPING.contains(&tool) || tool.starts_with("team_") => Ok(Action::Bookkeeping),
        _ => call.unrecognised(),
    }
}

fn search(queries: &[String]) -> Result<Action, Malformed> {
    if queries.iter().any(|query| may_widen_search(query)) {
        return Err(Malformed::WrongType(
            "queries",
            r"safe to give to ripgrep; write a leading - as \-",
        ));
    }
    Ok(Action::Search(Search {
        pattern: format!("(?i){}", queries.join("|")),
        paths: Vec::new(),
        glob: None,
        shows: Shows::LinesAround,
    }))
}

/// Cline gives ripgrep the query where it can be an option, such as `-uue.` for every line of every
/// ignored file.
fn may_widen_search(query: &str) -> bool {
    match query.strip_prefix("--") {
        Some(name) => WIDENING_OPTIONS.iter().any(|start| name.starts_with(start)),
        None => query.strip_prefix('-').is_some_and(|letters| {
            letters.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '.')
        }),
    }
}

/// Cline's tools take a string, a list, or an object that holds either under one of several keys.
fn texts_in(input: &Value, keys: &[&str]) -> Vec<String> {
    match input {
        Value::String(text) => vec![text.clone()],
        Value::Array(entries) => entries
            .iter()
            .flat_map(|entry| texts_in(entry, keys))
            .collect(),
        Value::Object(_) => keys
            .iter()
            .flat_map(|key| texts_in(&input[key], keys))
            .collect(),
        _ => Vec::new(),
    }
}
