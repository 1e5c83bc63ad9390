//! Receipts sent to a real OpenTelemetry collector.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Stdio};

use super::server::Server;
use super::{SETTINGS, destination, otlp_json, stored_lines, tool};
use crate::fleet::{edit_ledger, guarded, kinds};
use crate::outages::has_bubblewrap;
use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home, feed};

/// Killed when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn free_address() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().to_string()
}

fn start(program: &Path, home: &Home, address: &str, store: &Server) -> Running {
    let options =
        "start --otlp-grpc-endpoint 127.0.0.1:0 --exporter otlp --otlp-exporter-protocol http";
    let mut command = home.command(program);
    command
        .args(options.split(' '))
        .args(["--otlp-http-endpoint", address])
        .args(["--otlp-exporter-endpoint", &store.url()])
        .stdout(Stdio::null())
        .stderr(Stdio::inherit());
    Running(command.spawn().unwrap())
}

#[test]
fn fleet_picks_out_the_unguarded_the_silent_and_the_tampered_from_a_real_collector() {
    let Some(program) = tool(".collector/run") else {
        return;
    };
    if !has_bubblewrap() {
        return;
    }
    let lead = Home::new();
    let store = Server::start(vec![]);
    let address = free_address();
    let _collector = start(&program, &lead, &address, &store);
    let machines =
        ["busy", "idle", "silent", "tampered", "unguarded"].map(|host| (host, guarded()));
    let mut stored = String::new();
    let mut send = |(host, home): &(&str, Home)| {
        home.write(SETTINGS, destination("otlp", &format!("http://{address}")));
        let mut on_host = home.command("bwrap");
        on_host.env("PATH", "/usr/bin:/bin");
        on_host.args([
            "--dev-bind",
            "/",
            "/",
            "--unshare-uts",
            "--hostname",
            host,
            BINARY,
        ]);
        let said = feed(
            on_host.args(["export", "--send", "--retry-for", "100"]),
            b"",
        );
        said.assert_mentions(&["with the status"]);
        // The status comes last.
        loop {
            let request = store.next();
            stored += &(otlp_json::of_protobuf(&request.body) + "\n");
            if request
                .logs()
                .iter()
                .any(|log| log.attributes["interlock.kind"] == "status")
            {
                break;
            }
        }
    };
    let [busy, idle, silent, tampered, unguarded] = &machines;
    for (_, home) in [busy, silent, tampered, unguarded] {
        home.shell(HARMLESS);
    }
    for machine in &machines {
        send(machine);
    }

    let yesterday = jiff::Timestamp::now().to_string();
    busy.1.shell(DENIED);
    tampered.1.shell(DENIED);
    edit_ledger(&tampered.1, |text| text.replace(DENIED, "cat .git"));
    unguarded.1.write("~/.claude/settings.json", "{}");
    for machine in [busy, idle, tampered, unguarded] {
        send(machine);
    }
    lead.write("logs.json", stored);
    let said = lead.run(&["fleet", "logs.json", "--silent-since", &yesterday, "--json"]);
    let fleet = said.json();
    let found: Vec<_> = fleet["machines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (row["host"].as_str().unwrap(), kinds(row)))
        .collect();
    let expected = [
        ("busy", vec![]),
        ("idle", vec![]),
        ("silent", vec!["silent"]),
        ("tampered", vec!["tampered"]),
        ("unguarded", vec!["not-enforcing"]),
    ];
    assert_eq!((said.status, found), (1, expected.to_vec()), "{said:?}");
    assert_eq!(
        lead.run(&["verify", "logs.json", "--machine", "busy"])
            .status,
        0
    );
    lead.run(&["log", "logs.json", "--verdict", "deny"])
        .assert_mentions(&["@busy", DENIED]);
}

#[test]
fn a_real_collector_receives_every_receipt_across_its_own_restart() {
    let Some(program) = tool(".collector/run") else {
        return;
    };
    let home = Home::new();
    // The collector decodes what it is sent, and forwards it here in its own encoding.
    let store = Server::start(vec![]);
    let address = free_address();
    let start_collector = || start(&program, &home, &address, &store);
    let make_calls = || [HARMLESS, HELD, DENIED].map(|command| home.shell(command));
    let mut received = BTreeMap::new();
    let mut await_all = || {
        let hashes = home.ledger().records().map(|record| record.unwrap().hash);
        let expected: BTreeMap<_, _> = hashes.zip(stored_lines(&home)).collect();
        while received.len() < expected.len() {
            received.extend(
                store
                    .next()
                    .records()
                    .into_iter()
                    .map(|it| (it.attributes["log.record.uid"].clone(), it.body)),
            );
        }
        assert_eq!(received, expected);
    };

    home.write(SETTINGS, destination("otlp", &format!("http://{address}")));
    // More than one batch.
    home.shell(HARMLESS);
    let receipt = home.ledger().records().next().unwrap().unwrap().receipt;
    for _ in 0..1200 {
        home.ledger()
            .append(&receipt, interlock_store::Durability::Buffered)
            .unwrap();
    }
    let collector = start_collector();
    let mut exporter = Running(
        home.command(BINARY)
            .args(["export", "--send", "--follow"])
            .spawn()
            .unwrap(),
    );
    let mut warnings = BufReader::new(exporter.0.stderr.take().unwrap()).lines();
    await_all();
    make_calls();
    await_all();
    home.run(&["export", "--send"])
        .assert_mentions(&["another `interlock export`"]);

    drop(collector);
    // While the collector is down, its port is watched until the exporter has tried it and failed.
    let in_its_place = TcpListener::bind(&address).unwrap();
    make_calls();
    drop((in_its_place.accept().unwrap(), in_its_place));
    assert!(warnings.next().unwrap().unwrap().contains("trying again"));
    let _collector = start_collector();
    make_calls();
    await_all();
    assert_eq!(received.len(), 1210);
}
