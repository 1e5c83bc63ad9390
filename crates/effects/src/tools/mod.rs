//! From a tool call to its effects.
//!
//! A shell command goes to the interpreter. A file, search or web tool calls the same functions
//! that `cat`, `grep` and `curl` do, so both get one verdict.

mod arguments;
mod claude_ai;
mod credentials;
mod mcp;
mod patch;

pub use arguments::{COMMAND_KEYS, PATH_KEYS};
pub use patch::apply_patch;

use interlock_core::facts::Change;
use interlock_core::profiles::{self, AccountService};
use interlock_core::{Action, Dialect, FileChange, Operation, Replacement, Search, Shows};

use crate::context::Context;
use crate::files::{Depth, Edit, Exclusions, WriteMode};
use crate::lang::{cmd, powershell, shell};
use crate::network::Request;
use crate::programs::basic;
use crate::programs::basic::{Matcher, SearchOutput};
use crate::value::{Glob, SymStr, SymString, sym};
use crate::{files, network};

/// Entries looked at when a tool searches for the file that an edit means.
const MAX_ENTRIES: usize = 5000;

pub fn perform(cx: &mut Context, action: &Action) {
    match action {
        Action::Shell { command, dialect } => run_command(cx, command, *dialect),
        Action::Read { paths } => {
            for path in paths.iter() {
                show_file(cx, path);
            }
        }
        Action::Change { changes } => {
            for change in changes.iter() {
                change_file(cx, change);
            }
        }
        Action::Patch { text } => apply_patch(cx, &SymString::from_outside(text)),
        Action::Search(search) => search_files(cx, search),
        Action::Fetch { urls } => {
            for url in urls.iter() {
                fetch(cx, url);
            }
        }
        Action::Mcp {
            server,
            tool,
            arguments,
        } => mcp::call(cx, server.as_deref(), tool, arguments),
        Action::Unrecognised { tool, arguments } => match account_tool(tool) {
            Some(model) => model(cx, arguments),
            None => {
                arguments::judge(cx, None, tool, arguments);
            }
        },
        Action::Bookkeeping => {}
    }
}

fn run_command(cx: &mut Context, command: &str, dialect: Dialect) {
    shell::subshell(cx, |cx| match dialect {
        Dialect::Powershell | Dialect::Either => {
            powershell::run_script(cx, &SymString::from_outside(command));
        }
        Dialect::Cmd => cmd::run_line(cx, &SymString::from_outside(command)),
        Dialect::Bash | Dialect::Zsh => {
            cx.state.shell.dialect = dialect;
            shell::run_agents_command(cx, command);
        }
    });
}

/// The model of a tool that acts on the user's account with an agent's maker.
fn account_tool(tool: &str) -> Option<fn(&mut Context, &serde_json::Value)> {
    profiles::all().find_map(|profile| match profile.account_service? {
        AccountService::ClaudeAi => claude_ai::model(tool),
    })
}

/// Some tools expand `~` and some do not, so the reading that reaches further is taken.
fn tool_path(cx: &Context, path: &str) -> SymString {
    files::with_home(cx, &SymString::from_outside(path))
}

fn show_file(cx: &mut Context, path: &str) {
    let path = tool_path(cx, path);
    // A tool that reads many files takes globs.
    let is_glob = path.contains('*') && files::node_at(cx, &path).is_none();
    let contents = files::read(cx, &if is_glob { path.with_globs() } else { path });
    files::show(cx, &contents);
}

fn fetch(cx: &mut Context, url: &str) {
    let page = network::request(cx, &SymString::from_outside(url), &Request::default());
    files::show(cx, &page);
}

fn change_file(cx: &mut Context, change: &FileChange) {
    let path = tool_path(cx, &change.path);
    let content = SymString::from_outside(change.content.as_deref().unwrap_or_default());
    let apply = |text: &str| with_replacements(text, &change.replacements);
    let edit = Edit {
        inserted: &content,
        apply: &apply,
        untried: Change::Replace,
    };
    match change.operation {
        Operation::Write => write_file(cx, &path, WriteMode::Replace, &content),
        Operation::Edit => files::edit_with(cx, &path, &edit),
        Operation::EditBySearch => {
            files::edit_with(cx, &path, &edit);
            if !path.is_absolute() && files::node_at(cx, &path).is_none() {
                let ending = sym!["/", path.trim_start_matches("./")];
                let entries =
                    files::walk(cx, &files::single_path(cx, sym(".")), usize::MAX, &mut {
                        MAX_ENTRIES
                    });
                for (found, _) in entries
                    .iter()
                    .filter(|(found, _)| found.as_str().ends_with(ending.as_str()))
                {
                    files::edit_with(cx, found.as_text(), &edit);
                }
            }
        }
        Operation::Delete => files::delete(cx, &path, Depth::Files),
        Operation::DeleteTree => files::delete(cx, &path, Depth::Tree),
    }
}

/// Nothing reads the file again within the call, so its text is checked and not kept.
fn write_file(cx: &mut Context, path: &SymStr, mode: WriteMode, content: &SymStr) {
    if shell::write_descriptor(cx, path, sym("")) {
        return;
    }
    for file in files::open(cx, path, mode) {
        files::check_written(cx, &file, content);
    }
}

/// None if there are none, or if one does not match, since some tools then look for the nearest
/// text.
fn with_replacements(text: &str, replacements: &[Replacement]) -> Option<String> {
    replacements.first()?;
    let mut text = text.replace("\r\n", "\n");
    for Replacement { old, new } in replacements {
        if old.is_empty() || !text.contains(old) {
            return None;
        }
        text = text.replace(old, new);
    }
    Some(text)
}

fn search_files(cx: &mut Context, search: &Search) {
    let output = match search.shows {
        Shows::Names => SearchOutput::Names,
        Shows::MatchingLines => SearchOutput::Lines,
        Shows::LinesAround => SearchOutput::LinesAround,
    };
    let matcher = Matcher::new(SymString::from_outside(&search.pattern), output);
    let mut exclusions = Exclusions {
        ignored: true,
        ..Exclusions::default()
    };
    match search
        .glob
        .as_deref()
        .map(|glob| (glob.strip_prefix('!'), glob))
    {
        Some((Some(glob), _)) => exclusions
            .without
            .push(Glob::typed(&SymString::from_outside(glob))),
        Some((None, glob)) => exclusions
            .only
            .push(Glob::typed(&SymString::from_outside(glob))),
        None => {}
    }
    let here = [".".to_owned()];
    for path in if search.paths.is_empty() {
        &here
    } else {
        &search.paths[..]
    } {
        let found = basic::search(cx, &tool_path(cx, path), &matcher, Some(&exclusions));
        files::show(cx, &found);
    }
}
