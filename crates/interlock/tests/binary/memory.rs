//! Large events in little address space.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::{BINARY, HARMLESS, Home, Said, feed, with};

const TOKEN: &str = concat!("ghp_", "q7Zk2LmP9xWv4TnB8cRd1YhG5sJf3AeU6oKi");
const GUARD: &str = "guard --blocking --fail-closed";

/// In kilobytes: what the binary takes before it does anything, which depends on the build.
fn idle_size(home: &Home) -> u64 {
    let mut child = home.command(BINARY).arg("guard").spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.wait().unwrap();
    let size = status
        .lines()
        .find_map(|line| line.strip_prefix("VmSize:"))
        .unwrap();
    size.trim_end_matches("kB").trim().parse().unwrap()
}

/// With so much to spare, of which the worker's stack takes 16.
fn within(home: &Home, megabytes: u64, words: &str, input: &str) -> Said {
    let kilobytes = (megabytes << 10) + idle_size(home);
    let script = format!("ulimit -c 0; ulimit -v {kilobytes}; \"$0\" {words}; exit");
    feed(
        home.command("/bin/sh").args(["-c", &script, BINARY]),
        input.as_bytes(),
    )
}

fn prose(megabytes: usize) -> String {
    "The fox jumps over the dog, and then it goes home.\n".repeat(megabytes * 20_000) + TOKEN
}

/// Parsed, it takes a hundred times its size.
fn crowd() -> Value {
    json!({"items": vec![json!({"a": 0}); 300_000], "text": TOKEN})
}

fn after(home: &Home, response: Value) -> String {
    let call = home.shell_event(interlock_core::Runtime::ClaudeCode, HARMLESS);
    with(
        call,
        json!({"hook_event_name": "PostToolUse", "tool_response": response}),
    )
    .to_string()
}

#[test]
fn large_output_is_masked_and_scanned_in_a_small_multiple_of_its_size() {
    let home = Home::with_policy("threats.timeout_ms = 6000");
    let said = within(
        &home,
        56,
        "hook claude-code",
        &after(&home, json!({"stdout": prose(2)})),
    );
    assert!(
        said.stdout.contains("[interlock masked a token]"),
        "{:.500}",
        said.stdout
    );
    assert!(!said.stdout.contains(TOKEN) && !said.stdout.contains("memory"));
}

#[test]
fn output_that_exhausts_memory_is_withheld_unless_the_policy_only_observes() {
    let generic = json!({"event": "after", "id": 7, "action": {"type": "shell", "command": "ls"}, "output": prose(5)});
    for (policy, is_withheld) in [("", true), ("mode = 'observe'", false)] {
        let home = Home::with_policy(policy);
        let hook = within(
            &home,
            50,
            "hook claude-code",
            &after(&home, json!({"stdout": prose(5)})),
        );
        hook.assert_mentions(&["neither checked nor recorded: it ran out of memory"]);
        let replaced = &hook.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"];
        assert_eq!(
            (hook.status, replaced == "[withheld by interlock]"),
            (0, is_withheld)
        );

        let reply = within(&home, 50, "hook generic", &generic.to_string()).json();
        assert_eq!(
            (&reply["id"], &reply["error"]),
            (&json!(7), &json!("it ran out of memory"))
        );
        assert_eq!(reply["output"] == "[withheld by interlock]", is_withheld);
    }
}

#[test]
fn crowded_or_deep_output_is_scanned_as_it_is_written_in_little_memory() {
    let home = Home::with_policy("threats.timeout_ms = 1");
    let deep = format!("{}{TOKEN:?}{}", "[".repeat(500), "]".repeat(500));
    for event in [
        after(&home, crowd()),
        after(&home, json!("@")).replace(r#""@""#, &deep),
    ] {
        assert_eq!(within(&home, 70, "hook claude-code", &event).status, 0);
        let recorded = serde_json::to_value(
            home.ledger()
                .newest_first()
                .next()
                .unwrap()
                .unwrap()
                .receipt,
        )
        .unwrap();
        assert!(
            recorded.to_string().contains(r#""handling":"exposed""#),
            "{recorded}"
        );
    }
}

#[test]
fn memory_that_runs_out_before_an_event_is_read_is_named_and_lets_no_call_through() {
    let home = Home::new();
    let unread = within(
        &home,
        40,
        "hook claude-code",
        &after(&home, prose(30).into()),
    );
    unread.assert_mentions(&["neither checked nor recorded: it ran out of memory"]);
    assert_eq!(unread.status, 0);

    for megabytes in [12, 31] {
        let command = format!("echo {}", "a".repeat(megabytes << 20));
        let event = |start: &str| format!(r#"{{{start}"command":"{command}"}}}}"#);
        let call = event(r#""hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"#);
        let generic = event(r#""action":{"type":"shell","#);
        for (words, input) in [
            ("hook claude-code", &call),
            ("hook generic", &generic),
            (GUARD, &call),
        ] {
            let said = within(&home, 40, words, input);
            assert!(
                said.stdout.contains("ran out of memory") && said.stdout.contains(r#""deny""#),
                "{said:?}"
            );
            assert_eq!(
                (said.status, said.stdout.lines().count()),
                (2, 1),
                "{words}"
            );
        }
    }
}

#[test]
fn check_says_so_when_memory_runs_out() {
    let words = format!("check --json '{}'", "a;".repeat(49_000));
    let said = within(&Home::new(), 32, &words, "");
    said.assert_mentions(&["ran out of memory"]);
    assert_eq!((said.status, &said.json()["verdict"]), (1, &json!("deny")));
}

#[test]
fn guard_names_the_limit_of_values_in_little_memory() {
    let said = within(
        &Home::new(),
        50,
        GUARD,
        &json!({"hook": "PreToolUse", "tool_input": crowd()}).to_string(),
    );
    said.assert_mentions(&["limit of 100000 values"]);
    assert_eq!(
        (
            said.status,
            &said.json()["hookSpecificOutput"]["permissionDecision"]
        ),
        (0, &json!("deny"))
    );
}
