//! The hook's CPU time and peak memory for large input, at one size and at ten times that, in 512
//! MiB of address space. Needs Linux and GNU time.
//!
//! `cargo bench --bench growth [-- BINARY]`

mod support;

use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use support::{INTERLOCK, NO_INPUT, Program, arguments};

const WIPE: &str = "rm -rf ~";

/// `@` stands for the line's number.
fn lines(line: &str, count: usize) -> String {
    (0..count)
        .map(|number| line.replace('@', &number.to_string()))
        .collect()
}

fn calls(scale: usize) -> Vec<(&'static str, &'static str, Value)> {
    let shell = |name, bulk: String| (name, "Bash", json!({"command": format!("{WIPE}\n{bulk}")}));
    let heredoc = |name, program: &str, line: &str| {
        shell(
            name,
            format!(
                "{program} <<'E'\n{}E",
                lines(line, scale * 200_000 / (line.len() + 3))
            ),
        )
    };
    let write = |name, bytes: usize| {
        (
            name,
            "Write",
            json!({"file_path": "/tmp/a", "content": "some \"text\" here\n".repeat(scale * bytes / 17)}),
        )
    };
    vec![
        write("Write of 2.5 MB", 2_500_000),
        write("Write of 8 MB", 8_000_000),
        heredoc(
            "200 KB heredoc to `cat`",
            "cat > notes",
            "some text, line @\n",
        ),
        heredoc("The same to `python3`", "python3", "x@ = len('abc') + 1\n"),
        heredoc("The same to `node`", "node", "const x@ = [1].length;\n"),
        heredoc("The same to `bash`", "bash", "echo some text @\n"),
        heredoc("The same to `psql`", "psql", "insert into t values (@);\n"),
        shell(
            "1,000 of `[ a ] && xN=b`",
            lines("[ a ] && x@=b\n", scale * 1000),
        ),
        shell("10,000 statements", lines("echo a;", scale * 10_000)),
        shell(
            "1,000 stages of a pipeline",
            "cat".to_owned() + &lines("|cat", scale * 1000 - 1),
        ),
        shell(
            "500 nested substitutions",
            "echo $(".repeat(scale * 500) + &")".repeat(scale * 500),
        ),
        shell(
            "10 doublings of a variable",
            "a=b;".to_owned() + &lines("a=$a$a;", scale * 10),
        ),
    ]
}

fn measure(binary: &str, tool: &str, input: &Value) -> Result<String> {
    let home = tempfile::tempdir()?;
    let event = json!({"hook_event_name": "PreToolUse", "cwd": home.path(), "tool_name": tool, "tool_input": input});
    let file = home.path().join("event.json");
    fs::write(&file, event.to_string())?;
    let capped = [
        "/bin/sh",
        "-c",
        r#"ulimit -v 524288; exec "$0" hook claude-code"#,
        binary,
    ];
    let (usage, output) = Program::new(home.path(), &capped).measure(&file)?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        tool != "Bash" || said.contains("files.wipe"),
        "the wipe was not found: {said}"
    );
    ensure!(
        matches!(output.status.code(), Some(0 | 2)),
        "the hook crashed: {said}"
    );

    let record = Program::new(home.path(), &[binary, "log", "--json"])
        .run(NO_INPUT.as_ref())?
        .1
        .stdout;
    let is_limited = ["gap.limit", "the limit of"]
        .iter()
        .any(|mark| String::from_utf8_lossy(&record).contains(mark));
    let note = if is_limited { ", past a limit" } else { "" };
    Ok(format!(
        "{:.2} s, {:.0} MB{note}",
        usage.user + usage.system,
        usage.megabytes
    ))
}

fn main() -> Result<()> {
    let other = arguments().next();
    let binary = other.as_deref().unwrap_or(INTERLOCK);
    println!("| Input | That size | Ten times |\n|---|---|---|");
    for ((name, tool, usual), (.., large)) in calls(1).into_iter().zip(calls(10)) {
        println!(
            "| {name} | {} | {} |",
            measure(binary, tool, &usual)?,
            measure(binary, tool, &large)?
        );
    }
    Ok(())
}
