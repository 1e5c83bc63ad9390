//! `doctor` on real files. The ways in which each agent's settings stop a hook are in the runtimes'
//! contract tests.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use interlock_core::Runtime;
use serde_json::{Value, json};

use crate::support::{
    BINARY, HARMLESS, Home, PROJECT_POLICY, SECRET, Said, USER_POLICY, feed, make_fifo,
};

const SETTINGS: &str = "~/.claude/settings.json";

fn installed() -> Home {
    let home = Home::new();
    assert_eq!(home.run(&["install", "claude-code"]).status, 0);
    home
}

fn agent(said: &Said) -> Value {
    said.json()["runtimes"][0].clone()
}

#[track_caller]
fn assert_finding(home: &Home, parts: &[&str]) {
    let said = home.run(&["doctor", "claude-code"]);
    assert_eq!(said.status, 1, "{said:#?}");
    said.assert_mentions(parts);
}

/// A program that leaves a canary if it is ever started.
fn plant(home: &Home, name: &str) {
    home.write(
        name,
        format!("#!/bin/sh\n: > '{}'\n", home.path("canary").display()),
    );
    fs::set_permissions(home.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_agent_goes_from_absent_to_enforcing_and_then_fires() {
    let home = Home::new();
    let standing = || {
        let said = home.run(&["doctor", "codex", "--json"]);
        (
            said.status,
            agent(&said)["standing"].as_str().unwrap().to_owned(),
        )
    };
    assert_eq!(standing(), (1, "not-found".into()));
    home.write("~/.codex/config.toml", "");
    assert_eq!(standing(), (1, "not-installed".into()));
    assert!(!home.data("").exists(), "doctor wrote something");
    home.run(&["install", "codex"]);
    assert_eq!(standing(), (1, "not-enforcing".into()));
    home.run(&["doctor"]).assert_mentions(&[
        "~/.codex/config.toml: hooks.state.",
        "interlock install codex --trust",
    ]);
    home.run(&["install", "codex", "--trust"]);
    assert_eq!(standing(), (0, "enforcing".into()));

    home.shell(HARMLESS);
    home.run(&["doctor", "codex"]).assert_mentions(&[
        "not yet\n",
        "never; run: interlock prove codex",
        "write_stdin",
    ]);
    home.hook(Runtime::Codex, &home.shell_event(Runtime::Codex, HARMLESS));
    let fired = home
        .ledger()
        .newest_first()
        .next()
        .unwrap()
        .unwrap()
        .receipt
        .time;
    home.shell(HARMLESS);
    assert_eq!(
        agent(&home.run(&["doctor", "codex", "--json"]))["last_fired"],
        json!(fired)
    );
}

#[test]
fn observe_mode_is_not_enforcing_even_in_a_policy_that_this_shell_does_not_read() {
    let home = installed();
    home.write(USER_POLICY, "mode = \"observe\"\n");
    assert_finding(
        &home,
        &["NOT ENFORCING", "~/.config/interlock/policy.toml: mode"],
    );
    let elsewhere = feed(
        home.command(BINARY)
            .arg("doctor")
            .env("XDG_CONFIG_HOME", home.path("~/other")),
        b"",
    );
    elsewhere.assert_mentions(&["NOT ENFORCING", "not the folders that this shell uses"]);
}

#[test]
fn a_binary_that_is_gone_or_foreign_is_named_and_never_started() {
    let home = installed();
    let settings = fs::read_to_string(home.path(SETTINGS)).unwrap();
    home.write(
        SETTINGS,
        settings.replace(BINARY, home.path("bin/interlock").to_str().unwrap()),
    );
    assert_eq!(
        home.run(&["doctor", "claude-code"]).status,
        0,
        "the link that install made still leads to a binary"
    );
    fs::remove_file(home.data("bin/interlock")).unwrap();
    assert_finding(
        &home,
        &[
            "NOT ENFORCING",
            "~/shop/bin/interlock is missing",
            "interlock install claude-code",
        ],
    );
    plant(&home, "bin/interlock");
    assert_finding(&home, &["IN DOUBT", "is not this interlock"]);
    let by_name =
        json!([{"hooks": [{"type": "command", "command": "interlock hook claude-code"}]}]);
    home.write(
        SETTINGS,
        json!({"hooks": {"PreToolUse": by_name}}).to_string(),
    );
    assert_finding(&home, &["IN DOUBT", "absolute path"]);
    assert!(!home.path("canary").exists());
}

#[test]
fn a_client_that_changed_since_its_proof_is_told_without_starting_it() {
    let home = installed();
    plant(&home, "node_modules/claude-code/cli.js");
    fs::create_dir(home.path("node_modules/.bin")).unwrap();
    symlink(
        "../claude-code/cli.js",
        home.path("node_modules/.bin/claude"),
    )
    .unwrap();
    let mut proof = json!({"version": 1, "time": "2020-01-01T00:00:00Z", "client_version": "2.1.0", "verdict": "enforced", "project": home.project});
    fs::create_dir(home.data("proofs")).unwrap();
    fs::write(home.data("proofs/claude-code.json"), proof.to_string()).unwrap();
    let doctor = || {
        feed(
            home.command(BINARY)
                .arg("doctor")
                .env("PATH", home.path("node_modules/.bin")),
            b"",
        )
    };

    // With no version to be read, the file's age tells.
    doctor().assert_mentions(&["version unknown", "the client has changed since"]);
    for (version, has_changed) in [("2.1.0", false), ("2.2.0", true)] {
        home.write(
            "node_modules/claude-code/package.json",
            json!({"version": version, "bin": {"claude": "cli.js"}}).to_string(),
        );
        let said = doctor();
        said.assert_mentions(&[version, "days ago, on version 2.1.0"]);
        assert_eq!(
            said.stdout.contains("the client has changed since"),
            has_changed
        );
    }
    assert!(!home.path("canary").exists());

    proof["verdict"] = json!("not-enforced");
    fs::write(home.data("proofs/claude-code.json"), proof.to_string()).unwrap();
    assert_finding(&home, &["IN DOUBT", "last proof in this project failed"]);
}

#[test]
fn a_broken_policy_and_a_damaged_or_unwritable_ledger_are_findings() {
    let home = installed();
    home.write(USER_POLICY, "\nmode = 3\n");
    assert_finding(
        &home,
        &["policy.toml: line 2", "every call waits for a person"],
    );
    home.write(USER_POLICY, "");

    fs::remove_dir_all(home.data("ledger")).unwrap();
    fs::write(home.data("ledger"), "").unwrap();
    assert_finding(&home, &["Receipts cannot be written"]);
    fs::remove_file(home.data("ledger")).unwrap();

    home.shell(HARMLESS);
    home.run(&["doctor"])
        .assert_mentions(&["1 receipt, intact"]);
    let mut files = home
        .ledger()
        .dir()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let segment = files.find(|file| file.extension().is_some()).unwrap();
    fs::write(
        &segment,
        fs::read_to_string(&segment)
            .unwrap()
            .replace("hello", "jello"),
    )
    .unwrap();
    assert_finding(&home, &[".jsonl: line 1", "does not match its hash"]);
}

#[test]
fn nothing_from_a_setting_is_quoted_and_a_fifo_is_not_waited_for() {
    let home = Home::new();
    home.run(&["install", "claude-code", "codex", "gemini", "cursor"]);
    let settings = fs::read_to_string(home.path(SETTINGS)).unwrap();
    home.write(
        SETTINGS,
        settings.replacen('{', &format!("{{\"env\": \"{SECRET}\","), 1),
    );
    home.write("~/.codex/config.toml", format!("token = {SECRET}\n"));
    home.write("~/.gemini/settings.json", format!("{{\"key\": {SECRET}}}"));
    home.write(
        "~/.zshrc",
        format!("alias claude='KEY={SECRET} claude --bare {SECRET}'\n"),
    );
    home.write(PROJECT_POLICY, format!("mode = \"{SECRET}\"\n"));
    make_fifo(&home.path(".cursor/hooks.json"));
    for arguments in [&["doctor"][..], &["doctor", "--json"]] {
        let said = home.run(arguments);
        said.assert_mentions(&[
            "`env` must be",
            "not valid TOML",
            "not valid JSON",
            "--bare",
            "skipped",
            "not a regular file",
        ]);
        assert!(!format!("{said:?}").contains(SECRET), "{said:#?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_that_runs_in_the_project_without_hooks_is_found() {
    use std::io::{Read, Write};
    use std::os::unix::process::CommandExt;

    let home = installed();
    home.write("wait", "echo; read line\n");
    let mut session = home
        .command("/bin/sh")
        .arg0("claude")
        .args(["wait", "--bare"])
        .spawn()
        .unwrap();
    session
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0])
        .unwrap();
    assert_finding(&home, &[&format!("process {}: --bare", session.id())]);
    session.stdin.take().unwrap().write_all(b"\n").unwrap();
    session.wait().unwrap();
    assert_eq!(home.run(&["doctor", "claude-code"]).status, 0);
}
