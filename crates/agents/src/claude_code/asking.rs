//! Where Claude Code keeps a hook's ask.
//!
//! It has a safety check of its own for the paths that a call writes. When that check objects, the
//! client puts its objection in the place of ours and settles it by its mode. Manual and
//! accept-edits modes still show a dialog. Bypass mode runs the call, auto mode leaves it to a
//! classifier, and plan mode does either.
//!
//! The check reads the command as written, dead branches included, and its list of names grows with
//! each release. So an ask is kept only for a call whose written paths are all plainly ordinary.

use std::path::{Component, Path, PathBuf};

use interlock_core::profiles::FolderList;
use interlock_core::text::slashed;
use interlock_core::{Action, FileChange, Operation, Runtime, ShellOutline};

use crate::HeldCall;

/// The programs whose operands the check looks at. No other of some 1,200 was found to.
const WRITERS: [&str; 8] = ["cp", "mkdir", "mv", "rm", "rmdir", "sed", "tee", "touch"];
/// The programs that the check looks through.
const WRAPPERS: [&str; 9] = [
    "builtin", "command", "env", "nice", "noglob", "nohup", "stdbuf", "time", "timeout",
];
const FOLDER_CHANGERS: [&str; 2] = ["cd", "pushd"];
/// Each multiplies the folders that a relative path may start in.
const MAX_FOLDER_CHANGES: usize = 6;

/// Any other name that starts with a dot counts as sensitive.
const ORDINARY_HIDDEN_NAMES: [&str; 6] =
    [".cache", ".env", ".github", ".gitignore", ".next", ".venv"];
/// The starts of the sensitive names that have no leading dot.
const SENSITIVE_NAMES: [&str; 6] = [
    "bunfig.",
    "gradle-wrapper.",
    "lefthook",
    "maven-wrapper.",
    "prek.",
    "pyrightconfig.",
];
/// Automounts, and trees whose entries stand for other files.
const SENSITIVE_TREES: [&str; 4] = ["/net", "/network", "/proc", "/dev/fd"];
/// The check also covers what these options name.
const SETTINGS_OPTIONS: [&str; 3] = ["--settings", "--mcp-config", "--plugin-dir"];
/// In a folder of settings. The empty one is the folder itself.
const SETTINGS_FILES: [&str; 4] = [
    "",
    "settings.json",
    "settings.local.json",
    "managed-settings.json",
];
/// The client's own worktrees are ordinary folders, although they lie in its settings folder.
const WORKTREES: &str = "/.claude/worktrees/";

pub(super) fn keeps_ask(call: &HeldCall<'_>) -> bool {
    match call.permission_mode {
        Some("default" | "manual" | "acceptEdits") => true,
        // In `dontAsk` the client refuses such a call itself, with no word of how to approve it.
        Some("bypassPermissions" | "auto" | "plan" | "dontAsk") | None => {
            escapes_safety_check(call)
        }
        Some(_) => false,
    }
}

fn escapes_safety_check(call: &HeldCall<'_>) -> bool {
    let start = [call.cwd.map(Path::to_owned).unwrap_or_default()];
    let is_ordinary = |path: &String| is_ordinary_from(call, &start, path);
    let is_ordinary_change = |change: &FileChange| {
        let FileChange {
            operation, path, ..
        } = change;
        matches!(operation, Operation::Write | Operation::Edit) && is_ordinary(path)
    };
    match call.action {
        Action::Shell { command, dialect } => {
            let outline = call.inspector.outline(command, *dialect);
            outline.is_some_and(|outline| writes_ordinary_paths(call, &outline))
        }
        Action::Change { changes } => changes.iter().all(is_ordinary_change),
        Action::Read { paths } => paths.iter().all(is_ordinary),
        Action::Search(search) => search.paths.iter().all(is_ordinary),
        Action::Fetch { .. } | Action::Mcp { .. } => true,
        // These tools have checks of their own, and most cannot be driven without an account.
        Action::Patch { .. } | Action::Bookkeeping | Action::Unrecognised { .. } => false,
    }
}

fn writes_ordinary_paths(call: &HeldCall<'_>, outline: &ShellOutline) -> bool {
    let mut written: Vec<&Option<String>> = outline.outputs.iter().collect();
    for words in &outline.commands {
        written.extend(operands_of(&WRITERS, words).unwrap_or_default());
    }
    written.retain(|path| path.as_deref() != Some("/dev/null"));
    if written.is_empty() {
        return true;
    }
    let Some(starts) = start_folders(call, outline) else {
        return false;
    };
    written.iter().all(|path| {
        path.as_deref()
            .is_some_and(|path| is_ordinary_from(call, &starts, path))
    })
}

/// The words after the program, if that is or may be one of `programs`.
fn operands_of<'a>(programs: &[&str], words: &'a [Option<String>]) -> Option<&'a [Option<String>]> {
    let is_among =
        |names: &[&str], word: &str| names.contains(&word.rsplit('/').next().unwrap_or(word));
    let is_wrapped = words
        .first()?
        .as_deref()
        .is_some_and(|first| is_among(&WRAPPERS, first));
    let candidates = if is_wrapped { words } else { &words[..1] };
    let program = candidates
        .iter()
        .position(|word| word.as_deref().is_none_or(|word| is_among(programs, word)))?;
    // An expansion may hold the operands as well as the program.
    Some(if words[program].is_some() {
        &words[program + 1..]
    } else {
        &words[program..]
    })
}

/// Every folder that the command may be in. None if one cannot be told.
fn start_folders(call: &HeldCall<'_>, outline: &ShellOutline) -> Option<Vec<PathBuf>> {
    let mut folders = vec![call.cwd.map(Path::to_owned).unwrap_or_default()];
    let changes = outline
        .commands
        .iter()
        .filter_map(|words| operands_of(&FOLDER_CHANGERS, words));
    for (count, operands) in changes.enumerate() {
        let target = match operands {
            _ if count == MAX_FOLDER_CHANGES => return None,
            [] => call.home,
            [Some(target)] => Path::new(target),
            _ => return None,
        };
        let reached: Vec<PathBuf> = folders.iter().map(|folder| folder.join(target)).collect();
        folders.extend(reached);
    }
    Some(folders)
}

fn is_ordinary_from(call: &HeldCall<'_>, starts: &[PathBuf], typed: &str) -> bool {
    // Two slashes name a network share on Windows.
    !typed.starts_with("//")
        && starts
            .iter()
            .all(|start| is_ordinary(call, &start.join(typed)))
}

fn is_ordinary(call: &HeldCall<'_>, path: &Path) -> bool {
    let mut walked = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            walked.pop();
        } else {
            walked.push(component);
        }
        if call.inspector.is_link(&walked) {
            return false;
        }
    }
    walked.has_root()
        && !is_in_sensitive_tree(call, &walked)
        && has_ordinary_names(call, path, &walked)
        && !is_settings_by_another_name(call, &walked)
}

/// Whether the client loads a path through a link, through an option, or as a part of a plugin.
fn is_settings_by_another_name(call: &HeldCall<'_>, path: &Path) -> bool {
    let inspector = call.inspector;
    let project = inspector.variable("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let starts: Vec<&Path> = project.as_deref().into_iter().chain(call.cwd).collect();

    let around = starts
        .iter()
        .flat_map(|start| start.ancestors())
        .chain([call.home]);
    let managed = Runtime::ClaudeCode.profile().settings.managed_folders();
    let folders = around
        .map(|folder| folder.join(".claude"))
        .chain(call.moved_settings.map(Path::to_owned))
        .chain(managed.into_iter().map(PathBuf::from));
    let mut loaded: Vec<PathBuf> = folders
        .flat_map(|folder| SETTINGS_FILES.map(|name| folder.join(name)))
        .collect();
    let arguments = inspector.client_arguments();
    for value in FolderList::Words.values(&SETTINGS_OPTIONS, arguments.iter().map(String::as_str)) {
        loaded.extend(starts.iter().map(|start| start.join(value)));
    }

    // What has its usual name is judged by that, with the client's worktrees as an exception.
    let mut targets = loaded.iter().filter_map(|it| inspector.resolved(it));
    let is_plugin = |folder: &Path| inspector.resolved(&folder.join(".claude-plugin")).is_some();
    targets.any(|target| path.starts_with(&target) && !target.ends_with(".claude"))
        || path.ancestors().any(is_plugin)
}

fn is_in_sensitive_tree(call: &HeldCall<'_>, path: &Path) -> bool {
    let lowered = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let trees = SENSITIVE_TREES
        .into_iter()
        .chain(Runtime::ClaudeCode.profile().settings.managed_folders());
    let path = lowered(path);
    let is_inside = |tree: &Path| path.starts_with(lowered(tree));
    trees.map(Path::new).any(is_inside) || call.moved_settings.is_some_and(is_inside)
}

fn has_ordinary_names(call: &HeldCall<'_>, as_written: &Path, without_detours: &Path) -> bool {
    let climbs = as_written
        .components()
        .any(|component| component == Component::ParentDir);
    let spellings = if climbs {
        vec![as_written, without_detours]
    } else {
        vec![as_written]
    };
    spellings.into_iter().all(|path| {
        let below_home = path.strip_prefix(call.home).unwrap_or(path);
        let text = format!("/{}", slashed(below_home).to_lowercase()).replacen(WORKTREES, "/", 1);
        text.split('/').all(is_ordinary_name)
    })
}

fn is_ordinary_name(name: &str) -> bool {
    if matches!(name, "" | "." | "..") {
        return true;
    }
    let is_hidden = name.starts_with('.')
        && !name.starts_with(".env.")
        && !ORDINARY_HIDDEN_NAMES.contains(&name);
    let is_listed = SENSITIVE_NAMES.iter().any(|start| name.starts_with(start));
    !is_hidden && !is_listed && !has_another_meaning_on_windows(name)
}

/// The client objects to these on every system: short names, names that Windows trims, and devices.
fn has_another_meaning_on_windows(name: &str) -> bool {
    let is_short_name = name
        .split('~')
        .skip(1)
        .any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
    let is_trimmed = name.ends_with(|last: char| last == '.' || last.is_whitespace());
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let device = extension.trim_end_matches(char::is_numeric);
    let is_device = matches!(extension, "con" | "prn" | "aux" | "nul")
        || (device != extension && matches!(device, "com" | "lpt"));
    let has_odd_letter = name.chars().any(|letter| {
        letter == '\\' || !(letter.is_ascii_graphic() || letter == ' ' || letter.is_alphanumeric())
    });
    is_short_name || is_trimmed || is_device || has_odd_letter
}
