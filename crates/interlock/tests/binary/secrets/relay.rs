//! The relay, started as Claude Code starts it: by the text that the hook leaves for the session's
//! scripts.

use std::io::{BufRead, BufReader, Read, Write};

use interlock_core::{Entry, Handling, Reported};

use super::*;
use crate::support::{BINARY, SECRET, USER_POLICY, feed};
use crate::workspace;

const SCRIPT_FILE: &str = "~/.claude/session-env/one/sessionstart-hook-0.sh";

/// The shell, with a script as the client puts it together. Two registrations leave two copies of
/// the text.
fn shell(home: &Home, shell: &str, command: &str) -> Command {
    home.write(SCRIPT_FILE, "");
    let start =
        json!({"session_id": "one", "cwd": home.project, "hook_event_name": "SessionStart"});
    let mut hook = home.command(BINARY);
    hook.args(["hook", "claude-code"])
        .env("CLAUDE_ENV_FILE", home.path(SCRIPT_FILE))
        .env("CLAUDE_PROJECT_DIR", &home.project);
    assert_eq!(feed(&mut hook, start.to_string().as_bytes()).stdout, "");
    let text = std::fs::read_to_string(home.path(SCRIPT_FILE)).unwrap();
    let mut shell = home.command(shell);
    shell
        .env("PATH", "/usr/bin:/bin")
        .args(["-c", &format!("true && {text}{text}: && {command}")]);
    shell
}

fn run(home: &Home, command: &str) -> Said {
    feed(&mut shell(home, "/bin/bash", command), b"typed\n")
}

fn reports(home: &Home) -> Vec<Reported> {
    let reported = |entry| {
        if let Entry::Outcome(reported) = entry {
            Some(*reported)
        } else {
            None
        }
    };
    home.ledger()
        .records()
        .filter_map(|record| reported(record.unwrap().receipt.entry))
        .collect()
}

#[test]
fn both_streams_are_masked_and_the_status_the_input_and_other_bytes_are_kept() {
    let home = Home::new();
    let mut shells = vec!["/bin/bash"];
    shells.extend(
        ["/bin/zsh"]
            .into_iter()
            .filter(|zsh| std::path::Path::new(zsh).exists()),
    );
    for program in shells {
        let command =
            "cat; cut -d= -f2 .env; cut -d= -f2 .env >&2; env | grep -c INTERLOCK; exit 7";
        let said = feed(&mut shell(&home, program, command), b"typed\n");
        assert!(
            said.stdout
                .starts_with(&format!("typed\n{MASKED}\n0\n\ninterlock masked")),
            "{program}: {said:?}"
        );
        assert_eq!((said.status, said.stderr), (7, format!("{MASKED}\n")));
    }
    assert_eq!(
        shell(&home, "/bin/bash", r"printf 'a\377\0b'")
            .output()
            .unwrap()
            .stdout,
        b"a\xff\0b"
    );
    assert_eq!(run(&home, "kill -9 $$").status, 137);
}

#[test]
fn a_credential_that_is_printed_in_pieces_is_masked() {
    let home = Home::new();
    let body = KEY.repeat(2);
    let slowly = format!(
        "printf 'a ghp_'; sleep 0.3; echo {KEY}abcd; echo '-----BEGIN PRIVATE KEY-----'; sleep 0.3; echo {body}; echo -----END"
    );
    let said = run(&home, &slowly);
    assert!(
        !said.stdout.contains(KEY) && said.stdout.contains("a [interlock masked a token]"),
        "{said:?}"
    );

    let (first, rest) = SECRET.split_at(6);
    let across_the_end = format!(
        "{{ printf {first}; touch half; sleep 0.5; echo {rest}; }} & until test -e half; do :; done"
    );
    assert!(run(&home, &across_the_end).stdout.contains(MASKED));
}

#[test]
fn an_unfinished_line_shows_while_the_command_waits() {
    let mut prompt = [0; 9];
    let home = Home::new();
    let mut child = shell(&home, "/bin/bash", "printf Password:; read")
        .spawn()
        .unwrap();
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut prompt)
        .unwrap();
    assert_eq!(&prompt, b"Password:");
    child.wait().unwrap();
}

#[test]
fn the_hook_records_a_failures_secret_with_its_call_and_a_background_jobs_by_itself() {
    let home = Home::new();
    let call = home.shell_event(ClaudeCode, HARMLESS);
    home.hook(ClaudeCode, &call);
    let job = format!("{{ read < go; echo ghp_{KEY}abcd; }} & cut -d= -f2 .env; false");
    crate::support::make_fifo(&home.path("go"));
    let mut child = shell(&home, "/bin/bash", &job).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert_eq!(
        child.wait().unwrap().code(),
        Some(1),
        "the relay does not wait for the job"
    );
    let output: Vec<String> = lines.by_ref().take(3).collect();
    let said = home.hook(
        ClaudeCode,
        &with(
            after(&call, "PostToolUseFailure"),
            json!({"error": output.join("\n")}),
        ),
    );
    assert_eq!(said.stdout, "");

    std::fs::File::options()
        .write(true)
        .open(home.path("go"))
        .unwrap()
        .write_all(b"\n")
        .unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), ["[interlock masked a token]"]);
    home.hook(
        ClaudeCode,
        &json!({"session_id": "one", "cwd": home.project, "hook_event_name": "SessionEnd"}),
    );
    let found = |reported: Reported| {
        let exposure = reported.secrets.unwrap();
        (
            reported.background,
            exposure.handling,
            exposure
                .which()
                .unwrap()
                .split(" (")
                .next()
                .unwrap()
                .to_owned(),
        )
    };
    assert_eq!(
        reports(&home).into_iter().map(found).collect::<Vec<_>>(),
        [
            (false, Handling::Masked, "API_TOKEN in .env".to_owned()),
            (true, Handling::Masked, "a token of GitHub".to_owned())
        ]
    );
    home.run(&["log"])
        .assert_mentions(&["a background job or a long command  [in its output: a token, masked]"]);
}

#[test]
fn a_relay_that_can_store_nothing_still_masks_and_is_recorded() {
    let home = Home::new();
    let call = home.shell_event(ClaudeCode, HARMLESS);
    home.hook(ClaudeCode, &call);
    home.write("~/.local/share/interlock/relayed", "");
    let said = run(&home, "cut -d= -f2 .env; false");
    assert!(said.stdout.starts_with(MASKED));
    home.hook(
        ClaudeCode,
        &with(
            after(&call, "PostToolUseFailure"),
            json!({"error": said.stdout}),
        ),
    );
    assert_eq!(
        reports(&home)[0].secrets.as_ref().unwrap().handling,
        Handling::Masked
    );
}

#[test]
fn only_the_persons_policy_switches_it_off() {
    let home = Home::new();
    let mut with_variable = shell(&home, "/bin/bash", "cut -d= -f2 .env");
    assert!(
        feed(with_variable.env("INTERLOCK_RELAYED", "1"), b"")
            .stdout
            .starts_with(MASKED)
    );
    for policy in ["output.secrets = 'off'", "mode = 'observe'"] {
        home.write(USER_POLICY, policy);
        assert_eq!(run(&home, "cut -d= -f2 .env").stdout.trim(), SECRET);
    }
}

#[test]
fn the_secrets_of_the_workspaces_other_folders_are_masked() {
    let settings = r#"{"permissions": {"additionalDirectories": ["../billing"]}}"#;
    for (file, text) in [
        (USER_POLICY, workspace::FOLDERS),
        ("~/.claude/settings.json", settings),
    ] {
        let home = workspace::with_sibling();
        home.write(file, text);
        let said = run(&home, "cut -d= -f2 ~/billing/.env; exit 1");
        said.assert_mentions(&["interlock masked"]);
        assert!(
            !said.stdout.contains(workspace::SIBLINGS_SECRET),
            "{said:?}"
        );
    }
}
