//! Times `interlock guard` beside `atr guard`, each from a cold process with the whole published
//! pack. Needs Node.js, GNU time and `scripts/install-threat-rules`.
//!
//! `cargo bench --bench guard`

mod support;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use support::{INTERLOCK, NO_INPUT, Program, REPOSITORY, percentile};

/// It matches nothing in a longer field.
const MAX_FOR_REFERENCE_LENGTH: usize = 100_000;
const ROUNDS: usize = 5;
const RUNS_PER_ROUND: usize = 9;

fn main() -> Result<()> {
    let package = format!("{REPOSITORY}/scripts/threats/node_modules/agent-threat-rules");
    let home = tempfile::tempdir()?;
    let input = home.path().join("event");
    let home = home.path();
    let installed = Program::new(home, &[INTERLOCK, "rules", "install", &package])
        .run(NO_INPUT.as_ref())?
        .1;
    ensure!(
        installed.status.success(),
        "{}",
        String::from_utf8_lossy(&installed.stderr)
    );
    let ours = Program::new(home, &[INTERLOCK, "guard"]);
    let reference = Program::new(home, &["node", &format!("{package}/dist/cli.js"), "guard"]);

    let command = json!({"command": "cargo test --workspace && git status --short"});
    let mut events = vec![(
        "A command".to_owned(),
        json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": command}),
    )];
    let folders = [
        ("Markdown", format!("{REPOSITORY}/docs"), "md"),
        ("Rust", format!("{REPOSITORY}/crates/store/src"), "rs"),
        ("JavaScript", format!("{package}/dist"), "js"),
    ];
    for kilobytes in [10, 100] {
        for (kind, folder, extension) in &folders {
            let text = text(Path::new(folder), extension, kilobytes * 1000)?;
            events.push((format!("{kilobytes} KB of {kind}"), output(&text)));
        }
    }

    println!(
        "| Input | interlock | Peak memory | Reference | Times faster |\n|---|---|---|---|---|"
    );
    for (name, event) in events {
        fs::write(&input, format!("{event}\n"))?;
        let is_compared = event.to_string().len() < MAX_FOR_REFERENCE_LENGTH;
        let mut fast = Vec::new();
        let mut slow = Vec::new();
        for _ in 0..ROUNDS {
            let expected = is_compared.then(|| reference.run(&input)).transpose()?;
            slow.extend(expected.as_ref().map(|(time, _)| *time));
            for _ in 0..RUNS_PER_ROUND {
                let (time, answer) = ours.run(&input)?;
                let found = matched(&answer.stdout)?;
                if let Some((_, expected)) = &expected {
                    ensure!(
                        found == matched(&expected.stdout)?,
                        "the two differ on {name}"
                    );
                }
                fast.push(time);
            }
        }
        let fast = percentile(&mut fast, 50)?;
        let memory = ours.measure(&input)?.0.megabytes;
        let beside = percentile(&mut slow, 50).map_or("|".to_owned(), |slow| {
            format!("{slow:.0} ms | {:.0}", slow / fast)
        });
        println!("| {name} | {fast:.1} ms | {memory:.0} MB | {beside} |");
    }
    Ok(())
}

/// The reference reads output only from the tool's input. What it cannot scan anyway goes where
/// agents put it.
fn output(text: &str) -> Value {
    if text.len() > MAX_FOR_REFERENCE_LENGTH / 2 {
        return json!({"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_response": text});
    }
    json!({"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"output": text}})
}

/// The start of a folder's files, one after another.
fn text(folder: &Path, extension: &str, bytes: usize) -> Result<String> {
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = files.filter(|file| {
        file.path()
            .extension()
            .is_some_and(|found| found == extension)
    });
    let mut text = files
        .map(|file| fs::read_to_string(file.path()))
        .collect::<Result<String, _>>()?;
    text = text.repeat(bytes.div_ceil(text.len().max(1)));
    text.truncate(text.floor_char_boundary(bytes));
    Ok(text)
}

fn matched(answer: &[u8]) -> Result<Value> {
    let answer: Value = serde_json::from_slice(answer)?;
    ensure!(answer["atr_incomplete"].is_null(), "a scan was incomplete");
    Ok(json!([answer["atr_decision"], answer["matched_rules"]]))
}
