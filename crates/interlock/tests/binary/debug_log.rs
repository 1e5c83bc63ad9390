//! `INTERLOCK_DEBUG`.

use std::fs;

use interlock_core::{Runtime, Verdict};

use crate::support::{BINARY, Home, SECRET, Said, feed};

fn hook(home: &Home, value: &str, command: &str) -> Said {
    let event = home.shell_event(Runtime::ClaudeCode, command).to_string();
    feed(
        home.command(BINARY)
            .env("INTERLOCK_DEBUG", value)
            .args(["hook", "claude-code"]),
        event.as_bytes(),
    )
}

#[test]
fn the_hook_logs_its_steps_to_the_data_folder_and_answers_as_usual() {
    let home = Home::new();
    assert_eq!(hook(&home, "0", "ls").verdict(), Verdict::Pass);
    assert!(!home.data("debug.log").exists());

    let passed = hook(&home, "1", "ls");
    assert_eq!(
        (
            passed.status,
            passed.stdout.as_str(),
            passed.stderr.as_str()
        ),
        (0, "", "")
    );
    assert_eq!(hook(&home, "1", "cat .env").verdict(), Verdict::Deny);
    let log = fs::read_to_string(home.data("debug.log")).unwrap();
    for part in [
        "effect: run ls",
        "the answer is pass",
        "before Bash",
        "rule: secret.show says deny",
        "secret is true",
        &home.last_id(),
    ] {
        assert!(log.contains(part), "{part} is not in\n{log}");
    }
}

#[test]
fn the_log_holds_no_secret_and_no_control_character() {
    let home = Home::new();
    hook(&home, "1", &format!("touch {SECRET} $'\\e[2Jmade'"));
    let log = fs::read_to_string(home.data("debug.log")).unwrap();
    assert!(
        log.contains("effect: write") && log.contains("made"),
        "{log}"
    );
    assert!(!log.contains(SECRET) && !log.contains('\x1b'), "{log}");
}

#[test]
fn a_command_logs_to_standard_error() {
    let home = Home::new();
    let said = feed(
        home.command(BINARY)
            .env("INTERLOCK_DEBUG", "1")
            .args(["check", "--json", "ls"]),
        b"",
    );
    assert_eq!(said.json()["verdict"], "pass");
    assert!(said.stderr.contains("effect: run ls"), "{said:?}");
}
