//! The viewer: who may read it, what it answers, and the page in a real browser.

mod browser;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use interlock_core::{Decided, Entry, Receipt, ReceiptId, Runtime};
use interlock_store::Durability;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::support::{BINARY, DENIED, HARMLESS, HELD, HELD_AS_STORED, Home, SECRET};

struct Viewer {
    process: Child,
    url: String,
    host: String,
    token: String,
}

impl Viewer {
    fn start(home: &Home) -> Self {
        let mut process = home.command(BINARY).args(["ui", "--json"]).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"]
            .as_str()
            .unwrap()
            .to_owned();
        let parts: Vec<&str> = url.split('/').collect();
        Self {
            process,
            host: parts[2].to_owned(),
            token: parts[3].to_owned(),
            url,
        }
    }

    /// The status, and the whole response.
    fn send(&self, head: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream
            .write_all(format!("{head}\r\n\r\n").as_bytes())
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (
            response.split(' ').nth(1).unwrap().parse().unwrap(),
            response,
        )
    }

    fn get(&self, page: &str) -> (u16, String) {
        self.send(&format!(
            "GET /{}/{page} HTTP/1.1\r\nHost: {}",
            self.token, self.host
        ))
    }

    fn api(&self, query: &str) -> Value {
        let (status, response) = self.get(&format!("api/{query}"));
        assert_eq!(status, 200, "{response}");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    fn actions(&self, query: &str) -> Vec<String> {
        let found = self.api(&format!("calls?{query}"));
        found["calls"]
            .as_array()
            .unwrap()
            .iter()
            .map(|call| call["action"].as_str().unwrap().to_owned())
            .collect()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn store(home: &Home, hours_ago: i64, decided: Decided) {
    store_at(
        home,
        Timestamp::now() - SignedDuration::from_hours(hours_ago),
        decided,
    );
}

fn store_at(home: &Home, time: Timestamp, decided: Decided) {
    let receipt = Receipt::new(
        ReceiptId::from_bits(fastrand::u64(..)),
        time,
        Entry::Decision(Box::new(decided)),
    );
    home.ledger()
        .append(&receipt, Durability::Buffered)
        .unwrap();
}

pub fn decision_on(command: &str) -> Decided {
    let home = Home::new();
    home.shell(command);
    home.decisions().remove(0)
}

#[test]
fn nothing_is_served_without_this_runs_token() {
    let home = Home::new();
    let viewer = Viewer::start(&home);
    let other = Viewer::start(&home);
    assert!(viewer.host.starts_with("127.0.0.1:") && viewer.token.len() == 32);
    for page in ["", "main.js", "api/calls", "api/overview", "api/health"] {
        assert_eq!(viewer.get(page).0, 200);
        let short = format!("/{}", &viewer.token[..31]);
        let long = format!("/{}0", viewer.token);
        for wrong in ["", "/", &short, &long, &format!("/{}", other.token)] {
            let (status, response) = viewer.send(&format!(
                "GET {wrong}/{page} HTTP/1.1\r\nHost: {}",
                viewer.host
            ));
            assert_eq!(
                (status, response.contains(&viewer.token)),
                (403, false),
                "{wrong}/{page}"
            );
        }
    }
}

#[test]
fn secrets_and_threats_in_output_are_shown() {
    let home = Home::new();
    let output = format!("{} {}", crate::threats::INJECTED, crate::support::SECRET);
    crate::threats::returns(&home, Runtime::ClaudeCode, &output);
    let viewer = Viewer::start(&home);
    let remarks = viewer.api("calls")["calls"][0]["report"]["remarks"].to_string();
    assert!(
        remarks.contains("secret file, masked") && remarks.contains("INTERLOCK-001"),
        "{remarks}"
    );
    let overview = viewer.api("overview");
    assert_eq!(
        [&overview["secrets"], &overview["threats"]],
        ["Secrets in output: 1 masked.", "Threat findings: 1 warned."]
    );
}

#[test]
fn only_loopbacks_own_names_are_answered() {
    let home = Home::new();
    let viewer = Viewer::start(&home);
    let port = viewer.host.split_once(':').unwrap().1;
    let status = |headers: &str| {
        viewer
            .send(&format!(
                "GET /{}/ HTTP/1.1{}",
                viewer.token,
                headers.replace("PORT", port)
            ))
            .0
    };
    assert_eq!(status("\r\nhost: LocalHost:PORT"), 200);
    for host in [
        "site.example:PORT",
        "localhost.example:PORT",
        "127.0.0.1",
        "127.0.0.1:1",
        "localhost:PORT.example",
        "",
    ] {
        assert_eq!(status(&format!("\r\nHost: {host}")), 403, "{host}");
    }
    assert_eq!(
        [
            status(""),
            status("\r\nHost: localhost:PORT\r\nHost: site.example")
        ],
        [403, 403]
    );
}

#[test]
fn other_methods_and_bad_requests_are_refused_and_the_viewer_goes_on() {
    let home = Home::new();
    let viewer = Viewer::start(&home);
    let _silent = TcpStream::connect(&viewer.host).unwrap();
    for method in ["POST", "PUT", "DELETE", "PATCH", "OPTIONS"] {
        let head = format!(
            "{method} /{}/ HTTP/1.1\r\nHost: {}\r\nContent-Length: {}",
            viewer.token,
            viewer.host,
            u64::MAX
        );
        assert_eq!(viewer.send(&head).0, 405, "{method}");
    }
    assert_eq!(viewer.send("not http at all").0, 400);
    for query in [
        "calls?before=x",
        "calls?verdict=allow",
        "session?call=0000000000",
        "changes",
        "overview?period=x",
    ] {
        assert_eq!(viewer.get(&format!("api/{query}")).0, 400, "{query}");
    }
    assert_eq!(viewer.get("../.env").0, 404);
    let (status, page) = viewer.get("");
    assert!(status == 200 && page.contains("Content-Security-Policy: default-src 'none';"));
    assert!(!home.data("").exists(), "a viewer only reads");
}

#[test]
fn a_search_finds_text_as_it_is_shown_and_leaves_probes_out() {
    let home = Home::new();
    let quoted = r#"echo "Two Words" 'a\b'"#;
    for command in [quoted, HELD, DENIED].iter() {
        drop(home.shell(command));
    }
    store(
        &home,
        0,
        Decided {
            probe: true,
            ..decision_on(DENIED)
        },
    );
    let viewer = Viewer::start(&home);
    assert_eq!(viewer.actions(""), [DENIED, HELD_AS_STORED, quoted]);
    assert_eq!(viewer.actions("words=%22two+a%5Cb"), [quoted]);
    assert_eq!(viewer.actions("words=echo&verdict=ask"), [HELD_AS_STORED]);
    assert_eq!(
        viewer.actions("words=analysis"),
        [""; 0],
        "the stored keys are not searched"
    );
    let overview = viewer.api("overview");
    assert_eq!(
        [&overview["total"]["calls"], &overview["total"]["denied"]],
        [3, 1]
    );
    assert!(!viewer.get("api/calls").1.contains(SECRET));
}

#[test]
fn pages_follow_each_other_across_days_and_periods_count_their_own() {
    let home = Home::new();
    let harmless = decision_on(HARMLESS);
    for step in (0..60).rev() {
        store(
            &home,
            step * 48,
            Decided {
                session: step.to_string(),
                ..harmless.clone()
            },
        );
    }
    let viewer = Viewer::start(&home);
    let first = viewer.api("calls");
    let second = viewer.api(&format!(
        "calls?before={}",
        first["older"].as_str().unwrap()
    ));
    let calls = [&first, &second]
        .into_iter()
        .flat_map(|page| page["calls"].as_array().unwrap());
    let sessions: Vec<u32> = calls
        .map(|call| call["session"].as_str().unwrap().parse().unwrap())
        .collect();
    assert_eq!(
        (sessions, &second["older"]),
        ((0..60).collect(), &Value::Null)
    );

    for (period, calls) in [("day", 1), ("week", 4), ("all", 60)] {
        let overview = viewer.api(&format!("overview?period={period}"));
        let drawn: u64 = overview["activity"]
            .as_object()
            .unwrap()
            .values()
            .map(|bar| bar["calls"].as_u64().unwrap())
            .sum();
        assert_eq!(
            (overview["total"]["calls"].as_u64().unwrap(), drawn),
            (calls, calls),
            "{period}"
        );
    }
    home.shell(DENIED);
    assert_eq!(
        viewer.actions(&format!("after={}", first["end"].as_str().unwrap())),
        [DENIED]
    );
    assert_eq!(viewer.api("overview?period=all")["total"]["calls"], 61);
}

#[test]
fn a_damaged_line_is_named_and_hides_nothing_else() {
    let home = Home::new();
    home.shell(HARMLESS);
    let files = std::fs::read_dir(home.ledger().dir())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let segment = files
        .filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
        .max()
        .unwrap();
    std::fs::File::options()
        .append(true)
        .open(segment)
        .unwrap()
        .write_all(b"{\"kind\":\"decision\"\n")
        .unwrap();
    home.shell(DENIED);
    let viewer = Viewer::start(&home);
    assert_eq!(viewer.actions(""), [DENIED, HARMLESS]);
    assert!(
        viewer.api("overview")["damage"]
            .as_str()
            .unwrap()
            .contains(".jsonl")
    );
}

#[test]
fn the_overview_names_a_denied_call_that_ran() {
    let home = Home::new();
    home.run_call(HELD);
    home.run_call(DENIED);
    let overview = Viewer::start(&home).api("overview");
    assert_eq!(overview["contradictions"], 1);
    assert_eq!(
        overview["latest_contradictions"][0]["text"],
        "a denied call ran: cat .env"
    );
}
