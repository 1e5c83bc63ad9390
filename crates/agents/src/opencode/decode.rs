//! Reads opencode's events, and turns each of its tools into an action.

use std::path::Path;

use interlock_core::{Action, Dialect, Event, Operation, Outcome, Phase, Runtime, Search, Shows};

use super::BEFORE_TOOL;
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::patch::with_plain_headers;
use crate::tools::{LIST_RESOURCES, READ_RESOURCE, ToolUse, listing, single_glob, web_search};

const SHELL: &str = "bash";

/// `invalid` is what opencode calls in place of a call that it could not parse.
const BOOKKEEPING: &[&str] = &[
    "invalid",
    "plan_enter",
    "plan_exit",
    "question",
    "skill",
    "task",
    "todowrite",
];

/// How opencode's errors begin when its own permission check stopped the call.
const REFUSALS: &[&str] = &[
    "The user rejected permission",
    "The user has specified a rule",
];

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let call = ToolUse::of(payload);
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action(&call, ambient)?),
        "tool.execute.after" => {
            let failed = payload.object("tool_response").is_true("isError");
            call.after(
                action(&call, ambient),
                if failed {
                    Outcome::Failed
                } else {
                    Outcome::Ran
                },
            )
        }
        "tool.execute.error" => {
            let error = payload.text("error").unwrap_or_default();
            let refused = REFUSALS.iter().any(|refusal| error.starts_with(refusal));
            call.after(
                action(&call, ambient),
                if refused {
                    Outcome::Refused
                } else {
                    Outcome::Failed
                },
            )
        }
        _ => lifecycle(name),
    };
    // Here `cwd` is the agent's own word: the model's choice comes as `workdir`.
    let start = folder(None, payload.text("cwd"));
    let chosen = if call.tool == SHELL {
        call.input.text("workdir")
    } else {
        None
    };
    let cwd = folder(start.as_deref(), chosen);
    Ok(event(Runtime::Opencode, payload, phase, cwd, start))
}

fn action(call: &ToolUse<'_>, ambient: &Ambient) -> Result<Action, Malformed> {
    let input = &call.input;
    match call.tool.as_str() {
        // The folder goes into the event, but one that cannot be read must stop the call.
        SHELL => input
            .optional("workdir")
            .and_then(|_| call.shell(dialect(call).unwrap_or(ambient.dialect))),
        "read" => call.read("filePath"),
        "write" => call.change(Operation::Write, "filePath", "content"),
        "edit" => {
            let creates = input
                .optional("oldString")?
                .is_some_and(|old| old.is_empty());
            if creates {
                call.change(Operation::Write, "filePath", "newString")
            } else {
                call.edit("filePath", "oldString", "newString")
            }
        }
        "apply_patch" => Ok(Action::Patch {
            text: with_plain_headers(&input.required("patchText")?),
        }),
        "grep" => grep(call),
        "glob" => Ok(listing(
            call.paths("path")?,
            Some(input.required("pattern")?),
        )),
        "webfetch" => Ok(Action::Fetch {
            urls: vec![input.required("url")?],
        }),
        "websearch" => Ok(web_search()),
        "read_mcp_resource" => call.mcp_resource(READ_RESOURCE),
        "list_mcp_resources" | "list_mcp_resource_templates" => call.mcp_resource(LIST_RESOURCES),
        tool if BOOKKEEPING.contains(&tool) => Ok(Action::Bookkeeping),
        _ => mcp_or_unrecognised(call),
    }
}

/// The shell that opencode's settings name, if they name one.
fn dialect(call: &ToolUse<'_>) -> Option<Dialect> {
    Some(Dialect::of_shell(Path::new(&call.payload.text("shell")?)))
}

fn grep(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let mut paths = call.paths("path")?;
    paths.extend(call.payload.text("searched_folder"));
    let glob = single_glob(call.input.optional("include")?);
    Ok(Action::Search(Search {
        pattern: call.input.required("pattern")?,
        paths,
        glob,
        shows: Shows::MatchingLines,
    }))
}

/// Nothing marks `SERVER_TOOL` as MCP but the names of the configured servers, of which the longest
/// that fits counts.
fn mcp_or_unrecognised(call: &ToolUse<'_>) -> Result<Action, Malformed> {
    let split = |server: String| {
        // JavaScript replaces each UTF-16 unit.
        let is_kept = |letter: &char| letter.is_ascii_alphanumeric() || *letter == '-';
        let spelt = |unit: u16| char::from_u32(unit.into()).filter(is_kept).unwrap_or('_');
        let prefix: String = server.encode_utf16().map(spelt).chain(['_']).collect();
        Some((server, call.tool.strip_prefix(&prefix)?))
    };
    let servers: Vec<String> = call.payload.get("mcp_servers").unwrap_or_default();
    match servers
        .into_iter()
        .filter_map(split)
        .min_by_key(|(_, tool)| tool.len())
    {
        Some((server, tool)) => call.mcp(Some(server), tool),
        // A server can also be added while opencode runs.
        None if call.tool.contains('_') => call.mcp(None, &call.tool),
        None => call.unrecognised(),
    }
}
