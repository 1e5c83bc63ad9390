//! Receipts sent to a real OpenTelemetry collector.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use super::server::Server;
use super::{SETTINGS, destination, stored_lines, tool};
use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home};

/// Killed when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_real_collector_receives_every_receipt_across_its_own_restart() {
    let Some(program) = tool(".collector/run") else {
        return;
    };
    let home = Home::new();
    // The collector decodes what it is sent, and forwards it here in its own encoding.
    let store = Server::start(vec![]);
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let start_collector = || {
        let options =
            "start --otlp-grpc-endpoint 127.0.0.1:0 --exporter otlp --otlp-exporter-protocol http";
        let mut command = home.command(&program);
        command
            .args(options.split(' '))
            .args(["--otlp-http-endpoint", &address]);
        command
            .args(["--otlp-exporter-endpoint", &store.url()])
            .stdout(Stdio::null())
            .stderr(Stdio::inherit());
        Running(command.spawn().unwrap())
    };
    let make_calls = || [HARMLESS, HELD, DENIED].map(|command| home.shell(command));
    let mut received = BTreeMap::new();
    let mut await_all = || {
        let hashes = home.ledger().records().map(|record| record.unwrap().hash);
        let expected: BTreeMap<_, _> = hashes.zip(stored_lines(&home)).collect();
        while received.len() < expected.len() {
            received.extend(
                store
                    .next()
                    .logs()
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
