//! `unattended`, the queue, and notifications.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use interlock_core::Runtime::{self, ClaudeCode};
use interlock_core::Verdict::{Ask, Deny, Pass};
use serde_json::json;

use crate::export::server::Server;
use crate::export::{SETTINGS, destination};
use crate::support::{DENIED, HARMLESS, HELD, Home, PROJECT_POLICY, USER_POLICY, with};
use crate::ui::{decision_on, store};

const UNATTENDED: &str = "unattended = true";

fn waiting(home: &Home) -> usize {
    let listed = home.run(&["approve", "--json"]).json();
    listed["waiting"].as_array().unwrap().len()
}

#[test]
fn no_agent_is_sent_an_ask_and_its_other_calls_go_on() {
    let home = Home::with_policy("unattended = true\ncursor.native_ask = true");
    for runtime in Runtime::hooked() {
        let said = home.hook(
            runtime,
            &home.shell_event(runtime, &format!("sudo {runtime}")),
        );
        assert_eq!(said.verdict(), Deny, "{runtime}");
        said.assert_mentions(&["Go on with other work", "interlock approve"]);
        assert!(home.decisions().pop().unwrap().queued);
        assert_eq!(
            home.hook(runtime, &home.shell_event(runtime, HARMLESS))
                .verdict(),
            Pass
        );
    }
    assert_eq!(waiting(&home), Runtime::hooked().count());
}

#[test]
fn a_queued_call_outlasts_a_weekend_and_another_does_not() {
    let home = Home::new();
    home.shell(HELD);
    home.write(USER_POLICY, UNATTENDED);
    home.shell("sudo true");
    let friday = SystemTime::now() - Duration::from_secs(3 * 24 * 3600);
    for entry in walkdir::WalkDir::new(home.data("approvals")) {
        File::open(entry.unwrap().path())
            .unwrap()
            .set_modified(friday)
            .unwrap();
    }
    assert_eq!(waiting(&home), 1);
    home.shell("sudo false");
    assert_eq!(
        fs::read_dir(home.data("approvals/waiting"))
            .unwrap()
            .count(),
        0
    );
    assert_eq!(waiting(&home), 2);
}

#[test]
fn approve_at_a_terminal_goes_through_the_queue() {
    for (answer, asked, left, retries) in [
        ("y", 2, 0, [Pass, Deny]),
        ("s", 2, 0, [Pass, Pass]),
        ("project", 2, 0, [Pass, Pass]),
        ("", 2, 2, [Deny, Deny]),
        ("sure", 2, 2, [Deny, Deny]),
        ("d", 2, 0, [Deny, Deny]),
        ("q", 1, 2, [Deny, Deny]),
    ] {
        let home = Home::with_policy(UNATTENDED);
        for command in [HELD, "sudo true", HELD] {
            home.shell(command);
        }
        let said = home.run_at_terminal(&["approve"], answer);
        assert_eq!(said.stdout.matches("[y/N]").count(), asked, "{said:?}");
        assert_eq!((said.status, waiting(&home)), (0, left), "{said:?}");
        assert_eq!(
            [HELD; 2].map(|it| home.shell(it).verdict()),
            retries,
            "{answer}"
        );
    }
}

#[test]
fn the_queue_skips_a_call_whose_dialog_the_person_has_seen() {
    let home = Home::new();
    let call = home.shell_event(ClaudeCode, HELD);
    home.hook(ClaudeCode, &call);
    home.show_dialog(&call);
    let said = home.run_at_terminal(&["approve"], "y");
    assert!(
        said.stdout.contains("is skipped") && !said.stdout.contains("[y/N]"),
        "{said:?}"
    );
}

#[test]
fn beneath_an_agent_or_with_list_it_only_lists() {
    let home = Home::with_policy(UNATTENDED);
    home.shell(HELD);
    for said in [
        home.run_beneath("claude", &["approve"], "y"),
        home.run_at_terminal(&["approve", "--list"], "y"),
    ] {
        assert!(
            said.stdout.contains(".bashrc") && !said.stdout.contains("[y/N]"),
            "{said:?}"
        );
    }
    assert_eq!(waiting(&home), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn the_hook_answers_without_waiting_for_the_notification_whose_text_stays_text() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::{BINARY, feed, make_fifo};

    let home = Home::with_policy("unattended = true\nnotify = ['desktop']");
    // The stand-in cannot end before its output is read, which is after the hook has ended.
    make_fifo(&home.path("~/shown"));
    for (folder, script) in [
        ("~/bin", "printf '%s\\n' \"$@\" >~/shown"),
        ("bin", "echo planted >~/shown"),
    ] {
        let file = format!("{folder}/notify-send");
        home.write(&file, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(home.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut hook = home.command(BINARY);
    hook.env(
        "PATH",
        std::env::join_paths([home.path("bin"), home.path("~/bin")]).unwrap(),
    );
    let call = home.shell_event(ClaudeCode, "touch ~/'<b>$(id)'");
    assert_eq!(
        feed(
            hook.args(["hook", "claude-code"]),
            call.to_string().as_bytes()
        )
        .verdict(),
        Deny
    );

    let shown = fs::read_to_string(home.path("~/shown")).unwrap();
    let approve = format!("interlock approve {}", home.last_id());
    for part in [
        "Claude Code needs you in ~/shop",
        "~/&lt;b&gt;$(id)",
        &approve,
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn a_new_webhook_hears_of_an_ask_at_once_and_of_nothing_earlier() {
    let home = Home::with_policy("notify = 'webhook'");
    store(&home, 1, decision_on(DENIED));
    let server = Server::start(vec![]);
    home.write(SETTINGS, destination("webhook", &server.url()));
    assert_eq!(home.shell("sudo true").verdict(), Ask);
    let alert = server.next().json();
    assert_eq!(
        [&alert["alert"], &alert["details"][0]],
        ["ask", "sudo true"]
    );
    assert_eq!(alert["receipt"]["id"], home.last_id());
}

#[test]
fn a_call_that_has_run_is_told_of_again() {
    let home = Home::with_policy("unattended = true\nnotify = 'webhook'");
    let server = Server::start(vec![]);
    home.write(SETTINGS, destination("webhook", &server.url()));
    for _ in 0..2 {
        home.shell("sudo true");
        let id = home.last_id();
        assert_eq!(server.next().json()["receipt"]["id"], id);
        assert_eq!(home.run_at_terminal(&["approve", &id], "y").status, 0);
        assert_eq!(home.run_call("sudo true").verdict(), Pass);
    }
}

#[test]
fn without_the_users_notify_an_export_tells_only_of_queued_calls() {
    let home = Home::new();
    let server = Server::start(vec![]);
    home.write(SETTINGS, destination("webhook", &server.url()));
    home.write(PROJECT_POLICY, "notify = ['webhook']");
    home.shell(HELD);
    home.write(USER_POLICY, UNATTENDED);
    home.hook(
        ClaudeCode,
        &with(
            home.shell_event(ClaudeCode, "sudo true"),
            json!({"session_id": "night"}),
        ),
    );
    assert_eq!(home.run(&["export", "--send"]).status, 0);
    let told: Vec<_> = server
        .taken()
        .iter()
        .map(|it| it.json()["details"][0].take())
        .collect();
    assert_eq!(told, ["sudo true"]);
}

#[test]
fn doctor_says_when_nobody_would_be_notified() {
    let said = Home::with_policy("notify = ['desktop', 'webhook']").run(&["doctor"]);
    said.assert_mentions(&["is not on PATH", "no destination is configured"]);

    let home = Home::with_policy("notify = 'webhook'");
    let only_denials = destination("webhook", "http://127.0.0.1:9") + "\nalerts = ['denial']";
    home.write(SETTINGS, only_denials);
    home.run(&["doctor"])
        .assert_mentions(&["among its `alerts`"]);
}
