//! What every task runner does: finding its file, reading it and starting a task.

use serde_json::Value;

use crate::Node;
use crate::context::Context;
use crate::programs::words;
use crate::state::flow;
use crate::value::path::{ancestors, join, name, normalise};

/// The closest file of one of these names, at or above each folder that the shell may be in.
pub fn nearest(cx: &Context, names: &[&str]) -> Vec<String> {
    let exists = |path: &String| cx.node_at(path).is_some();
    // A folder that is not there yet, such as a fresh clone, has files of its own.
    let starts = cx.absolute(".").into_iter().filter(|start| start.starts_with('/') && exists(start));
    let closest = |start: String| {
        ancestors(&normalise(&start)).flat_map(|folder| names.iter().map(move |name| join(folder, name))).find(exists)
    };
    starts.filter_map(closest).collect()
}

/// The text of a task file. One that was downloaded or decoded is code from elsewhere.
pub fn read_text(cx: &mut Context, path: &str) -> Option<String> {
    let is_there = cx.is_descriptor(path) || cx.node_at(path).is_some_and(|node| node != Node::Folder);
    let text = is_there.then(|| cx.source_text(path))??;
    cx.record_foreign_code(&text);
    Some(text)
}

pub fn read_data(cx: &mut Context, path: &str) -> Option<Value> {
    let text = read_text(cx, path)?;
    if path.ends_with(".json") { serde_json::from_str(&text).ok() } else { toml::from_str(&text).ok() }
}

/// Runs a task as a process of its own. One that starts itself is followed once more, for its new arguments.
pub fn run_task(cx: &mut Context, file: &str, task: &str, work: impl FnOnce(&mut Context)) {
    let key = (file.to_owned(), task.to_owned());
    if cx.tasks.iter().filter(|running| **running == key).count() < 2 && cx.step() {
        cx.tasks.push(key);
        cx.spawn(format!("{} {task}", name(file)).trim_end(), work);
        cx.tasks.pop();
    }
}

/// Runs a script that has no file, with the interpreter that its first line names.
pub fn run_with_shebang(cx: &mut Context, script: &str, arguments: &[String]) {
    let (first, body) = script.split_once('\n').unwrap_or((script, ""));
    let mut command = words(first.trim_start_matches("#!"));
    command.push("/dev/stdin".to_owned());
    command.extend_from_slice(arguments);
    cx.subshell(|cx| {
        cx.feed(body);
        cx.run_program(&command);
    });
}

/// Runs one line of a recipe in a shell of its own. If it `must_succeed`, its failure ends the task.
pub fn run_step(cx: &mut Context, must_succeed: bool, work: impl FnOnce(&mut Context)) {
    if must_succeed {
        cx.subshell(work);
        flow::exit_on_failure(cx);
    } else {
        flow::maybe(cx, |cx| cx.subshell(work));
    }
}

/// What a command in a task file's expression prints. The expression may be in a branch that is not taken.
pub fn output_of(cx: &mut Context, line: &str) -> String {
    let mut output = String::new();
    flow::maybe(cx, |cx| output = cx.capture(|cx| cx.run_text(line)));
    cx.inline_files(&output).trim_end().to_owned()
}
