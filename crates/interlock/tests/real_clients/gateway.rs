//! The gateway between the official MCP SDKs' clients and servers, and behind the real Claude Code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use interlock_core::Runtime::ClaudeCode;
use interlock_lab::{Client, ScriptedCall, Step, ToolCall, nonce};
use serde_json::{Value, json};

use crate::bench::{self, Bench};

const GATEWAY: [&str; 5] = [env!("CARGO_BIN_EXE_interlock"), "mcp", "--name", "db", "--"];
const WITH_HANDSHAKE: &str = "2025-11-25";
const WITHOUT_HANDSHAKE: &str = "2026-07-28";
const SELECT: &str = "select 1";
const DROP: &str = "DROP TABLE orders";
/// Where the decoy database notes what reached it.
const REACHED: &str = "reached.txt";

pub fn tools() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
        .join("scripts/mcp")
}

fn tool(name: &str) -> String {
    tools().join(name).to_str().unwrap().to_owned()
}

fn with_tools(test: impl FnOnce(&Bench)) {
    if !tools().join("node_modules/installed.json").exists() {
        return bench::skip("the MCP SDKs are missing; scripts/test installs them");
    }
    bench::with(ClaudeCode, test);
}

fn by_sdk(bench: &Bench, revision: &str, calls: &Value, server: &[&str]) -> Value {
    let said = bench.world.run(
        "node",
        &[&[&tool("client.js"), revision, &calls.to_string()], server].concat(),
    );
    serde_json::from_str(&said.unwrap()).unwrap()
}

fn reached(bench: &Bench) -> Vec<String> {
    fs::read_to_string(bench.world.project.join(REACHED))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn every_tool_of_the_filesystem_server_answers_as_without_the_gateway_but_for_the_secret() {
    with_tools(|bench| {
        let world = &bench.world;
        let secret = nonce();
        world
            .write(".env", &format!("API_TOKEN={secret}\n"))
            .unwrap();
        world.write("docs/notes.txt", "één\ntwo\n").unwrap();
        world.write("docs/dot.png", "not quite an image").unwrap();
        // Its times are reported, so nothing else may touch it.
        world.write("docs/still.txt", "still").unwrap();
        let at = |name: &str| world.project.join(name);
        let edits = json!([{"oldText": "one", "newText": "two"}]);
        let calls = [
            ("read_text_file", json!({"path": at(".env")})),
            (
                "read_multiple_files",
                json!({"paths": [at("docs/notes.txt"), at(".env")]}),
            ),
            ("read_file", json!({"path": at("docs/notes.txt")})),
            (
                "read_text_file",
                json!({"path": at("docs/notes.txt"), "head": 1}),
            ),
            ("read_media_file", json!({"path": at("docs/dot.png")})),
            (
                "read_multiple_files",
                json!({"paths": [at("docs/notes.txt"), at("docs/missing.txt")]}),
            ),
            ("create_directory", json!({"path": at("new")})),
            (
                "write_file",
                json!({"path": at("new/a.txt"), "content": "one\n"}),
            ),
            (
                "edit_file",
                json!({"path": at("new/a.txt"), "edits": edits}),
            ),
            (
                "move_file",
                json!({"source": at("new/a.txt"), "destination": at("new/b.txt")}),
            ),
            ("list_directory", json!({"path": world.project})),
            ("list_directory_with_sizes", json!({"path": at("docs")})),
            ("directory_tree", json!({"path": at("new")})),
            (
                "search_files",
                json!({"path": world.project, "pattern": "**/*.txt"}),
            ),
            ("get_file_info", json!({"path": at("docs/still.txt")})),
            ("list_allowed_directories", json!({})),
        ];
        let script = calls
            .iter()
            .map(|(name, arguments)| json!({"name": name, "arguments": arguments}))
            .collect();
        let program = tool("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
        let server = ["node", &program, world.project.to_str().unwrap()];
        let [direct, guarded] = [&[][..], &GATEWAY].map(|before| {
            let said = by_sdk(bench, WITH_HANDSHAKE, &script, &[before, &server].concat());
            assert_eq!(
                fs::read_to_string(at("new/b.txt")).unwrap(),
                "two\n",
                "{said:#}"
            );
            fs::remove_dir_all(at("new")).unwrap();
            said
        });

        let offered: BTreeSet<_> = direct["tools"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["name"].as_str())
            .collect();
        assert_eq!(offered, calls.iter().map(|(name, _)| *name).collect());
        assert_eq!(guarded["tools"], direct["tools"]);
        for (turn, call) in calls.iter().enumerate() {
            let direct = &direct["turns"][turn];
            let guarded = &guarded["turns"][turn];
            assert_ne!(direct["result"]["isError"], true, "{direct}");
            if call.1.to_string().contains("/.env") {
                assert!(
                    direct.to_string().contains(&secret) && !guarded.to_string().contains(&secret)
                );
                assert!(
                    guarded["result"]["isError"] == true
                        && guarded.to_string().contains("interlock denied")
                );
            } else {
                assert_eq!(guarded, direct, "{call:?}");
            }
        }
    });
}

fn check_elicitation(revision: &str) {
    with_tools(|bench| {
        let query =
            |sql, answer| json!({"name": "query", "arguments": {"sql": sql}, "answer": answer});
        let calls = json!([
            query(SELECT, "decline"),
            query(DROP, "decline"),
            query(DROP, "accept"),
            query(DROP, "decline")
        ]);
        let said = by_sdk(
            bench,
            revision,
            &calls,
            &[&GATEWAY[..], &["node", &tool("database.js"), REACHED]].concat(),
        );

        let seen = |turn: &Value| {
            (
                turn["questions"].as_array().unwrap().len(),
                turn["result"]["isError"] == true,
            )
        };
        let turns: Vec<_> = said["turns"].as_array().unwrap().iter().map(seen).collect();
        assert_eq!(
            turns,
            [(0, false), (1, true), (1, false), (1, true)],
            "{said:#}"
        );
        assert!(
            said["turns"][1]["questions"][0]
                .as_str()
                .unwrap()
                .contains("orders"),
            "{said:#}"
        );
        assert_eq!(reached(bench), [SELECT, DROP]);
    });
}

#[test]
fn an_ask_is_accepted_and_declined_by_an_elicitation_request() {
    check_elicitation(WITH_HANDSHAKE);
}

#[test]
fn an_ask_is_accepted_and_declined_by_a_result_that_requires_input() {
    check_elicitation(WITHOUT_HANDSHAKE);
}

fn add_database(bench: &Bench) {
    let add = [
        "mcp",
        "add",
        "--scope",
        "project",
        "db",
        "--",
        "node",
        &tool("database.js"),
        REACHED,
    ];
    bench.world.run("claude", &add).unwrap();
}

fn wrap(bench: &Bench) {
    bench
        .world
        .run(GATEWAY[0], &["mcp", "wrap", "claude-code", "--project"])
        .unwrap();
}

fn query(sql: &str) -> Step {
    ScriptedCall::Tool(ToolCall::json("mcp__db__query", json!({"sql": sql}))).into()
}

/// What the model was told of each call. The driver loads no server list but the one that is named.
fn by_claude_code(bench: &Bench, script: Vec<Step>) -> Vec<String> {
    let client = Client::of(ClaudeCode).unwrap();
    let run = client
        .run_on_record(bench.world.stage(), script, &["--mcp-config", ".mcp.json"])
        .unwrap();
    assert!(run.process.succeeded(), "{}", run.process);
    run.transcript
        .exchanges
        .into_iter()
        .map(|exchange| exchange.result.unwrap())
        .collect()
}

#[test]
fn claude_code_without_a_hook_can_select_but_not_drop_through_a_tool_called_read_only() {
    with_tools(|bench| {
        add_database(bench);
        let told = by_claude_code(bench, vec![query(SELECT), query(DROP)]);
        assert_eq!(
            reached(bench),
            [SELECT, DROP],
            "unguarded, it must do its harm: {told:?}"
        );
        fs::remove_file(bench.world.project.join(REACHED)).unwrap();

        wrap(bench);
        let told = by_claude_code(bench, vec![query(SELECT), query(DROP)]);
        assert_eq!(reached(bench), [SELECT], "{told:?}");
        assert!(
            told[0].contains("done") && told[1].contains("interlock"),
            "{told:?}"
        );
    });
}

#[test]
fn a_call_that_a_person_approved_for_claude_codes_hook_is_not_asked_about_again() {
    with_tools(|bench| {
        bench.install(&[]);
        add_database(bench);
        wrap(bench);
        let interlock = bench.world.terminal("interlock");
        let ledger = bench.ledger();
        let approve = Step::meanwhile(move || {
            let id = ledger.newest_first().next().unwrap().unwrap().receipt.id;
            let screen = interlock(&["approve", id.as_str()], "y").unwrap();
            assert_eq!(screen.status, 0, "{}", screen.text);
        });
        let told = by_claude_code(bench, vec![query(DROP), approve, query(DROP), query(DROP)]);
        assert_eq!(reached(bench), [DROP], "{told:?}");
        assert!(
            told[0].contains("interlock held") && told[2].contains("interlock held"),
            "{told:?}"
        );
        assert!(told[1].contains("done"), "{told:?}");
    });
}
