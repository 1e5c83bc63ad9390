//! `export`.

mod alerts;
mod collector;
mod files;
pub mod otlp_json;
mod refusals;
mod sending;
pub mod server;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde_json::json;

use crate::support::{DENIED, HARMLESS, Home, Said, with};

pub const SETTINGS: &str = "~/.config/interlock/export.toml";

pub fn destination(kind: &str, url: &str) -> String {
    format!("[[destination]]\nkind = '{kind}'\nurl = '{url}'\n")
}

pub fn segments(home: &Home) -> Vec<PathBuf> {
    let files = fs::read_dir(home.data("ledger"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut segments: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|it| it == "jsonl"))
        .collect();
    segments.sort();
    segments
}

fn stored_lines(home: &Home) -> Vec<String> {
    let text: String = segments(home)
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    text.lines().map(str::to_owned).collect()
}

/// A denial, and then a report that the call ran.
pub fn contradict(home: &Home) {
    let event = home.shell_event(Runtime::ClaudeCode, DENIED);
    home.hook(Runtime::ClaudeCode, &event);
    let after = json!({"hook_event_name": "PostToolUse", "tool_response": {"stdout": ""}});
    home.hook(Runtime::ClaudeCode, &with(event, after));
}

/// Something that `scripts/install-export-tools` installs.
pub fn tool(path: &str) -> Option<PathBuf> {
    let found = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
        .canonicalize()
        .ok();
    if found.is_none() {
        // Written to the stream itself, since the harness hides what a passing test prints.
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED a test of export: it needs {path}, which scripts/test installs"
        );
    }
    found
}

/// Two receipts, and a destination for them.
fn home_sending(kind: &str, url: &str) -> Home {
    let home = Home::new();
    home.write(SETTINGS, destination(kind, url));
    home.shell(HARMLESS);
    home.shell(DENIED);
    home
}

fn send(home: &Home, more: &[&str]) -> Said {
    home.run(&[&["export", "--send"], more].concat())
}
