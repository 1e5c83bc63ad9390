//! A server's processes end with the gateway.

use interlock_os::signals::Signal;
use rustix::process::{Pid, kill_process};

use super::*;

/// Every process of the server holds the gateway's standard error, so that ends only when all are
/// gone.
fn finish(mut gateway: Child) -> (Option<i32>, String) {
    let errors = Peer::new(std::io::sink(), gateway.stderr.take().unwrap());
    let mut said = String::new();
    loop {
        match errors.input.recv_timeout(TIMEOUT) {
            Ok(line) => said += &line,
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return (gateway.wait().unwrap().code(), said);
            }
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("a process was left behind"),
        }
    }
}

fn script(home: &Home, script: &str) -> (Child, Peer<ChildStdin>) {
    launch(home, &["/bin/sh", "-c", script])
}

#[test]
fn a_server_that_dies_fails_pending_and_waiting_calls_and_gives_its_status() {
    let home = Home::new();
    let (gateway, mut client) = script(
        &home,
        "sleep 60 & read -r a; read -r b; echo oops >&2; exit 7",
    );
    client.send(&request(
        0,
        "initialize",
        json!({"capabilities": {"elicitation": {}}}),
    ));
    client.send(&query(1, DROP));
    assert_eq!(client.next()["method"], "elicitation/create");
    client.send(&query(2, "select 1"));
    assert_eq!(finish(gateway), (Some(7), "oops".to_owned()));
    let failures = client
        .input
        .iter()
        .filter(|line| line.contains("my.db exited with status 7"));
    let mut ids: Vec<_> = failures
        .map(|line| serde_json::from_str::<Value>(&line).unwrap()["id"].as_u64())
        .collect();
    ids.sort();
    assert_eq!(ids, [Some(0), Some(1), Some(2)]);
    assert_eq!(outcomes(&home), ["refused", "failed"]);
}

#[test]
fn a_server_that_cannot_start_is_named() {
    let home = Home::new();
    let (gateway, mut client) = launch(&home, &["/no/such/server"]);
    client.send(&request(0, "initialize", json!({})));
    assert!(
        client
            .line()
            .contains("could not be started: /no/such/server")
    );
    client.output = None;
    let (status, said) = finish(gateway);
    assert!(
        status == Some(127) && said.contains("/no/such/server"),
        "{said}"
    );
}

#[test]
fn at_the_end_of_input_replies_drain_and_then_a_stubborn_server_is_killed() {
    let home = Home::new();
    let reply = response(&json!(1), text("late"));
    let server = format!("trap '' TERM; sleep 60 & cat >/dev/null; echo '{reply}'; wait");
    let (gateway, mut client) = script(&home, &server);
    client.send(&query(1, "select 1"));
    client.output = None;
    assert_eq!(client.next(), reply);
    assert_eq!(finish(gateway).0, Some(128 + 9));
}

#[test]
fn signals_reach_the_server_and_even_a_kill_leaves_nothing_behind() {
    let home = Home::new();
    let server =
        "trap 'exit 11' TERM; trap 'exit 12' INT; trap 'exit 13' HUP; sleep 60 & echo ready; wait";
    for (signal, status) in [
        (Signal::TERM, Some(11)),
        (Signal::INT, Some(12)),
        (Signal::HUP, Some(13)),
        (Signal::KILL, None),
    ] {
        let (gateway, client) = script(&home, server);
        assert_eq!(client.line(), "ready");
        kill_process(Pid::from_child(&gateway), signal).unwrap();
        assert_eq!(finish(gateway).0, status);
    }
}

fn megabyte() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"data": "a".repeat(1 << 20)}})
}

#[test]
fn a_server_that_does_not_read_stops_neither_refusals_nor_the_end() {
    let home = Home::new();
    let (gateway, mut client) = script(&home, "sleep 60");
    for _ in 0..3 {
        client.send(&megabyte());
    }
    client.send(&read(1, ".env"));
    assert_eq!(client.next()["result"]["isError"], true);
    client.output = None;
    assert_eq!(finish(gateway).0, Some(128 + 15));
}

#[test]
fn a_client_that_sends_megabytes_before_it_reads_gets_them_all_back() {
    let home = Home::new();
    let mut command = home.command(BINARY);
    let sent = format!("{}\n", megabyte()).repeat(9);
    let said = crate::support::feed(
        command.args(["mcp", "--name", "echo", "--", "/bin/cat"]),
        sent.as_bytes(),
    );
    assert!(
        said.status == 0 && said.stdout == sent,
        "{} {} {}",
        said.status,
        said.stdout.len(),
        said.stderr
    );
}
