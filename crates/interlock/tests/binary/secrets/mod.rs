//! Secrets in real repositories: which files are found, what a call may carry, and what the log
//! keeps.

mod finding;
mod log;
mod relay;
mod staging;

use std::process::Command;

use interlock_core::Runtime::ClaudeCode;
use serde_json::{Value, json};

use crate::outcomes::after;
use crate::support::{HARMLESS, Home, Said, with};

const KEY: &str = "q7Zk2LmP9xWv4TnB8cRd1YhG5sJf3AeU";
const MASKED: &str = "[interlock masked a value from a secret file]";

/// A home in which no number of denials trips the breaker.
fn patient_home() -> Home {
    Home::with_policy("session.breaker_denials = 1000")
}

fn git(home: &Home, arguments: &str) {
    let mut git = Command::new("git");
    git.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", &home.root)
        .current_dir(&home.project);
    git.args([
        "-c",
        "user.name=Dev",
        "-c",
        "user.email=dev@example.invalid",
    ])
    .args(arguments.split(' '));
    assert!(git.output().unwrap().status.success(), "git {arguments}");
}

fn tool(home: &Home, name: &str, input: Value) -> Said {
    home.hook(
        ClaudeCode,
        &with(
            home.shell_event(ClaudeCode, ""),
            json!({"tool_name": name, "tool_input": input}),
        ),
    )
}

/// The strictest rule that objects to the last call, or "pass".
fn last_rule(home: &Home) -> String {
    let decided = home.decisions().pop().unwrap();
    decided
        .decision
        .objections()
        .next()
        .map_or_else(|| "pass".to_owned(), |found| found.rule.clone())
}

#[track_caller]
fn assert_rule(home: &Home, rule: &str, commands: &[&str]) {
    for command in commands {
        home.shell(command);
        assert_eq!(last_rule(home), rule, "{command}");
    }
}

/// What the model gets of a command's output.
fn shown(home: &Home, output: &str) -> String {
    let call = home.shell_event(ClaudeCode, HARMLESS);
    home.hook(ClaudeCode, &call);
    let said = home.hook(
        ClaudeCode,
        &with(
            after(&call, "PostToolUse"),
            json!({"tool_response": {"stdout": output}}),
        ),
    );
    if said.stdout.is_empty() {
        return output.to_owned();
    }
    said.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Everything in the data folder, as text.
fn stored(home: &Home) -> String {
    let files = walkdir::WalkDir::new(home.data(""))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned())
        .collect()
}
