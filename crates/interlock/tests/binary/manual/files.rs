//! Examples of files and events. Each is given to the command that reads its kind.

use std::fs;

use interlock_core::Runtime;
use serde_json::{Value, json};

use super::{Checked, require};
use crate::export::server::Server;
use crate::support::{DENIED, Home, Said};

const DESTINATIONS: &str = "~/.config/interlock/export.toml";

fn is_quiet(said: &Said) -> Checked {
    require(said.status == 0 && said.stderr.is_empty(), said)
}

pub fn toml(text: &str) -> Checked {
    let home = Home::new();
    let mut table: toml::Table = text.parse().map_err(|error| format!("{error}"))?;
    let Some(destinations) = table
        .get_mut("destination")
        .and_then(toml::Value::as_array_mut)
    else {
        home.write("example.toml", text);
        return is_quiet(&home.run(&["policy", "test", "example.toml"]));
    };
    // No test may reach the addresses in the manual.
    let server = Server::start(Vec::new());
    for destination in destinations {
        destination["url"] = server.url().into();
        if let Some(name) = destination
            .get("headers_file")
            .and_then(toml::Value::as_str)
        {
            home.write(
                &format!("~/.config/interlock/{name}"),
                "Authorization: Bearer made-up\n",
            );
        }
    }
    home.write(DESTINATIONS, table.to_string());
    home.shell(DENIED);
    let said = home.run(&["export", "--send"]);
    require(said.status == 0 && !server.taken().is_empty(), &said)
}

pub fn threat_rule(text: &str) -> Checked {
    let home = Home::new();
    home.write("example.yaml", text);
    is_quiet(&home.run(&["rules", "test", "--rules", "example.yaml"]))?;
    if text.contains("test_cases:") {
        Ok(())
    } else {
        Err("the rule has no test cases".to_owned())
    }
}

pub fn json(text: &str) -> Checked {
    let example: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let home = Home::new();
    let has = |key: &str| example.get(key).is_some();
    if has("seq") {
        let day = example["time"].as_str().unwrap_or("2026-03-01");
        home.write(
            &format!("~/.local/share/interlock/ledger/{day:.10}.jsonl"),
            text,
        );
        is_quiet(&home.run(&["verify"]))?;
        is_quiet(&home.run(&["why", example["id"].as_str().unwrap_or_default()]))
    } else if has("action") || has("event") {
        let said = home.hook(Runtime::Generic, &example);
        require(said.json().get("error").is_none(), &said)
    } else if has("session") {
        let said = call_after_replacing(&home, "sessions", text, "before");
        require(said.json().get("warning").is_none(), &said)
    } else if has("waiting") {
        call_after_replacing(&home, "calls", text, "after");
        let said = home.run(&["why", &home.last_id(), "--json"]);
        require(
            said.json()["pairs_with"]["receipt"] == example["waiting"][0]["receipt"],
            &said,
        )
    } else if has("client_version") {
        home.write("~/.local/share/interlock/proofs/codex.json", text);
        let said = home.run(&["doctor", "codex", "--json"]);
        require(
            said.json()["runtimes"][0]["last_proved"]["time"].is_string(),
            &said,
        )
    } else if has("projects") {
        home.write("~/.local/share/interlock/trust.json", text);
        is_quiet(&home.run(&["trust", "--list"]))
    } else if has("alert") {
        alert(&home, &example)
    } else {
        Err("nothing checks JSON of this shape".to_owned())
    }
}

/// Makes a call, puts `text` in place of the file that it left in `folder`, and sends a second
/// event.
fn call_after_replacing(home: &Home, folder: &str, text: &str, stage: &str) -> Said {
    let event = |stage| json!({"event": stage, "id": 1, "session": "s", "action": {"type": "read", "path": "a"}});
    home.hook(Runtime::Generic, &event("before"));
    let mut files = fs::read_dir(home.data(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    fs::write(
        files
            .find(|path| path.extension().is_some_and(|it| it == "json"))
            .unwrap(),
        text,
    )
    .unwrap();
    home.hook(Runtime::Generic, &event(stage))
}

fn alert(home: &Home, example: &Value) -> Checked {
    let server = Server::start(Vec::new());
    home.write(
        DESTINATIONS,
        format!(
            "[[destination]]\nkind = 'webhook'\nurl = '{}'",
            server.url()
        ),
    );
    home.shell(DENIED);
    home.run(&["export", "--send"]);
    let keys = |alert: &Value| {
        alert
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
    };
    let real: Value = serde_json::from_slice(&server.next().body).unwrap();
    if keys(&real) == keys(example) {
        Ok(())
    } else {
        Err(format!("a real alert is {real}"))
    }
}
