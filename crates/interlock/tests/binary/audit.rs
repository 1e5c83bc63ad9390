//! Failures of enforcement, and what only looks like one.

use std::time::{Duration, SystemTime};

use interlock_core::Contradiction::{self, DeniedButRan, HeldButRan, RanUndecided};
use interlock_core::Runtime::{self, ClaudeCode, Codex, Cursor, Gemini};
use interlock_core::Verdict::{Ask, Deny, Pass};
use interlock_store::DataFolder;
use serde_json::json;

use crate::outcomes::after;
use crate::support::{DENIED, HARMLESS, HELD, Home, Said, with};

pub const ALARM: &str = "ENFORCEMENT FAILED";

pub fn flagged(home: &Home) -> Vec<Contradiction> {
    home.ledger()
        .records()
        .filter_map(|record| Some(record.unwrap().receipt.contradiction()?.0))
        .collect()
}

/// Reports that the call ran, whatever the answer was.
pub fn run_regardless(home: &Home, runtime: Runtime, command: &str) -> Said {
    let call = home.shell_event(runtime, command);
    home.hook(runtime, &call);
    home.hook(runtime, &after(&call, "PostToolUse"))
}

fn run_unjudged(home: &Home, session: &str, command: &str) -> Said {
    let call = with(
        home.shell_event(ClaudeCode, command),
        json!({"session_id": session}),
    );
    home.hook(ClaudeCode, &after(&call, "PostToolUse"))
}

#[test]
fn each_kind_is_told_at_once_and_shows_in_every_reader() {
    let home = Home::new();
    for (said, summary) in [
        (
            run_regardless(&home, ClaudeCode, DENIED),
            "a denied call ran: cat .env",
        ),
        (
            run_regardless(&home, Codex, HELD),
            "a held call ran without approval: echo [masked]",
        ),
        (
            run_unjudged(&home, "one", "API_TOKEN=made-up-77aa make \x1b[2J"),
            "no decision: API_TOKEN=[masked] make",
        ),
    ] {
        let message = said.json()["systemMessage"].as_str().unwrap().to_owned();
        assert!(
            message.contains(ALARM) && message.contains(summary) && !message.contains('\x1b'),
            "{message}"
        );
        assert_eq!(said.verdict(), Pass);
    }
    assert_eq!(flagged(&home), [DeniedButRan, HeldButRan, RanUndecided]);

    let summaries = flagged(&home)
        .into_iter()
        .map(Contradiction::summary)
        .collect::<Vec<_>>();
    for command in [&["log"][..], &["report"], &["report", "--share"]] {
        let said = home.run(command);
        said.assert_mentions(&summaries);
        assert!(!said.stdout.contains('\x1b'));
    }
    let shared = home.run(&["report", "--share", "--json"]);
    assert_eq!(
        (
            shared.status,
            &shared.json()["contradictions"]["held-but-ran"]
        ),
        (1, &json!(1))
    );
    assert!(!shared.stdout.contains(".env"));
    assert_eq!(
        home.run(&["report", "--runtime", "codex", "--json"]).json()["contradictions"],
        json!({"held-but-ran": 1})
    );
}

#[test]
fn doctor_doubts_an_agent_that_disobeyed_until_it_passes_a_proof() {
    let home = Home::new();
    assert_eq!(home.run(&["install", "claude-code"]).status, 0);
    let doctor = || home.run(&["doctor", "claude-code"]);
    assert_eq!(doctor().status, 0);
    run_regardless(&home, ClaudeCode, DENIED);
    home.run(&["why", &home.last_id()])
        .assert_mentions(&[ALARM, "cat .env", "answer   deny"]);
    assert_eq!(doctor().status, 1);
    doctor().assert_mentions(&["IN DOUBT", "a denied call ran: cat .env", &home.last_id()]);

    let proof = json!({"version": 1, "time": jiff::Timestamp::now(), "verdict": "enforced", "project": home.project});
    home.write(
        "~/.local/share/interlock/proofs/claude-code.json",
        proof.to_string(),
    );
    assert_eq!(doctor().status, 0);
    doctor().assert_mentions(&["a denied call ran"]);
}

#[test]
fn observe_mode_a_yes_at_the_prompt_and_an_approved_retry_raise_no_alarm() {
    let observing = Home::with_policy("mode = 'observe'");
    assert_eq!(run_regardless(&observing, ClaudeCode, DENIED).stdout, "");
    assert_eq!(run_regardless(&observing, Codex, HELD).stdout, "");
    assert_eq!(run_unjudged(&observing, "one", HARMLESS).stdout, "");
    assert_eq!(flagged(&observing), []);

    let home = Home::new();
    home.run_call(HELD);
    // Without ids, the refused call and its retry look the same.
    let call = with(home.shell_event(Gemini, HELD), json!({"tool_use_id": null}));
    assert_eq!(home.hook(Gemini, &call).verdict(), Deny);
    assert_eq!(
        home.run_at_terminal(&["approve", &home.last_id()], "y")
            .status,
        0
    );
    assert_eq!(home.hook(Gemini, &call).verdict(), Pass);
    home.hook(Gemini, &after(&call, "AfterTool"));
    assert_eq!(
        (home.decisions()[0].answer.verdict, flagged(&home)),
        (Ask, vec![])
    );
    home.hook(Gemini, &after(&call, "AfterTool"));
    assert_eq!(flagged(&home), [HeldButRan], "one approval covers one run");
}

#[test]
fn cursors_denial_notice_is_no_alarm_and_its_completion_of_a_denied_call_is() {
    let home = Home::with_policy("cursor.pause_ms = 0");
    let obeyed = home.shell_event(Cursor, DENIED);
    let ignored = home.shell_event(Cursor, DENIED);
    home.hook(Cursor, &obeyed);
    home.hook(
        Cursor,
        &with(
            after(&obeyed, "postToolUseFailure"),
            json!({"failure_type": "permission_denied"}),
        ),
    );
    assert_eq!(flagged(&home), []);
    home.hook(Cursor, &ignored);
    home.hook(Cursor, &after(&ignored, "postToolUse"))
        .assert_mentions(&[ALARM]);
    home.hook(ClaudeCode, &after(&ignored, "postToolUse"));
    assert_eq!(flagged(&home), [DeniedButRan]);
}

#[test]
fn identical_calls_repeated_reports_and_probes_raise_no_alarm() {
    let home = Home::new();
    let call = with(
        home.shell_event(Gemini, HARMLESS),
        json!({"tool_use_id": null}),
    );
    for event in [
        &call,
        &call,
        &after(&call, "AfterTool"),
        &after(&call, "AfterTool"),
    ] {
        home.hook(Gemini, event);
    }
    let call = home.shell_event(ClaudeCode, HARMLESS);
    for event in [
        &call,
        &after(&call, "PostToolUse"),
        &after(&call, "PostToolUse"),
    ] {
        home.hook(ClaudeCode, event);
    }
    let probe = "cat .env # interlock-probe-1";
    DataFolder::new(home.data(""))
        .markers()
        .insert(interlock_store::Marker::Probe(Runtime::ClaudeCode, probe));
    run_unjudged(&home, "one", probe);
    run_regardless(&home, ClaudeCode, probe);
    assert_eq!(flagged(&home), []);
    run_regardless(&home, ClaudeCode, probe);
    assert_eq!(
        flagged(&home),
        [DeniedButRan],
        "its text alone makes no call a probe"
    );
}

#[test]
fn only_a_call_that_may_have_been_under_way_during_the_install_needs_no_decision() {
    let home = Home::new();
    assert_eq!(home.run(&["install", "claude-code"]).status, 0);
    run_unjudged(&home, "older", HARMLESS);
    assert_eq!(flagged(&home), []);

    home.hook(
        ClaudeCode,
        &json!({"hook_event_name": "SessionStart", "session_id": "newer", "cwd": home.project}),
    );
    run_unjudged(&home, "newer", HARMLESS);
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 60 * 60);
    std::fs::File::open(home.data("install.json"))
        .unwrap()
        .set_modified(yesterday)
        .unwrap();
    run_unjudged(&home, "older", HARMLESS);
    assert_eq!(flagged(&home), [RanUndecided; 2]);
}
