//! The commands that change the shell itself.

use std::rc::Rc;

use super::loops::ControlFlow;
use super::tree::{Part, Word};
use crate::Node;
use crate::context::{Context, Site};
use crate::files::Follow;
use crate::programs::{Invocation, Model, Syntax};
use crate::value::holes;

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "cd" | "chdir" | "pushd" => cd,
        "popd" => |cx, _| cx.shell.cwd = cx.shell.folder_stack.pop().unwrap_or_else(|| cx.shell.cwd.clone()),
        "pwd" => |cx, _| cx.print(&format!("{}\n", cx.shell.cwd)),
        "eval" => |cx, call| cx.via("eval", |cx| cx.run_text(&call.args.join(" "))),
        "source" | "." => source,
        "set" => set,
        "shopt" | "setopt" => |cx, call| {
            cx.shell.dotglob |= call.args.iter().any(|arg| arg.contains("dot"));
            cx.shell.globs_any_case |= call.args.iter().any(|arg| arg.to_lowercase().replace('_', "") == "nocaseglob");
            cx.shell.keeps_last_stage |= call.args.iter().any(|arg| arg == "lastpipe");
        },
        "break" | "continue" => |cx, _| cx.jump(ControlFlow::Break),
        "return" => |cx, _| cx.jump(ControlFlow::Return),
        // As after `builtin` or `command`, where the parser takes them for ordinary commands.
        "export" | "declare" | "typeset" | "local" | "readonly" => |cx, call| {
            let words: Vec<Word> = call.args.iter().map(|arg| vec![Part::Literal(arg.clone())]).collect();
            cx.declare(call.name, &[], &words);
        },
        "shift" => shift,
        "unset" => unset,
        "read" => super::read::read,
        "mapfile" | "readarray" => super::read::mapfile,
        "let" => |cx, call| {
            let names = call.args.iter().flat_map(|arithmetic| super::lower::assigned_in(arithmetic));
            for name in names {
                cx.set_named(name, holes::NUMBER.to_owned());
            }
        },
        "trap" => |cx, call| {
            cx.shell
                .traps
                .extend(call.args.iter().find(|arg| !arg.starts_with('-')).filter(|_| call.args.len() > 1).cloned())
        },
        "alias" => alias,
        "getopts" => super::read::getopts,
        "test" | "[" => |cx, call| note_tested(cx, call.args),
        ":" | "true" | "false" | "exit" | "wait" | "umask" | "ulimit" | "hash" | "disown" | "sleep" => |_, _| {},
        _ => return None,
    })
}

pub(super) fn note_tested(cx: &mut Context, operands: &[String]) {
    for operand in operands.iter().filter(|operand| !operand.starts_with('-') && *operand != "]") {
        cx.tested.push(cx.single_path(operand));
    }
}

pub(super) fn print_variable(cx: &mut Context, name: &str) {
    let value = cx.variable(name).unwrap_or_default();
    cx.print(&value);
}

fn cd(cx: &mut Context, call: &Invocation) {
    let target = match call.parse(Syntax::Short, "").operands.first().map(String::as_str) {
        None => cx.home(),
        Some("-") => cx.shell.assigned("OLDPWD").unwrap_or(holes::UNKNOWN).to_owned(),
        Some("") => return,
        Some(folder) => folder.to_owned(),
    };
    let old = cx.shell.cwd.clone();
    cx.enter(&target);
    let is_missing = |path: &String| holes::is_known(path) && cx.node(&cx.resolve(path, true)) != Some(Node::Folder);
    if cx.site == Site::Here && cx.holes.alternatives(&cx.shell.cwd).iter().any(is_missing) {
        cx.shell.cwd_on_failure.get_or_insert(old.clone());
    }
    if call.name == "pushd" {
        cx.shell.folder_stack.push(old.clone());
    }
    cx.shell.set("OLDPWD", old);
}

fn source(cx: &mut Context, call: &Invocation) {
    let Some((file, arguments)) = call.args.split_first() else { return };
    let Some(text) = cx.source_text(file) else { return };
    // These only set variables and define functions, at great length.
    let is_tool_setup = ["/activate", "/nvm.sh", "/.cargo/env", "/conda.sh"].iter().any(|end| file.ends_with(end));
    if (is_tool_setup && !cx.overlay.contains_key(&cx.single_path(file))) || cx.is_inside(file) {
        return;
    }
    let outer = (cx.shell.arguments.clone(), cx.shell.possible_shifts);
    if !arguments.is_empty() {
        cx.shell.set_arguments(arguments);
    }
    let outer_source = cx.shell.variables.get("BASH_SOURCE").cloned();
    cx.shell.set("BASH_SOURCE", file.clone());
    cx.via(file, |cx| cx.run_text(&text));
    cx.shell.restore("BASH_SOURCE", outer_source);
    (cx.shell.arguments, cx.shell.possible_shifts) = outer;
}

fn set(cx: &mut Context, call: &Invocation) {
    if call.args.is_empty() {
        let environment = cx.environment();
        return cx.print(&environment);
    }
    let mut words = call.args.iter();
    while let Some(word) = words.next() {
        if word == "--" || !word.starts_with(['-', '+']) {
            let first = Some(word).filter(|word| *word != "--");
            return cx.shell.set_arguments(first.into_iter().chain(words));
        }
        let long = if word.ends_with('o') { words.next().map_or("", String::as_str) } else { "" };
        if word.contains('e') || long == "errexit" {
            cx.shell.stops_on_error = word.starts_with('-');
        }
        if word.contains('x') || long == "xtrace" {
            cx.shell.traces = word.starts_with('-');
        }
        if word.contains('a') || long == "allexport" {
            cx.shell.exports_all = word.starts_with('-');
        }
    }
}

fn shift(cx: &mut Context, call: &Invocation) {
    let shell = &mut cx.shell;
    match call.args.first().map_or(Ok(1), |count| count.parse::<usize>()) {
        Ok(count) if count < shell.arguments.len() => drop(Rc::make_mut(&mut shell.arguments).drain(1..=count)),
        // Too many shift nothing.
        Ok(_) => {}
        Err(_) => shell.possible_shifts = usize::MAX,
    }
    shell.possible_shifts = shell.possible_shifts.min(shell.arguments.len() - 1);
}

fn unset(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, "");
    for name in &args.operands {
        match () {
            () if args.has("-f") => drop(Rc::make_mut(&mut cx.shell.functions).remove(name)),
            () if args.has("-n") => cx.shell.variables.remove(name),
            () => cx.unset(&holes::plain(name)),
        }
    }
}

fn alias(cx: &mut Context, call: &Invocation) {
    let definitions = call.args.iter().filter_map(|definition| definition.split_once('='));
    Rc::make_mut(&mut cx.shell.aliases).extend(definitions.map(|(name, text)| (name.to_owned(), text.to_owned())));
}

impl Context<'_> {
    /// Changes the working folder.
    pub fn enter(&mut self, folder: &str) {
        let has_glob = folder.contains(holes::is_glob) && self.site == Site::Here;
        let places = if has_glob {
            self.locate(folder, Follow::Target).into_iter().map(|found| found.named).collect()
        } else {
            self.normalised(folder)
        };
        let can_keep = places.iter().all(|place| self.can_keep(place));
        self.shell.cwd = if can_keep { self.holes.one_of(places) } else { holes::UNKNOWN.to_owned() };
    }
}
