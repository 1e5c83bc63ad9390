//! The gateway puts a held call to the person.

use std::time::SystemTime;

use interlock_core::{Runtime, Verdict};

use super::*;
use crate::support::{HARMLESS, USER_POLICY, with};

/// Gives the id of the question.
fn asked(wire: &mut Wire, call: &Value) -> Value {
    wire.client.send(call);
    let question = wire.client.next();
    assert_eq!(question["method"], "elicitation/create");
    assert!(
        question["params"]["message"]
            .as_str()
            .unwrap()
            .contains(DROP),
        "{question}"
    );
    question["id"].clone()
}

fn stateless(mut call: Value, more: Value) -> Value {
    call["params"] = with(call["params"].clone(), more);
    call["params"]["_meta"] =
        json!({"io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}}});
    call
}

/// The members with which a client answers the gateway's `input_required`.
fn answering(wire: &mut Wire, call: &Value, action: &str) -> Value {
    wire.client.send(call);
    let result = &wire.client.next()["result"];
    assert_eq!(result["resultType"], "input_required");
    let key = result["inputRequests"]
        .as_object()
        .unwrap()
        .keys()
        .next()
        .unwrap();
    json!({"requestState": result["requestState"], "inputResponses": {key: {"action": action}}})
}

fn hook(home: &Home, runtime: Runtime, sql: &str) -> crate::support::Said {
    home.hook(runtime, &event(home, runtime, sql))
}

fn event(home: &Home, runtime: Runtime, sql: &str) -> Value {
    with(
        home.shell_event(runtime, ""),
        json!({"tool_name": "mcp__my_db__query", "tool_input": {"sql": sql}}),
    )
}

#[test]
fn a_waiting_call_holds_up_no_other_and_runs_once_accepted() {
    let home = Home::new();
    let mut wire = Wire::eliciting(&home);
    let question = asked(&mut wire, &query(1, DROP));
    wire.through(&query(2, "select 1"), text("1"));
    wire.client
        .send(&response(&question, json!({"action": "accept"})));
    assert_eq!(
        wire.answer(&query(1, DROP), text("dropped")),
        text("dropped")
    );
    wire.client
        .send(&response(&question, json!({"action": "accept"})));
    wire.assert_server_heard_nothing();
    assert_eq!(home.run(&["verify"]).status, 0);
}

#[test]
fn anything_but_an_accept_is_a_no() {
    let home = Home::new();
    let mut wire = Wire::eliciting(&home);
    for answer in [
        json!({"result": {"action": "decline"}}),
        json!({"result": {"action": "cancel"}}),
        json!({"error": {"code": -1, "message": "no"}}),
    ] {
        let question = asked(&mut wire, &query(1, DROP));
        wire.client
            .send(&with(json!({"jsonrpc": "2.0", "id": question}), answer));
        assert!(wire.refusal(&json!(1)).contains("declined"));
    }
    let question = asked(&mut wire, &query(2, DROP));
    wire.client.send(
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}),
    );
    assert_eq!(wire.client.next()["params"]["requestId"], question);
    wire.client
        .send(&response(&question, json!({"action": "accept"})));
    wire.assert_server_heard_nothing();
}

#[test]
fn a_state_is_good_once_and_for_its_own_call() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let plain = |id| stateless(query(id, DROP), json!({}));
    let yes = answering(&mut wire, &plain(1), "accept");
    wire.client.send(&stateless(query(2, DROP), yes.clone()));
    wire.answer(&plain(2), text("dropped"));

    let fresh = answering(&mut wire, &stateless(query(3, DROP), yes.clone()), "accept");
    answering(
        &mut wire,
        &stateless(query(4, "DROP TABLE users"), fresh),
        "accept",
    );
    answering(
        &mut wire,
        &stateless(
            query(5, DROP),
            with(yes, json!({"requestState": "made up"})),
        ),
        "accept",
    );
    let no = answering(&mut wire, &plain(6), "decline");
    wire.client.send(&stateless(query(7, DROP), no));
    let result = &wire.client.next()["result"];
    assert_eq!(
        (&result["isError"], &result["resultType"]),
        (&json!(true), &json!("complete"))
    );
    wire.assert_server_heard_nothing();
}

#[test]
fn the_servers_own_question_after_a_yes_is_not_asked_about_again() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let yes = answering(&mut wire, &stateless(query(1, DROP), json!({})), "accept");
    wire.client.send(&stateless(query(2, DROP), yes));
    let own =
        json!({"resultType": "input_required", "requestState": "theirs", "inputRequests": {}});
    assert_eq!(
        wire.answer(&stateless(query(2, DROP), json!({})), own.clone()),
        own
    );
    let round = |id| {
        stateless(
            query(id, DROP),
            json!({"requestState": "theirs", "inputResponses": {"a": {}}}),
        )
    };
    wire.through(&round(3), text("dropped"));

    let yes = answering(&mut wire, &round(4), "accept");
    wire.client.send(&stateless(query(5, DROP), yes));
    wire.answer(&round(5), text("dropped"));
}

#[test]
fn without_forms_a_person_approves_at_a_terminal() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    wire.through(
        &request(
            0,
            "initialize",
            json!({"capabilities": {"elicitation": {"url": {}}}}),
        ),
        json!({}),
    );
    approve(&home, &wire.blocked(&query(1, DROP)));
    wire.through(&query(2, DROP), text("dropped"));
    wire.blocked(&query(3, DROP));
}

#[test]
fn the_hooks_ask_lets_nothing_through_without_a_dialog() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    assert_eq!(
        hook(&home, Runtime::ClaudeCode, DROP).verdict(),
        Verdict::Ask
    );
    wire.blocked(&query(1, DROP));
}

#[test]
fn the_hooks_ask_lets_that_one_call_through_once() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    assert_eq!(
        hook(&home, Runtime::ClaudeCode, DROP).verdict(),
        Verdict::Ask
    );
    home.show_dialog(&event(&home, Runtime::ClaudeCode, DROP));
    wire.blocked(&query(1, "DROP TABLE users"));
    wire.through(&query(2, DROP), text("dropped"));
    wire.blocked(&query(3, DROP));
}

#[test]
fn an_approval_that_the_hook_used_counts_and_its_refusal_does_not() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    assert_eq!(hook(&home, Runtime::Codex, DROP).verdict(), Verdict::Deny);
    let held = home.last_id();
    wire.blocked(&query(1, DROP));
    approve(&home, &format!("interlock approve {held}"));
    assert_eq!(hook(&home, Runtime::Codex, DROP).verdict(), Verdict::Pass);
    wire.through(&query(2, DROP), text("dropped"));
}

#[test]
fn a_ticket_is_void_after_a_command_or_a_while_and_lifts_no_deny() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    hook(&home, Runtime::ClaudeCode, DROP);
    home.shell(HARMLESS);
    wire.blocked(&query(1, DROP));

    hook(&home, Runtime::ClaudeCode, DROP);
    let ticket = std::fs::read_dir(home.data("tickets"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    File::open(ticket)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(301))
        .unwrap();
    wire.blocked(&query(2, DROP));

    hook(&home, Runtime::ClaudeCode, DROP);
    home.write(USER_POLICY, "max_risk = 'low'");
    assert!(
        wire.blocked(&query(3, DROP))
            .contains("interlock denied this")
    );
}

#[test]
fn of_too_many_unanswered_questions_the_oldest_is_withdrawn_and_its_call_never_runs() {
    let home = Home::new();
    let mut wire = Wire::eliciting(&home);
    let questions: Vec<Value> = (1..=256)
        .map(|id| asked(&mut wire, &query(id, DROP)))
        .collect();
    wire.client.send(&query(257, DROP));
    assert_eq!(wire.client.next()["params"]["requestId"], questions[0]);
    let failed = wire.client.next();
    assert!(
        failed["id"] == 1
            && failed["error"]["message"]
                .as_str()
                .unwrap()
                .contains("too many"),
        "{failed}"
    );
    assert_eq!(wire.client.next()["method"], "elicitation/create");
    wire.client
        .send(&response(&questions[0], json!({"action": "accept"})));
    wire.assert_server_heard_nothing();
    wire.client
        .send(&response(&questions[1], json!({"action": "accept"})));
    wire.answer(&query(2, DROP), text("dropped"));
}
