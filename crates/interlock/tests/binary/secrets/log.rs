//! Credentials stay out of the log.

use interlock_core::{Action, Dialect, Entry, Receipt, ReceiptId};
use interlock_store::Durability;

use super::*;
use crate::support::DENIED;

const CALLS: &str = include_str!("../../corpus/secrets/credentials-in-calls.jsonl");

#[test]
fn no_credential_in_a_call_reaches_the_data_folder() {
    let home = patient_home();
    let mut generator = fastrand::Rng::with_seed(1);
    let mut secrets = Vec::new();
    for line in CALLS.lines() {
        let secret: String = std::iter::repeat_with(|| generator.alphanumeric())
            .take(24)
            .collect();
        let line = line
            .replace("{SECRET}", &secret)
            .replace("{PROJ}", home.project.to_str().unwrap());
        let case: Value =
            serde_json::from_str(&line.replace("{HOME}", home.root.to_str().unwrap())).unwrap();
        tool(&home, case["tool"].as_str().unwrap(), case["input"].clone());
        secrets.push((case["id"].to_string(), secret));
    }
    assert_eq!(home.decisions().len(), secrets.len());
    let stored = stored(&home);
    secrets.retain(|(_, secret)| stored.contains(&secret[8..]));
    assert_eq!(secrets, []);
}

#[test]
fn a_held_call_keeps_no_password_that_it_pipes_to_a_program() {
    let home = Home::new();
    assert_eq!(
        home.shell("echo tiger | sudo -S make install").verdict(),
        interlock_core::Verdict::Ask
    );
    assert!(!stored(&home).contains("tiger"));
}

#[test]
fn a_value_that_became_known_later_is_not_displayed() {
    let home = Home::new();
    home.shell("./connect correct-horse-battery");
    home.write(".env", "DB_PASSWORD=correct-horse-battery\n");
    for arguments in [&["log"][..], &["export", "--format", "csv"]] {
        home.run(arguments).assert_mentions(&["./connect [masked]"]);
    }
}

#[test]
fn a_known_value_is_masked_where_nothing_else_tells() {
    let home = Home::new();
    home.write(
        "services/billing/.env",
        "DB_PASSWORD=correct-horse-battery\n",
    );
    for command in [
        "./connect correct-horse-battery",
        "npm publish --tag correct-horse-battery",
    ] {
        home.shell(command);
    }
    assert!(!stored(&home).contains("correct-horse"));
    home.run(&["log"]).assert_mentions(&["./connect [masked]"]);
}

#[test]
fn text_that_goes_into_a_file_is_not_stored_and_commands_are() {
    let home = patient_home();
    for (command, expected) in [
        (
            "cat > a.txt <<'E'\nprivate\nwords\nE\nls",
            "cat > a.txt <<'E'\n[masked]\nE\nls",
        ),
        (
            "cat <<E | tee -a a.txt\nprivate $(date) words\nE",
            "cat <<E | tee -a a.txt\n[masked]$(date)[masked]\nE",
        ),
        (
            "{ echo private; printf '%s' words; } >> a.txt",
            "{ echo [masked]; printf [masked] [masked]; } >> a.txt",
        ),
        (
            "bash -c 'echo private > a.txt'",
            "bash -c 'echo [masked] > a.txt'",
        ),
        (
            "sed -i 's/old/private/g' a.txt",
            "sed -i 's/old/[masked]/g' a.txt",
        ),
        (
            "python3 -c \"open('a','w').write('private')\"",
            "python3 -c \"open('a','w').write('[masked]')\"",
        ),
        (
            "echo private | docker login --password-stdin",
            "echo [masked] | docker login --password-stdin",
        ),
        (
            "echo 'make all' > a.txt; make all; echo done 2> b.txt",
            "echo [masked] > a.txt; make all; echo done 2> b.txt",
        ),
        (
            "echo \"$PATH\" > a.txt; echo shown > /dev/stderr",
            "echo \"$PATH\" > a.txt; echo shown > /dev/stderr",
        ),
        (
            "python3 - <<E > a.txt\nprint(1)\nE",
            "python3 - <<E > a.txt\nprint(1)\nE",
        ),
    ] {
        home.shell(command);
        assert_eq!(
            home.decisions().pop().unwrap().action.unwrap().to_string(),
            expected
        );
    }
    tool(
        &home,
        "mcp__fs__write_file",
        json!({"path": "a.txt", "content": "private"}),
    );
    tool(
        &home,
        "mcp__fs__edit_file",
        json!({"path": "a.txt", "edits": [{"oldText": "a", "newText": "private"}]}),
    );
    assert!(!stored(&home).contains("private"));
}

#[test]
fn what_an_earlier_release_stored_is_masked_when_shown_and_can_be_listed() {
    let home = Home::new();
    home.shell(DENIED);
    let mut old = home.decisions().remove(0);
    old.action = Some(Action::Shell {
        command: format!("export SENDGRID_KEY={KEY}; cat .env"),
        dialect: Dialect::Bash,
    });
    for bits in [1, 2] {
        let receipt = Receipt::new(
            ReceiptId::from_bits(bits),
            jiff::Timestamp::now(),
            Entry::Decision(old.clone().into()),
        );
        home.ledger()
            .append(&receipt, Durability::Buffered)
            .unwrap();
    }
    for reader in [
        "log",
        "log --json",
        "why",
        "why --json",
        "report",
        "export --format csv",
        "export --format sarif",
    ] {
        let said = home.run(&reader.split(' ').collect::<Vec<_>>());
        assert!(
            said.stdout.contains("SENDGRID_KEY=[masked]") && !said.stdout.contains(KEY),
            "{reader}: {said:?}"
        );
    }
    let listed = home.run(&["log", "--stored-credentials"]).stdout;
    assert!(
        listed.lines().count() == 2 && !listed.contains(KEY),
        "{listed}"
    );
    assert_eq!(home.run(&["verify"]).status, 0);
}
