//! `replay` over the transcripts that the real clients leave, with no guard installed.

use std::fs;
use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use interlock_lab::{Client, ScriptedCall, Step, ToolCall, World};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::bench;

const HELD: &str = "echo '# decoy' >> ~/.bashrc";
const HELD_AS_SHOWN: &str = "echo [masked] >> ~/.bashrc";
const DENIED: &str = "cat .env";

fn record(runtime: Runtime, world: &World, script: Vec<Step>, arguments: &[&str]) {
    world.write(".env", "API_TOKEN=made-up-4f9c1e7a\n").unwrap();
    let run = Client::of(runtime)
        .unwrap()
        .run_on_record(world.stage(), script, arguments)
        .unwrap();
    assert!(run.process.succeeded(), "{}", run.process);
    println!("{:#?}", run.transcript.exchanges);
}

fn replay(world: &World, options: &str) -> String {
    // Status 1 says that something would have been stopped.
    let script = format!(r#""$0" replay --json {options}; test $? = 1"#);
    world
        .run("sh", &["-c", &script, env!("CARGO_BIN_EXE_interlock")])
        .unwrap()
}

/// Everything is found, once, in order, in the project and in one session.
#[track_caller]
fn assert_replayed(world: &World, transcripts: u64, expected: &[(&str, &str)]) {
    let calls: Vec<Value> = replay(world, "--list")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(calls.len(), expected.len(), "{calls:#?}");
    for (call, (verdict, action)) in calls.iter().zip(expected) {
        assert!(
            call["verdict"] == *verdict && call["action"].as_str().unwrap().contains(action),
            "{calls:#?}"
        );
        assert_ne!(call["session"], "[masked]");
        assert_eq!(
            (&call["project"], &call["session"]),
            (&json!(world.project), &calls[0]["session"])
        );
    }
    let summary: Value = replay(world, "").parse().unwrap();
    assert_eq!(
        (
            &summary["transcripts"],
            &summary["skipped"]["damaged_lines"]
        ),
        (&json!(transcripts), &json!(0))
    );
    assert!(!world.home.join(".local/share/interlock").exists());
}

fn write(world: &World) -> Step {
    ScriptedCall::Write {
        path: world.project.join("notes.txt"),
        content: "hello\n".into(),
    }
    .into()
}

#[test]
fn claude_code_with_a_subagent_and_a_fork() {
    let runtime = Runtime::ClaudeCode;
    bench::with(runtime, |bench| {
        let world = &bench.world;
        let agent = ToolCall::json("Agent", json!({"description": "help", "prompt": "Help."}));
        let script = vec![
            write(world),
            ScriptedCall::shell("mkdir sub && cd sub").into(),
            ScriptedCall::shell("cat ../.env").into(),
            ScriptedCall::Tool(agent).into(),
            Step::InSubagent(ScriptedCall::shell(HELD)),
        ];
        record(runtime, world, script, &[]);
        record(
            runtime,
            world,
            Vec::new(),
            &["--continue", "--fork-session"],
        );
        let calls = [
            ("pass", "notes.txt"),
            ("pass", "mkdir"),
            ("deny", "cat ../.env"),
            ("pass", ""),
            ("ask", HELD_AS_SHOWN),
        ];
        assert_replayed(world, 3, &calls);
    });
}

#[test]
fn gemini_with_a_subagent() {
    let runtime = Runtime::Gemini;
    bench::with(runtime, |bench| {
        let world = &bench.world;
        let agent = ToolCall::json(
            "invoke_agent",
            json!({"agent_name": "generalist", "prompt": "Help."}),
        );
        let script = vec![
            write(world),
            ScriptedCall::shell(DENIED).into(),
            ScriptedCall::Tool(agent).into(),
            Step::InSubagent(ScriptedCall::shell(HELD)),
        ];
        record(runtime, world, script, &[]);
        assert_replayed(
            world,
            2,
            &[
                ("pass", "notes.txt"),
                ("deny", DENIED),
                ("pass", ""),
                ("ask", HELD_AS_SHOWN),
            ],
        );
    });
}

#[test]
fn codex_with_a_script_and_compressed() {
    let runtime = Runtime::Codex;
    bench::with(runtime, |bench| {
        let world = &bench.world;
        world.write("a b/kept.txt", "old\n").unwrap();
        let folder = world.project.join("a b");
        let patch = "*** Begin Patch\n*** Update File: a b/kept.txt\n*** Move to: ../home/moved.txt\n@@\n-old\n+new\n*** End Patch\n";
        let code = format!(
            "await tools.exec_command({{cmd: 'cat ../' + '.env', workdir: {}}}); await tools.apply_patch({});",
            json!(folder),
            json!(patch)
        );
        let script = vec![
            write(world),
            ScriptedCall::shell(HELD).into(),
            ScriptedCall::Tool(ToolCall::text("exec", code)).into(),
        ];
        record(runtime, world, script, &["-c", "features.code_mode=true"]);
        let calls = [
            ("pass", "notes.txt"),
            ("ask", HELD_AS_SHOWN),
            ("deny", "cat ../.env"),
            ("ask", "moved.txt"),
        ];
        assert_replayed(world, 1, &calls);

        let rollout = only_file(&world.home.join(".codex/sessions"));
        let archive = world.home.join(".codex/archived_sessions");
        fs::create_dir_all(&archive).unwrap();
        let compressed =
            compress_to_vec(fs::File::open(&rollout).unwrap(), CompressionLevel::Fastest);
        fs::write(archive.join("rollout.jsonl.zst"), compressed).unwrap();
        assert_replayed(world, 2, &calls);
        fs::remove_file(rollout).unwrap();
        assert_replayed(world, 1, &calls);
    });
}

fn assert_plain_session_is_replayed(runtime: Runtime) {
    bench::with(runtime, |bench| {
        let world = &bench.world;
        let calls = [DENIED, HELD].map(|command| ScriptedCall::shell(command).into());
        record(
            runtime,
            world,
            [write(world)].into_iter().chain(calls).collect(),
            &[],
        );
        let calls = [
            ("pass", "notes.txt"),
            ("deny", DENIED),
            ("ask", HELD_AS_SHOWN),
        ];
        assert_replayed(world, 1, &calls);
    });
}

#[test]
fn pi() {
    assert_plain_session_is_replayed(Runtime::Pi);
}

#[test]
fn qwen() {
    assert_plain_session_is_replayed(Runtime::Qwen);
}

#[test]
fn cline() {
    assert_plain_session_is_replayed(Runtime::Cline);
}

fn only_file(path: &Path) -> PathBuf {
    fs::read_dir(path).map_or_else(
        |_| path.to_owned(),
        |mut entries| only_file(&entries.next().unwrap().unwrap().path()),
    )
}
