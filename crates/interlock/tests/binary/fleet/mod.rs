//! `fleet`, and the other commands that read an export.

mod audit;
mod commands;

use std::fs;
use std::io::Write;

use interlock_core::Entry;
use interlock_store::{DataFolder, Durability, Purpose};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::export::server::Server;
use crate::export::{SETTINGS, contradict, destination, otlp_json, segments};
use crate::support::{DENIED, HARMLESS, HELD, Home, SECRET, USER_POLICY};

/// One with the hook installed in Claude Code.
pub fn guarded() -> Home {
    let home = Home::new();
    assert_eq!(home.run_as_script(&["install", "claude-code"]).status, 0);
    home
}

/// Records 1 to 4: an install and three calls.
fn busy() -> Home {
    let home = guarded();
    for command in [HARMLESS, HELD, DENIED] {
        home.shell(command);
    }
    home
}

pub fn edit_ledger(home: &Home, edit: impl Fn(&str) -> String) {
    for file in segments(home) {
        fs::write(&file, edit(&fs::read_to_string(&file).unwrap())).unwrap();
    }
}

pub fn kinds(machine: &Value) -> Vec<&str> {
    let problems = machine["problems"].as_array().unwrap().iter();
    let mut kinds: Vec<&str> = problems.map(|it| it["kind"].as_str().unwrap()).collect();
    kinds.dedup();
    kinds
}

fn printed(home: &Home) -> String {
    home.run(&["export", "--status"]).stdout
}

/// What a collector would store of one run.
fn collected(home: &Home, collector: &Server) -> String {
    home.write(SETTINGS, destination("otlp", &collector.url()));
    home.run(&["export", "--send"]);
    let requests = collector.taken();
    requests
        .iter()
        .map(|it| otlp_json::of_protobuf(&it.body) + "\n")
        .collect()
}

/// The one machine in this file.
fn judged(file: impl AsRef<[u8]>) -> Value {
    let lead = Home::new();
    lead.write("logs.json", file);
    let said = lead.run(&["fleet", "logs.json", "--json"]);
    let machines = said.json()["machines"].take();
    assert_eq!(machines.as_array().unwrap().len(), 1, "{said:?}");
    assert_eq!(
        said.status,
        i32::from(!kinds(&machines[0]).is_empty()),
        "{said:?}"
    );
    machines[0].clone()
}

fn without_line(text: &str, part: &str) -> String {
    text.split_inclusive('\n')
        .filter(|line| !line.contains(part))
        .collect()
}

#[test]
fn a_status_tells_an_idle_machines_policy_exceptions_and_agents() {
    let home = guarded();
    let policy = "label = 'spring'\n[[exception]]\nrule = 'git.force-push'\nreason = 'Mine'\n\
                  [[exception]]\nrule = 'system.elevate'\nreason = 'Over'\nexpires = 2020-01-01";
    home.write(USER_POLICY, policy);
    let proof = json!({"version": 1, "time": "2026-03-01T09:30:00Z", "client_version": null, "verdict": "enforced", "project": "/"});
    home.write(
        "~/.local/share/interlock/proofs/claude-code.json",
        proof.to_string(),
    );
    let collector = Server::start(vec![]);
    collected(&home, &collector);
    let machine = judged(collected(&home, &collector));
    assert_eq!((kinds(&machine), &machine["receipts"]), (vec![], &json!(0)));

    let status = &machine["status"];
    let shown = home.run(&["policy", "show", "--json"]).json();
    assert_eq!(status["policy"]["digest"], shown["digest"]);
    assert_eq!(status["policy"]["label"], "spring");
    let in_force =
        json!([{"layer": "user", "exception": {"rule": "git.force-push", "reason": "Mine"}}]);
    assert_eq!(status["policy"]["exceptions"], in_force);
    let [claude, codex, ..] = &status["agents"].as_array().unwrap()[..] else {
        panic!()
    };
    assert_eq!(
        json!([
            claude["installed"],
            claude["enforcing"],
            claude["proved"]["verdict"],
            codex["present"]
        ]),
        json!([true, true, "enforced", false])
    );
}

#[test]
fn repeats_any_order_other_logs_and_a_late_start_are_no_problem() {
    let home = busy();
    let collector = Server::start(vec![]);
    let first = collected(&home, &collector);
    home.shell(HARMLESS);
    home.run(&["seal"]);
    let second = collected(&home, &collector);
    let others = r#"{"resourceLogs":[{"resource":{},"scopeLogs":[{"logRecords":[{"body":{"kvlistValue":{}}}]}]}]}
{"resourceSpans":[]}
"#;
    let all = format!("{first}{others}{second}{first}");
    let reversed: String = all.split_inclusive('\n').rev().collect();
    for (file, receipts) in [(all, 5), (reversed, 5), (second, 1)] {
        let machine = judged(file);
        assert_eq!(
            (kinds(&machine), &machine["receipts"]),
            (vec![], &json!(receipts))
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = printed(&busy());
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    for (name, bytes) in [
        ("a.jsonl", windows.clone().into_bytes()),
        ("a.jsonl", utf16),
        ("a.jsonl", text.trim_end().into()),
        ("a.jsonl", format!("{text}\n{{\"resourceLogs\":[{{").into()),
        ("a.json.1.gz", packed.finish().unwrap()),
    ] {
        let lead = Home::new();
        lead.write(&format!("stored/{name}"), bytes);
        lead.write("stored/README", "Not an export");
        let said = lead.run(&["fleet", "stored"]);
        said.assert_mentions(&["1 machine, 4 receipts"]);
        assert_eq!(said.status, 0, "{said:?}");
    }
}

#[test]
fn a_file_that_is_no_export_is_named_and_not_quoted() {
    let lead = Home::new();
    let said = lead.run(&["fleet", ".env"]);
    said.assert_mentions(&[".env:1: this is neither OTLP JSON"]);
    assert!(
        said.status == 3 && !said.stderr.contains("made-up"),
        "{said:?}"
    );
}

#[test]
fn every_change_to_a_machines_record_shows() {
    type Change<'a> = &'a dyn Fn(&Home);
    let cut = |home: &Home| edit_ledger(home, |text| without_line(text, DENIED));
    let changes: [(Change, &str, &str); 6] = [
        (
            &|home| edit_ledger(home, |text| text.replace(HARMLESS, "true")),
            "tampered",
            "its own copy does not verify",
        ),
        (&cut, "tampered", "the chain was cut"),
        (
            &|home| {
                cut(home);
                home.shell(HARMLESS);
            },
            "tampered",
            "record 4 has had two hashes",
        ),
        (
            &|home| edit_ledger(home, |_| String::new()),
            "tampered",
            "the chain was cut",
        ),
        (
            &|home| {
                home.shell("echo one");
                home.shell("echo two");
                edit_ledger(home, |it| without_line(it, "echo one"));
            },
            "missing-records",
            "record 5 is missing",
        ),
        (
            &|home| {
                home.shell("echo one");
                home.run(&["seal"]);
                edit_ledger(home, |it| without_line(it, "echo one"));
            },
            "missing-records",
            "record 5 is missing",
        ),
    ];
    for (change, kind, detail) in changes {
        let home = busy();
        let collector = Server::start(vec![]);
        let before = collected(&home, &collector);
        change(&home);
        let machine = judged(before + &collected(&home, &collector));
        let mut expected = vec!["tampered", kind];
        expected.dedup();
        assert_eq!(kinds(&machine), expected, "{machine}");
        assert!(
            machine["problems"].to_string().contains(detail),
            "{machine}"
        );
    }
}

#[test]
fn nobody_else_can_vouch_for_a_machine() {
    let home = busy();
    home.write(USER_POLICY, "mode = 'observe'");
    let own = printed(&home);
    assert_eq!(kinds(&judged(&own)), ["not-enforcing"]);

    let other = printed(&guarded());
    let borrowed = format!("{own}{}\n", other.lines().last().unwrap());
    assert_eq!(kinds(&judged(borrowed)), ["tampered", "not-enforcing"]);
    let edited = own.replace(r#""mode":"observe""#, r#""mode":"enforce""#);
    assert_eq!(kinds(&judged(edited)), ["tampered", "no-status"]);
}

#[test]
fn contradictions_gaps_and_a_bare_export_are_listed() {
    let home = busy();
    assert_eq!(kinds(&judged(home.run(&["export"]).stdout)), ["no-status"]);
    let mut receipt = home.ledger().records().next().unwrap().unwrap().receipt;
    receipt.entry = Entry::Gap {
        receipts: 41,
        latest: receipt.time,
    };
    home.ledger()
        .append(&receipt, Durability::Buffered)
        .unwrap();
    contradict(&home);
    // After a contradiction, `doctor` holds the agent in doubt.
    assert_eq!(
        kinds(&judged(printed(&home))),
        ["contradictions", "not-enforcing", "missing-records"]
    );
}

#[test]
fn a_machine_that_never_sent_anything_is_found_from_an_inventory() {
    let lead = Home::new();
    let text = printed(&busy());
    let heading: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let host = heading["host"].as_str().unwrap().to_uppercase();
    lead.write("a.jsonl", &text);
    lead.write(
        "hosts.csv",
        format!("\u{feff}Hostname,Owner\r\n\"{host}\",me\r\n# spare\r\nnew-\u{1b}[2J,you\r\n"),
    );
    let said = lead.run(&["fleet", "a.jsonl", "--expect", "hosts.csv"]);
    said.assert_mentions(&["2 machines", "Silent (1)", "new-", "has sent nothing"]);
    assert!(
        said.status == 1 && !said.stdout.contains('\u{1b}'),
        "{said:?}"
    );
}

#[test]
fn an_account_with_only_a_projects_hook_is_unguarded() {
    let home = Home::new();
    home.write("~/.claude/settings.json", "{}");
    home.run_as_script(&["install", "claude-code", "--project"]);
    home.shell(HARMLESS);
    assert_eq!(kinds(&judged(printed(&home))), ["not-enforcing"]);
}

#[test]
fn a_users_own_label_and_lock_do_not_pass_for_the_managed_ones() {
    let home = guarded();
    home.write(USER_POLICY, "label = 'spring'\nlock.rules = true");
    let lead = Home::new();
    lead.write("a.jsonl", printed(&home));
    let said = lead.run(&["fleet", "a.jsonl", "--policy", "spring", "--json"]);
    let machine = &said.json()["machines"][0];
    assert_eq!(kinds(machine), ["old-policy"]);
    assert_eq!(machine["status"]["policy"]["lock"]["rules"], false);
}

/// The last status in `text`, changed and signed again by its machine.
fn signed_anew(home: &Home, text: &str, change: impl Fn(&mut Value)) -> String {
    let (before, line) = text.trim_end().rsplit_once('\n').unwrap();
    let mut status: Value = serde_json::from_str(line).unwrap();
    for key in ["version", "kind", "signature"] {
        status.as_object_mut().unwrap().remove(key);
    }
    change(&mut status);
    let members = status.to_string();
    let members = &members[1..members.len() - 1];
    let signed = format!(r#"{{"version":1,"kind":"status",{members}"#);
    let signer = DataFolder::new(home.data("")).keys().signer().unwrap();
    let signature = json!(signer.sign(Purpose::Status, signed.as_bytes()).unwrap());
    format!("{before}\n{signed},\"signature\":{signature}}}\n")
}

#[test]
fn a_clock_that_was_put_right_and_a_newer_release_are_no_tampering() {
    let home = busy();
    let ahead = signed_anew(&home, &printed(&home), |status| {
        status["time"] = json!(Timestamp::now() + SignedDuration::from_hours(3));
    });
    home.shell(HARMLESS);
    assert_eq!(kinds(&judged(ahead + &printed(&home))), [""; 0]);

    let newer = signed_anew(&home, &printed(&home), |status| {
        status["policy"]["lock"]["more"] = json!(true);
    });
    assert_eq!(kinds(&judged(newer)), ["no-status"]);
}

#[test]
fn receipts_from_before_a_destinations_start_are_not_missing() {
    let home = busy();
    let collector = Server::start(vec![]);
    home.write(SETTINGS, destination("otlp", &collector.url()));
    home.run(&["export", "--send", "--since", "2999-01-01"]);
    let machine = judged(collected(&home, &collector));
    assert_eq!(kinds(&machine), [""; 0]);
    assert_eq!(machine["status"]["head"]["seq"], 4);
}

#[test]
fn a_credential_in_an_exception_reaches_no_collector() {
    let home = guarded();
    let mut policy = String::new();
    for command in [
        "echo hunter | docker login --password-stdin",
        &format!("tool {SECRET}"),
    ] {
        let command = json!(command);
        policy += &format!(
            "[[exception]]\nrule = 'system.elevate'\nreason = 'Mine'\ncommand = {command}\n"
        );
    }
    home.write(USER_POLICY, policy);
    home.shell(HARMLESS);
    let sent = collected(&home, &Server::start(vec![]));
    assert_eq!(sent.matches("docker login").count(), 2, "{sent}");
    assert!(!sent.contains("hunter") && !sent.contains(SECRET), "{sent}");
}

#[test]
fn a_sessions_report_names_the_receipts_that_an_export_lacks() {
    let home = busy();
    let session = home.decisions().remove(0).session;
    let lead = Home::new();
    lead.write("a.jsonl", without_line(&printed(&home), r#""seq":3,"#));
    let said = lead.run(&["report", "a.jsonl", "--session", &session]);
    said.assert_mentions(&["records 3 to 3 are not in the export"]);
    assert_eq!(said.status, 1);
}

#[test]
fn a_record_that_was_deleted_with_its_key_shows_until_it_is_old_news() {
    let home = busy();
    let before = printed(&home);
    fs::remove_dir_all(home.data("")).unwrap();
    let lead = Home::new();
    lead.write("a.jsonl", before + &printed(&home));
    lead.run(&["fleet", "a.jsonl"])
        .assert_mentions(&["Tampered (1)", "record and key were replaced"]);
    let later = lead.run(&["fleet", "a.jsonl", "--since", &Timestamp::now().to_string()]);
    assert!(!later.stdout.contains("Tampered"), "{later:?}");
}

#[test]
fn lifting_a_denial_or_the_masking_shows_and_everyday_tuning_does_not() {
    let lift = |rule: &str| format!("[[exception]]\nrule = '{rule}'\nreason = 'Mine'\n");
    for (policy, expected) in [
        ("output.secrets = 'off'".to_owned(), vec!["loosened"]),
        (
            "verdicts.'secret.show' = 'ask'".to_owned(),
            vec!["loosened"],
        ),
        (lift("guard.operate"), vec!["loosened"]),
        (lift("secret.show") + "path = '.env.test'", vec![]),
        (lift("git.force-push"), vec![]),
    ] {
        let home = guarded();
        home.write(USER_POLICY, &policy);
        assert_eq!(kinds(&judged(printed(&home))), expected, "{policy}");
    }
}

#[test]
fn a_receipt_counts_once_although_a_bare_export_repeats_it() {
    let home = busy();
    let lead = Home::new();
    lead.write("a.jsonl", printed(&home));
    lead.write("b.jsonl", home.run(&["export"]).stdout);
    let report = lead.run(&["report", "a.jsonl", "b.jsonl", "--json"]).json();
    assert_eq!(report["calls"], 3);
}
