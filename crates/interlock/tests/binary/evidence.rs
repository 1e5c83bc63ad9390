//! `seal` and `verify`.

use std::fs;

use interlock_core::{
    Contradiction, Entry, Outcome, Receipt, ReceiptId, Reported, Runtime, Verdict,
};
use interlock_store::Durability;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::support::{HARMLESS, Home, PROJECT_POLICY, Said, USER_POLICY, feed};

const AGAINST_KEPT: &[&str] = &["verify", "--checkpoint", "kept", "--key", "kept.pub"];

fn record(home: &Home, days_ago: i64, contradiction: Option<Contradiction>) {
    let reported = json!({"runtime": Runtime::Codex, "session": "one", "outcome": Outcome::Ran});
    let reported = Reported {
        contradiction,
        ..serde_json::from_value(reported).unwrap()
    };
    let time = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
    let receipt = Receipt::new(
        ReceiptId::from_bits(fastrand::u64(..)),
        time,
        Entry::Outcome(Box::new(reported)),
    );
    home.ledger()
        .append(&receipt, Durability::Buffered)
        .unwrap();
}

pub fn with_records(days_ago: &[i64]) -> Home {
    let home = Home::new();
    for days in days_ago.iter() {
        record(&home, *days, None);
    }
    home
}

pub fn end_session(home: &Home) -> Said {
    home.hook(
        Runtime::ClaudeCode,
        &json!({"session_id": "one", "cwd": home.project, "hook_event_name": "SessionEnd"}),
    )
}

fn remove_newest_segment(home: &Home) {
    let paths = fs::read_dir(home.data("ledger"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    fs::remove_file(
        paths
            .filter(|path| path.extension().is_some())
            .max()
            .unwrap(),
    )
    .unwrap();
}

#[track_caller]
fn expect(said: &Said, status: i32, parts: &[&str]) {
    assert_eq!(said.status, status, "{said:#?}");
    said.assert_mentions(parts);
}

#[test]
fn stock_ssh_keygen_accepts_a_checkpoint_and_refuses_a_changed_one() {
    let home = with_records(&[0, 0]);
    expect(
        &home.run(&["seal", "--out", "kept"]),
        0,
        &["up to record 2"],
    );
    let [statement, key] =
        ["kept", "kept.pub"].map(|name| fs::read_to_string(home.path(name)).unwrap());
    home.write("signers", format!("laptop {key}"));
    let check = |text: &str| {
        let arguments =
            "-Y verify -f signers -I laptop -n interlock-checkpoint -s kept.sig".split(' ');
        feed(home.command("ssh-keygen").args(arguments), text.as_bytes())
    };
    expect(
        &check(&statement),
        0,
        &["Good \"interlock-checkpoint\" signature"],
    );

    let changed = statement.replace("\"seq\":2", "\"seq\":1");
    assert_ne!(check(&changed).status, 0);
    home.write("kept", changed);
    expect(
        &home.run(AGAINST_KEPT),
        1,
        &["the signature does not match"],
    );
}

#[test]
fn a_sessions_end_seals_so_that_a_cut_shows_and_is_not_sealed_over() {
    let home = with_records(&[3, 0]);
    expect(&home.run(&["verify"]), 0, &["records 1 to 2", "unsealed"]);
    let ended = end_session(&home);
    assert_eq!(
        (ended.status, ended.stdout.as_str(), ended.stderr.as_str()),
        (0, "", "")
    );
    assert_eq!(home.run(&["verify", "--json"]).json()["sealed"], 2);

    remove_newest_segment(&home);
    expect(
        &end_session(&home),
        0,
        &["was not sealed", "record 2 is missing"],
    );
    expect(&home.run(&["seal"]), 1, &["nothing was sealed"]);
    let said = home.run(&["verify", "--json"]);
    assert_eq!(
        (said.status, &said.json()["first_bad"]["seq"]),
        (1, &json!(2))
    );
    assert_eq!(home.shell(HARMLESS).verdict(), Verdict::Pass);
    expect(
        &home.run(&["verify"]),
        1,
        &["record 2 is not the one that was sealed"],
    );
}

#[test]
fn only_a_checkpoint_kept_elsewhere_shows_a_rewrite_by_the_keys_holder() {
    let home = with_records(&[3, 0]);
    expect(&home.run(&["seal", "--out", "kept"]), 0, &[]);
    expect(&home.run(AGAINST_KEPT), 0, &["matches the checkpoint"]);
    fs::copy(
        home.data("checkpoints/checkpoints.jsonl"),
        home.path("line"),
    )
    .unwrap();

    remove_newest_segment(&home);
    fs::remove_dir_all(home.data("checkpoints")).unwrap();
    record(&home, 0, None);
    expect(&home.run(&["seal"]), 0, &[]);
    expect(
        &home.run(&["verify"]),
        0,
        &["Only a checkpoint kept elsewhere"],
    );
    expect(&home.run(AGAINST_KEPT), 1, &["rewritten"]);
    expect(
        &home.run(&["verify", "--checkpoint", "line"]),
        1,
        &["rewritten"],
    );

    fs::remove_dir_all(home.data("")).unwrap();
    expect(&home.run(&["verify"]), 3, &["no receipts"]);
    expect(&home.run(AGAINST_KEPT), 1, &["record 1 is missing"]);
    record(&home, 0, None);
    expect(&home.run(&["seal"]), 0, &[]);
    expect(
        &home.run(&["verify", "--key", "kept.pub"]),
        1,
        &["signed by the key"],
    );
}

#[test]
fn a_contradiction_is_a_finding_in_an_intact_chain() {
    let home = with_records(&[0]);
    record(&home, 0, Some(Contradiction::DeniedButRan));
    expect(
        &home.run(&["verify"]),
        1,
        &["Intact", "a denied call ran (record 2)"],
    );
}

#[test]
fn retention_follows_the_users_policy_and_never_a_projects() {
    let home = with_records(&[90, 80, 70, 0]);
    home.write(PROJECT_POLICY, "record.keep_days = 1");
    expect(&end_session(&home), 0, &[]);
    expect(&home.run(&["verify"]), 0, &["records 1 to 4"]);
    home.write(USER_POLICY, "record.keep_days = 30");
    expect(&end_session(&home), 0, &[]);
    expect(
        &home.run(&["verify"]),
        0,
        &["records 3 to 4", "records 1 to 2, from before"],
    );
    assert_eq!(home.ledger().records().count(), 2);
}
