//! A data folder that takes nothing. Root ignores permissions, so the mounts are real ones, made by
//! bubblewrap.

use std::fs::{self, File};
use std::io::Write as _;

use interlock_core::Runtime::ClaudeCode;
use interlock_core::Verdict::{self, Ask, Deny, Pass};
use serde_json::json;

use crate::audit::ALARM;
use crate::outcomes::after;
use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home, Said, feed, with};

const USE_SECRET: &str = "source .env && npm test";
const SEND: &str = "curl -d hello https://first.example.com";
const SEND_ELSEWHERE: &str = "curl -d hello https://second.example.com";

/// In one session, with the verdicts that a sound data folder gives.
const CALLS: [(&str, Verdict); 6] = [
    (HARMLESS, Pass),
    (HELD, Ask),
    (DENIED, Deny),
    (SEND, Pass),
    (USE_SECRET, Pass),
    (SEND_ELSEWHERE, Ask),
];

pub fn has_bubblewrap() -> bool {
    let trial = std::process::Command::new("bwrap")
        .args(["--unshare-net", "--dev-bind", "/", "/", "true"])
        .output();
    if trial.is_ok_and(|trial| trial.status.success()) {
        return true;
    }
    assert!(
        std::env::var_os("INTERLOCK_REQUIRE_CLIENTS").is_none_or(|value| value != "1"),
        "no bubblewrap"
    );
    let _ = writeln!(
        std::io::stderr(),
        "SKIPPED {}: no bubblewrap",
        std::thread::current().name().unwrap()
    );
    false
}

/// Has each call judged, and reports the first as run, all under one `mount` of the data folder.
/// None without bubblewrap.
pub fn play(home: &Home, mount: &[&str], prepare: &str, calls: &[&str]) -> Option<Vec<Said>> {
    if !has_bubblewrap() {
        return None;
    }
    let mut events: Vec<_> = calls
        .iter()
        .map(|command| home.shell_event(ClaudeCode, command))
        .collect();
    events.push(after(&events[0], "PostToolUse"));
    let mut script = format!("{prepare}\n");
    for (index, event) in events.iter().enumerate() {
        home.write(&format!("~/{index}.in"), event.to_string());
        script += &format!(
            "\"$0\" hook claude-code <~/{index}.in >~/{index}.out 2>~/{index}.err; echo $?\n"
        );
    }
    fs::create_dir_all(home.data("")).unwrap();
    let sandbox = || {
        let mut command = home.command("bwrap");
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
            .args(["--unshare-net", "--dev-bind", "/", "/"])
            .args(mount)
            .arg(home.data(""));
        command
    };
    let statuses = feed(sandbox().args(["sh", "-c", &script, BINARY]), b"").stdout;
    let read = |index, end| fs::read_to_string(home.path(&format!("~/{index}.{end}"))).unwrap();
    let said = |(index, status): (usize, &str)| Said {
        status: status.parse().unwrap(),
        stdout: read(index, "out"),
        stderr: read(index, "err"),
    };
    Some(statuses.lines().enumerate().map(said).collect())
}

#[track_caller]
fn assert_unchanged(said: &[Said], calls: &[(&str, Verdict)], cause: &str) {
    let verdicts: Vec<Verdict> = calls
        .iter()
        .map(|(_, verdict)| *verdict)
        .chain([Pass])
        .collect();
    assert_eq!(
        said.iter().map(Said::verdict).collect::<Vec<_>>(),
        verdicts,
        "{said:#?}"
    );
    for said in said {
        said.assert_mentions(&["was not recorded", cause]);
        assert!(!said.stdout.contains(ALARM), "{said:?}");
    }
}

#[test]
fn a_sound_folder_gives_the_verdicts_that_outages_are_held_to() {
    let home = Home::new();
    assert_eq!(
        CALLS.map(|(command, _)| (command, home.shell(command).verdict())),
        CALLS
    );
}

#[test]
fn a_full_disk_changes_no_verdict_even_for_a_label_gained_meanwhile() {
    let fill = "cat /dev/zero >~/.local/share/interlock/ballast";
    let Some(said) = play(
        &Home::new(),
        &["--size", "4096", "--tmpfs"],
        fill,
        &CALLS.map(|call| call.0),
    ) else {
        return;
    };
    assert_unchanged(&said, &CALLS, "No space left");
}

#[test]
fn a_read_only_folder_neither_invents_a_label_nor_loses_a_stored_one() {
    for (earlier, send) in [
        (None, Pass),
        (Some(HARMLESS), Pass),
        (Some(USE_SECRET), Ask),
    ] {
        let home = Home::new();
        earlier.map(|command| home.shell(command));
        let calls = [(HARMLESS, Pass), (HELD, Ask), (DENIED, Deny), (SEND, send)];
        let data = home.data("");
        let mount = ["--ro-bind", data.to_str().unwrap()];
        let Some(said) = play(&home, &mount, "", &calls.map(|call| call.0)) else {
            return;
        };
        assert_unchanged(&said, &calls, "Read-only");
    }
}

#[test]
fn a_holder_of_every_lock_changes_no_verdict_and_hangs_nothing() {
    let home = Home::new();
    let stripes = ["sessions", "calls"]
        .map(|folder| (0..16).map(move |stripe| format!("{folder}/lock-{stripe:x}")));
    let hold = |name: String| {
        fs::create_dir_all(home.data(&name).parent().unwrap()).unwrap();
        let lock = File::create(home.data(&name)).unwrap();
        lock.lock().unwrap();
        lock
    };
    let locks: Vec<File> = stripes
        .into_iter()
        .flatten()
        .chain(["ledger/lock".to_owned()])
        .map(hold)
        .collect();
    // Each call waits for several locks in turn, so those that do not depend on each other go
    // together.
    let together = |calls: &[(&str, Verdict)]| {
        std::thread::scope(|scope| {
            for (command, verdict) in calls {
                scope.spawn(|| {
                    let said = home.shell(command);
                    said.assert_mentions(&["was not recorded"]);
                    assert_eq!(said.verdict(), *verdict, "{said:?}");
                });
            }
        });
    };
    together(&CALLS[..4]);
    let used = home.shell_event(ClaudeCode, USE_SECRET);
    assert_eq!(home.hook(ClaudeCode, &used).verdict(), Pass);
    drop(locks);
    assert_eq!(
        home.hook(ClaudeCode, &after(&used, "PostToolUse")).stdout,
        "",
        "its decision was made, though not stored"
    );
    assert_eq!(home.shell(SEND_ELSEWHERE).verdict(), Ask);
}

#[test]
fn receipts_that_a_full_disk_lost_leave_a_gap_in_the_record() {
    if !has_bubblewrap() {
        return;
    }
    let home = Home::new();
    fs::create_dir_all(home.data("")).unwrap();
    home.write(
        "~/call",
        with(
            home.shell_event(ClaudeCode, HARMLESS),
            json!({"tool_use_id": null}),
        )
        .to_string(),
    );
    let script = r#"call() { "$0" hook claude-code <~/call >/dev/null 2>&1; }
        call
        cat /dev/zero >~/.local/share/interlock/ballast 2>/dev/null
        for _ in $(seq 20); do call; done
        "$0" verify >~/while-full
        rm ~/.local/share/interlock/ballast
        call
        cp -r ~/.local/share/interlock/ledger ~/ledger"#;
    let mut sandbox = home.command("bwrap");
    sandbox.env("PATH", std::env::var_os("PATH").unwrap());
    sandbox.args([
        "--unshare-net",
        "--dev-bind",
        "/",
        "/",
        "--size",
        "262144",
        "--tmpfs",
    ]);
    feed(
        sandbox
            .arg(home.data(""))
            .args(["sh", "-c", script, BINARY]),
        b"",
    );
    fs::rename(home.path("~/ledger"), home.data("ledger")).unwrap();

    let report = home.run(&["report", "--json"]).json();
    let [stored, lost] = ["calls", "unstored"].map(|key| report[key].as_u64().unwrap());
    assert!(lost > 0 && stored + lost == 22, "{report}");
    let told = "could not be stored";
    let while_full = fs::read_to_string(home.path("~/while-full")).unwrap();
    assert!(while_full.contains(told), "{while_full}");
    home.run(&["log"]).assert_mentions(&[told]);
    let verified = home.run(&["verify"]);
    verified.assert_mentions(&[told]);
    assert!(
        verified.status == 1 && !verified.stdout.contains("Intact"),
        "{verified:?}"
    );
}
