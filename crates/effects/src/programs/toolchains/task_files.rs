//! What every task runner does: finding its file, reading it and starting a task.

use serde_json::Value;

use crate::context::Context;
use crate::files;
use crate::lang::shell;
use crate::programs::{launch, words};
use crate::state::flow;
use crate::typed_host::FileNode;
use crate::value::{AbsPath, SymStr, SymString, sym};

/// The closest file of one of these names, at or above each folder that the shell may be in.
pub fn nearest(cx: &Context, names: &[&str]) -> Vec<AbsPath> {
    let exists = |path: &AbsPath| files::node_at(cx, path.as_text()).is_some();
    // A folder that is not there yet, such as a fresh clone, has files of its own.
    let starts = files::absolute(cx, sym("."))
        .into_iter()
        .filter(|start| start.has_root() && exists(start));
    let closest = |start: AbsPath| {
        start
            .normalised()
            .ancestors()
            .flat_map(|folder| {
                names
                    .iter()
                    .map(move |name| folder.join(SymStr::from_encoded(name)))
            })
            .find(exists)
    };
    starts.filter_map(closest).collect()
}

/// The text of a task file. One that was downloaded or decoded is code from elsewhere.
pub fn read_text(cx: &mut Context, path: &SymStr) -> Option<SymString> {
    let is_there = shell::is_descriptor(path)
        || files::node_at(cx, path).is_some_and(|node| node != FileNode::Folder);
    if !is_there {
        return None;
    }
    let text = files::source_text(cx, path)?;
    launch::record_foreign_code(cx, &text);
    Some(text)
}

pub fn read_data(cx: &mut Context, path: &SymStr) -> Option<Value> {
    let text = read_text(cx, path)?;
    if path.ends_with(".json") {
        serde_json::from_str(&text).ok()
    } else {
        toml::from_str(&text).ok()
    }
}

/// A string in what [`read_data`] gave.
pub fn text_of(value: &Value) -> Option<&SymStr> {
    value.as_str().map(SymStr::from_encoded)
}

/// Runs a task as a process of its own. One that starts itself is followed once more, for its new
/// arguments.
pub fn run_task(cx: &mut Context, file: &AbsPath, task: &SymStr, work: impl FnOnce(&mut Context)) {
    let key = (file.to_owned(), task.to_owned());
    if cx
        .flow
        .tasks
        .iter()
        .filter(|running| **running == key)
        .count()
        < 2
        && cx.step()
    {
        cx.flow.tasks.push(key);
        shell::spawn(cx, sym![file.file_name(), " ", task].trim_end(), work);
        cx.flow.tasks.pop();
    }
}

/// Runs a script that has no file, with the interpreter that its first line names.
pub fn run_with_shebang(cx: &mut Context, script: &SymStr, arguments: &[SymString]) {
    let (first, body) = script.split_once('\n').unwrap_or((script, sym("")));
    let mut command = words(first.trim_start_matches("#!"));
    command.push(sym!["/dev/stdin"]);
    command.extend_from_slice(arguments);
    shell::subshell(cx, |cx| {
        shell::feed(cx, body);
        launch::run_program(cx, &command);
    });
}

/// Runs one line of a recipe in a shell of its own. If it `must_succeed`, its failure ends the
/// task.
pub fn run_step(cx: &mut Context, must_succeed: bool, work: impl FnOnce(&mut Context)) {
    if must_succeed {
        shell::subshell(cx, work);
        flow::exit_on_failure(cx);
    } else {
        flow::maybe(cx, |cx| shell::subshell(cx, work));
    }
}

/// What a command in a task file's expression prints. The expression may be in a branch that is not
/// taken.
pub fn output_of(cx: &mut Context, line: &SymStr) -> SymString {
    let mut output = SymString::new();
    flow::maybe(cx, |cx| {
        output = shell::capture(cx, |cx| shell::run_text(cx, line))
    });
    files::inline_files(cx, &output).trim_end().to_owned()
}
