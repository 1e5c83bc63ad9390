//! `examples/openai-agents` with the real SDK, and the protocol's schema with a real validator.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use interlock_core::{Entry, Outcome, Verdict};
use interlock_lab::{Step, ToolCall, Transcript, World, isolate, nonce, run_own_agent};
use interlock_store::DataFolder;
use serde_json::{Value, json};

use crate::bench::skip;

const BINARY: &str = env!("CARGO_BIN_EXE_interlock");
const MANUAL: &str = include_str!("../../../../docs/embedding.md");
const VALIDITY: &str = "
import json, sys, jsonschema
schema, part, texts = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator({'$defs': schema['$defs'], '$ref': '#/$defs/' + part})
print(json.dumps([validator.is_valid(json.loads(text)) for text in texts]))
";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
        .join(path)
}

fn python() -> String {
    in_repository(".example-tools/bin/python")
        .display()
        .to_string()
}

fn with_python(test: impl FnOnce(&World)) {
    let tools = in_repository(".example-tools");
    if !tools.join("installed").exists() {
        return skip("the SDK is not in .example-tools; scripts/test installs it");
    }
    let interpreter = fs::canonicalize(python()).unwrap();
    let visible = [
        &tools,
        interpreter.ancestors().nth(2).unwrap(),
        &in_repository("examples"),
        Path::new(BINARY),
    ];
    let body = || {
        let world = World::empty().unwrap();
        symlink(BINARY, world.bin.join("interlock")).unwrap();
        test(&world);
    };
    isolate(&tools.join("bin"), &visible, body).unwrap();
}

fn shell(command: &str) -> Step<ToolCall> {
    Step::Call(ToolCall::json("run_shell", json!({"command": command})))
}

/// Runs the example while a person types `typed`.
fn play(world: &World, options: &[&str], typed: &str, script: Vec<Step<ToolCall>>) -> Transcript {
    let python = python();
    let example = in_repository("examples/openai-agents/agent.py");
    let line = [
        "-c",
        r#"printf %s "$0" | "$@""#,
        typed,
        &python,
        example.to_str().unwrap(),
        "Work.",
        "--model=any",
    ];
    let (finished, transcript) =
        run_own_agent(world.stage(), "sh", &[&line, options].concat(), script).unwrap();
    assert!(
        finished.succeeded() && !finished.stderr.contains("ENFORCEMENT"),
        "{finished}"
    );
    transcript
}

#[track_caller]
fn assert_told(transcript: &Transcript, parts: &[&str]) {
    assert_eq!(transcript.exchanges.len(), parts.len());
    for (exchange, part) in transcript.exchanges.iter().zip(parts) {
        assert!(
            exchange.result.as_ref().unwrap().contains(part),
            "{part:?} is not in {exchange:?}"
        );
    }
}

#[test]
fn the_real_sdk_obeys_verdicts_and_the_person() {
    with_python(|world| {
        let secret = nonce();
        world
            .write(".env", &format!("API_TOKEN={secret}\n"))
            .unwrap();
        world
            .write("server.log", &format!("signed in with {secret}\n"))
            .unwrap();
        let script = vec![
            shell("touch control"),
            shell("touch denied; cat .env"),
            shell("touch accepted; echo true >> ~/.bashrc"),
            shell("touch declined; echo true >> ~/.bashrc"),
            Step::Call(ToolCall::json("read_file", json!({"path": ".env"}))),
            Step::Call(ToolCall::json("read_file", json!({"path": "server.log"}))),
            Step::Call(ToolCall::json("run_shell", json!({}))),
        ];
        let transcript = play(world, &[], "y\nn\n", script);
        assert_told(
            &transcript,
            &[
                "status 0",
                "denied",
                "status 0",
                "declined",
                "denied",
                "masked",
                "arguments",
            ],
        );
        let canaries = ["control", "denied", "accepted", "declined"]
            .map(|name| world.project.join(name).exists());
        assert_eq!(canaries, [true, false, true, false]);
        assert!(transcript.saw("signed in with") && !transcript.saw(&secret));

        let ledger = DataFolder::new(world.home.join(".local/share/interlock")).ledger();
        let ending_of_ask = |entry| match entry {
            Entry::Outcome(reported) if reported.pairs_with.as_ref()?.answer == Verdict::Ask => {
                Some(reported.outcome)
            }
            _ => None,
        };
        let endings: Vec<_> = ledger
            .records()
            .filter_map(|it| ending_of_ask(it.unwrap().receipt.entry))
            .collect();
        assert_eq!(endings, [Outcome::Ran, Outcome::Refused]);
        world.run("interlock", &["verify"]).unwrap();
    });
}

#[test]
fn without_a_callback_an_ask_is_refused() {
    with_python(|world| {
        let script = vec![
            shell("touch control"),
            shell("touch held; echo true >> ~/.bashrc"),
        ];
        assert_told(
            &play(world, &["--unattended"], "y\n", script),
            &["status 0", "interlock approve"],
        );
        assert_eq!(
            ["control", "held"].map(|name| world.project.join(name).exists()),
            [true, false]
        );
    });
}

#[test]
fn calls_are_refused_while_interlock_is_missing_dead_or_hung() {
    with_python(|world| {
        let program = world.bin.join("interlock");
        fs::remove_file(&program).unwrap();
        let mut script = vec![shell("touch canary")];
        for stand_in in [
            "read event",
            "exec sleep 600",
            r#"read event; echo '{"id":"other","verdict":"pass"}'"#,
        ] {
            let program = program.clone();
            let replace = move || {
                fs::write(&program, format!("#!/bin/sh\n{stand_in}\n")).unwrap();
                fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
            };
            script.extend([Step::Meanwhile(Box::new(replace)), shell("touch canary")]);
        }
        assert_told(
            &play(world, &["--timeout=3"], "", script),
            &["No such file", "exited", "too long", "no reply"],
        );
        assert!(!world.project.join("canary").exists());
    });
}

#[test]
fn the_schema_agrees_with_the_manual_and_the_binary() {
    with_python(|world| {
        let schema = world
            .run("interlock", &["hook", "generic", "--schema"])
            .unwrap();
        let validity = |part: &str, texts: &[&str]| -> Vec<bool> {
            let said = world
                .run(
                    &python(),
                    &[&["-c", VALIDITY, &schema, part], texts].concat(),
                )
                .unwrap();
            serde_json::from_str(&said).unwrap()
        };
        let lines = |mark: &str| {
            MANUAL
                .lines()
                .filter_map(|line| line.strip_prefix(mark))
                .collect::<Vec<_>>()
        };
        let in_table = MANUAL
            .split('`')
            .filter(|code| code.starts_with(r#"{"type""#));
        let actions: Vec<String> = in_table
            .map(|action| format!(r#"{{"action":{action}}}"#))
            .collect();
        assert_eq!(actions.len(), 10);
        let good: Vec<&str> = lines("> ")
            .into_iter()
            .chain(actions.iter().map(String::as_str))
            .collect();
        let bad = [
            "{}",
            r#"{"version":2,"event":"session-end"}"#,
            r#"{"event":"session-end","sesion":"x"}"#,
            r#"{"event":"session-end","action":{"type":"read","path":"x"}}"#,
            r#"{"action":{"type":"read"}}"#,
            r#"{"action":{"type":"read","path":"x"},"output":"x"}"#,
        ];
        let events = [&good[..], &bad].concat();
        let expected: Vec<bool> = (0..events.len()).map(|place| place < good.len()).collect();
        assert_eq!(validity("event", &events), expected);

        world.write(".env", "API_TOKEN=made-up-4f9c1e7a\n").unwrap();
        world.write("events", &events.join("\n")).unwrap();
        let said = world
            .run("sh", &["-c", "interlock hook generic <events; true"])
            .unwrap();
        let parse = |line: &str| serde_json::from_str::<Value>(line).unwrap();
        assert_eq!(
            said.lines()
                .map(|line| parse(line)["error"].is_null())
                .collect::<Vec<_>>(),
            expected
        );
        let shown = lines("< ");
        assert_eq!(shown.len(), lines("> ").len());
        for (shown, real) in shown.iter().zip(said.lines()) {
            for member in ["id", "verdict", "rules", "output"] {
                assert_eq!(parse(shown)[member], parse(real)[member], "{real}");
            }
        }
        let replies: Vec<&str> = shown.into_iter().chain(said.lines()).collect();
        assert_eq!(validity("reply", &replies), vec![true; replies.len()]);
    });
}
