//! The slips and dead ends of a first hour, each of which should show the way on.

use interlock_core::Runtime;
use serde_json::json;

use crate::support::{HELD, Home};

#[test]
fn claude_code_answers_to_the_name_of_its_program() {
    Home::new()
        .run(&["install", "claude", "--dry-run"])
        .assert_mentions(&[".claude/settings.json"]);
}

#[test]
fn a_dead_end_names_the_next_step() {
    let home = Home::new();
    home.run(&["--help"])
        .assert_mentions(&["To start: `interlock replay`"]);
    home.run(&["replay"])
        .assert_mentions(&["try: interlock check"]);
    home.run(&["check", "git", "reset", "--hard"])
        .assert_mentions(&["IN QUOTES"]);
}

#[test]
fn why_offers_an_approval_while_the_call_waits_and_its_id_can_be_revoked() {
    let home = Home::new();
    home.hook(Runtime::Codex, &home.shell_event(Runtime::Codex, HELD));
    let held = home.last_id();
    home.run(&["why"])
        .assert_mentions(&[&format!("interlock approve {held}")]);
    home.run_at_terminal(&["approve", &held], "y");
    assert!(!home.run(&["why"]).stdout.contains("interlock approve"));
    home.run(&["approve", "--revoke", &home.last_id()])
        .assert_mentions(&["Revoked"]);
}

#[test]
fn a_guessed_event_is_shown_a_whole_one_of_its_kind_that_is_accepted() {
    let home = Home::new();
    for kind in [
        "shell", "read", "write", "edit", "delete", "patch", "search", "fetch", "mcp", "tool",
    ] {
        for stage in ["before", "after"] {
            let reply = home
                .hook(
                    Runtime::Generic,
                    &json!({"event": stage, "action": {"type": kind, "guess": 1}}),
                )
                .json();
            let after_words = reply["reason"]
                .as_str()
                .unwrap()
                .split_once("An event looks like ")
                .unwrap()
                .1;
            let shown: serde_json::Value =
                serde_json::from_str(after_words.split_once("; see").unwrap().0).unwrap();
            assert_eq!(
                (&shown["action"]["type"], shown["event"] == "after"),
                (&json!(kind), stage == "after")
            );
            assert_eq!(
                home.hook(Runtime::Generic, &shown).json().get("error"),
                None,
                "{shown}"
            );
        }
    }
}
