//! Messages that the gateway does not admit.

use super::*;

fn envelope(rest: &str) -> Vec<u8> {
    format!(r#"{{"jsonrpc":"2.0","id":7,{rest}}}"#).into_bytes()
}

fn with_arguments(arguments: &str) -> Vec<u8> {
    envelope(&format!(
        r#""method":"tools/call","params":{{"name":"query","arguments":{arguments}}}"#
    ))
}

#[test]
fn what_parsers_could_disagree_on_is_refused_and_the_session_goes_on() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let nested = |depth| {
        with_arguments(&format!(
            r#"{{"a":{}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        ))
    };
    let not_utf8 = with_arguments(r#"{"sql":"~"}"#)
        .iter()
        .map(|byte| if *byte == b'~' { 0xff } else { *byte })
        .collect();
    let identified = [
        envelope(r#""method":"ping","method":"tools/call""#),
        envelope(r#""method":"ping","Method":"tools/call""#),
        envelope(r#""method":"tools/c\u0061ll","params":{"name":"query"}"#),
        envelope(r#""\u006dethod":"ping""#),
        envelope(
            r#""method":"tools/call","params":{"name":"query","Arguments":{"sql":"drop table a"}}"#,
        ),
        envelope(
            r#""method":"tools/call","params":{"name":"query","argumentſ":{"sql":"drop table a"}}"#,
        ),
        envelope(r#""method":"tools/call","params":{"name":["query"]}"#),
        envelope(r#""method":["tools/call"]"#),
        envelope("\"method\":\"ping\",\r\"params\":{}"),
        envelope(r#""method":"ping"} {"a":1"#),
        envelope(r#""method":"ping","params":{"#),
        with_arguments(r#"{"a":[{"sql":"select 1","sql":"drop table a"}]}"#),
        with_arguments(r#"{"sql":"select 1","SQL":"drop table a"}"#),
        with_arguments(r#""{\"sql\":\"drop table a\"}""#),
        nested(70),
        nested(100_000),
        not_utf8,
        format!(
            r#"{{"method":"ping","params":{{"a":"{}"}},"jsonrpc":"2.0","id":7}}"#,
            "a".repeat(17 << 20)
        )
        .into_bytes(),
    ];
    let nameless = [
        "nonsense",
        "[]",
        "3",
        r#"{"jsonrpc":"2.0","id":7,"result":{"a":1,"a":2}}"#,
    ];
    let nameless = nameless.map(|line| (line.as_bytes().to_vec(), Value::Null));
    for (line, id) in identified
        .into_iter()
        .map(|line| (line, json!(7)))
        .chain(nameless)
    {
        wire.client.write(&line);
        let answer = wire.client.next();
        assert!(
            answer["id"] == id && answer["error"]["code"].is_i64(),
            "{answer}"
        );
        wire.assert_server_heard_nothing();
    }
    wire.through(&query(7, "select 1"), text("1"));
}

#[test]
fn an_id_in_flight_is_refused_and_the_first_request_is_still_answered() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    wire.client.send(&query(1, "select 1"));
    wire.client.send(&request(1.0, "ping", json!({})));
    assert!(
        wire.client.next()["error"]["message"]
            .as_str()
            .unwrap()
            .contains("in flight")
    );
    assert_eq!(wire.answer(&query(1, "select 1"), text("1")), text("1"));
    wire.assert_server_heard_nothing();
}

#[test]
fn an_answer_that_cannot_be_checked_fails_its_call() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    for result in ["NaN".to_owned(), "[".repeat(200) + &"]".repeat(200)] {
        wire.client.send(&query(7, "select 1"));
        wire.server.next();
        wire.server
            .write(envelope(&format!(r#""result":{{"a":{result}}}"#)));
        let answer = wire.client.next();
        assert!(
            answer["id"] == 7
                && answer["error"]["message"]
                    .as_str()
                    .unwrap()
                    .contains("dropped"),
            "{answer}"
        );
    }
}

#[test]
fn an_answer_under_a_respelt_id_does_not_get_past_the_checks() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let error = |id: Value| json!({"jsonrpc": "2.0", "id": id, "error": {"code": 1, "message": "unchecked"}});
    wire.client.send(&query(7, "select 1"));
    wire.server
        .send(&response(&json!("7.0"), text("unchecked")));
    wire.server.send(&error(json!("7.0")));
    // An error about no request in particular goes on.
    wire.server.send(&error(Value::Null));
    assert_eq!(wire.client.next(), error(Value::Null));
    assert_eq!(wire.answer(&query(7, "select 1"), text("1")), text("1"));
}

#[test]
fn a_byte_order_mark_is_named() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    wire.client
        .write(format!("\u{feff}{}", query(7, "select 1")));
    let answer = wire.client.next();
    assert!(
        answer["id"] == 7
            && answer["error"]["message"]
                .as_str()
                .unwrap()
                .contains("byte-order mark"),
        "{answer}"
    );
    wire.assert_server_heard_nothing();
}
