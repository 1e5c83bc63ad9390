//! `export --send`, against servers that accept, refuse and fail.

use std::fs;
use std::sync::Arc;

use interlock_store::DataFolder;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::server::{Server, reply, status};
use super::{SETTINGS, contradict, destination, home_sending, segments, send, stored_lines};
use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home, feed};

const TOKEN: &str = "made-up-9d41c07be2";

fn bodies(server: &Server) -> Vec<String> {
    server
        .taken()
        .iter()
        .flat_map(|request| request.records())
        .map(|log| log.body)
        .collect()
}

#[test]
fn each_destination_is_sent_receipts_and_checkpoints_once_and_the_hook_sends_nothing() {
    let [first, second] = [(); 2].map(|()| Server::start(vec![]));
    let home = home_sending("otlp", &first.url());
    assert!(first.taken().is_empty());
    assert_eq!(send(&home, &[]).status, 0);
    assert_eq!(bodies(&first), stored_lines(&home));

    home.shell(HELD);
    interlock_store::seal(
        &DataFolder::new(home.data("")),
        jiff::Timestamp::now(),
        None,
    )
    .unwrap();
    let checkpoint = fs::read_to_string(home.data("checkpoints/checkpoints.jsonl"))
        .unwrap()
        .trim()
        .to_owned();
    let all = [stored_lines(&home), vec![checkpoint]].concat();
    home.write(
        SETTINGS,
        destination("otlp", &first.url()) + &destination("otlp", &second.url()),
    );
    assert_eq!(send(&home, &[]).status, 0);
    assert_eq!((bodies(&first), bodies(&second)), (all[2..].to_vec(), all));
    assert_eq!(
        send(&home, &["--json"]).json()["destinations"][0]["sent"],
        0
    );
    assert!(bodies(&first).is_empty() && bodies(&second).is_empty());
}

#[test]
fn a_lost_acknowledgement_and_a_busy_collector_are_tried_again_with_the_same_ids() {
    let server = Server::start(vec![vec![], status(503)]);
    let home = home_sending("otlp", &server.url());
    assert_eq!(send(&home, &["--retry-for", "600"]).status, 0);
    let hashes: Vec<_> = home
        .ledger()
        .records()
        .map(|record| record.unwrap().hash)
        .collect();
    let ids = |logs: Vec<super::server::Log>| {
        logs.iter()
            .map(|it| it.attributes["log.record.uid"].clone())
            .collect()
    };
    let attempts: Vec<Vec<String>> = server
        .taken()
        .iter()
        .map(|request| ids(request.records()))
        .collect();
    // The last request holds the status alone.
    assert_eq!(attempts, [&hashes[..], &hashes, &hashes, &[]]);
}

#[test]
fn what_may_not_be_retried_is_not_and_stays_for_the_next_run() {
    let elsewhere = Server::start(vec![]);
    let cases = [
        (status(400), 1),
        (status(401), 1),
        (status(500), 1),
        (
            reply(307, &format!("location: {}", elsewhere.url()), b""),
            1,
        ),
        (reply(200, "content-type: text/html", b"<p>Sign in"), 1),
        (
            reply(200, "content-type: application/json", br#"{"ok":false}"#),
            1,
        ),
        (
            reply(
                200,
                "content-type: application/json",
                br#"{"error":"over quota"}"#,
            ),
            1,
        ),
    ];
    let server = Server::start(cases.iter().map(|(reply, _)| reply.clone()).collect());
    let home = home_sending("otlp", &server.url());
    for (_, expected) in cases {
        let said = send(&home, &[]);
        assert_eq!(
            (said.status, server.taken().len()),
            (expected, 1),
            "{said:?}"
        );
    }
    assert_eq!(send(&home, &[]).status, 0);
    assert_eq!(bodies(&server), stored_lines(&home));
    assert!(elsewhere.taken().is_empty());
}

#[test]
fn a_partial_success_is_reported_and_never_sent_again() {
    let one_rejected = b"\x0a\x0b\x08\x01\x12\x07too old";
    let server = Server::start(vec![reply(
        200,
        "content-type: application/x-protobuf",
        one_rejected,
    )]);
    let home = home_sending("otlp", &server.url());
    let said = send(&home, &[]);
    said.assert_mentions(&[
        "rejected 1 of receipts 1 to 2: too old",
        "1 sent, 1 rejected",
    ]);
    assert_eq!(
        (said.status, send(&home, &[]).status, bodies(&server).len()),
        (1, 0, 2)
    );
}

#[test]
fn a_batch_that_is_too_large_is_split_and_only_the_culprit_can_be_skipped() {
    let server = Server::start(vec![status(413), status(200), status(413), status(413)]);
    let home = home_sending("otlp", &server.url());
    send(&home, &["--skip-refused"]).assert_mentions(&["dropped receipt 1", "1 sent, 1 rejected"]);
    assert_eq!(
        server
            .taken()
            .iter()
            .map(|request| request.records().len())
            .collect::<Vec<_>>(),
        // The first half is the policy, and the last request is the status.
        [2, 0, 2, 1, 1, 0]
    );
}

#[test]
fn a_ledger_that_was_cut_and_has_grown_again_is_reported_and_loses_nothing() {
    let server = Server::start(vec![]);
    let home = home_sending("otlp", &server.url());
    send(&home, &[]);
    server.taken();
    fs::write(segments(&home).pop().unwrap(), "").unwrap();
    home.shell(HELD);
    let said = send(&home, &[]);
    said.assert_mentions(&["receipt 2", "no longer in the ledger"]);
    assert_eq!((said.status, bodies(&server)), (1, stored_lines(&home)));
}

#[test]
fn https_checks_the_certificate_and_secrets_reach_only_the_server() {
    let home = Home::new();
    home.shell(HARMLESS);
    let request = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=collector \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let mut openssl = home.command("openssl");
    openssl
        .env("PATH", std::env::var_os("PATH").unwrap())
        .args(request.split(' '));
    assert_eq!(feed(&mut openssl, b"").status, 0);
    let chain = vec![CertificateDer::from_pem_file(home.path("cert.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(home.path("key.pem")).unwrap();
    #[allow(deprecated, reason = "the provider that the binary is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .unwrap();
    let echo = reply(
        401,
        "content-type: text/plain",
        format!("{TOKEN} expired at /secret-path").as_bytes(),
    );
    let server = Server::with_tls(vec![echo], Some(Arc::new(tls)));
    home.write(
        "~/.config/interlock/headers",
        format!("Authorization: Bearer {TOKEN}\n"),
    );
    let url = format!("https://127.0.0.1:{}/secret-path", server.port);
    let settings = destination("otlp", &url) + "headers_file = 'headers'\n";

    home.write(SETTINGS, &settings);
    let untrusted = send(&home, &["--retry-for", "0"]);
    untrusted.assert_mentions(&["certificate"]);
    assert!(server.taken().is_empty());
    home.write(SETTINGS, format!("{settings}token = '{TOKEN}'"));
    let mistaken = send(&home, &[]);
    mistaken.assert_mentions(&["export.toml: line 5: unknown field `token`"]);
    home.write(
        SETTINGS,
        format!("{settings}ca_file = {:?}", home.path("cert.pem")),
    );
    let [refused, accepted] = [(); 2].map(|()| send(&home, &[]));
    refused.assert_mentions(&["HTTP 401: *** expired"]);
    assert_eq!(accepted.status, 0);
    assert!(
        server
            .next()
            .head
            .contains(&format!("authorization: Bearer {TOKEN}"))
    );

    let stored = fs::read_dir(home.data("export"))
        .unwrap()
        .map(|it| fs::read_to_string(it.unwrap().path()).unwrap());
    let kept = format!(
        "{:?}",
        (
            untrusted,
            mistaken,
            refused,
            accepted,
            stored_lines(&home),
            stored.collect::<String>()
        )
    );
    assert!(
        !kept.contains(TOKEN) && !kept.contains("secret-path"),
        "{kept}"
    );
}

#[test]
fn only_a_person_names_a_destination() {
    let [server, proxy] = [(); 2].map(|()| Server::start(vec![]));
    let home = Home::new();
    let url = server.url();
    assert_eq!(
        home.shell("interlock export --send").verdict(),
        interlock_core::Verdict::Deny
    );
    for file in [
        ".interlock/export.toml",
        "interlock/export.toml",
        "export.toml",
    ] {
        home.write(file, destination("otlp", &url));
    }
    let mut in_project = home.command(BINARY);
    in_project
        .env("XDG_CONFIG_HOME", &home.project)
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", &url);
    feed(in_project.args(["export", "--send"]), b"")
        .assert_mentions(&["no destination is configured"]);
    home.run(&["export", "--otlp", &url])
        .assert_mentions(&["only a person"]);
    home.run_beneath("claude", &["export", "--otlp", &url], "")
        .assert_mentions(&["only a person"]);
    assert!(server.taken().is_empty());

    assert_eq!(
        home.run_at_terminal(&["export", "--otlp", &url], "").status,
        0
    );
    assert!(server.next().head.starts_with("POST /v1/logs "));
    server.taken();
    home.shell(HARMLESS);
    home.write(SETTINGS, destination("otlp", &url));
    feed(
        home.command(BINARY)
            .env("ALL_PROXY", proxy.url())
            .args(["export", "--send"]),
        b"",
    );
    assert_eq!((bodies(&server).len(), proxy.taken().len()), (1, 0));
}

#[test]
fn a_webhook_is_told_once_of_each_denial_and_contradiction() {
    let server = Server::start(vec![status(500)]);
    let home = home_sending("webhook", &server.url());
    home.shell(HELD);
    contradict(&home);
    assert_eq!([(); 2].map(|()| send(&home, &[]).status), [0, 0]);
    let alerts: Vec<_> = server
        .taken()
        .iter()
        .map(|request| request.json())
        .collect();
    let told: Vec<_> = alerts
        .iter()
        .map(|it| format!("{} {}", it["receipt"]["seq"], it["alert"]))
        .collect();
    assert_eq!(
        told,
        [
            r#"2 "denial""#,
            r#"2 "denial""#,
            r#"4 "denial""#,
            r#"5 "contradiction""#
        ]
    );
    assert_eq!(alerts[0]["id"], alerts[1]["id"]);
}

#[test]
fn an_agents_text_stays_text_in_slack() {
    let server = Server::start(vec![]);
    let home = home_sending("slack", &server.url());
    home.shell(&format!(
        "{DENIED} # <!channel> <https://elsewhere.example|click> {}",
        "&".repeat(5000)
    ));
    assert_eq!(send(&home, &[]).status, 0);
    let message = server.taken().pop().unwrap().json();
    assert_eq!(message["text"], "interlock denied a call in claude-code");
    let action = message["blocks"][1]["text"]["text"].as_str().unwrap();
    assert!(
        action.starts_with("cat .env # &lt;!channel&gt;") && action.chars().count() <= 3000,
        "{action}"
    );
    assert!(!message.to_string().contains('<') && !message.to_string().contains("mrkdwn"));
}
