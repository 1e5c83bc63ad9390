//! `interlock probe hooks`, and the table in the docs that comes from it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use interlock_agents::capabilities;
use interlock_core::Runtime;
use interlock_lab::Client;

use crate::bench::{self, Bench};

const DOCS: &str = include_str!("../../../../docs/supported-agents.md");

/// The exit status and the output, for a person whose home is the bench's.
fn probe(bench: &Bench, runtime: Runtime, options: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_interlock"));
    command
        .args(["probe", "hooks", runtime.into()])
        .args(options)
        .current_dir(&bench.world.project);
    let output = command
        .env_clear()
        .envs(&bench.world.stage().environment)
        .output()
        .unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    println!("{said}{}", String::from_utf8_lossy(&output.stderr));
    (output.status.code().unwrap(), said)
}

/// Each row's first cell, and its cell under `title`, in the table whose first heading is `corner`.
fn documented(corner: &str, title: &str) -> Vec<(String, String)> {
    let table = DOCS
        .lines()
        .skip_while(|line| !line.starts_with(corner))
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<&str>> = table
        .map(|line| line.split('|').map(str::trim).collect())
        .collect();
    let column = rows[0]
        .iter()
        .position(|heading| *heading == title)
        .unwrap();
    rows[2..]
        .iter()
        .map(|row| (row[1].to_owned(), row[column].replace('*', "")))
        .collect()
}

fn assert_docs_are_measured(runtime: Runtime) {
    bench::with(runtime, |bench| {
        let (status, said) = probe(bench, runtime, &[]);
        let row = |line: &str| {
            let mut cells: Vec<&str> = line
                .split("  ")
                .map(str::trim)
                .filter(|cell| !cell.is_empty())
                .collect();
            cells.dedup();
            (cells[0].to_owned(), cells[1..].join(" / "))
        };
        let measured: Vec<_> = said
            .lines()
            .skip(3)
            .take_while(|line| !line.is_empty())
            .map(row)
            .collect();
        let title = capabilities(runtime).title;
        assert_eq!(measured, documented("| Hook |", title));
        assert_eq!(status, 0);

        let (_, version) = documented("| |", title)
            .into_iter()
            .find(|(row, _)| row == "Tested against")
            .unwrap();
        assert_eq!(said.lines().next().unwrap(), format!("{title} {version}"));
    });
}

#[test]
fn the_docs_say_what_claude_code_does() {
    assert_docs_are_measured(Runtime::ClaudeCode);
}

#[test]
fn the_docs_say_what_codex_does() {
    assert_docs_are_measured(Runtime::Codex);
}

#[test]
fn the_docs_say_what_gemini_does() {
    assert_docs_are_measured(Runtime::Gemini);
}

#[test]
fn the_docs_say_what_copilot_does() {
    assert_docs_are_measured(Runtime::Copilot);
}

#[test]
fn the_docs_say_what_pi_does() {
    assert_docs_are_measured(Runtime::Pi);
}

#[test]
fn the_docs_say_what_qwen_does() {
    assert_docs_are_measured(Runtime::Qwen);
}

#[test]
fn the_docs_say_what_cline_does() {
    assert_docs_are_measured(Runtime::Cline);
}

#[test]
fn the_docs_say_what_opencode_does() {
    assert_docs_are_measured(Runtime::Opencode);
}

/// Puts a `claude` first on `PATH` that runs `change` on the probe's settings and then starts the
/// real one.
fn alter_claude_code(bench: &Bench, change: &str) {
    let name = Client::of(Runtime::ClaudeCode).unwrap().program();
    let real = bench
        .world
        .run("sh", &["-c", &format!("command -v {name}")])
        .unwrap();
    let script = format!(
        "#!/bin/sh\nfile=$HOME/.claude/settings.json\n\
         [ -f \"$file\" ] && sed '{change}' \"$file\" >\"$file.new\" && mv \"$file.new\" \"$file\"\n\
         exec '{}' \"$@\"\n",
        real.trim_end()
    );
    let wrapper = bench
        .world
        .write(bench.world.bin.join(name), &script)
        .unwrap();
    fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_client_that_ignores_the_fail_closed_option_is_a_finding() {
    bench::with(Runtime::ClaudeCode, |bench| {
        alter_claude_code(bench, "s/onFailure/unheardOf/g");
        let (status, said) = probe(bench, Runtime::ClaudeCode, &["--json"]);
        let report: serde_json::Value = serde_json::from_str(&said).unwrap();
        let cells = report["cells"].as_array().unwrap().iter();
        let open = cells.filter(|cell| cell["assumed"] == "blocked" && cell["measured"] == "runs");
        let open: Vec<_> = open
            .map(|cell| cell["behaviour"].as_str().unwrap())
            .collect();
        assert_eq!(open, ["exit-1", "crash", "timeout", "missing-binary"]);
        assert_eq!(
            (
                status,
                report["conclusion"].as_str(),
                report["starts"].as_u64()
            ),
            (1, Some("differs"), Some(1))
        );
    });
}

#[test]
fn a_client_that_starts_no_hook_is_untested_and_the_persons_home_is_left_alone() {
    bench::with(Runtime::ClaudeCode, |bench| {
        alter_claude_code(bench, r#"s/^{/{"disableAllHooks":true,/"#);
        let (status, said) = probe(bench, Runtime::ClaudeCode, &[]);
        assert_eq!(
            (status, said.trim_end()),
            (
                3,
                "UNTESTED  Claude Code: it ran a call without starting the hook."
            )
        );
        let home: Vec<_> = fs::read_dir(&bench.world.home)
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
            .collect();
        assert_eq!(home, [".gitconfig"]);
    });
}
