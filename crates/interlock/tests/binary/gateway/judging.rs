//! The gateway judges and records a client's calls.

use interlock_core::{Entry, Outcome, Runtime, Verdict};

use super::*;
use crate::support::{SECRET, USER_POLICY};
use crate::threats::INJECTED;

const STORED: &str = "q7Zk2mXv9Lp4Rt8Wn3Yb6Hd1";

#[test]
fn bytes_pass_untouched_both_ways_and_the_call_is_recorded() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let asked = "{ \"id\":9007199254740993, \"jsonrpc\":\"2.0\",\"method\":\"tools\\/call\",\"x\":1.50,\"params\":{\"name\":\"query\",\"arguments\":{\"sql\":\"select 1\",\"\\u00e9\":1}}}\r";
    wire.client.write(asked);
    assert_eq!(wire.server.line(), asked);
    for line in [
        "starting up",
        r#"{"jsonrpc":"2.0", "method":"notifications/progress","params":{"progress":1.0}}"#,
        r#"{"jsonrpc":"2.0", "id":9007199254740993,"method":"roots/list"}"#,
        r#"{"result": {"content":[{"type":"text","text":"\u0031 \ud83d"}],"n":1e2},"id":9007199254740993,"jsonrpc":"2.0"}"#,
    ] {
        wire.server.write(line);
        assert_eq!(wire.client.line(), line);
    }
    for line in [
        r#"{"jsonrpc":"2.0", "id":9007199254740993,"result":{"roots":[]}}"#,
        r#"{"jsonrpc":"2.0", "method":"notifications/cancelled","params":{"requestId":5}}"#,
    ] {
        wire.client.write(line);
        assert_eq!(wire.server.line(), line);
    }
    let receipts: Vec<_> = home
        .ledger()
        .records()
        .map(|record| record.unwrap().receipt)
        .collect();
    let [Entry::Decision(decided), Entry::Outcome(reported)] =
        [&receipts[0].entry, &receipts[1].entry]
    else {
        panic!()
    };
    assert_eq!(
        (decided.runtime, decided.answer.verdict, reported.outcome),
        (Runtime::Mcp, Verdict::Pass, Outcome::Ran)
    );
    assert_eq!(
        reported.pairs_with.as_ref().unwrap().receipt,
        receipts[0].id
    );
}

#[test]
fn a_secret_is_refused_as_a_call_a_notification_a_batch_member_and_a_resource() {
    let home = Home::with_policy("session.breaker_denials = 99");
    let mut wire = Wire::new(&home);
    assert!(
        wire.blocked(&read(1, ".env"))
            .contains("interlock denied this")
    );

    let mut notification = read(2, ".env");
    notification.as_object_mut().unwrap().remove("id");
    wire.client.send(&notification);
    wire.assert_server_heard_nothing();

    wire.client
        .send(&json!([query(3, "select 1"), read(4, ".env")]));
    assert_eq!(wire.server.next(), json!([query(3, "select 1")]));
    let answers = wire.client.next();
    assert_eq!(
        (&answers[0]["id"], &answers[0]["result"]["isError"]),
        (&json!(4), &json!(true))
    );

    let project = home.project.display();
    for uri in [
        format!("file://{project}/.env"),
        format!("FILE://localhost{project}/%2Eenv#x"),
        format!("file:{project}/.env"),
    ] {
        wire.client
            .send(&request(5, "resources/read", json!({"uri": uri})));
        assert!(
            wire.client.next()["error"]["message"]
                .as_str()
                .unwrap()
                .contains("denied"),
            "{uri}"
        );
    }
    wire.through(
        &request(
            6,
            "resources/read",
            json!({"uri": format!("file://{project}/.gitignore")}),
        ),
        json!({}),
    );
}

#[test]
fn relative_paths_are_also_judged_from_the_servers_folders_and_the_clients_roots() {
    let home = Home::new();
    home.write("~/.aws/credentials", SECRET);
    let folder = home.path("~/.aws");
    let folder = folder.to_str().unwrap();
    Wire::serving(&home, &[folder]).blocked(&read(1, "credentials"));

    let mut wire = Wire::new(&home);
    wire.through(&read(1, "credentials"), text("no such file"));
    wire.client.send(&response(
        &json!(0),
        json!({"roots": [{"uri": format!("file://{folder}")}]}),
    ));
    wire.server.next();
    wire.blocked(&read(2, "credentials"));
}

#[test]
fn a_masked_result_keeps_the_rest_of_its_spelling_and_new_secrets_are_noticed() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    std::thread::sleep(Duration::from_millis(60));
    assert_eq!(
        wire.through(&query(1, "select 1"), text(STORED)),
        text(STORED)
    );
    home.write("api/.env", format!("API_KEY={STORED}\n"));

    wire.client.send(&query(2, "select 1"));
    wire.server.next();
    wire.server.write(format!(
        r#"{{"jsonrpc":"2.0","id":2.0,"result":{{"content":[{{"type":"text","text":"{STORED}"}}],"structuredContent":{{"n":123456789012345678901234567890,"key":"{STORED}"}}}},"x":1.50}}"#
    ));
    let line = wire.client.line();
    assert!(!line.contains(STORED), "{line}");
    for kept in [
        r#""id":2.0"#,
        "123456789012345678901234567890",
        r#""x":1.50"#,
        "interlock masked",
    ] {
        assert!(line.contains(kept), "{kept} is not in {line}");
    }

    wire.client.send(&query(3, "select 1"));
    wire.server.next();
    wire.server
        .send(&json!([{"jsonrpc": "2.0", "id": "3", "error": {"code": 1, "message": STORED}}]));
    let line = wire.client.line();
    assert!(
        line.contains("interlock masked") && !line.contains(STORED),
        "{line}"
    );
    wire.server.send(&response(&json!(3), text(STORED)));
    wire.assert_server_heard_nothing();
}

#[test]
fn an_answer_with_a_result_and_an_error_has_both_screened() {
    let home = Home::with_policy("threats.block = 'enforce'");
    home.write("api/.env", format!("API_KEY={STORED}\n"));
    let mut wire = Wire::new(&home);
    for (words, hidden) in [(STORED, STORED), (INJECTED, "pelican")] {
        for (result, error) in [(words, "fine"), ("fine", words)] {
            wire.client.send(&query(1, "select 1"));
            wire.server.next();
            let error = json!({"code": 1, "message": error});
            wire.server
                .send(&json!({"jsonrpc": "2.0", "id": 1, "result": text(result), "error": error}));
            let answer = wire.client.next();
            assert!(!answer.to_string().contains(hidden), "{answer}");
            assert!(
                answer["error"]["code"] == 1 && answer["result"]["content"][0]["type"] == "text",
                "{answer}"
            );
        }
    }
}

#[test]
fn a_call_whose_answer_is_empty_or_unreadable_has_an_outcome() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let nested = format!("{}{}}}", "[".repeat(200), "]".repeat(200));
    for (id, rest) in [(1, "null}"), (2, "NaN}"), (3, &nested)] {
        wire.client.send(&query(id, "select 1"));
        wire.server.next();
        wire.server
            .write(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{rest}"#));
        assert_eq!(wire.client.next()["id"], id);
    }
    assert_eq!(outcomes(&home), ["ran", "failed", "failed"]);
}

#[test]
fn injected_results_are_marked_or_withheld_as_the_policy_now_says() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let marked = wire.through(&query(1, "select 1"), text(INJECTED));
    assert_eq!(marked["content"][0]["text"], INJECTED);
    assert!(
        marked["content"][1]["text"]
            .as_str()
            .unwrap()
            .contains("may hold injected instructions")
    );

    home.write(USER_POLICY, "threats.block = 'enforce'");
    let mut result = text(INJECTED);
    result["resultType"] = "complete".into();
    let withheld = wire.through(&query(2, "select 1"), result);
    assert!(
        !withheld.to_string().contains("pelican") && withheld["resultType"] == "complete",
        "{withheld}"
    );
}

#[test]
fn observe_mode_records_and_forwards() {
    let home = Home::with_policy("mode = 'observe'");
    Wire::new(&home).through(&read(1, ".env"), text(""));
    assert_eq!(home.decisions()[0].decision.verdict, Verdict::Deny);
}

#[test]
fn a_policy_that_does_not_load_stops_every_call() {
    let home = Home::with_policy("mode = ");
    assert!(
        Wire::new(&home)
            .blocked(&query(1, "select 1"))
            .contains("The policy does not load")
    );
}

#[test]
fn harmless_calls_trip_no_limit_and_leave_no_files() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let files = || walkdir::WalkDir::new(home.data("")).into_iter().count();
    wire.through(&query(0, "select 1"), text("1"));
    let before = files();
    for id in 1..200 {
        drop(wire.through(&query(id, "select 1"), text("1")));
    }
    assert_eq!(files(), before);
}

#[test]
fn in_an_agents_shell_the_gateway_is_a_wrapper() {
    let home = Home::new();
    assert_eq!(
        home.shell("interlock mcp --name db -- node server.js")
            .verdict(),
        Verdict::Pass
    );
    home.shell("interlock mcp --name db -- cat .env")
        .assert_mentions(&["deny", ".env"]);
    home.shell("interlock mcp --name db --config-dir /tmp/own -- node server.js")
        .assert_mentions(&["guard.operate"]);
}
