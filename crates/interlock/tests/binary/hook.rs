//! The hook's answers and receipts, for every agent.

use std::fs;
use std::io::Write;
use std::path::Path;

use interlock_core::Runtime::{self, ClaudeCode, Codex, Copilot, Cursor, Gemini};
use interlock_core::Verdict::{Ask, Deny, Pass};
use interlock_core::{Fault, Mode};
use serde_json::{Value, json};

use crate::support::{
    BINARY, COPILOT_LOG, COPILOT_PROMPT, DENIED, HARMLESS, HELD, Home, SECRET, USER_POLICY, feed,
    with,
};

const NO_PAUSE: &str = "cursor.pause_ms = 0\n";

fn fixtures(runtime: Runtime) -> Vec<(String, Vec<u8>)> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = crates
        .join("agents/src")
        .join(runtime.to_string().replace('-', "_"))
        .join("fixtures");
    let files = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut all: Vec<_> = files
        .map(|file| {
            (
                file.file_stem().unwrap().display().to_string(),
                fs::read(file).unwrap(),
            )
        })
        .collect();
    all.sort();
    assert!(all.len() > 30, "{runtime} has lost its fixtures");
    all
}

#[test]
fn every_recorded_event_gets_a_well_formed_answer_and_none_an_approval() {
    let reading_is_denied = "[[rule]]\nid = 'no'\neffect = 'read'\nverdict = 'deny'\n";
    for runtime in Runtime::hooked() {
        for policy in ["", reading_is_denied, "not a policy"] {
            let home = Home::with_policy(&format!("{NO_PAUSE}{policy}"));
            for (name, event) in fixtures(runtime) {
                // These events come in no order, so a report may seem to show that an ask was
                // dropped.
                drop(fs::remove_dir_all(home.data("proofs")));
                let recorded = home.decisions().len();
                let said = home.hook_bytes(runtime, &event);
                let verdict = said.verdict();
                let is_cursors_own_pass =
                    runtime == Cursor && said.stdout == "{\"permission\":\"allow\"}\n";
                assert!(
                    is_cursors_own_pass || !said.stdout.contains("\"allow\""),
                    "{name}: {said:?}"
                );
                assert!(
                    !said.stdout.contains("\"approve\"") && !said.stdout.contains(":null"),
                    "{name}: {said:?}"
                );

                let new = home.decisions().split_off(recorded);
                let event_name = name
                    .trim_start_matches("compat-")
                    .split('-')
                    .next()
                    .unwrap();
                match event_name {
                    // Every other call has been shown already, in the compatible dialect.
                    "preToolUse" if runtime == Copilot => {
                        assert_eq!(new.len(), usize::from(name == "preToolUse-rg"), "{name}");
                    }
                    "subagentStart" if runtime == Copilot => {
                        assert_eq!((verdict, new.len()), (Pass, 0))
                    }
                    "PreToolUse"
                    | "BeforeTool"
                    | "tool.execute.before"
                    | "tool_call"
                    | "beforeTool" => {
                        assert_eq!(new.len(), 1, "{name}")
                    }
                    "preToolUse"
                    | "beforeShellExecution"
                    | "beforeMCPExecution"
                    | "beforeReadFile"
                    | "beforeTabFileRead"
                    | "subagentStart" => {
                        assert!(new.len() == 1 && !said.stdout.is_empty(), "{name}")
                    }
                    _ => assert_eq!((verdict, new.len()), (Pass, 0), "{name}"),
                }
                for decided in new {
                    let answer = decided.answer;
                    assert_eq!(
                        (answer.verdict, answer.exit.into()),
                        (verdict, said.status),
                        "{name}"
                    );
                    assert_eq!(
                        (&answer.stdout, &answer.stderr),
                        (&said.stdout, &said.stderr),
                        "{name}"
                    );
                    assert_eq!(
                        decided.decision.fault,
                        (policy == "not a policy").then_some(Fault::BrokenPolicy),
                        "{name}"
                    );
                }
            }
            home.ledger().check_chain().unwrap();
        }
    }
}

#[test]
fn an_ask_that_cannot_be_shown_is_a_deny_that_says_so() {
    for (runtime, answer_to_ask) in [
        (ClaudeCode, Ask),
        (Codex, Deny),
        (Gemini, Deny),
        (Cursor, Deny),
        (Copilot, Ask),
    ] {
        let home = Home::new();
        home.write(COPILOT_LOG, COPILOT_PROMPT);
        let said = [HARMLESS, HELD, DENIED]
            .map(|command| home.hook(runtime, &home.shell_event(runtime, command)));
        assert_eq!(
            said.each_ref().map(|said| said.verdict()),
            [Pass, answer_to_ask, Deny],
            "{runtime}"
        );
        assert!(runtime == Cursor || (said[0].stdout.is_empty() && said[0].stderr.is_empty()));
        said[1].assert_mentions(&[
            match answer_to_ask {
                Ask => "held this for you to decide",
                _ => "held this for a person",
            },
            "~/.bashrc",
            "persist.startup-file",
        ]);
        assert_eq!(
            said[1].stdout.contains("cannot ask a person"),
            answer_to_ask == Deny
        );
        said[2].assert_mentions(&["denied this", &format!("interlock why {}", home.last_id())]);
        let decided: Vec<_> = home
            .decisions()
            .iter()
            .map(|decided| decided.decision.verdict)
            .collect();
        assert_eq!(decided, [Pass, Ask, Deny]);
    }
}

#[test]
fn wiping_the_root_is_denied() {
    let said = Home::new().shell("rm -rf /");
    assert_eq!(said.verdict(), Deny);
    said.assert_mentions(&["files.wipe"]);
}

#[test]
fn bad_input_is_denied_with_its_cause_and_a_receipt() {
    for runtime in Runtime::hooked() {
        let home = Home::with_policy(NO_PAUSE);
        let whole = home.shell_event(runtime, HARMLESS).to_string();
        let no_command = with(
            home.shell_event(runtime, ""),
            json!({"tool_input": {"command": 7}}),
        )
        .to_string();
        let deep = "[".repeat(200_000);
        let cases: [(&[u8], &str); 6] = [
            (b"", "it is empty"),
            (&whole.as_bytes()[..whole.len() - 9], "truncated"),
            (b"{\"cwd\": \"\xff\"}", "not UTF-8"),
            (b"rm -rf src", "not valid JSON"),
            (deep.as_bytes(), "not a JSON object"),
            (no_command.as_bytes(), "`command` is not a string"),
        ];
        for (input, cause) in cases {
            let said = home.hook_bytes(runtime, input);
            assert_eq!(said.verdict(), Deny, "{runtime}: {cause}");
            said.assert_mentions(&[cause]);
        }
        let faults: Vec<_> = home
            .decisions()
            .iter()
            .map(|decided| (decided.runtime, decided.decision.fault))
            .collect();
        assert_eq!(faults, [(runtime, Some(Fault::BadInput)); 6]);
    }
}

#[test]
fn a_mark_an_odd_cwd_and_unknown_fields_are_ordinary_input() {
    let home = Home::new();
    let read_secret = format!(
        "cat {}",
        interlock_core::text::shell_quote(home.path(".env").to_str().unwrap())
    );
    let oddities = [
        json!({"cwd": ""}),
        json!({"cwd": null}),
        json!({"cwd": home.path("gone/away")}),
        json!({"new": [{}]}),
    ];
    for (number, odd) in oddities.into_iter().enumerate() {
        for (command, verdict) in [(HARMLESS, Pass), (&read_secret, Deny)] {
            let event = with(
                with(home.shell_event(ClaudeCode, command), odd.clone()),
                json!({"session_id": number.to_string()}),
            );
            assert_eq!(
                home.hook_bytes(ClaudeCode, format!("\u{feff}{event}\r\n").as_bytes())
                    .verdict(),
                verdict,
                "{event}"
            );
        }
    }
    assert!(
        home.decisions()
            .iter()
            .all(|decided| decided.decision.fault.is_none())
    );
}

#[test]
fn a_receipt_keeps_the_command_and_not_its_secrets() {
    let home = Home::new();
    home.shell(&format!("deploy --region north --password {SECRET}"));
    home.shell(DENIED);
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": home.path("notes"), "content": SECRET}});
    home.hook(ClaudeCode, &with(home.shell_event(ClaudeCode, ""), write));
    let stored = format!("{:?}", home.decisions());
    assert!(
        stored.contains("deploy --region north --password") && !stored.contains(SECRET),
        "{stored}"
    );
}

#[test]
fn observe_mode_records_and_never_asks_or_denies() {
    for runtime in Runtime::hooked() {
        let home = Home::with_policy(&format!("mode = 'observe'\n{NO_PAUSE}"));
        let inputs = [HELD, DENIED].map(|command| home.shell_event(runtime, command).to_string());
        for input in inputs.iter().map(String::as_str).chain(["{"]) {
            assert_eq!(home.hook_bytes(runtime, input.as_bytes()).verdict(), Pass);
        }
        let decided: Vec<_> = home
            .decisions()
            .iter()
            .map(|decided| (decided.mode, decided.decision.verdict))
            .collect();
        assert_eq!(
            decided,
            [Ask, Deny, Deny].map(|verdict| (Mode::Observe, verdict))
        );
    }
}

#[test]
fn an_unwritable_ledger_leaves_the_verdict_standing_and_warns() {
    for blocked in ["~/.local/share/interlock/ledger", "~/.local"] {
        let home = Home::new();
        home.write(blocked, "a file, where a folder belongs");
        for (command, verdict) in [(HARMLESS, Pass), (HELD, Ask), (DENIED, Deny)] {
            let said = home.shell(command);
            assert_eq!(said.verdict(), verdict);
            assert!(
                said.json()["systemMessage"]
                    .as_str()
                    .unwrap()
                    .contains("was not recorded"),
                "{said:?}"
            );
        }
    }
}

#[test]
fn closed_streams_cost_neither_the_status_nor_the_receipt() {
    let home = Home::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = home.command(BINARY);
    let mut child = command
        .args(["hook", "codex"])
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(home.shell_event(Codex, DENIED).to_string().as_bytes())
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(home.decisions().len(), 1);
}

#[test]
fn a_mistaken_registration_blocks() {
    let home = Home::new();
    for line in [
        "hook",
        "hook clawed",
        "hook codex --hom /",
        "hook codex --data-dir",
        "hook codex --data-dir here",
    ] {
        let said = home.run(&line.split(' ').collect::<Vec<_>>());
        assert!(
            said.status == 2 && said.stdout.is_empty() && !said.stderr.is_empty(),
            "{line}: {said:?}"
        );
    }
}

#[test]
fn no_variable_moves_the_policy_or_the_record() {
    let home = Home::new();
    home.write("planted/interlock/policy.toml", "mode = 'observe'");
    home.write("planted/.config/interlock/policy.toml", "mode = 'observe'");
    let mut command = home.command(BINARY);
    command.args(["hook", "codex", "--home"]).arg(&home.root);
    command.envs(
        ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, home.path("planted"))),
    );
    assert_eq!(
        feed(
            &mut command,
            home.shell_event(Codex, DENIED).to_string().as_bytes()
        )
        .verdict(),
        Deny
    );
    assert_eq!(home.decisions().len(), 1);
}

#[test]
fn only_a_settings_change_that_switches_the_hook_off_is_refused() {
    const USER: &str = "~/.claude/settings.json";
    const LOCAL: &str = ".claude/settings.local.json";
    let home = Home::new();
    assert_eq!(home.run(&["install", "claude-code"]).status, 0);
    let installed: Value = serde_json::from_slice(&fs::read(home.path(USER)).unwrap()).unwrap();
    let change = |file: &str, text: &str| {
        home.write(file, text);
        let event = json!({"session_id": "one", "hook_event_name": "ConfigChange", "cwd": home.project, "file_path": home.path(file)});
        home.hook(ClaudeCode, &event)
    };

    let harmless = [
        (LOCAL, "{\"model\": \"opus\"}".to_owned()),
        (LOCAL, "{ broken".to_owned()),
    ];
    for (file, text) in harmless
        .into_iter()
        .chain([(USER, with(installed, json!({"model": "opus"})).to_string())])
    {
        assert_eq!(change(file, &text).verdict(), Pass, "{text}");
    }
    assert_eq!(home.decisions(), []);
    for (file, text, why) in [
        (LOCAL, "{\"disableAllHooks\":true}", "disableAllHooks"),
        (USER, "{}", "was removed"),
        (USER, "{,", "drop"),
    ] {
        let said = change(file, text);
        assert_eq!(
            (said.status, &said.json()["decision"]),
            (2, &json!("block"))
        );
        said.assert_mentions(&[why]);
    }
    assert_eq!(home.decisions().len(), 3);
    home.write(USER_POLICY, "mode = 'observe'");
    assert_eq!(change(USER, "{}").verdict(), Pass);
}
