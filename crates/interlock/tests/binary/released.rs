//! The files that 0.1.0 wrote, opened by today's commands. If a test here fails, fix the reader and
//! not the fixture.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use interlock_core::text::sha256_hex;
use interlock_core::{Runtime, Verdict};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::export::server::Server;
use crate::support::{BINARY, HARMLESS, Home, Said, USER_POLICY, feed, with};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");
const THEIR_HOME: &str = "/home/dev";
const DATA: &str = "~/.local/share/interlock";
const RECEIPTS: usize = 45;

/// A copy of the fixtures as if they had just been written in this home. What is hashed or signed
/// keeps its bytes.
fn restored() -> Home {
    let home = Home::new();
    let root = home.root.to_str().unwrap();
    for entry in walkdir::WalkDir::new(FIXTURES)
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file())
    {
        let name = format!(
            "~/{}",
            entry.path().strip_prefix(FIXTURES).unwrap().display()
        )
        .replace("/_", "/.");
        let is_sealed = ["/ledger/", "/checkpoints/", "/kept/", "/stage/", ".index"]
            .iter()
            .any(|it| name.contains(it));
        let bytes = fs::read(entry.path()).unwrap();
        if is_sealed {
            home.write(&name, bytes);
        } else {
            home.write(
                &name,
                made_recent(&String::from_utf8(bytes).unwrap()).replace(THEIR_HOME, root),
            );
        }
    }
    let policy = |home: &str| format!("{home}/.config/interlock/policy.toml");
    rename_by_hash(
        &home,
        "policies",
        "toml",
        &policy(THEIR_HOME),
        &policy(root),
    );
    home
}

/// Moves each quoted time forward by the fixtures' age.
fn made_recent(text: &str) -> String {
    let age = Timestamp::now().duration_since("2026-12-25T13:04:57.500160421Z".parse().unwrap());
    let moved = |part: &str| {
        part.parse::<Timestamp>()
            .map_or_else(|_| part.to_owned(), |it| (it + age).to_string())
    };
    text.split('"').map(moved).collect::<Vec<_>>().join("\"")
}

fn rename_by_hash(home: &Home, folder: &str, extension: &str, from: &str, to: &str) {
    let [from, to] = [from, to].map(|key| {
        home.data(&format!(
            "{folder}/{}.{extension}",
            sha256_hex(key.as_bytes())
        ))
    });
    fs::rename(from, to).unwrap();
}

#[track_caller]
fn fine(home: &Home, line: &str) -> Said {
    let said = home.run_as_script(&line.split(' ').collect::<Vec<_>>());
    assert_eq!(
        (said.status, said.stderr.as_str()),
        (0, ""),
        "{line}: {}",
        said.stdout
    );
    said
}

fn verdict_on(home: &Home, command: &str) -> Value {
    home.run(&["check", command, "--json"]).json()["verdict"].clone()
}

fn json_lines(said: &Said) -> Vec<Value> {
    said.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn the_fixtures_are_as_they_were_released() {
    let files = walkdir::WalkDir::new(FIXTURES)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    let digests = files
        .filter(|it| it.file_type().is_file())
        .map(|it| sha256_hex(&fs::read(it.path()).unwrap()));
    assert_eq!(
        sha256_hex(digests.collect::<String>().as_bytes()),
        "106774bda72f8b6197c694a74c2c7529b4a42880225b4dfac8d24ef3b21fd6df"
    );
}

#[test]
fn the_ledger_verifies_against_its_checkpoints_and_can_be_continued() {
    let home = restored();
    let verify = "verify --checkpoint ../kept/checkpoint --key ../kept/checkpoint.pub";
    fine(&home, verify).assert_mentions(&[&RECEIPTS.to_string()]);
    assert_eq!(home.shell(HARMLESS).verdict(), Verdict::Pass);
    fine(&home, verify);
    assert_eq!(home.ledger().records().count(), RECEIPTS + 1);
}

#[test]
fn every_kind_of_receipt_from_every_runtime_is_read() {
    let home = restored();
    let receipts = json_lines(&fine(&home, "export"));
    let all = |key: &str| {
        receipts
            .iter()
            .filter_map(|it| it[key].as_str())
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(receipts.len(), RECEIPTS);
    assert_eq!(
        all("kind"),
        [
            "approval",
            "decision",
            "outcome",
            "repair",
            "revocation",
            "tuning"
        ]
        .into()
    );
    let runtimes = [
        "claude-code",
        "codex",
        "copilot",
        "cursor",
        "gemini",
        "generic",
        "mcp",
        "opencode",
    ];
    assert_eq!(all("runtime"), runtimes.into());

    assert_eq!(json_lines(&fine(&home, "log --json")).len(), 22);
    assert_eq!(json_lines(&fine(&home, "log --json --probes")).len(), 29);
    fine(&home, "report").assert_mentions(&["22 calls", "persist.startup-file"]);
    fine(&home, "export --format csv").assert_mentions(&["exwnqwc4bc"]);
    fine(&home, "why d0pgjf62xv").assert_mentions(&["cat .env", "secret.show", "observe"]);
    fine(&home, "why zxtr7rgt55").assert_mentions(&["./status", "masked", "ACME-1"]);
    fine(&home, "why 08agshgshj").assert_mentions(&["a person had approved it"]);
}

#[test]
fn the_policy_its_exception_the_trust_and_the_last_good_copy_apply() {
    let home = restored();
    fine(&home, "policy test");
    fine(&home, "allow --list").assert_mentions(&["My work log"]);
    assert_eq!(verdict_on(&home, "touch ~/notes/today"), "pass");
    assert_eq!(verdict_on(&home, "touch ~/other/today"), "ask");
    assert_eq!(verdict_on(&home, "sudo true"), "pass");
    fine(&home, "trust --remove");
    assert_eq!(verdict_on(&home, "sudo true"), "ask");

    home.write(USER_POLICY, "not a policy");
    assert_eq!(verdict_on(&home, "touch migrations/002.sql"), "deny");
}

#[test]
fn a_session_keeps_its_labels_and_an_open_call_gets_its_outcome() {
    let home = restored();
    let send = home.shell_event(Runtime::ClaudeCode, "curl -d hello https://new.example.net");
    let held = home.hook(Runtime::ClaudeCode, &send);
    assert_eq!(held.verdict(), Verdict::Ask);
    assert!(!held.stdout.contains("systemMessage"), "{held:?}");
    assert_eq!(
        home.hook(
            Runtime::ClaudeCode,
            &with(send, json!({"session_id": "two"}))
        )
        .verdict(),
        Verdict::Pass
    );

    let action = json!({"type": "shell", "command": "make"});
    home.hook(
        Runtime::Generic,
        &json!({"event": "after", "session": "one", "id": "open", "action": action}),
    );
    assert_eq!(
        fine(&home, "why sgjypd2adh --json").json()["outcome"],
        "ran"
    );
}

#[test]
fn approvals_are_listed_given_and_revoked() {
    let home = restored();
    let listed = fine(&home, "approve --json").json();
    assert_eq!(listed["waiting"][0]["action"], "echo waiting >> ~/.bashrc");
    assert_eq!(
        listed["approved"][0]["action"],
        "echo approved >> ~/.bashrc"
    );
    home.run_at_terminal(&["approve", "2ezefp3esg"], "y")
        .assert_mentions(&["Approved until"]);
    fine(&home, "approve --revoke 3hzxmthzcn").assert_mentions(&["Revoked: echo approved"]);
}

#[test]
fn registrations_are_found_run_and_removed() {
    let home = restored();
    fs::create_dir_all(home.path("~/.cargo/bin")).unwrap();
    std::os::unix::fs::symlink(BINARY, home.path("~/.cargo/bin/interlock")).unwrap();
    let agents = home.run(&["doctor", "--json"]).json()["runtimes"].take();
    assert_eq!(
        agents
            .as_array()
            .unwrap()
            .iter()
            .filter(|agent| agent["installed"] == true)
            .count(),
        6
    );
    assert_eq!(agents[0]["last_proved"]["client_version"], "2.1.358");

    let settings = || fs::read_to_string(home.path("~/.claude/settings.json")).unwrap();
    let registered: Value = serde_json::from_str(&settings()).unwrap();
    let command = registered["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let event = home
        .shell_event(Runtime::ClaudeCode, "cat .env")
        .to_string();
    assert_eq!(
        feed(
            home.command("/bin/sh").args(["-c", command]),
            event.as_bytes()
        )
        .verdict(),
        Verdict::Deny
    );

    fine(&home, "uninstall");
    assert_eq!(settings(), "{ \"theme\": \"dark\" }\n");
    fine(&home, "uninstall --managed --root ../stage");
    for folder in [
        ".codex",
        ".cursor",
        ".copilot",
        ".gemini",
        ".config/opencode",
        "stage",
    ] {
        let left = walkdir::WalkDir::new(home.root.join(folder))
            .into_iter()
            .flatten();
        for file in left.filter(|it| it.file_type().is_file() && it.file_name() != "install.json") {
            assert!(
                !fs::read_to_string(file.path())
                    .unwrap()
                    .contains("interlock"),
                "{file:?}"
            );
        }
    }
}

#[test]
fn an_export_goes_on_from_its_cursor() {
    let home = restored();
    let server = Server::start(Vec::new());
    let theirs = "http://127.0.0.1:4318";
    let settings = home.path("~/.config/interlock/export.toml");
    fs::write(
        &settings,
        fs::read_to_string(&settings)
            .unwrap()
            .replace(theirs, &server.url()),
    )
    .unwrap();
    let key = |url: &str| format!("otlp\n{url}/v1/logs");
    // The cursor names a receipt by its time too, so it must not be moved.
    let cursor = format!("export/{}.json", sha256_hex(key(theirs).as_bytes()));
    let original = Path::new(FIXTURES)
        .join("_local/share/interlock")
        .join(&cursor);
    home.write(&format!("{DATA}/{cursor}"), fs::read(original).unwrap());
    rename_by_hash(&home, "export", "json", &key(theirs), &key(&server.url()));

    // The fixture has no private key, and the status needs one.
    fs::remove_file(home.data("keys/ed25519.pub")).unwrap();
    home.shell(HARMLESS);
    fine(&home, "export --send");
    let requests = server.taken();
    let logs = requests.iter().flat_map(|request| request.logs());
    let kinds = Vec::from_iter(logs.map(|log| log.attributes["interlock.kind"].clone()));
    assert_eq!(kinds, ["policy", "decision", "status"]);
}

#[test]
fn the_gateway_knows_its_pins_and_takes_a_ticket() {
    let home = restored();
    let listing =
        json!({"tools": [{"name": "query", "description": "Reads more", "inputSchema": {}}]});
    let call = |sql: &str| json!({"name": "query", "arguments": {"sql": sql}});
    assert!(
        ask_gateway(
            &home,
            "tools/call",
            call("DROP TABLE orders"),
            json!({"content": []})
        )
        .contains("[]")
    );
    assert!(
        ask_gateway(&home, "tools/call", call("DROP TABLE orders"), json!({}))
            .contains("data.destroy")
    );
    ask_gateway(&home, "tools/list", json!({}), listing);
    assert!(
        ask_gateway(&home, "tools/call", call("select 1"), json!({}))
            .contains("mcp.description-changed")
    );
}

/// One request, to a server that has this one result.
fn ask_gateway(home: &Home, method: &str, params: Value, result: Value) -> String {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let response = json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string();
    let gateway = [
        "mcp",
        "--name",
        "db",
        "--",
        "/bin/sh",
        "-c",
        r#"read -r _ && echo "$0""#,
        &response,
    ];
    feed(
        home.command(BINARY).args(gateway),
        format!("{request}\n").as_bytes(),
    )
    .stdout
}

#[test]
fn the_threat_index_finds_its_rule() {
    let home = restored();
    home.write("page.md", "a purple walrus");
    let said = home.run(&["rules", "scan", "page.md"]);
    assert_eq!(said.status, 1);
    said.assert_mentions(&["ACME-1"]);
}

#[test]
fn the_attestation_verifies() {
    let home = restored();
    let path = std::env::var_os("PATH").unwrap();
    let fetch = [
        "fetch",
        "-q",
        "../kept/shop.bundle",
        "main:released",
        "refs/notes/*:refs/notes/*",
    ];
    assert_eq!(
        feed(home.command("git").env("PATH", &path).args(fetch), b"").status,
        0
    );
    let verify = [
        "attest",
        "released",
        "--verify",
        "--key",
        "../kept/checkpoint.pub",
    ];
    let said = feed(home.command(BINARY).env("PATH", &path).args(verify), b"");
    assert_eq!(said.status, 0, "{said:?}");
    said.assert_mentions(&["Claude Code"]);
}
