//! `attest`: signed statements about the runs behind a commit.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use interlock_core::Runtime::ClaudeCode;
use interlock_core::Verdict::{Deny, Pass};
use interlock_store::DataFolder;
use serde_json::{Value, json};

use crate::audit::{ALARM, run_regardless};
use crate::support::{BINARY, DENIED, HARMLESS, Home, Said, feed, with};

fn tool(home: &Home, program: &str) -> Command {
    let mut command = home.command(program);
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command
}

fn git(home: &Home, arguments: &[&str]) -> String {
    let said = feed(
        tool(home, "git")
            .args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"])
            .args(arguments),
        b"",
    );
    assert_eq!(said.status, 0, "{said:?}");
    said.stdout.trim().to_owned()
}

/// `minutes` from now, so that no test has to wait for git's clock.
fn commit(home: &Home, file: &str, minutes: i64) -> String {
    home.write(file, format!("{minutes}"));
    git(home, &["add", file]);
    let date = format!(
        "{} +0000",
        jiff::Timestamp::now().as_second() + 60 * minutes
    );
    let mut command = tool(home, "git");
    command
        .env("GIT_AUTHOR_DATE", &date)
        .env("GIT_COMMITTER_DATE", &date);
    feed(
        command.args([
            "-c",
            "user.name=Dev",
            "-c",
            "user.email=dev@example.com",
            "commit",
            "-qm",
            "Work",
        ]),
        b"",
    );
    git(home, &["rev-parse", "HEAD"])
}

fn stored_commit(home: &Home, id: &str) -> String {
    git(home, &["cat-file", "commit", id]) + "\n"
}

fn attest(home: &Home, arguments: &[&str]) -> Said {
    feed(tool(home, BINARY).arg("attest").args(arguments), b"")
}

fn verify(home: &Home, revision: &str) -> Said {
    attest(
        home,
        &[
            revision,
            "--verify",
            "--key",
            home.data("keys/ed25519.pub").to_str().unwrap(),
        ],
    )
}

fn note(home: &Home) -> Value {
    serde_json::from_str(&git(home, &["notes", "--ref", "interlock", "show"])).unwrap()
}

fn decoded(text: &Value) -> String {
    String::from_utf8(STANDARD.decode(text.as_str().unwrap()).unwrap()).unwrap()
}

#[test]
fn a_note_tells_of_the_runs_and_nothing_private_and_verifies_in_a_bare_checkout() {
    let home = Home::new();
    commit(&home, "base", -10);
    home.shell("echo private-words > cart.rs");
    home.shell(DENIED);
    home.write("~/other/file", "");
    let elsewhere = json!({"cwd": home.path("~/other"), "session_id": "two"});
    home.hook(
        ClaudeCode,
        &with(home.shell_event(ClaudeCode, HARMLESS), elsewhere),
    );
    let id = commit(&home, "cart.rs", 1);
    home.write(
        ".git/hooks/reference-transaction",
        "#!/bin/sh\ntouch hook-ran\n",
    );
    fs::set_permissions(
        home.path(".git/hooks/reference-transaction"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    assert_eq!(
        [attest(&home, &[]).status, attest(&home, &[]).status],
        [0, 0]
    );
    assert!(!home.path("hook-ran").exists());

    let payload = decoded(&note(&home)["payload"]);
    let statement: Value = serde_json::from_str(&payload).unwrap();
    let head = home.ledger().newest_first().next().unwrap().unwrap();
    assert_eq!(statement["_type"], "https://in-toto.io/Statement/v1");
    let sha256 = interlock_core::text::sha256_hex(stored_commit(&home, &id).as_bytes());
    assert_eq!(
        statement["subject"],
        json!([{"digest": {"gitCommit": id, "sha256": sha256}}])
    );
    assert_eq!(
        statement["predicate"]["chain"],
        json!({"seq": 3, "hash": head.hash})
    );
    let [run] = &statement["predicate"]["runs"].as_array().unwrap()[..] else {
        panic!("{statement:#}")
    };
    assert_eq!(
        (&run["filesChanged"], &run["verdicts"]),
        (&json!(1), &json!({"pass": 1, "deny": 1}))
    );
    assert_eq!(run["policies"], json!([home.decisions()[0].policy]));
    for private in [
        "private-words",
        ".env",
        "cart.rs",
        "shop",
        "home",
        "\"one\"",
    ] {
        assert!(!payload.contains(private), "{private} is in {payload}");
    }

    let ci = Home::new();
    git(
        &ci,
        &[
            "fetch",
            "-q",
            "--depth=1",
            home.project.to_str().unwrap(),
            "HEAD:refs/heads/work",
        ],
    );
    ci.write("key.pub", fs::read(home.data("keys/ed25519.pub")).unwrap());
    let check = || attest(&ci, &["work", "--verify", "--key", "key.pub"]);
    assert_eq!(check().status, 1);
    check().assert_mentions(&["no note"]);
    git(
        &ci,
        &[
            "fetch",
            "-q",
            home.project.to_str().unwrap(),
            "refs/notes/interlock:refs/notes/interlock",
        ],
    );
    assert_eq!(check().status, 0, "{:?}", check());
    assert!(!ci.data("").exists());
}

#[test]
fn stock_ssh_keygen_accepts_the_envelopes_signature() {
    let home = Home::new();
    commit(&home, "base", 0);
    attest(&home, &[]);
    let envelope = note(&home);
    let payload = decoded(&envelope["payload"]);
    home.write("signature", decoded(&envelope["signatures"][0]["sig"]));
    home.write(
        "signers",
        format!(
            "dev {}",
            fs::read_to_string(home.data("keys/ed25519.pub")).unwrap()
        ),
    );
    let arguments = [
        "-Y",
        "verify",
        "-f",
        "signers",
        "-I",
        "dev",
        "-n",
        "interlock-attestation",
        "-s",
        "signature",
    ];
    let signed = format!(
        "DSSEv1 28 application/vnd.in-toto+json {} {payload}",
        payload.len()
    );
    assert_eq!(
        feed(tool(&home, "ssh-keygen").args(arguments), signed.as_bytes()).status,
        0
    );
}

#[test]
fn a_note_that_was_copied_edited_unsigned_or_signed_by_another_key_is_refused() {
    let home = Home::new();
    home.shell(DENIED);
    commit(&home, "base", 1);
    attest(&home, &[]);
    let genuine = note(&home);
    let edited = STANDARD.encode(decoded(&genuine["payload"]).replace("deny", "pass"));
    commit(&home, "more", 2);
    for (revision, forged, problem) in [
        ("HEAD", genuine.clone(), "about another commit"),
        (
            "HEAD~",
            with(genuine.clone(), json!({"payload": edited})),
            "does not match",
        ),
        (
            "HEAD~",
            with(genuine.clone(), json!({"signatures": []})),
            "not signed",
        ),
        ("HEAD~", json!("hello"), "no DSSE envelope"),
    ] {
        git(
            &home,
            &[
                "notes",
                "--ref",
                "interlock",
                "add",
                "-f",
                "-m",
                &forged.to_string(),
                revision,
            ],
        );
        let said = verify(&home, revision);
        assert_eq!(said.status, 1);
        said.assert_mentions(&["NOT VERIFIED", problem]);
    }

    attest(&home, &["HEAD"]);
    fs::rename(home.data("keys"), home.path("~/first-keys")).unwrap();
    DataFolder::new(home.data("")).keys().signer().unwrap();
    assert_eq!(verify(&home, "HEAD").status, 1);
    attest(&home, &["HEAD"]);
    let first = attest(&home, &["--verify", "--key", "../first-keys/ed25519.pub"]);
    assert_eq!(
        [first.status, verify(&home, "HEAD").status],
        [0, 0],
        "each signer keeps a line"
    );
}

#[test]
fn a_run_belongs_to_the_commit_that_took_its_change() {
    let home = Home::new();
    home.shell("echo x > cart.rs");
    let runs = |file, minutes| {
        commit(&home, file, minutes);
        attest(&home, &["--json"]).json()["statement"]["predicate"]["runs"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            runs("base", 1),
            runs("other", 2),
            runs("cart.rs", 3),
            runs("cart.rs", 4)
        ],
        [1, 0, 1, 0]
    );
}

#[test]
fn a_contradiction_fails_the_check_and_a_tampered_record_is_not_signed() {
    let home = Home::new();
    run_regardless(&home, ClaudeCode, DENIED);
    commit(&home, "base", 1);
    attest(&home, &[]);
    assert_eq!(verify(&home, "HEAD").status, 1);
    verify(&home, "HEAD").assert_mentions(&[ALARM, "a denied call ran"]);

    commit(&home, "more", 2);
    let mut files = home
        .ledger()
        .dir()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let segment = files
        .find(|file| file.extension().is_some_and(|end| end == "jsonl"))
        .unwrap();
    fs::write(
        &segment,
        fs::read_to_string(&segment)
            .unwrap()
            .replace("cat .env", "cat .vne"),
    )
    .unwrap();
    attest(&home, &[]).assert_mentions(&["NOT ATTESTED"]);
    verify(&home, "HEAD").assert_mentions(&["no note"]);
}

#[test]
fn an_agent_may_check_a_note_and_not_sign_one() {
    let home = Home::new();
    let calls = [
        "interlock attest",
        "interlock attest -- --verify",
        "interlock attest --verify --key key.pub",
    ];
    assert_eq!(
        calls.map(|command| home.shell(command).verdict()),
        [Deny, Deny, Pass]
    );
}

#[test]
fn a_record_that_retention_shortened_is_attested_and_one_cut_after_its_seal_is_not() {
    let home = crate::evidence::with_records(&[90, 80, 70, 0, 0]);
    home.write(crate::support::USER_POLICY, "record.keep_days = 30");
    crate::evidence::end_session(&home);
    assert_eq!(home.ledger().records().count(), 3);
    commit(&home, "cart.rs", 1);
    assert_eq!(attest(&home, &[]).status, 0);

    let files = fs::read_dir(home.data("ledger"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let newest = files
        .filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
        .max()
        .unwrap();
    let first_line = fs::read_to_string(&newest)
        .unwrap()
        .split_inclusive('\n')
        .next()
        .unwrap()
        .to_owned();
    fs::write(newest, first_line).unwrap();
    attest(&home, &[]).assert_mentions(&["NOT ATTESTED"]);
}

#[test]
fn the_real_cosign_verifies_an_attestation_and_refuses_another_key_commit_or_statement() {
    let Some(cosign) = crate::export::tool(".cosign/bin/cosign") else {
        return;
    };
    let home = Home::new();
    home.shell("echo new > cart.rs");
    let id = commit(&home, "cart.rs", 1);
    assert_eq!(attest(&home, &[]).status, 0);
    let key = attest(&home, &["--pem"]).stdout;
    let accepts = |key: &str, commit: &str, envelope: &Value| {
        home.write("~/key.pem", key);
        home.write("~/note.json", envelope.to_string());
        let options = "verify-blob-attestation --key key.pem --signature note.json --insecure-ignore-tlog \
                       --type urn:interlock:agent-runs:v1 commit";
        home.write("~/commit", stored_commit(&home, commit));
        let mut command = home.command(&cosign);
        let said = feed(
            command.current_dir(&home.root).args(options.split(' ')),
            b"",
        );
        println!("{said:?}");
        said.status == 0
    };
    let envelope = note(&home);
    assert!(accepts(&key, &id, &envelope));
    assert!(!accepts(
        &attest(&Home::new(), &["--pem"]).stdout,
        &id,
        &envelope
    ));
    let other = commit(&home, "other.rs", 2);
    assert!(!accepts(&key, &other, &envelope));
    let changed = STANDARD.encode(decoded(&envelope["payload"]).replace("enforce", "observe"));
    assert!(!accepts(
        &key,
        &id,
        &with(envelope, json!({"payload": changed}))
    ));
}
