//! From a tool call to its effects.

mod arguments;
mod claude_code;
mod credentials;
mod mcp;
mod patch;

pub use arguments::{COMMAND_KEYS, PATH_KEYS};
pub use patch::apply_patch;

use interlock_core::facts::{Change, Gap};
use interlock_core::{Action, Dialect, FileChange, Operation, Replacement, Search, Shows};

use crate::context::Context;
use crate::files::{Depth, Edit, Exclusions, WriteMode};
use crate::network::Request;
use crate::programs::basic::{Matcher, SearchOutput};
use crate::value::{Glob, SymStr, SymString, sym};

/// Entries looked at when a tool searches for the file that an edit means.
const MAX_ENTRIES: usize = 5000;

pub fn perform(cx: &mut Context, action: &Action) {
    match action {
        Action::Shell { dialect: Dialect::Powershell, .. } => cx.gap(Gap::Powershell, sym("PowerShell")),
        Action::Shell { command, dialect } => cx.subshell(|cx| {
            cx.state.shell.dialect = *dialect;
            cx.run_agents_command(command);
        }),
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
        Action::Mcp { server, tool, arguments } => mcp::call(cx, server.as_deref(), tool, arguments),
        Action::Unrecognised { tool, arguments } => match claude_code::model(tool) {
            Some(model) => model(cx, arguments),
            None => {
                arguments::judge(cx, None, tool, arguments);
            }
        },
        Action::Bookkeeping => {}
    }
}

/// Some tools expand `~` and some do not, so the reading that reaches further is taken.
fn tool_path(cx: &Context, path: &str) -> SymString {
    cx.with_home(&SymString::from_outside(path))
}

fn show_file(cx: &mut Context, path: &str) {
    let path = tool_path(cx, path);
    // A tool that reads many files takes globs.
    let is_glob = path.contains('*') && cx.node_at(&path).is_none();
    let contents = cx.read(&if is_glob { path.with_globs() } else { path });
    cx.show(&contents);
}

fn fetch(cx: &mut Context, url: &str) {
    let page = cx.request(&SymString::from_outside(url), &Request::default());
    cx.show(&page);
}

fn change_file(cx: &mut Context, change: &FileChange) {
    let path = tool_path(cx, &change.path);
    let content = SymString::from_outside(change.content.as_deref().unwrap_or_default());
    let apply = |text: &str| with_replacements(text, &change.replacements);
    let edit = Edit { inserted: &content, apply: &apply, untried: Change::Replace };
    match change.operation {
        Operation::Write => write_file(cx, &path, WriteMode::Replace, &content),
        Operation::Edit => cx.edit_with(&path, &edit),
        Operation::EditBySearch => {
            cx.edit_with(&path, &edit);
            if !path.starts_with('/') && cx.node_at(&path).is_none() {
                let ending = sym!["/", path.trim_start_matches("./")];
                let entries = cx.walk(&cx.single_path(sym(".")), usize::MAX, &mut { MAX_ENTRIES });
                for (found, _) in entries.iter().filter(|(found, _)| found.as_str().ends_with(ending.as_str())) {
                    cx.edit_with(found.as_text(), &edit);
                }
            }
        }
        Operation::Delete => cx.delete(&path, Depth::Files),
        Operation::DeleteTree => cx.delete(&path, Depth::Tree),
    }
}

/// Nothing reads the file again within the call, so its text is checked and not kept.
fn write_file(cx: &mut Context, path: &SymStr, mode: WriteMode, content: &SymStr) {
    if cx.write_descriptor(path, sym("")) {
        return;
    }
    for file in cx.open(path, mode) {
        cx.check_written(&file, content);
    }
}

/// None if there are none, or if one does not match, since some tools then look for the nearest text.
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
    let mut exclusions = Exclusions { ignored: true, ..Exclusions::default() };
    match search.glob.as_deref().map(|glob| (glob.strip_prefix('!'), glob)) {
        Some((Some(glob), _)) => exclusions.without.push(Glob::typed(&SymString::from_outside(glob))),
        Some((None, glob)) => exclusions.only.push(Glob::typed(&SymString::from_outside(glob))),
        None => {}
    }
    let here = [".".to_owned()];
    for path in if search.paths.is_empty() { &here } else { &search.paths[..] } {
        let found = cx.search(&tool_path(cx, path), &matcher, Some(&exclusions));
        cx.show(&found);
    }
}
