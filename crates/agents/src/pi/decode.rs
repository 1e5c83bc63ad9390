//! Reads the events of pi's extension, and turns each of pi's tools into an action.

use interlock_core::{
    Action, Dialect, Dialog, Event, Lifecycle, Operation, Outcome, Phase, Runtime, Search, Shows,
};

use super::{BEFORE_TOOL, DIALOG};
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::file_url::path_of_file_url;
use crate::tools::{
    LIST_RESOURCES, READ_RESOURCE, ToolUse, change, listing, literal_pattern, multiple_edits,
    single_glob,
};

/// Its script can only call tools, and each of those calls comes to the hook.
pub(super) const SCRIPT: &str = "codemode";

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let call = ToolUse::of(payload);
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action(&call)?),
        "tool_result" if payload.is_true("is_error") => call.after(action(&call), Outcome::Failed),
        "tool_result" => call.after(action(&call), Outcome::Ran),
        "tool_refused" => call.after(action(&call), Outcome::Refused),
        DIALOG => {
            let reason = payload.text("message").unwrap_or_default();
            Phase::Lifecycle(Lifecycle::Dialog(Dialog::Reason(reason)))
        }
        _ => lifecycle(name),
    };
    let start = folder(ambient.process_dir.as_deref(), payload.text("cwd"));
    Ok(event(Runtime::Pi, payload, phase, start.clone(), start))
}

fn action(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let input = &call.input;
    let file = || input.required("path").map(as_used);
    match call.tool.as_str() {
        "bash" => call.shell(Dialect::Bash),
        "powershell" => call.shell(Dialect::Powershell),
        "read" => Ok(Action::Read {
            paths: vec![file()?],
        }),
        "write" => Ok(change(
            Operation::Write,
            file()?,
            input.optional("content")?,
        )),
        "edit" => Ok(multiple_edits(
            file()?,
            &input.objects("edits"),
            "oldText",
            "newText",
        )),
        "grep" => grep(call),
        "find" => Ok(listing(folders(call)?, Some(input.required("pattern")?))),
        "ls" => Ok(listing(folders(call)?, None)),
        "read_mcp_resource" => call.mcp_resource(READ_RESOURCE),
        "list_mcp_resources" | "list_mcp_resource_templates" => call.mcp_resource(LIST_RESOURCES),
        SCRIPT | "tool_search" => Ok(Action::Bookkeeping),
        tool if tool.starts_with("mcp__") => call.prefixed_mcp(None),
        _ => call.unrecognised(),
    }
}

/// pi takes a `file://` address for a path.
fn as_used(path: String) -> String {
    if !path.starts_with("file://") {
        return path;
    }
    // As the URL standard reads it.
    let url = path.replace(['\t', '\n', '\r'], "").replace('\\', "/");
    let url = url.trim_end_matches(|letter| letter <= ' ');
    let url = url.split(['?', '#']).next().unwrap_or(url);
    let decoded = path_of_file_url(url).unwrap_or_default();
    match decoded.split_at_checked("localhost".len()) {
        Some((host, rest)) if host.eq_ignore_ascii_case("localhost") => rest.to_owned(),
        _ => decoded,
    }
}

fn folders(call: &ToolUse<'_>) -> Result<Vec<String>, Malformed> {
    Ok(call.paths("path")?.into_iter().map(as_used).collect())
}

fn grep(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let input = &call.input;
    let mut pattern = input.required("pattern")?;
    if input.is_true("literal") {
        pattern = literal_pattern(&pattern);
    }
    if input.is_true("ignoreCase") {
        pattern.insert_str(0, "(?i)");
    }
    let shows = match input.raw("context") {
        None | Some("0") => Shows::MatchingLines,
        Some(_) => Shows::LinesAround,
    };
    Ok(Action::Search(Search {
        pattern,
        paths: folders(call)?,
        glob: single_glob(input.optional("glob")?),
        shows,
    }))
}
