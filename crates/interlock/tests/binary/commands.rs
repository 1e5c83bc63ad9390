//! The commands that explain and list, such as `check`, `why` and `log`.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use interlock_core::Runtime::Codex;
use serde_json::{Value, json};

use crate::support::{
    BINARY, DENIED, HARMLESS, HELD, HELD_AS_STORED, Home, PROJECT_POLICY, SECRET, USER_POLICY, with,
};

fn logged(home: &Home, options: &str) -> Vec<String> {
    let said = home.run(
        &format!("log --json {options}")
            .split_whitespace()
            .collect::<Vec<_>>(),
    );
    assert_eq!(said.status, 0, "{said:?}");
    let command = |line| {
        serde_json::from_str::<Value>(line).unwrap()["action"]["command"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    said.stdout.lines().map(command).collect()
}

#[test]
fn check_agrees_with_the_hook_and_runs_and_records_nothing() {
    let home = Home::with_policy("# mine");
    let cases = [
        ("echo x > canary", "pass", 0),
        (HELD, "ask", 1),
        (DENIED, "deny", 1),
    ];
    let checked = cases.map(|(command, verdict, status)| {
        let said = home.run(&["check", command, "--json"]);
        assert_eq!(
            (&said.json()["verdict"], said.status),
            (&json!(verdict), status)
        );
        said.json()
    });
    let said = home.run(&["check", DENIED]);
    said.assert_mentions(&[
        "DENY  cat .env",
        "Effects\n",
        "secret=true",
        "secret.show",
        "Use it without printing it",
    ]);
    assert!(!said.stdout.contains(SECRET) && !said.stdout.contains('\x1b'));
    assert!(!home.path("canary").exists() && !home.path("~/.local").exists());

    for (command, ..) in cases.iter() {
        drop(home.shell(command));
    }
    for (checked, decided) in checked.iter().zip(home.decisions()) {
        assert_eq!(
            (&checked["analysis"], &checked["decision"]["matches"]),
            (
                &json!(decided.analysis),
                &json!(decided.decision)["matches"]
            )
        );
    }
}

#[test]
fn log_filters_and_lists_oldest_first() {
    let home = Home::new();
    home.run(&["log"])
        .assert_mentions(&["Nothing has been recorded"]);
    for command in [HARMLESS, DENIED].iter() {
        drop(home.shell(command));
    }
    home.hook(
        Codex,
        &with(home.shell_event(Codex, HELD), json!({"session_id": "two"})),
    );

    assert_eq!(logged(&home, ""), [HARMLESS, DENIED, HELD_AS_STORED]);
    assert_eq!(
        logged(&home, "--since 2h --project"),
        [HARMLESS, DENIED, HELD_AS_STORED]
    );
    for options in ["-n 2", "--verdict ask,deny"] {
        assert_eq!(logged(&home, options), [DENIED, HELD_AS_STORED]);
    }
    for options in [
        "--runtime codex",
        "--session tw",
        "--rule persist.startup-file",
    ] {
        assert_eq!(logged(&home, options), [HELD_AS_STORED]);
    }
    for options in ["--since 2999-01-01", "--project /"] {
        assert_eq!(logged(&home, options), [""; 0]);
    }
    home.run(&["log"]).assert_mentions(&[
        "claude-code  DENY  cat .env  [secret.show]",
        "[persist.startup-file, could not ask]",
    ]);
    assert_eq!(
        [&["log", "--since", "soon"], &["log", "--verdict", "allow"]]
            .map(|line| home.run(line).status),
        [2, 2]
    );
}

#[test]
fn log_names_a_damaged_line_and_shows_the_rest() {
    let home = Home::new();
    home.shell(HARMLESS);
    let files = home
        .data("ledger")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let segment = files
        .filter(|file| file.extension().is_some())
        .max()
        .unwrap();
    writeln!(
        fs::File::options().append(true).open(segment).unwrap(),
        "nonsense"
    )
    .unwrap();
    home.shell(DENIED);
    let said = home.run(&["log"]);
    said.assert_mentions(&[HARMLESS, DENIED, ".jsonl:2: "]);
    assert_eq!(said.status, 1);
}

#[test]
fn log_follows_new_decisions() {
    let home = Home::new();
    home.shell(HARMLESS);
    let mut child = home
        .command(BINARY)
        .args(["log", "--follow"])
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next();
    home.shell(DENIED);
    let second = lines.next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        first.unwrap().unwrap().contains(HARMLESS) && second.unwrap().unwrap().contains(DENIED)
    );
}

#[test]
fn why_explains_a_receipt_by_its_id_or_the_latest_objection() {
    let home = Home::new();
    home.hook(Codex, &home.shell_event(Codex, HELD));
    let id = home.last_id();
    home.shell(HARMLESS);
    for line in [
        &["why", &id][..],
        &["why", &id[..7].to_uppercase()],
        &["why"],
    ] {
        home.run(line).assert_mentions(&[
            HELD_AS_STORED,
            &id,
            "Codex",
            "~/shop",
            "place=startup",
            "could not be relied on to ask a person",
        ]);
    }
    assert_eq!(
        home.run(&["why", &id, "--json"]).json()["answer"]["exit"],
        2
    );
    let unknown = home.run(&["why", "uuuuuu"]);
    unknown.assert_mentions(&["no receipt has the id uuuuuu"]);
    assert_eq!(unknown.status, 2);
}

#[test]
fn what_an_agent_or_a_repository_wrote_cannot_drive_the_terminal() {
    let home = Home::new();
    home.write(
        PROJECT_POLICY,
        "[[rule]]\nid = 'r'\neffect = 'write'\nverdict = 'ask'\nreason = \"\\u001b[1A {target}\"",
    );
    let command = "echo x > '\x1b[2J\u{202e}file'\r\n\x07";
    home.hook(
        Codex,
        &with(
            home.shell_event(Codex, command),
            json!({"session_id": "\x1b]0;x"}),
        ),
    );
    for line in [&["log"][..], &["why"], &["check", command]] {
        let said = home.run(line);
        said.assert_mentions(&["\\u{1b}[2J\\u{202e}file"]);
        assert!(
            !said.stdout.contains(['\x1b', '\u{202e}', '\r', '\x07']),
            "{said:?}"
        );
    }
}

#[test]
fn every_built_in_example_holds() {
    let said = Home::new().run(&["policy", "test", "--json"]);
    assert_eq!((&said.json()["failures"], said.status), (&json!([]), 0));
    assert!(said.json()["examples"].as_u64().unwrap() > 50);
}

#[test]
fn policy_test_reports_an_example_that_fails_and_a_file_that_does_not_load() {
    let rule = "[[rule]]\nid = 'mine'\neffect = 'write'\nwhen.path = 'db/*'\nverdict = 'ask'\n";
    let home = Home::with_policy(&format!(
        "{rule}matches = ['echo > db/a', 'echo > b']\nspares = ['echo > db/c', 'echo > d']"
    ));
    let said = home.run(&["policy", "test"]);
    said.assert_mentions(&[
        "mine (user) should match: echo > b\n",
        "mine (user) should spare: echo > db/c\n",
    ]);
    assert_eq!((said.stdout.matches("mine").count(), said.status), (2, 1));

    home.write("draft.toml", rule.replace("'ask'", "'aks'"));
    for (file, problem) in [
        (
            "draft.toml",
            "draft.toml:5: unknown value `aks`; did you mean `ask`?",
        ),
        ("nil", "no such file"),
    ] {
        let said = home.run(&["policy", "test", file]);
        said.assert_mentions(&[problem]);
        assert_eq!(said.status, 1);
    }
}

#[test]
fn policy_show_names_layers_and_what_they_changed() {
    let home = Home::with_policy("max_risk = 'high'\n[verdicts]\n'git.discard-work' = 'deny'");
    home.write(PROJECT_POLICY, "mode = 'observe'");
    home.run(&["policy", "show"]).assert_mentions(&[
        USER_POLICY,
        "not trusted",
        "DENY  git.discard-work",
        "changed from ask",
    ]);
    let shown = home.run(&["policy", "show", "--json"]).json();
    assert_eq!(
        (&shown["settings"]["mode"], &shown["settings"]["max_risk"]),
        (&json!("enforce"), &json!("high"))
    );
    home.write(PROJECT_POLICY, "mode = 'watch'");
    assert_eq!(home.run(&["policy", "show"]).status, 1);
}

#[test]
fn policy_init_writes_a_file_that_changes_nothing_and_whose_examples_work() {
    let home = Home::new();
    let rules = || {
        home.run(&["policy", "show", "--json"]).json()["rules"]
            .as_array()
            .unwrap()
            .len()
    };
    let built_in = rules();
    assert_eq!(
        [&["policy", "init"][..], &["policy", "init", "--project"]]
            .map(|line| home.run(line).status),
        [0, 0]
    );
    assert!(home.path(PROJECT_POLICY).exists() && rules() == built_in);

    let uncommented = fs::read_to_string(home.path(USER_POLICY))
        .unwrap()
        .replace("\n# ", "\n");
    home.write(USER_POLICY, &uncommented);
    assert_eq!(
        (rules(), home.run(&["policy", "test"]).status),
        (built_in + 1, 0)
    );
    assert_eq!(home.run(&["policy", "init"]).status, 1);
    assert_eq!(
        fs::read_to_string(home.path(USER_POLICY)).unwrap(),
        uncommented
    );
}

#[test]
fn claude_names_claude_code_everywhere() {
    let home = Home::new();
    home.shell(DENIED);
    home.run(&["log", "--runtime", "claude"])
        .assert_mentions(&[DENIED]);
    for words in [
        ["report", "--runtime"],
        ["replay", "--runtime"],
        ["mcp", "unwrap"],
    ] {
        let [short, long] =
            ["claude", "claude-code"].map(|name| home.run(&[&words[..], &[name]].concat()).status);
        assert!(short == long && short != 2, "{words:?}");
    }
}

#[test]
fn check_echoes_only_the_start_of_a_long_command() {
    let said = Home::new().run(&["check", &format!("rm -rf ~ # {}", "a".repeat(100_000))]);
    assert!(
        said.status == 1 && said.stdout.len() < 2000,
        "{}",
        said.stdout.len()
    );
}
