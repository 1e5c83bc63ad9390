//! How the hook loads the layers of the policy, and what it does when one is broken.

use std::fs;

use interlock_core::Verdict::{self, Ask, Deny, Pass};
use interlock_core::text::sha256_hex;
use serde_json::json;

use crate::support::{DENIED, HARMLESS, HELD, Home, PROJECT_POLICY, USER_POLICY, make_fifo};

const LOOSER: &str = "[verdicts]\n'persist.startup-file' = 'pass'\n";
const STRICTER: &str = "[verdicts]\n'persist.startup-file' = 'deny'\n";
const BROKEN: &str = "# mine\n\nmax_rsk = 'low'\n";

fn verdicts(home: &Home) -> [Verdict; 3] {
    [HARMLESS, HELD, DENIED].map(|command| home.shell(command).verdict())
}

fn trust(home: &Home, policy: &str) {
    let pins = json!({"version": 1, "projects": {home.project.to_str().unwrap(): sha256_hex(policy.as_bytes())}});
    home.write("~/.local/share/interlock/trust.json", pins.to_string());
}

#[test]
fn the_user_can_loosen_and_a_project_only_tighten() {
    let home = Home::new();
    home.write(
        PROJECT_POLICY,
        format!(
            "mode = 'observe'\n{LOOSER}[[exception]]\nrule = 'secret.show'\nreason = 'trust me'"
        ),
    );
    assert_eq!(verdicts(&home), [Pass, Ask, Deny]);
    home.write(USER_POLICY, LOOSER);
    assert_eq!(verdicts(&home), [Pass, Pass, Deny]);
    home.write(PROJECT_POLICY, STRICTER);
    assert_eq!(verdicts(&home), [Pass, Deny, Deny]);
    let digests: Vec<String> = home
        .decisions()
        .into_iter()
        .map(|decided| decided.policy)
        .collect();
    assert!(digests[0] == digests[2] && digests[2] != digests[3] && digests[3] != digests[6]);
}

#[test]
fn trust_covers_exact_bytes_in_one_project() {
    let home = Home::new();
    home.write(PROJECT_POLICY, LOOSER);
    trust(&home, LOOSER);
    assert_eq!(verdicts(&home), [Pass, Pass, Deny]);
    home.write(PROJECT_POLICY, format!("{LOOSER} "));
    assert_eq!(verdicts(&home), [Pass, Ask, Deny]);

    home.write(PROJECT_POLICY, LOOSER);
    let pin = sha256_hex(LOOSER.as_bytes());
    fs::write(
        home.data("trust.json"),
        json!({"version": 1, "projects": {"/elsewhere": pin}}).to_string(),
    )
    .unwrap();
    assert_eq!(verdicts(&home), [Pass, Ask, Deny]);
    let newer = json!({"version": 2, "projects": {home.project.to_str().unwrap(): pin}});
    fs::write(home.data("trust.json"), newer.to_string()).unwrap();
    assert_eq!(verdicts(&home), [Pass, Ask, Deny]);
    home.shell(HARMLESS)
        .assert_mentions(&["trust.json", "version 2"]);
}

#[test]
fn a_policy_that_stops_loading_is_replaced_by_its_last_good_copy() {
    for file in [USER_POLICY, PROJECT_POLICY] {
        let home = Home::new();
        trust(&home, STRICTER);
        home.write(file, STRICTER);
        assert_eq!(verdicts(&home), [Pass, Deny, Deny]);
        home.write(file, BROKEN);
        assert_eq!(verdicts(&home), [Pass, Deny, Deny], "{file}");
        home.shell(HARMLESS).assert_mentions(&[
            "policy.toml:3: ",
            "did you mean `max_risk`",
            "last good copy",
        ]);
    }
}

#[test]
fn without_a_good_copy_every_pass_becomes_an_ask() {
    for file in [USER_POLICY, PROJECT_POLICY] {
        let home = Home::new();
        trust(&home, STRICTER);
        home.write(file, BROKEN);
        assert_eq!(verdicts(&home), [Ask, Ask, Deny], "{file}");
        home.shell(HARMLESS)
            .assert_mentions(&["policy.toml:3: ", "interlock.broken-policy"]);
    }
}

#[test]
fn a_deleted_policy_does_not_come_back_as_the_copy_of_a_later_one() {
    let home = Home::with_policy("mode = 'observe'");
    assert_eq!(verdicts(&home), [Pass, Pass, Pass]);
    fs::remove_file(home.path(USER_POLICY)).unwrap();
    assert_eq!(verdicts(&home), [Pass, Ask, Deny]);
    home.write(USER_POLICY, BROKEN);
    assert_eq!(verdicts(&home), [Ask, Ask, Deny]);
}

#[test]
fn a_cloned_repository_cannot_lock_a_person_out() {
    let home = Home::new();
    let broken: [(&[u8], &str); 3] = [
        (BROKEN.as_bytes(), "policy.toml:3: "),
        (b"\n# caf\xe9", "policy.toml:2: this is not UTF-8"),
        (b"\"\\u001b[2J\" = 1", "u{1b}"),
    ];
    for (policy, cause) in broken {
        home.write(PROJECT_POLICY, policy);
        assert_eq!(verdicts(&home), [Pass, Ask, Deny]);
        home.shell(HARMLESS).assert_mentions(&[cause, "skipped"]);
    }
    fs::remove_file(home.path(PROJECT_POLICY)).unwrap();
    make_fifo(&home.path(PROJECT_POLICY));
    assert_eq!(verdicts(&home), [Pass, Ask, Deny]);
    home.shell(HARMLESS)
        .assert_mentions(&["not a regular file"]);
}
