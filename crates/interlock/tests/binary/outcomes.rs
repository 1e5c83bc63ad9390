//! A call's report is paired with its decision.

use interlock_core::Outcome::{Failed, Ran, Refused, ReportedComplete};
use interlock_core::Runtime::{ClaudeCode, Copilot, Cursor, Gemini};
use interlock_core::Verdict::{self, Ask, Deny, Pass};
use interlock_core::{Entry, Outcome, Reported};
use serde_json::{Value, json};

use crate::support::{DENIED, HARMLESS, HELD, Home, USER_POLICY, with};

pub fn after(event: &Value, name: &str) -> Value {
    with(event.clone(), json!({"hook_event_name": name}))
}

fn reports(home: &Home) -> Vec<Reported> {
    let reported = |entry| {
        if let Entry::Outcome(reported) = entry {
            Some(*reported)
        } else {
            None
        }
    };
    home.ledger()
        .records()
        .filter_map(|record| reported(record.unwrap().receipt.entry))
        .collect()
}

/// Each decision's answer and outcome, as `log` gives them.
fn logged(home: &Home) -> Vec<(Verdict, Option<Outcome>)> {
    let pair = |call: Value| {
        serde_json::from_value(json!([call["answer"]["verdict"], call["outcome"]])).unwrap()
    };
    home.run(&["log", "--json"])
        .stdout
        .lines()
        .map(|line| pair(serde_json::from_str(line).unwrap()))
        .collect()
}

#[test]
fn calls_pair_by_id_in_any_order_and_silence_is_no_signal() {
    let home = Home::new();
    let calls =
        [HARMLESS, HARMLESS, HARMLESS, HELD].map(|command| home.shell_event(ClaudeCode, command));
    for call in calls.iter() {
        drop(home.hook(ClaudeCode, call));
    }
    for (call, name) in [
        (3, "PermissionDenied"),
        (2, "PostToolUseFailure"),
        (0, "PostToolUse"),
    ] {
        assert_eq!(home.hook(ClaudeCode, &after(&calls[call], name)).stdout, "");
    }
    assert_eq!(
        logged(&home),
        [
            (Pass, Some(Ran)),
            (Pass, None),
            (Pass, Some(Failed)),
            (Ask, Some(Refused))
        ]
    );
    home.run(&["log"])
        .assert_mentions(&["(ran)", "(no signal)", "(failed)", "(refused)"]);
    home.run(&["why"]).assert_mentions(&["outcome  refused"]);
    let files = home
        .data("calls")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    assert_eq!(
        files.filter(|path| path.extension().is_some()).count(),
        1,
        "only the silent call still waits"
    );
}

#[test]
fn the_log_does_not_remark_on_the_silence_of_a_denied_call() {
    let home = Home::new();
    home.shell(DENIED);
    let said = home.run(&["log"]);
    assert!(
        said.stdout.contains(DENIED) && !said.stdout.contains("no signal"),
        "{said:?}"
    );
}

#[test]
fn without_ids_identical_calls_pair_in_order_and_a_denied_one_comes_last() {
    let home = Home::with_policy("[[rule]]\nid = 'no'\neffect = 'run'\nverdict = 'deny'\n");
    let call = |command| {
        with(
            home.shell_event(Gemini, command),
            json!({"tool_use_id": null}),
        )
    };
    assert_eq!(home.hook(Gemini, &call("make")).verdict(), Deny);
    home.write(USER_POLICY, "");
    for event in [
        with(call("make"), json!({"session_id": "two"})),
        call("ls"),
        call("make"),
        call("make"),
    ] {
        home.hook(Gemini, &event);
    }
    home.hook(
        Gemini,
        &with(
            after(&call("make"), "AfterTool"),
            json!({"tool_response": {"error": {}}}),
        ),
    );
    home.hook(Gemini, &after(&call("make"), "AfterTool"));
    assert_eq!(
        logged(&home),
        [
            (Deny, None),
            (Pass, None),
            (Pass, None),
            (Pass, Some(Failed)),
            (Pass, Some(Ran))
        ]
    );
}

#[test]
fn a_receipt_alone_shows_a_denied_call_that_ran_and_one_that_had_no_decision() {
    let home = Home::new();
    let denied = home.shell_event(ClaudeCode, DENIED);
    home.hook(ClaudeCode, &denied);
    home.hook(ClaudeCode, &after(&denied, "PostToolUse"));
    home.hook(
        ClaudeCode,
        &after(
            &home.shell_event(ClaudeCode, "API_TOKEN=made-up-77aa make"),
            "PostToolUse",
        ),
    );
    let [ignored, unjudged] = &reports(&home)[..] else {
        panic!()
    };
    assert_eq!(
        (ignored.outcome, ignored.pairs_with.as_ref().unwrap().answer),
        (Ran, Deny)
    );
    assert_eq!(unjudged.pairs_with, None);
    assert_eq!(
        unjudged.action.as_ref().unwrap().to_string(),
        "API_TOKEN=[masked] make"
    );
}

#[test]
fn a_broken_store_of_calls_changes_no_verdict_and_is_not_taken_for_a_missing_decision() {
    let home = Home::new();
    home.write("~/.local/share/interlock/calls", "not a folder");
    let call = home.shell_event(ClaudeCode, HARMLESS);
    let said = home.hook(ClaudeCode, &call);
    assert_eq!(said.verdict(), Pass);
    said.assert_mentions(&["will not be paired"]);
    home.hook(ClaudeCode, &after(&call, "PostToolUse"));
    let [reported] = &reports(&home)[..] else {
        panic!()
    };
    assert_eq!(
        (reported.outcome, &reported.pairs_with, &reported.action),
        (Ran, &None, &None)
    );
}

#[test]
fn cursor_reports_complete_once_through_two_entries_even_for_a_call_decided_at_its_follow_up() {
    let home = Home::with_policy("cursor.native_ask = true\ncursor.pause_ms = 0");
    for command in [HARMLESS, HELD] {
        let call = home.shell_event(Cursor, command);
        let bare = with(
            call.clone(),
            json!({"tool_name": null, "tool_use_id": null, "command": command}),
        );
        for event in [
            call.clone(),
            after(&bare, "beforeShellExecution"),
            after(&call, "postToolUse"),
        ] {
            home.hook(Cursor, &event);
        }
        home.hook(ClaudeCode, &after(&call, "postToolUse"));
        home.hook(Cursor, &after(&bare, "afterShellExecution"));
    }
    assert_eq!(
        logged(&home),
        [
            (Pass, Some(ReportedComplete)),
            (Ask, Some(ReportedComplete))
        ]
    );
    assert_eq!(reports(&home).len(), 2);
    home.run(&["why"])
        .assert_mentions(&["outcome  reported complete"]);
    assert_eq!(
        home.run(&["report", "--json"]).json()["rules"][0]["allowed"],
        0,
        "it may have been skipped"
    );
}

#[test]
fn copilots_report_in_both_dialects_is_one_outcome() {
    let home = Home::new();
    let native = |moment: u32| {
        json!({"sessionId": "one", "timestamp": moment, "cwd": home.project, "toolName": "bash",
            "toolArgs": {"command": HARMLESS}})
    };
    home.hook(Copilot, &native(1000));
    home.hook(Copilot, &native(2000));
    home.hook(
        Copilot,
        &with(
            native(3000),
            json!({"toolResult": {"resultType": "success"}}),
        ),
    );
    let compatible = json!({"tool_use_id": null, "timestamp": "1970-01-01T00:00:03Z", "tool_result": {"result_type": "success"}});
    home.hook(
        ClaudeCode,
        &with(
            after(&home.shell_event(Copilot, HARMLESS), "PostToolUse"),
            compatible,
        ),
    );
    assert_eq!(logged(&home), [(Pass, Some(Ran)), (Pass, None)]);
    assert_eq!(reports(&home).len(), 1);
}
