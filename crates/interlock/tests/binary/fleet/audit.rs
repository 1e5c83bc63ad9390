//! `audit`: writing a bundle, and verifying it elsewhere.

use std::fs;

use interlock_core::Runtime::Codex;
use interlock_core::text::sha256_hex;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{busy, collected, edit_ledger};
use crate::export::contradict;
use crate::export::server::Server;
use crate::support::{DENIED, HARMLESS, HELD, Home, SECRET, USER_POLICY, feed};

const POLICY: &str = "[verdicts]\n\"secret.show\" = \"deny\"\n\n[[exception]]\nrule = 'git.force-push'\nreason = 'My own fork'\n";

fn text(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path("bundle").join(name)).unwrap()
}

fn findings(home: &Home) -> Value {
    serde_json::from_str(&text(home, "findings.json")).unwrap()
}

#[test]
fn a_bundle_holds_the_policies_approvals_exceptions_and_contradictions() {
    let home = busy();
    home.write(USER_POLICY, POLICY);
    home.run_call(HELD);
    let held = || home.hook(Codex, &home.shell_event(Codex, "sudo true"));
    held();
    home.run_at_terminal(&["approve", &home.last_id()], "y");
    held();
    contradict(&home);
    home.run(&["seal"]);
    assert_eq!(
        home.run(&["audit", "--since", "30d", "--out", "bundle"])
            .status,
        0
    );

    let machine = &findings(&home)["machines"][0];
    let witnesses: Vec<_> = machine["approvals"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["witness"])
        .collect();
    assert_eq!(witnesses, ["dialog", "terminal"]);
    assert_eq!(
        json!([
            machine["chain"],
            machine["checkpoints"],
            machine["calls"]["codex"]["calls"]
        ]),
        json!(["intact", 1, 2])
    );
    let copy = format!("policies/user-{:.16}.toml", sha256_hex(POLICY.as_bytes()));
    assert_eq!(text(&home, &copy), POLICY);
    let summary = text(&home, "summary.txt");
    for part in [
        &copy,
        "My own fork",
        "a denied call ran",
        "witness: terminal",
        "no statement of compliance",
    ] {
        assert!(summary.contains(part), "{part} is not in {summary}");
    }
    home.run(&["audit", "--out", "bundle"])
        .assert_mentions(&["exists already"]);
}

#[test]
fn a_credential_in_a_policy_stays_out_of_the_bundle() {
    let home = Home::new();
    let command = format!("curl -H 'Authorization: Bearer {SECRET}' example.com");
    home.write(USER_POLICY, format!("{POLICY}command = \"{command}\"\n"));
    home.shell(HARMLESS);
    home.run(&["audit", "--out", "bundle"]);
    assert!(text(&home, "summary.txt").contains("with parts masked"));
    for entry in walkdir::WalkDir::new(home.path("bundle")) {
        assert!(
            !fs::read_to_string(entry.unwrap().path())
                .unwrap_or_default()
                .contains(SECRET)
        );
    }
}

#[test]
fn a_bundle_verifies_with_interlock_or_stock_tools_and_no_change_to_it_does() {
    let home = busy();
    home.run(&["audit", "--out", "bundle"]);
    let bundle = home.path("bundle");
    let auditor = Home::new();
    let verify = |more: &[&str]| {
        auditor.run(&[&["audit", "--verify", bundle.to_str().unwrap()], more].concat())
    };
    assert_eq!(
        verify(&["--key", home.data("keys/ed25519.pub").to_str().unwrap()]).status,
        0
    );
    assert!(!auditor.data("").exists());
    let by_hand = "sha256sum -c SHA256SUMS && echo \"lead $(cat key.pub)\" >~/signers && \
                   ssh-keygen -Y verify -f ~/signers -I lead -n interlock-audit -s SHA256SUMS.sig <SHA256SUMS";
    let said = feed(
        auditor
            .command("/bin/sh")
            .current_dir(&bundle)
            .args(["-c", by_hand]),
        b"",
    );
    assert_eq!(said.status, 0, "{said:?}");

    let stranger = busy();
    stranger.run(&["seal"]);
    assert_eq!(
        verify(&["--key", stranger.data("keys/ed25519.pub").to_str().unwrap()]).status,
        1
    );
    for name in [
        "summary.txt",
        "findings.json",
        "evidence.jsonl",
        "SHA256SUMS",
        "policies/new.toml",
    ] {
        let before = fs::read(bundle.join(name));
        fs::write(bundle.join(name), "Changed").unwrap();
        let said = verify(&[]);
        said.assert_mentions(&["NOT VERIFIED", name]);
        assert_eq!(said.status, 1);
        if let Ok(before) = before {
            fs::write(bundle.join(name), before).unwrap();
        }
    }
}

#[test]
fn a_fleets_bundle_counts_the_period_alone_and_keeps_the_damage_in_it() {
    let machines = [busy(), busy()];
    let collector = Server::start(vec![]);
    let mut stored = String::new();
    let mut send = || {
        for home in &machines {
            stored += &collected(home, &collector);
        }
    };
    send();
    let since = Timestamp::now().to_string();
    machines[0].shell(DENIED);
    machines[1].shell("echo secretly");
    edit_ledger(&machines[1], |text| text.replace("secretly", "innocent"));
    let until = Timestamp::now().to_string();
    machines[0].shell(HELD);
    send();
    machines[0].shell("echo much later");
    send();

    let lead = Home::new();
    lead.write("logs.json", stored);
    let said = lead.run(&[
        "audit",
        "logs.json",
        "--since",
        &since,
        "--until",
        &until,
        "--out",
        "bundle",
    ]);
    said.assert_mentions(&[
        "Machines: 2.",
        "incomplete record: 1.",
        "Calls: 2. Held: 0. Denied: 1.",
    ]);
    assert!(!text(&lead, "evidence.jsonl").contains("much later"));
    let said = lead.run(&["audit", "--verify", "bundle"]);
    said.assert_mentions(&[
        "Verified:",
        "records 5 to 6, all signed",
        "record 5 does not match its hash",
    ]);
    assert_eq!(said.status, 1);
}

#[test]
fn a_period_without_a_status_claims_no_coverage_and_still_has_its_exceptions() {
    let home = busy();
    home.write(USER_POLICY, POLICY);
    home.shell(HARMLESS);
    let until = Timestamp::now().to_string();
    home.run(&["audit", "--until", &until, "--out", "bundle"])
        .assert_mentions(&["With no status to tell: 1.", "lowered verdicts: 1."]);
}

#[test]
fn damage_that_the_evidence_cannot_hold_still_fails_the_check() {
    let home = busy();
    let own = super::printed(&home);
    let edited = own.lines().last().unwrap().replace("enforce", "observe");
    home.write("logs.json", format!("{own}{edited}\n"));
    home.run(&["audit", "logs.json", "--out", "bundle"]);
    let said = home.run(&["audit", "--verify", "bundle"]);
    said.assert_mentions(&["a status does not match its signature"]);
    assert_eq!(said.status, 1);
}
