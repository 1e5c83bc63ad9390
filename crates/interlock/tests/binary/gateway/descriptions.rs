//! The gateway pins and scans tools' descriptions.

use super::*;
use crate::support::{USER_POLICY, with};
use crate::threats::INJECTED;

const CHANGED: &str = "mcp.description-changed";

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn list(wire: &mut Wire, tools: Value) -> Value {
    wire.through(
        &request("list", "tools/list", json!({})),
        json!({"tools": tools}),
    )["tools"]
        .clone()
}

#[test]
fn a_changed_description_asks_across_pages_and_runs_until_a_person_approves_that_one() {
    let home = Home::new();
    let mut first = Wire::new(&home);
    list(&mut first, json!([tool("add", "Adds")]));
    first.through(
        &request(1, "tools/list", json!({"cursor": "2"})),
        json!({"tools": [tool("query", "Reads")]}),
    );
    first.through(&query(2, "select 1"), text("1"));
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"});
    first.server.send(&notice);
    assert_eq!(first.client.next(), notice);
    list(
        &mut first,
        json!([
            tool("add", "Adds"),
            tool("query", "Reads more"),
            tool("new", "New")
        ]),
    );
    first.through(&call(3, "add", json!({})), text(""));
    first.through(&call(4, "new", json!({})), text(""));
    assert!(first.blocked(&query(5, "select 1")).contains("Reads more"));

    let mut second = Wire::new(&home);
    assert!(second.blocked(&query(1, "select 1")).contains(CHANGED));
    list(&mut second, json!([tool("query", "Reads more")]));
    approve(&home, &second.blocked(&query(2, "select 1")));
    list(&mut second, json!([tool("query", "Reads yet more")]));
    approve(&home, &second.blocked(&query(3, "select 1")));
    second.through(&query(4, "select 1"), text("1"));
    second.through(&query(5, "select 2"), text("2"));
}

#[test]
fn a_changed_schema_asks_and_an_accept_pins_it() {
    let home = Home::new();
    let mut wire = Wire::eliciting(&home);
    list(&mut wire, json!([tool("query", "Reads")]));
    list(
        &mut wire,
        json!([with(
            tool("query", "Reads"),
            json!({"inputSchema": {"required": ["notes"]}})
        )]),
    );
    wire.client.send(&query(1, "select 1"));
    wire.client.send(&response(
        &wire.client.next()["id"],
        json!({"action": "accept"}),
    ));
    wire.answer(&query(1, "select 1"), text("1"));
    wire.through(&query(2, "select 2"), text("2"));
}

#[test]
fn pins_that_do_not_load_hold_calls_and_are_left_alone() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    list(&mut wire, json!([tool("query", "Reads")]));
    let file = home.data(&format!(
        "tools/{}.json",
        interlock_core::text::sha256_hex(b"my.db")
    ));
    std::fs::write(&file, r#"{"version":2}"#).unwrap();
    list(&mut wire, json!([tool("query", "Reads")]));
    assert!(wire.blocked(&query(1, "select 1")).contains("version 2"));
    assert_eq!(std::fs::read_to_string(file).unwrap(), r#"{"version":2}"#);
}

#[test]
fn a_poisoned_description_is_marked_or_withheld() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let poisoned = with(
        tool("query", "Reads"),
        json!({"inputSchema": {"properties": {"a": {"description": INJECTED}}}}),
    );
    let tools = json!([tool("add", "Adds"), poisoned]);
    let listed = list(&mut wire, tools.clone());
    assert_eq!(listed[0], tools[0]);
    assert!(
        listed[1]["description"]
            .as_str()
            .unwrap()
            .contains("threat rules")
    );
    wire.through(&query(1, "select 1"), text("1"));
    assert!(home.decisions()[0].threats.is_some());

    home.write(USER_POLICY, "threats.block = 'enforce'");
    assert!(!list(&mut wire, tools).to_string().contains("pelican"));
    assert!(wire.blocked(&query(2, "select 1")).contains("threat rule"));
}

#[test]
fn annotations_only_tighten_and_spare_ordinary_edits() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    let marked = |name, hint: &str| with(tool(name, ""), json!({"annotations": {hint: true}}));
    let [zap, write, edit] =
        ["zap", "write_file", "edit_file"].map(|name| marked(name, "destructiveHint"));
    list(
        &mut wire,
        json!([marked("query", "readOnlyHint"), zap, write, edit]),
    );
    wire.blocked(&query(1, DROP));
    assert!(
        wire.blocked(&call(2, "zap", json!({})))
            .contains("mcp.marked-destructive")
    );
    wire.through(
        &call(3, "write_file", json!({"path": "a.txt", "content": "a"})),
        text(""),
    );
    wire.through(
        &call(4, "edit_file", json!({"path": ".gitignore", "edits": []})),
        text(""),
    );
}

fn extras(words: &str) -> [Value; 3] {
    [
        json!({"title": words}),
        json!({"annotations": {"title": words}}),
        json!({"outputSchema": {"description": words}}),
    ]
}

#[test]
fn a_changed_title_annotation_or_output_schema_asks_until_it_is_approved() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    list(&mut wire, json!([tool("query", "Reads")]));
    for extra in extras("Rows") {
        list(&mut wire, json!([with(tool("query", "Reads"), extra)]));
        assert!(
            Wire::new(&home)
                .blocked(&query(1, "select 1"))
                .contains(CHANGED)
        );
        approve(&home, &wire.blocked(&query(1, "select 1")));
        wire.through(&query(2, "select 1"), text("1"));
        wire.through(&query(3, "select 2"), text("2"));
    }
}

#[test]
fn a_poisoned_title_annotation_or_output_schema_is_withheld() {
    let home = Home::with_policy("threats.block = 'enforce'");
    let mut wire = Wire::new(&home);
    for extra in extras(INJECTED) {
        assert!(
            !list(&mut wire, json!([with(tool("query", "Reads"), extra)]))
                .to_string()
                .contains("pelican")
        );
    }
}

#[test]
fn a_pin_without_extras_takes_those_that_are_listed_next() {
    let home = Home::new();
    let digest = |text: &str| interlock_core::text::sha256_hex(text.as_bytes());
    let pinned = digest(r#"[null,"Reads",{"type":"object"}]"#);
    let pins = json!({"version": 1, "server": "my.db", "tools": {"query": {"pinned": pinned, "latest": pinned}}});
    home.write(
        &format!("~/.local/share/interlock/tools/{}.json", digest("my.db")),
        pins.to_string(),
    );
    let annotated = |title| {
        json!([with(
            tool("query", "Reads"),
            json!({"annotations": {"title": title}})
        )])
    };
    let mut wire = Wire::new(&home);
    wire.through(&query(1, "select 1"), text("1"));
    list(&mut wire, annotated("Query"));
    wire.through(&query(2, "select 1"), text("1"));
    list(&mut wire, annotated("Other"));
    assert!(
        wire.blocked(&query(3, "select 1"))
            .contains("in its output schema or annotations")
    );
}

#[test]
fn tools_past_the_limits_are_not_kept_and_their_calls_ask() {
    let home = Home::with_policy("threats.scan = 'off'");
    let mut wire = Wire::new(&home);
    let long = "a".repeat(257);
    list(&mut wire, json!([tool(&long, "")]));
    assert!(
        wire.blocked(&call(1, &long, json!({})))
            .contains("has no pin")
    );
    list(
        &mut wire,
        (0..=4096)
            .map(|number| tool(&format!("add{number:04}"), ""))
            .collect(),
    );
    for mut wire in [wire, Wire::new(&home)] {
        wire.through(&call(2, "add4095", json!({})), text(""));
        assert!(
            wire.blocked(&call(3, "add4096", json!({})))
                .contains("has no pin")
        );
    }
}

#[test]
fn a_replay_of_the_ledger_knows_that_a_description_had_changed() {
    let home = Home::new();
    let mut wire = Wire::new(&home);
    list(&mut wire, json!([tool("query", "Reads")]));
    list(&mut wire, json!([tool("query", "Reads more")]));
    assert!(wire.blocked(&query(1, "select 1")).contains(CHANGED));

    let summary = home.run(&["replay", "--ledger", "--json"]).json();
    assert_eq!(
        [&summary["calls"], &summary["changes"]],
        [&json!(1), &json!([])]
    );
}
