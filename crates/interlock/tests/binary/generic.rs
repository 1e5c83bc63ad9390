//! `interlock hook generic`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use interlock_core::{Entry, Runtime};
use serde_json::{Value, json};

use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home, SECRET, USER_POLICY, with};
use crate::threats::INJECTED;

/// Reads each reply before it sends the next event.
struct Caller {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Caller {
    fn new(home: &Home) -> Self {
        let mut child = home
            .command(BINARY)
            .args(["hook", "generic"])
            .spawn()
            .unwrap();
        Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
        }
    }

    fn send(&mut self, event: impl std::fmt::Display) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{event}").unwrap();
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

fn shell(command: &str) -> Value {
    json!({"action": {"type": "shell", "command": command}})
}

#[test]
fn only_a_pass_exits_with_zero_and_each_reply_names_its_receipt() {
    let home = Home::new();
    for (command, verdict, status) in [(HARMLESS, "pass", 0), (HELD, "ask", 2), (DENIED, "deny", 2)]
    {
        let event = format!("{:#}", with(shell(command), json!({"id": 7})));
        let said = home.hook_bytes(Runtime::Generic, event.as_bytes());
        let reply = said.json();
        assert_eq!(
            (said.status, &reply["verdict"], &reply["id"]),
            (status, &json!(verdict), &json!(7))
        );
        assert_eq!(reply["receipt"], home.last_id());
        assert_eq!(reply["rules"] == json!([]), verdict == "pass");
        assert_eq!(reply["approval"].is_string(), verdict == "ask");
    }
    assert_eq!(home.hook_bytes(Runtime::Generic, b"").status, 2);
    home.run(&["log", "--runtime", "generic"])
        .assert_mentions(&[DENIED]);
}

#[test]
fn every_kind_of_action_is_judged() {
    let home = Home::new();
    let mut caller = Caller::new(&home);
    let start_up = home.path("~/.bashrc");
    let patch = format!(
        "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch",
        start_up.display()
    );
    for (action, verdict) in [
        (json!({"type": "read", "path": ".gitignore"}), "pass"),
        (json!({"type": "read", "path": ".env"}), "deny"),
        (
            json!({"type": "write", "path": "notes.txt", "content": "x"}),
            "pass",
        ),
        (
            json!({"type": "write", "path": start_up, "content": "x"}),
            "ask",
        ),
        (json!({"type": "edit", "path": start_up}), "ask"),
        (
            json!({"type": "delete", "path": home.root, "recursive": true}),
            "deny",
        ),
        (json!({"type": "patch", "text": patch}), "ask"),
        (
            json!({"type": "search", "pattern": "TOKEN", "path": ".env"}),
            "deny",
        ),
        (
            json!({"type": "search", "pattern": "TOKEN", "path": ".env", "shows": "names"}),
            "pass",
        ),
        (
            json!({"type": "fetch", "url": format!("file://{}", home.path(".env").display())}),
            "deny",
        ),
        (
            json!({"type": "mcp", "server": "db", "tool": "query", "arguments": {"sql": "select 1"}}),
            "pass",
        ),
        (
            json!({"type": "mcp", "server": "db", "tool": "query", "arguments": {"sql": "DROP TABLE orders"}}),
            "ask",
        ),
        (
            json!({"type": "tool", "name": "run", "arguments": {"command": DENIED}}),
            "deny",
        ),
    ] {
        let reply = caller.send(json!({"action": action}));
        assert_eq!(
            (&reply["verdict"], &reply["error"]),
            (&json!(verdict), &Value::Null),
            "{action}: {reply}"
        );
    }
}

#[test]
fn a_bad_line_is_denied_with_its_cause_and_the_next_is_answered() {
    let home = Home::new();
    let mut caller = Caller::new(&home);
    for (line, cause) in [
        ("hello", "not valid JSON"),
        ("[1]", "not a JSON object"),
        (r#"{"action":"#, "truncated"),
        ("{}", "`action` is missing"),
        (r#"{"command":"ls"}"#, "unknown field `command`"),
        (r#"{"action":["shell","ls",null]}"#, "not an object"),
        (r#"{"action":{"type":"exec"}}"#, "expected one of `shell`"),
        (
            r#"{"action":{"type":"shell","command":"ls","command":"ls"}}"#,
            "duplicate field",
        ),
        (
            r#"{"action":{"type":"shell","command":"ls"},"output":"x"}"#,
            "need \"event\":\"after\"",
        ),
        (
            r#"{"event":"session-end","action":{"type":"shell","command":"ls"}}"#,
            "has no `action`",
        ),
        (r#"{"version":2,"novelty":true}"#, "version 2"),
    ] {
        let reply = caller.send(line);
        let reason = reply["reason"].as_str().unwrap();
        assert_eq!(
            (&reply["verdict"], &reply["rules"]),
            (&json!("deny"), &json!(["interlock.bad-input"]))
        );
        assert!(
            reason.contains(cause) && reason.contains("An event looks like {"),
            "{line}: {reason}"
        );
        assert_eq!(caller.send(shell(HARMLESS))["verdict"], "pass");
    }
    assert_eq!(
        caller.send(json!({"id": "mine", "version": 2}))["id"],
        "mine"
    );
}

#[test]
fn a_truncated_line_does_not_swallow_the_next_event() {
    let said = Home::new().hook_bytes(
        Runtime::Generic,
        format!("{{\"action\":\n{}\r\n\n", shell("ls")).as_bytes(),
    );
    let verdict = |line| serde_json::from_str::<Value>(line).unwrap()["verdict"].take();
    assert_eq!(
        said.stdout.lines().map(verdict).collect::<Vec<_>>(),
        ["deny", "pass"]
    );
    assert_eq!(said.status, 2);
}

#[test]
fn approvals_and_policy_changes_reach_a_running_caller() {
    let home = Home::new();
    let mut caller = Caller::new(&home);
    let held = caller.send(shell(HELD));
    assert_eq!(
        home.run_at_terminal(&["approve", held["approval"].as_str().unwrap()], "y")
            .status,
        0
    );
    assert_eq!(caller.send(shell(HELD))["verdict"], "pass");
    assert_eq!(caller.send(shell(HELD))["verdict"], "ask");

    home.write(USER_POLICY, "mode = 'observe'");
    let observed = caller.send(shell(HELD));
    assert_eq!(
        (&observed["verdict"], &observed["rules"]),
        (&json!("pass"), &held["rules"])
    );
    assert!(
        caller.send("{}")["error"]
            .as_str()
            .unwrap()
            .contains("`action` is missing")
    );
}

#[test]
fn output_is_masked_and_scanned_and_paired_with_its_decision() {
    let home = Home::new();
    let mut caller = Caller::new(&home);
    let mut run = |id: &str, command: &str, output: Value| {
        let call = with(shell(command), json!({"id": id, "session": "one"}));
        let decision = caller.send(&call)["receipt"].take();
        let reply = caller.send(with(call, json!({"event": "after", "output": output})));
        let Entry::Outcome(reported) = home
            .ledger()
            .newest_first()
            .next()
            .unwrap()
            .unwrap()
            .receipt
            .entry
        else {
            panic!("{reply}")
        };
        assert_eq!(decision, reported.pairs_with.unwrap().receipt.as_str());
        reply
    };
    let plain = run("a", HELD, json!("done"));
    assert!(
        ["output", "note", "warning"]
            .iter()
            .all(|member| plain[member].is_null()),
        "{plain}"
    );
    let masked = run(
        "b",
        HARMLESS,
        json!({"text": format!("got {SECRET}"), "status": 0}),
    );
    assert!(
        !masked.to_string().contains(SECRET) && masked["output"]["status"] == 0,
        "{masked}"
    );
    let injected = run("c", HARMLESS, json!(INJECTED));
    assert!(
        injected["note"]
            .as_str()
            .unwrap()
            .contains("injected instructions")
            && injected["rules"] != json!([])
    );
    assert!(
        run("d", DENIED, json!(""))["warning"]
            .as_str()
            .unwrap()
            .contains("ENFORCEMENT FAILED")
    );
}

#[test]
fn callers_without_hooks_are_not_installable_agents() {
    let home = Home::new();
    for runtime in ["generic", "mcp"] {
        for command in [
            &["install"][..],
            &["doctor"],
            &["prove"],
            &["probe", "hooks"],
            &["replay", "--runtime"],
        ] {
            home.run(&[command, &[runtime]].concat())
                .assert_mentions(&["invalid value"]);
        }
    }
    home.run(&["hook", "mcp"])
        .assert_mentions(&["invalid value"]);
}

#[test]
fn a_guarded_agent_may_read_the_schema_but_not_send_events() {
    let home = Home::new();
    assert_eq!(
        home.run(&["check", "interlock hook generic --schema"])
            .status,
        0
    );
    assert_eq!(
        home.run(&["check", "echo {} | interlock hook generic"])
            .status,
        1
    );
}
