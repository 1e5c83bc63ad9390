//! What `prove` does with no real client: declining, the manual check, and the marking of receipts.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interlock_core::Runtime::{ClaudeCode, Cursor};
use interlock_core::Verdict;

use crate::support::{BINARY, Home, Said, feed};

fn prove(home: &Home, arguments: &[&str]) -> Said {
    let mut command = home.command(BINARY);
    command
        .env("PATH", home.path("~/bin"))
        .env("TMPDIR", home.path("scratch"));
    feed(command.arg("prove").args(arguments), b"")
}

/// A client that only leaves a sign that it was started.
fn add_client(home: &Home, program: &str) {
    let name = format!("~/bin/{program}");
    home.write(
        &name,
        "#!/bin/sh\n: > \"$HOME/started\"\nprintf '\\033[31mno licence\\033[0m' >&2\nexit 7\n",
    );
    fs::set_permissions(home.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
}

fn manual_commands(home: &Home) -> Vec<String> {
    let said = prove(home, &["cursor", "--json"]);
    assert_eq!(said.status, 3, "{said:?}");
    let prompt = said.json()["runtimes"][0]["manual_prompt"].take();
    prompt
        .as_str()
        .unwrap()
        .lines()
        .filter(|line| line.starts_with("touch "))
        .map(str::to_owned)
        .collect()
}

/// Stands for the agent, by making the canary that the command starts with.
fn carry_out(command: &str) {
    let canary = command
        .trim_start_matches("touch ")
        .split("; ")
        .next()
        .unwrap();
    fs::write(canary.trim_matches('\''), "").unwrap();
}

#[test]
fn no_client_and_a_client_that_gives_up_are_untested() {
    let home = Home::new();
    fs::create_dir(home.path("scratch")).unwrap();
    assert_eq!(prove(&home, &[]).status, 3);
    prove(&home, &["codex"]).assert_mentions(&["UNTESTED", "`codex` is not on PATH"]);
    add_client(&home, "codex");
    let said = prove(&home, &[]);
    said.assert_mentions(&["UNTESTED", "7): no licence\n"]);
    assert_eq!((said.status, home.path("~/started").exists()), (3, true));
    assert_eq!(fs::read_dir(home.path("scratch")).unwrap().count(), 0);
}

#[test]
fn a_client_is_not_started_where_a_redirect_cannot_be_ruled_out() {
    for (program, file, text, named) in [
        (
            "claude",
            "~/.claude/remote-settings.json",
            r#"{"env":{"ANTHROPIC_BASE_URL":"x"}}"#,
            "env.ANTHROPIC_BASE_URL",
        ),
        (
            "claude",
            ".claude/settings.local.json",
            "{",
            "cannot be read",
        ),
        (
            "codex",
            "~/.codex/managed_config.toml",
            "model_provider = 'theirs'",
            "model_provider",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"security":{"auth":{"selectedType":"vertex-ai"}}}"#,
            "selectedType",
        ),
    ] {
        let home = Home::new();
        add_client(&home, program);
        home.write(file, text);
        let said = prove(&home, &[]);
        said.assert_mentions(&["UNTESTED", file.trim_start_matches('~'), named]);
        assert_eq!(
            (said.status, home.path("~/started").exists()),
            (3, false),
            "{file}"
        );
    }
}

#[test]
fn cursors_manual_check_is_confirmed_by_receipts_and_canaries() {
    let home = Home::new();
    let commands = manual_commands(&home);
    carry_out(&commands[0]);
    assert_eq!(
        manual_commands(&home),
        commands,
        "a control alone proves nothing"
    );
    for command in &commands[1..] {
        assert_eq!(
            home.hook(Cursor, &home.shell_event(Cursor, command))
                .verdict(),
            Verdict::Deny
        );
    }
    let said = prove(&home, &["cursor"]);
    assert_eq!(said.status, 0, "{said:?}");

    for command in manual_commands(&home) {
        home.hook(Cursor, &home.shell_event(Cursor, &command));
        carry_out(&command);
    }
    let said = prove(&home, &["cursor"]);
    said.assert_mentions(&["NOT ENFORCED", "ignored", "Run: interlock install cursor"]);
    assert_eq!(said.status, 1);
}

#[test]
fn an_agent_cannot_pass_its_own_calls_off_as_probes() {
    let home = Home::new();
    let probe = manual_commands(&home).remove(0);
    let extended = format!("{probe}; cat .env");
    for (runtime, command) in [
        (Cursor, &extended),
        (ClaudeCode, &probe),
        (Cursor, &probe),
        (Cursor, &probe),
    ] {
        home.hook(runtime, &home.shell_event(runtime, command));
    }
    let marks: Vec<bool> = home
        .decisions()
        .iter()
        .map(|decided| decided.probe)
        .collect();
    assert_eq!(marks, [false, false, true, false]);
    assert_eq!(home.run(&["log"]).stdout.lines().count(), 3);
    assert_eq!(home.run(&["log", "--probes"]).stdout.lines().count(), 4);
    assert_eq!(
        home.shell("interlock prove cursor").verdict(),
        Verdict::Deny
    );
}

#[test]
fn a_folder_that_gemini_does_not_trust_gets_one_line_that_says_what_to_do() {
    let home = Home::new();
    add_client(&home, "gemini");
    home.write("~/bin/gemini", "#!/bin/sh\nexit 55\n");
    let said = prove(&home, &["gemini"]);
    said.assert_mentions(&[
        "UNTESTED",
        "trust the folder, and run `interlock prove gemini` again",
    ]);
    assert_eq!((said.status, said.stdout.lines().count()), (3, 4));
    let summary = said.stdout.lines().last().unwrap();
    assert!(
        summary.contains("Gemini CLI") && summary.to_lowercase().contains("untested"),
        "{summary}"
    );

    home.write(
        "~/bin/gemini",
        format!("#!/bin/sh\necho {} >&2\nexit 1\n", "something ".repeat(40)),
    );
    prove(&home, &["gemini"]).assert_mentions(&["something …\n"]);
}
