//! The hook as Cursor calls it, more than once for one call.

use interlock_core::Runtime::{ClaudeCode, Cursor};
use interlock_core::Verdict::{self, Ask, Deny, Pass};
use serde_json::{Value, json};

use crate::support::{DENIED, HARMLESS, HELD, Home, with};

pub fn follow_up(home: &Home, command: &str) -> Value {
    let own = json!({"hook_event_name": "beforeShellExecution", "command": command});
    with(
        with(
            home.shell_event(Cursor, ""),
            json!({"tool_name": null, "tool_input": null, "tool_use_id": null}),
        ),
        own,
    )
}

fn answers(home: &Home) -> Vec<Verdict> {
    home.decisions()
        .iter()
        .map(|decided| decided.answer.verdict)
        .collect()
}

#[test]
fn a_call_shown_through_two_entries_and_a_follow_up_is_judged_each_time_and_recorded_once() {
    let home = Home::with_policy("session.call_budget = 2");
    for (command, verdict) in [(HARMLESS, Pass), (HARMLESS, Pass), (DENIED, Deny)] {
        let event = home.shell_event(Cursor, command);
        for entry in [ClaudeCode, Cursor] {
            let said = home.hook(entry, &event);
            assert_eq!(said.verdict(), verdict);
            assert!(said.json()["permission"].is_string(), "{said:?}");
        }
        if verdict == Pass {
            assert_eq!(
                home.hook(Cursor, &follow_up(&home, command)).verdict(),
                Pass
            );
        }
    }
    assert_eq!(answers(&home), [Pass, Pass, Deny]);
    assert!(
        home.decisions()
            .iter()
            .all(|decided| decided.runtime == Cursor)
    );
}

#[test]
fn a_follow_up_that_comes_alone_is_judged_and_recorded() {
    let home = Home::new();
    for (command, verdict) in [(HARMLESS, Pass), (HELD, Deny), (DENIED, Deny)] {
        assert_eq!(
            home.hook(Cursor, &follow_up(&home, command)).verdict(),
            verdict
        );
    }
    assert_eq!(answers(&home), [Pass, Deny, Deny]);
}

#[test]
fn with_native_ask_only_an_ask_that_a_follow_up_will_show_goes_on_to_it() {
    let home = Home::with_policy("cursor.native_ask = true");
    assert_eq!(
        home.hook(Cursor, &home.shell_event(Cursor, HELD)).verdict(),
        Pass
    );
    assert_eq!(home.hook(Cursor, &follow_up(&home, HELD)).verdict(), Ask);
    assert_eq!(answers(&home), [Ask]);

    let write = json!({"tool_name": "Write", "tool_input": {"file_path": home.path("~/.bashrc"), "content": ""}});
    assert_eq!(
        home.hook(Cursor, &with(home.shell_event(Cursor, ""), write))
            .verdict(),
        Deny
    );
    assert_eq!(
        home.hook(Cursor, &home.shell_event(Cursor, DENIED))
            .verdict(),
        Deny
    );
    assert_eq!(
        home.hook(ClaudeCode, &home.shell_event(Cursor, HELD))
            .verdict(),
        Deny,
        "no follow-up is registered"
    );
    assert_eq!(home.run(&["install", "cursor"]).status, 0);
    assert_eq!(
        home.hook(ClaudeCode, &home.shell_event(Cursor, HELD))
            .verdict(),
        Pass
    );
}
