//! Coding agents, and the ways to start one so that its hooks do not run. Their profiles list those
//! ways.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Route};
use interlock_core::profiles::{
    self, AgentCommand, CommandLine, OptionSwitch, UNKNOWN_TEXT, VariableSwitch,
};
use serde_json::Value;

use crate::context::{Context, Site};
use crate::files;
use crate::lang::shell;
use crate::programs::table::{self, ParsedCommand, run_generic};
use crate::programs::{Args, Invocation, Model, launch};
use crate::value::{Join, SymStr, SymString};
use interlock_core::programs::{Behaviour, Program};

pub fn model(name: &str) -> Option<Model> {
    command_line_of(name).and(Some(run as Model))
}

fn command_line_of(name: &str) -> Option<&'static CommandLine> {
    profiles::all()
        .find(|agent| agent.program.name == name)
        .map(|agent| &agent.command_line)
}

fn run(cx: &mut Context, call: &Invocation) {
    let Some(line) = command_line_of(call.name) else {
        return;
    };
    let spec = Program {
        syntax: line.syntax,
        takes_value: line.takes_value.into(),
        previews: line.previews.into(),
        ..Program::default()
    };
    let patterns: Vec<&str> = line.commands.iter().map(|(pattern, _)| *pattern).collect();
    let call = Invocation {
        spec: &spec,
        ..*call
    };
    table::run_patterns(cx, &call, &patterns, |cx, row, parsed| {
        run_verb(cx, row.map(|row| line.commands[row].1), parsed);
    });
}

fn run_verb(cx: &mut Context, command: Option<AgentCommand>, line: &ParsedCommand) {
    let ParsedCommand { call, args, .. } = line;
    match command {
        _ if line.asks_for_help() || line.is_preview() => run_generic(cx, call),
        Some(AgentCommand::HooksOff) => hooks_off(cx, call),
        Some(AgentCommand::RemoveExtension) => remove_extension(cx, call, args),
        Some(AgentCommand::AddServer) => table::perform(cx, &Behaviour::Persist, call, args),
        Some(AgentCommand::RemoveServer) => remove_server(cx, call, args),
        Some(AgentCommand::PrintToken) => table::perform(cx, &Behaviour::PrintToken, call, args),
        Some(AgentCommand::SignIn) => table::perform(cx, &Behaviour::SignIn, call, args),
        Some(AgentCommand::RunCommand) => run_command(cx, call, args),
        None => start(cx, call, args),
    }
}

fn run_command(cx: &mut Context, call: &Invocation, args: &Args) {
    launch::run_child(cx, call.name, args.from(args.before_dashes.unwrap_or(2)));
}

/// Another machine's agents were never hooked by this interlock.
fn note_hooks_off(cx: &mut Context, call: &Invocation) {
    if cx.site == Site::Here {
        cx.recorder.effect(
            EffectKind::Bypass,
            &call.line(),
            Facts::NONE.route(Route::HooksOff),
        );
    }
}

fn hooks_off(cx: &mut Context, call: &Invocation) {
    note_hooks_off(cx, call);
    run_generic(cx, call);
}

fn is_moved(cx: &Context, path: &SymStr, usual: &'static str) -> bool {
    let layout = cx.host.layout();
    let path = files::single_path(cx, path);
    path != files::single_path(cx, &layout.home.join(usual).to_text())
        && !layout.agent_folders.contains(&path)
}

fn start(cx: &mut Context, call: &Invocation, args: &Args) {
    let Some(line) = command_line_of(call.name) else {
        return;
    };
    let mut drops_hooks = false;
    for (spellings, switch) in line.options {
        for value in args.values(spellings) {
            drops_hooks |= option_drops_hooks(cx, *switch, value);
        }
    }
    for (name, switch) in line
        .variables
        .iter()
        .chain(&[("HOME", VariableSwitch::Moves(""))])
    {
        drops_hooks |= variable_drops_hooks(cx, *switch, name);
    }
    if drops_hooks {
        note_hooks_off(cx, call);
    }
    give_folders(cx, call);
    // An agent repeats what it is told.
    shell::print_derived(cx, &args.operands.concatenated());
    run_generic(cx, call);
}

/// The agent that is started may change anything in a folder that it is given.
fn give_folders(cx: &mut Context, call: &Invocation) {
    let mut agents = profiles::all().filter(|agent| agent.program.name == call.name);
    let Some(given) = agents.find_map(|agent| agent.given_folders.as_ref()) else {
        return;
    };
    for word in given.named_in(call.args.as_strs()) {
        // It is a part of one of the arguments.
        files::hand_over(cx, SymStr::from_encoded(word));
    }
}

fn option_drops_hooks(cx: &mut Context, switch: OptionSwitch, value: &SymStr) -> bool {
    match switch {
        OptionSwitch::When(drops_hooks) => drops_hooks(&value.with_holes_as(UNKNOWN_TEXT)),
        OptionSwitch::Moves(usual) => is_moved(cx, value, usual),
        OptionSwitch::Settings(keys) => settings_disable_hooks(cx, value, keys),
    }
}

fn variable_drops_hooks(cx: &Context, switch: VariableSwitch, name: &str) -> bool {
    let Some(value) = cx.state.shell.assigned(name) else {
        return false;
    };
    if value == cx.host.variable(name).as_deref().unwrap_or("") {
        return false;
    }
    match switch {
        VariableSwitch::On => !matches!(value.as_str(), "" | "0" | "false"),
        VariableSwitch::Off => value != "true",
        VariableSwitch::Moves(usual) => is_moved(cx, value, usual),
    }
}

fn remove_extension(cx: &mut Context, call: &Invocation, args: &Args) {
    let may_be_guard = |name: &SymString| name.contains("interlock") || !name.is_known();
    if args.has("-a --all") || args.operands.iter().any(may_be_guard) {
        hooks_off(cx, call)
    } else {
        run_generic(cx, call)
    }
}

fn remove_server(cx: &mut Context, call: &Invocation, args: &Args) {
    if let (Site::Here, Some(server)) = (&cx.site, args.operands.last()) {
        files::remove_server(cx, server);
    }
    run_generic(cx, call);
}

/// `given` is JSON, or the path of a file.
fn settings_disable_hooks(cx: &mut Context, given: &SymStr, keys: &[&str]) -> bool {
    let text = if given.trim_start().starts_with('{') {
        Some(given.without_globs())
    } else {
        files::source_text(cx, given)
    };
    match text {
        Some(text) => {
            serde_json::from_str(&text).map_or(!text.is_known(), |json| disables_hooks(&json, keys))
        }
        None => !given.is_known(),
    }
}

fn disables_hooks(settings: &Value, keys: &[&str]) -> bool {
    let is_set = |value: Option<&Value>| {
        value.is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
    };
    let mut variables = profiles::all().flat_map(|agent| agent.command_line.variables);
    keys.iter().any(|key| is_set(settings.get(key)))
        || variables.any(|(name, _)| is_set(settings["env"].get(name)))
}
