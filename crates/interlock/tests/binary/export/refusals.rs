//! Destinations that refuse or ask for patience, and settings with mistakes.

use std::fs;

use jiff::Timestamp;
use serde_json::Value;

use super::collector::Running;
use super::server::{Server, reply, status};
use super::{SETTINGS, destination, home_sending, send, stored_lines};
use crate::evidence::{end_session, with_records};
use crate::support::{BINARY, DENIED, Home, USER_POLICY};

fn cursor(home: &Home) -> Value {
    let mut files = fs::read_dir(home.data("export"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let file = files.find(|it| it.extension().unwrap() == "json").unwrap();
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn a_service_outlasts_a_refusal_and_sends_a_status_at_intervals() {
    let server = Server::start(vec![status(500)]);
    let home = home_sending("otlp", &server.url());
    let follow = ["export", "--send", "--follow", "--status-every", "1"];
    let _service = Running(home.command(BINARY).args(follow).spawn().unwrap());
    for _refused_and_then_taken in 0..2 {
        let bodies: Vec<_> = server
            .next()
            .records()
            .into_iter()
            .map(|it| it.body)
            .collect();
        assert_eq!(bodies, stored_lines(&home));
    }
    for _ in 0..2 {
        assert_eq!(
            server.next().logs()[0].attributes["interlock.kind"],
            "status"
        );
    }
}

#[test]
fn a_batch_that_gets_500_can_be_skipped() {
    let server = Server::start(vec![status(500), status(500)]);
    let home = home_sending("otlp", &server.url());
    send(&home, &[]).assert_mentions(&["refused receipts 1 to 2", "--skip-refused"]);
    send(&home, &["--skip-refused"]).assert_mentions(&["dropped receipts 1 to 2", "2 rejected"]);
    assert_eq!(send(&home, &[]).status, 0);
}

#[test]
fn a_webhooks_refusal_within_a_200_is_no_delivery() {
    let body = br#"{"ok":false,"error":"channel_not_found"}"#;
    let fine = reply(
        200,
        "content-type: application/json",
        br#"{"ok":true,"error":null}"#,
    );
    let server = Server::start(vec![
        reply(200, "content-type: application/json", body),
        fine,
    ]);
    let home = home_sending("slack", &server.url());
    let refused = send(&home, &[]);
    refused.assert_mentions(&["channel_not_found", "0 sent"]);
    assert_eq!(refused.status, 1);
    send(&home, &[]).assert_mentions(&["1 sent, up to date"]);
}

#[test]
fn retry_after_holds_across_runs() {
    let server = Server::start(vec![reply(429, "retry-after: 3600", b"")]);
    let home = home_sending("slack", &server.url());
    assert_eq!(send(&home, &[]).status, 3);
    let again = send(&home, &[]);
    again.assert_mentions(&["has asked for no requests"]);
    assert_eq!((again.status, server.taken().len()), (3, 1));
}

#[test]
fn slack_gets_one_message_a_second() {
    let server = Server::start(vec![]);
    let home = home_sending("slack", &server.url());
    home.shell(DENIED);
    home.shell(DENIED);
    let started = Timestamp::now();
    assert_eq!(send(&home, &["--retry-for", "0"]).status, 0);
    // A slow machine only makes this later.
    let next: Timestamp = cursor(&home)["not_before"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert!(started.duration_until(next).as_secs() >= 3);
    assert_eq!(server.taken().len(), 3);
}

#[test]
fn retention_waits_for_every_configured_destination_and_says_so() {
    let server = Server::start(vec![]);
    let home = with_records(&[90, 80, 70, 0]);
    home.write(USER_POLICY, "record.keep_days = 30");
    for settings in [
        destination("otlp", &server.url()),
        "[[destinaton]]".to_owned(),
    ] {
        home.write(SETTINGS, settings);
        home.run(&["seal"])
            .assert_mentions(&["retention keeps 2 expired receipts"]);
        end_session(&home).assert_mentions(&["retention keeps 2 expired receipts"]);
        assert_eq!(home.ledger().records().count(), 4);
    }
    home.write(SETTINGS, destination("otlp", &server.url()));
    assert_eq!(send(&home, &[]).status, 0);
    assert_eq!(home.run(&["seal"]).stderr, "");
    assert_eq!(home.ledger().records().count(), 2);
    assert_eq!(send(&home, &[]).status, 0);
}

#[test]
fn each_mistake_in_the_settings_is_told_by_its_key_and_cause_and_quotes_no_address() {
    const URL: &str = "https://hooks.example/T0/made-up-9d41";
    let good = destination("slack", URL);
    let utf16 = good
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<u8>>();
    let texts = [
        (
            destination("pigeon", URL),
            "line 2: `kind`: unknown variant `pigeon`",
        ),
        (destination(URL, "slack"), "line 2: `kind`: unknown variant"),
        (
            format!("[[destination]]\nkind = 'slack'\nurl = {URL}"),
            "line 3: `url`: ",
        ),
        (
            format!("[[destination]]\nkind = 'slack'\nurl = “{URL}”"),
            "curly quote",
        ),
        (
            format!("[[destination]]\nkind = 'slack'\nurl = ['{URL}']"),
            "`url`: invalid type: sequence",
        ),
        (
            "[[destination]]\nkind = 'slack'".to_owned(),
            "missing field `url`",
        ),
        (
            good.replace("[[destination]]", "[destination]"),
            "double brackets",
        ),
        (
            format!("destination = '{URL}'"),
            "`destination`: invalid type: string",
        ),
        (
            format!("{good}url = '{URL}'"),
            "line 4: `url`: duplicate key",
        ),
        (
            format!("{good}proxy = 8080"),
            "line 4: `proxy`: invalid type: integer",
        ),
        (
            format!("{good}proxy = 'socks5://127.0.0.1:1'"),
            "`proxy` must be an http:// or https:// proxy",
        ),
        (
            format!("{good}alerts = ['denials']"),
            "`alerts`: unknown variant `denials`",
        ),
        (format!("{good}ca_file = 'gone.pem'"), "`ca_file`"),
        (
            destination("slack", "hooks.example/made-up-9d41"),
            "`url` must be",
        ),
    ];
    let files = texts.map(|(text, cause)| (text.into_bytes(), cause));
    let home = Home::new();
    for (bytes, cause) in files.into_iter().chain([(utf16, "save the file as UTF-8")]) {
        home.write(SETTINGS, bytes);
        let said = send(&home, &["--retry-for", "0"]);
        said.assert_mentions(&["export.toml", cause]);
        assert!(
            said.status == 2 && !said.stderr.contains("made-up"),
            "{said:?}"
        );
    }
}
