//! Reads Gemini CLI's events, and turns each of its tools into an action.

use std::path::Path;

use interlock_core::os::System;
use interlock_core::{
    Action, Dialect, Dialog, Event, FileChange, Lifecycle, Operation, Outcome, Phase, Runtime,
    Search, Shows,
};
use percent_encoding::percent_decode_str;

use super::{BEFORE_TOOL, DIALOG};
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::tools::{
    LIST_RESOURCES, READ_RESOURCE, ToolUse, listing, literal_pattern, replacement, single_glob,
    web_search, with_replacements,
};

/// Whatever the person's own shell is.
const DIALECT: Dialect = if System::THIS.has_posix_shell() {
    Dialect::Bash
} else {
    Dialect::Powershell
};
const SHELL: &str = "run_shell_command";

/// Most tools decode a path once. `replace` decodes it again after finding the file.
const DECODINGS: usize = 2;

const BOOKKEEPING: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "invoke_agent",
    "list_background_processes",
    "read_background_output",
    "update_topic",
    "write_todos",
];

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let call = ToolUse::of(payload);
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action(&call)?),
        "AfterTool" => {
            let failed = payload.object("tool_response").raw("error").is_some();
            call.after(
                action(&call),
                if failed {
                    Outcome::Failed
                } else {
                    Outcome::Ran
                },
            )
        }
        DIALOG if payload.text("notification_type").as_deref() == Some("ToolPermission") => {
            Phase::Lifecycle(Lifecycle::Dialog(dialog(payload)))
        }
        _ => lifecycle(name),
    };
    // Here `cwd` is the agent's own word: the model's choice comes as `dir_path`.
    let project = ambient.project_dir(Runtime::Gemini);
    let start = folder(
        project.or(ambient.process_dir.as_deref()),
        payload.text("cwd"),
    );
    let chosen = if call.tool == SHELL {
        call.input.text("dir_path")
    } else {
        None
    };
    let cwd = folder(start.as_deref(), chosen);
    Ok(event(
        Runtime::Gemini,
        payload,
        phase,
        cwd,
        project.map(Path::to_owned).or(start),
    ))
}

/// Only a command is given as the tool was given it.
fn dialog(payload: &Fields<'_>) -> Dialog {
    match payload.object("details").text("command") {
        Some(command) => Dialog::Call(Action::Shell {
            command,
            dialect: DIALECT,
        }),
        None => Dialog::OtherThanShell,
    }
}

fn action(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let input = &call.input;
    let context = call.payload.object("mcp_context");
    if let Some(tool) = context.text("tool_name") {
        return call.mcp(context.text("server_name"), &tool);
    }
    match call.tool.as_str() {
        // The folder goes into the event, but one that cannot be read must stop the call.
        SHELL => input.optional("dir_path").and_then(|_| call.shell(DIALECT)),
        "read_file" => Ok(Action::Read {
            paths: readings(&input.required("file_path")?),
        }),
        "write_file" => changes(input, "content", |_| Operation::Write),
        "replace" => {
            let creates = input
                .optional("old_string")?
                .is_some_and(|old| old.is_empty());
            let action = changes(input, "new_string", |path| {
                match (creates, Path::new(path).has_root()) {
                    (true, _) => Operation::Write,
                    (false, true) => Operation::Edit,
                    (false, false) => Operation::EditBySearch,
                }
            })?;
            Ok(with_replacements(
                action,
                replacement(input, "old_string", "new_string")
                    .into_iter()
                    .collect(),
            ))
        }
        "grep_search" | "search_file_content" => grep(call),
        "glob" => Ok(listing(folders(call)?, Some(input.required("pattern")?))),
        "list_directory" => Ok(listing(folders(call)?, None)),
        "web_fetch" => fetch(input),
        "google_web_search" => Ok(web_search()),
        "read_mcp_resource" => call.mcp_resource(READ_RESOURCE),
        "list_mcp_resources" => call.mcp_resource(LIST_RESOURCES),
        tool if BOOKKEEPING.contains(&tool) || tool.starts_with("tracker_") => {
            Ok(Action::Bookkeeping)
        }
        // Without the context there is no telling where the server's name ends.
        tool => tool
            .strip_prefix("mcp_")
            .map_or_else(|| call.unrecognised(), |name| call.mcp(None, name)),
    }
}

/// Every file that a path may mean. Gemini drops NULs, drops a leading `@` unless that name exists,
/// and decodes `%XX`.
fn readings(path: &str) -> Vec<String> {
    let literal = path.replace('\0', "");
    let unprefixed = literal
        .strip_prefix('@')
        .map(|rest| rest.trim_start_matches(['/', '\\']));
    let mut readings: Vec<String> = Vec::new();
    for start in std::iter::once(literal.as_str()).chain(unprefixed.filter(|rest| !rest.is_empty()))
    {
        let decode = |path: &String| {
            percent_decode_str(path)
                .decode_utf8()
                .ok()
                .map(|path| path.replace('\0', ""))
        };
        for reading in std::iter::successors(Some(start.to_owned()), decode).take(1 + DECODINGS) {
            if !readings.contains(&reading) {
                readings.push(reading);
            }
        }
    }
    readings
}

fn folders(call: &ToolUse<'_>) -> Result<Vec<String>, Malformed> {
    Ok(call
        .paths("dir_path")?
        .iter()
        .flat_map(|path| readings(path))
        .collect())
}

fn changes(
    input: &Fields<'_>,
    content: &'static str,
    operation: impl Fn(&str) -> Operation,
) -> Result<Action, Malformed> {
    let paths = readings(&input.required("file_path")?);
    let contents = std::iter::repeat_n(input.optional(content)?, paths.len());
    let change = |(path, content): (String, _)| FileChange::new(operation(&path), path, content);
    Ok(Action::Change {
        changes: paths.into_iter().zip(contents).map(change).collect(),
    })
}

fn grep(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let input = &call.input;
    let context: Vec<&str> = ["context", "before", "after"]
        .iter()
        .filter_map(|key| input.raw(key))
        .collect();
    let shows = if input.is_true("names_only") {
        Shows::Names
    } else if !context.is_empty() && context.iter().all(|lines| *lines == "0") {
        Shows::MatchingLines
    } else {
        // Unless told how many, Gemini adds up to 50 lines around a match by itself.
        Shows::LinesAround
    };
    // Its fallback for a machine without ripgrep ignores `case_sensitive` and `fixed_strings`.
    let mut pattern = input.required("pattern")?;
    if input.is_true("fixed_strings") {
        pattern = format!("{}|{pattern}", literal_pattern(&pattern));
    }
    let glob = single_glob(input.optional("include_pattern")?);
    Ok(Action::Search(Search {
        pattern: format!("(?i){pattern}"),
        paths: folders(call)?,
        glob,
        shows,
    }))
}

fn fetch(input: &Fields<'_>) -> Result<Action, Malformed> {
    let url = input.optional("url")?;
    let prompt = if url.is_some() {
        input.optional("prompt")?.unwrap_or_default()
    } else {
        input.required("prompt")?
    };
    // JavaScript counts U+FEFF as white space.
    let words = prompt.split(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    Ok(Action::Fetch {
        urls: url
            .into_iter()
            .chain(words.filter(|word| word.contains("://")).map(str::to_owned))
            .collect(),
    })
}
