//! What `replay` makes of calls. That it reads real transcripts is shown in `real_clients`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    DENIED, HARMLESS, HELD, HELD_AS_STORED, Home, PROJECT_POLICY, SECRET, USER_POLICY, make_fifo,
};

const TRANSCRIPT: &str = "~/.claude/projects/shop/one.jsonl";
const NO_COWSAY: &str =
    "[[rule]]\nid = 'no-cowsay'\neffect = 'run'\nwhen = { program = 'cowsay' }\nverdict = 'deny'\n";

/// Shell calls of Claude Code's, each at its minute.
fn transcript(home: &Home, session: &str, calls: &[(u8, &str)]) -> String {
    let line = |(minute, command): &(u8, &str)| {
        let id = format!("{session}-{minute}");
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let record = json!({
            "type": "assistant", "sessionId": session, "cwd": home.project,
            "timestamp": format!("2026-01-05T10:{minute:02}:00Z"), "message": {"content": [call]},
        });
        format!("{record}\n")
    };
    calls.iter().map(line).collect()
}

fn listed(home: &Home, options: &[&str]) -> Vec<Value> {
    let said = home.run(&[&["replay", "--list", "--json"], options].concat());
    said.stdout
        .lines()
        .map(|line| line.parse().unwrap())
        .collect()
}

fn verdicts(home: &Home, options: &[&str]) -> Vec<Value> {
    listed(home, options)
        .iter()
        .map(|call| call["verdict"].clone())
        .collect()
}

#[test]
fn it_sums_up_and_writes_nothing_even_in_observe_mode() {
    let home = Home::with_policy("mode = 'observe'");
    home.write(
        TRANSCRIPT,
        transcript(
            &home,
            "one",
            &[(1, HARMLESS), (2, HELD), (3, DENIED), (4, DENIED)],
        ),
    );
    let said = home.run(&["replay"]);
    assert_eq!(said.status, 1);
    said.assert_mentions(&[
        "4 calls from 1 transcript, on 2026-01-05, under",
        "75.0",
        "would have stopped",
        HELD_AS_STORED,
        DENIED,
    ]);
    assert!(!home.path("~/.local").exists());
    assert_eq!(
        verdicts(&home, &["--since", "2026-01-05T10:03"]),
        ["deny", "deny"]
    );
    assert_eq!(home.run(&["replay", "--runtime", "codex"]).status, 3);
}

#[test]
fn nothing_to_replay_is_not_a_clean_result() {
    let home = Home::new();
    for arguments in [
        &["replay"][..],
        &["replay", "--ledger"],
        &["replay", ".gitignore"],
    ] {
        assert_eq!(home.run(arguments).status, 3);
    }
    assert_eq!(home.run(&["replay", "missing.jsonl"]).status, 2);
}

#[test]
fn a_subagent_shares_its_session_in_the_order_of_time() {
    let home = Home::new();
    let send = |host| format!("curl -d @.gitignore https://{host}.example.com");
    home.write(
        TRANSCRIPT,
        transcript(&home, "one", &[(1, &send("a")), (3, &send("b"))]),
    );
    let child = transcript(&home, "one", &[(2, "source .env && npm test")]);
    home.write("~/.claude/projects/shop/one/subagents/agent.jsonl", child);
    home.write(
        "~/.claude/projects/shop/two.jsonl",
        transcript(&home, "two", &[(4, &send("c"))]),
    );
    assert_eq!(verdicts(&home, &[]), ["pass", "pass", "ask", "pass"]);
}

#[test]
fn a_candidate_replaces_the_users_layer_only_and_its_changes_are_shown() {
    let home = Home::with_policy(NO_COWSAY);
    home.write(
        PROJECT_POLICY,
        NO_COWSAY
            .replace("no-cowsay", "no-sl")
            .replace("cowsay", "sl"),
    );
    home.write(
        "new.toml",
        NO_COWSAY
            .replace("no-cowsay", "no-figlet")
            .replace("cowsay", "figlet"),
    );
    home.write(
        TRANSCRIPT,
        transcript(&home, "one", &[(1, "cowsay"), (2, "figlet"), (3, "sl")]),
    );
    let said = home.run(&["replay", "--policy", "new.toml"]);
    said.assert_mentions(&[
        "DENY -> PASS  no-cowsay, 1 call",
        "PASS -> DENY  no-figlet, 1 call",
    ]);
    assert!(
        said.status == 1 && !said.stdout.contains("no-sl"),
        "{said:?}"
    );
    assert_eq!(
        home.run(&[
            "replay",
            "--policy",
            home.path(USER_POLICY).to_str().unwrap()
        ])
        .status,
        0
    );

    home.write("new.toml", "\nmode = 3");
    for (file, problem) in [("new.toml", "new.toml:2"), ("gone.toml", "no such file")] {
        let said = home.run(&["replay", "--policy", file]);
        assert_eq!(said.status, 2);
        said.assert_mentions(&[problem]);
    }
}

#[test]
fn the_ledger_is_compared_with_what_was_decided_without_its_probes() {
    let home = Home::new();
    for command in ["cowsay", HELD, HARMLESS] {
        home.shell(command);
    }
    let mut probe = home.ledger().records().next().unwrap().unwrap().receipt;
    let interlock_core::Entry::Decision(decided) = &mut probe.entry else {
        panic!()
    };
    decided.probe = true;
    let segment = fs::read_dir(home.data("ledger"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path());
    let segment = segment
        .filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
        .max()
        .unwrap();
    home.ledger()
        .append(&probe, interlock_store::Durability::Synced)
        .unwrap();
    assert_eq!(home.run(&["replay", "--ledger"]).status, 0);

    home.write(USER_POLICY, NO_COWSAY);
    let stored = fs::read(&segment).unwrap();
    let summary = home.run(&["replay", "--ledger", "--json"]).json();
    let [change] = &summary["changes"].as_array().unwrap()[..] else {
        panic!("{summary}")
    };
    assert_eq!(
        [&summary["calls"], &change["calls"], &change["was"]],
        [&json!(3), &json!(1), &json!("pass")]
    );
    assert_eq!(fs::read(&segment).unwrap(), stored);
}

#[test]
fn damage_is_counted_and_hides_nothing_around_it() {
    let home = Home::new();
    let [first, last] = [(1, HARMLESS), (2, DENIED)].map(|call| transcript(&home, "one", &[call]));
    let no_command = first.replace("command", "other").replace("one-1", "one-9");
    let parts: [&[u8]; 6] = [
        first.as_bytes(),
        b"{\"type\":\"assis\n\xff\xfe\n[1]\n\n",
        no_command.as_bytes(),
        last.as_bytes(),
        b"{",
        b"\"",
    ];
    home.write(TRANSCRIPT, parts.concat());
    make_fifo(&home.path("~/.codex/sessions/pipe.jsonl"));
    home.write("~/.codex/sessions/torn.jsonl.zst", "not compressed");
    assert_eq!(verdicts(&home, &[]), ["pass", "deny"]);
    let counts = [
        "4 damaged lines",
        "one.jsonl:2",
        "2 unreadable files",
        "1 call that could not be read",
    ];
    home.run(&["replay"])
        .assert_mentions(&[counts[0], counts[2], counts[3]]);
    home.run(&["replay", "--list", home.path(TRANSCRIPT).to_str().unwrap()])
        .assert_mentions(&counts[..2]);
}

#[test]
fn it_says_which_calls_leaned_on_today() {
    let home = Home::new();
    home.write(
        TRANSCRIPT,
        transcript(&home, "one", &[(1, HARMLESS), (2, "git reset --hard")]),
    );
    let calls = listed(&home, &[]);
    assert_eq!(calls[0]["unknown"], json!([]));
    assert!(
        calls[1]["unknown"]
            .as_array()
            .unwrap()
            .contains(&json!("git-state")),
        "{calls:?}"
    );
    home.run(&["replay"])
        .assert_mentions(&["today's git state"]);

    home.write(
        TRANSCRIPT,
        transcript(&home, "one", &[(1, HARMLESS)]).replace("/shop", "/gone"),
    );
    assert_eq!(listed(&home, &[])[0]["unknown"], json!(["folder"]));
}

#[test]
fn secrets_are_masked_and_controls_escaped() {
    let home = Home::new();
    home.write(
        TRANSCRIPT,
        transcript(
            &home,
            "one",
            &[(1, &format!("sudo tool --password {SECRET} '\x1b[2J'"))],
        ),
    );
    for options in [&[][..], &["--json"], &["--list"], &["--list", "--json"]] {
        let shown = home.run(&[&["replay"], options].concat()).stdout;
        assert!(
            shown.contains("sudo tool") && !shown.contains(SECRET) && !shown.contains('\x1b'),
            "{shown}"
        );
    }
}

#[test]
fn the_forms_of_older_clients_are_read() {
    let home = Home::new();
    let time = "2026-01-05T10:00:00Z";
    let call =
        json!({"id": "1", "name": "read_file", "args": {"file_path": ".env"}, "timestamp": time});
    let chat = json!({"sessionId": "g", "projectHash": "0", "messages": [{"id": "m", "toolCalls": [call]}]});
    home.write(
        "~/.gemini/tmp/shop/chats/session-1.json",
        format!("{chat:#}"),
    );
    home.write(
        "~/.gemini/tmp/shop/.project_root",
        home.project.to_str().unwrap(),
    );
    let arguments = json!({"command": ["bash", "-lc", DENIED]}).to_string();
    let start = json!({"type": "session_meta", "payload": {"id": "c", "cwd": home.project}});
    let call =
        json!({"type": "function_call", "name": "shell", "call_id": "1", "arguments": arguments});
    let call = json!({"type": "response_item", "timestamp": time, "payload": call});
    home.write(
        "~/.codex/sessions/rollout.jsonl",
        format!("{start}\n{call}\n"),
    );
    assert_eq!(verdicts(&home, &[]), ["deny", "deny"]);
}
