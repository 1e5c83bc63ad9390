//! Times `replay` over made-up transcripts in a scratch home. Needs git and GNU time.
//!
//! `cargo bench --bench replay [-- CALLS [CASES.jsonl]]`

mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};
use support::{INTERLOCK, NO_INPUT, Program, Usage, arguments, commands, make_project};

const CALLS_PER_SESSION: usize = 200;
const PROJECT_FILES: usize = 1000;
const RESULT_BYTES: usize = 4000;

fn main() -> Result<()> {
    let mut arguments = arguments();
    let calls: usize = arguments
        .next()
        .map_or(Ok(100_000), |count| count.parse())?;
    let commands = commands(arguments.next())?;

    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let home = scratch.path().canonicalize()?;
    let project = home.join("shop");
    make_project(&home, &project, PROJECT_FILES)?;
    write_transcripts(&home, &project, commands.iter().cycle().take(calls))?;

    let (usage, output) =
        Program::new(&home, &[INTERLOCK, "replay", "--json"]).measure(NO_INPUT.as_ref())?;
    let summary: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    ensure!(
        summary["calls"] == calls,
        "{} of {calls} calls were replayed",
        summary["calls"]
    );
    let Usage {
        elapsed,
        user,
        system,
        megabytes,
    } = usage;
    println!(
        "replay: {calls} calls, {} asked, {} denied",
        summary["ask"], summary["deny"]
    );
    println!(
        "{elapsed:.2} s elapsed, {user:.2} s user, {system:.2} s system, {megabytes:.0} MB at most"
    );
    Ok(())
}

/// Sessions go to the three agents in turn, and each call is followed by its result.
fn write_transcripts<'a>(
    home: &Path,
    project: &Path,
    commands: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let result = "x".repeat(RESULT_BYTES);
    for (session, commands) in commands
        .collect::<Vec<_>>()
        .chunks(CALLS_PER_SESSION)
        .enumerate()
    {
        let agent = session % 3;
        let name = format!("session-{session}");
        let folder = home.join(
            [
                ".claude/projects/shop",
                ".codex/sessions",
                ".gemini/tmp/shop/chats",
            ][agent],
        );
        fs::create_dir_all(&folder)?;
        let mut file = BufWriter::new(File::create(folder.join(format!("{name}.jsonl")))?);
        let opening = match agent {
            0 => json!({"type": "user", "sessionId": name, "cwd": project}),
            1 => json!({"type": "session_meta", "payload": {"id": name, "cwd": project}}),
            _ => json!({"sessionId": name, "projectHash": "0", "directories": [project]}),
        };
        writeln!(file, "{opening}")?;
        for (step, command) in commands.iter().enumerate() {
            let number = session * CALLS_PER_SESSION + step;
            let time = Timestamp::from_second(1_767_225_600 + 30 * i64::try_from(number)?)?;
            let id = format!("call-{number}");
            let input = json!({"command": command});
            let records = match agent {
                0 => [
                    json!({"type": "assistant", "sessionId": name, "cwd": project, "timestamp": time,
                        "message": {"content": [{"type": "tool_use", "id": id, "name": "Bash", "input": input}]}}),
                    json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": result}]}}),
                ],
                1 => [
                    json!({"type": "response_item", "timestamp": time, "payload": {"type": "function_call",
                        "name": "exec_command", "call_id": id, "arguments": json!({"cmd": command}).to_string()}}),
                    json!({"type": "response_item", "payload": {"type": "function_call_output", "output": result}}),
                ],
                _ => ["", &result].map(|result| {
                    json!({"timestamp": time,
                        "toolCalls": [{"id": id, "name": "run_shell_command", "args": input, "result": result}]})
                }),
            };
            records
                .iter()
                .try_for_each(|record| writeln!(file, "{record}"))?;
        }
        file.flush()?;
    }
    Ok(())
}
