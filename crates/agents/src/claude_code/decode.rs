//! Reads Claude Code's events, and turns each of its tools into an action.

use std::path::Path;

use interlock_core::{
    Action, Dialect, Dialog, Event, Lifecycle, Operation, Outcome, Phase, Runtime,
};

use super::{BEFORE_TOOL, CONFIG_CHANGE, DIALOG, FOLDER_ADDED};
use crate::Ambient;
use crate::decode::{event, folder, lifecycle};
use crate::fields::{Fields, Malformed};
use crate::tools::{
    LIST_RESOURCES, READ_RESOURCE, ToolUse, change, listing, multiple_edits, web_search,
};

/// Whatever a subagent, a skill or a scheduled prompt goes on to do comes through the hook as calls
/// of its own.
const BOOKKEEPING: &[&str] = &[
    "Agent",
    "AskUserQuestion",
    "BashOutput",
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "KillShell",
    "ListAgents",
    "ReportFindings",
    "ScheduleWakeup",
    "SendMessage",
    "Skill",
    "Task",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "Workflow",
];

pub(super) fn decode(
    name: &str,
    payload: &Fields<'_>,
    ambient: &Ambient,
) -> Result<Event, Malformed> {
    let project = ambient.project_dir(Runtime::ClaudeCode);
    let cwd = folder(
        ambient.process_dir.as_deref().or(project),
        payload.text("cwd"),
    );
    let call = ToolUse::of(payload);
    let action = || action(&call, cwd.as_deref(), ambient.dialect);
    let phase = match name {
        BEFORE_TOOL => Phase::Before(action()?),
        "PostToolUse" => call.after(action(), Outcome::Ran),
        "PostToolUseFailure" => call.after(action(), Outcome::Failed),
        "PermissionDenied" => call.after(action(), Outcome::Refused),
        DIALOG => Phase::Lifecycle(Lifecycle::Dialog(Dialog::Call(action()?))),
        CONFIG_CHANGE => Phase::Lifecycle(config_change(payload, cwd.as_deref())),
        FOLDER_ADDED => Phase::Lifecycle(folder_added(payload)),
        _ => lifecycle(name),
    };
    Ok(event(
        Runtime::ClaudeCode,
        payload,
        phase,
        cwd,
        project.map(Path::to_owned),
    ))
}

/// Only a person can type `/add-dir`. The other source is a tool that the model may call.
fn folder_added(payload: &Fields<'_>) -> Lifecycle {
    match (payload.text("source").as_deref(), payload.text("directory")) {
        (Some("slash_command"), Some(folder)) => Lifecycle::FolderAdded(folder.into()),
        _ => Lifecycle::Other,
    }
}

fn config_change(payload: &Fields<'_>, cwd: Option<&Path>) -> Lifecycle {
    let is_skill = payload
        .text("source")
        .is_some_and(|source| source == "skills");
    match payload.text("file_path") {
        Some(file) if !is_skill => Lifecycle::ConfigChange {
            file: cwd.unwrap_or(Path::new("")).join(file),
        },
        _ => Lifecycle::Other,
    }
}

fn action(call: &ToolUse<'_>, cwd: Option<&Path>, dialect: Dialect) -> Result<Action, Malformed> {
    let input = &call.input;
    match call.tool.as_str() {
        "Monitor" if input.text("command").is_none() && input.raw("ws").is_some() => {
            let url = input
                .text("ws")
                .map_or_else(|| input.object("ws").required("url"), Ok)?;
            Ok(Action::Fetch { urls: vec![url] })
        }
        "Bash" | "Monitor" => call.shell(if dialect == Dialect::Zsh {
            dialect
        } else {
            Dialect::Bash
        }),
        "PowerShell" => call.shell(Dialect::Powershell),
        "Read" => call.read("file_path"),
        "NotebookRead" => call.read("notebook_path"),
        "Write" => call.change(Operation::Write, "file_path", "content"),
        "Edit" => call.edit("file_path", "old_string", "new_string"),
        "MultiEdit" => Ok(multiple_edits(
            input.required("file_path")?,
            &input.objects("edits"),
            "old_string",
            "new_string",
        )),
        "NotebookEdit" => call.change(Operation::Edit, "notebook_path", "new_source"),
        "Grep" => call.ripgrep(search_paths(call)?, "files_with_matches"),
        "Glob" => Ok(listing(
            search_paths(call)?,
            Some(input.required("pattern")?),
        )),
        "LS" => Ok(listing(search_paths(call)?, None)),
        "WebFetch" => Ok(Action::Fetch {
            urls: vec![input.required("url")?],
        }),
        "WebSearch" => Ok(web_search()),
        "ReadMcpResourceTool" => call.mcp_resource(READ_RESOURCE),
        "ListMcpResourcesTool" => call.mcp_resource(LIST_RESOURCES),
        // Without this option the agent refuses to remove a worktree that holds work.
        "ExitWorktree"
            if input.is_true("discard_changes")
                && input.text("action").as_deref() != Some("keep") =>
        {
            Ok(change(Operation::DeleteTree, worktree(cwd), None))
        }
        tool if tool.starts_with("mcp__") => {
            call.prefixed_mcp(call.payload.object("mcp_server").text("name"))
        }
        tool if BOOKKEEPING.contains(&tool) => Ok(Action::Bookkeeping),
        _ => call.unrecognised(),
    }
}

/// Unlike `file_path`, a search's `path` arrives as the model typed it, stray spaces included.
fn search_paths(call: &ToolUse<'_>) -> Result<Vec<String>, Malformed> {
    let mut paths = call.paths("path")?;
    paths.extend(paths.first().map(|path| {
        if path.trim().is_empty() {
            "."
        } else {
            path.trim()
        }
        .to_owned()
    }));
    paths.dedup();
    Ok(paths)
}

/// The root of the worktree that the session is in, which may be above its current directory.
fn worktree(cwd: Option<&Path>) -> String {
    let is_root = |folder: &&Path| {
        folder
            .parent()
            .is_some_and(|parent| parent.ends_with(".claude/worktrees"))
    };
    cwd.and_then(|cwd| cwd.ancestors().find(is_root)?.to_str())
        .unwrap_or(".")
        .to_owned()
}
