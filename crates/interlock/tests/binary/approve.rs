//! `approve`, and the calls that its approvals let pass.

use std::fs;

use interlock_core::Runtime::{ClaudeCode, Codex, Copilot, Cursor};
use interlock_core::Verdict::{self, Ask, Deny, Pass};
use interlock_core::{Entry, Reach, Runtime};
use serde_json::{Value, json};

use crate::cursor::follow_up;
use crate::support::{
    BINARY, COPILOT_LOG, COPILOT_PROMPT, DENIED, HARMLESS, HELD, Home, Said, USER_POLICY, feed,
    with,
};

fn codex(home: &Home, command: &str) -> Verdict {
    codex_with(home, command, json!({}))
}

fn codex_with(home: &Home, command: &str, changes: Value) -> Verdict {
    home.hook(Codex, &with(home.shell_event(Codex, command), changes))
        .verdict()
}

/// Says yes to the latest call.
#[track_caller]
fn approve(home: &Home, options: &[&str]) -> Said {
    let said = home.run_at_terminal(&[&["approve", &home.last_id()], options].concat(), "y");
    assert_eq!(said.status, 0, "{said:?}");
    said
}

fn approved_home(options: &[&str]) -> Home {
    let home = Home::new();
    assert_eq!(codex(&home, HELD), Deny);
    approve(&home, options);
    home
}

fn listed(home: &Home, part: &str) -> Vec<Value> {
    home.run(&["approve", "--json"]).json()[part]
        .as_array()
        .unwrap()
        .clone()
}

fn edit_grant(home: &Home, edit: impl FnOnce(&mut Value)) {
    let path = fs::read_dir(home.data("approvals/granted"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut grant = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut grant);
    fs::write(path, grant.to_string()).unwrap();
}

#[test]
fn on_every_runtime_an_approved_call_is_answered_like_a_harmless_one_and_only_once() {
    for runtime in Runtime::hooked() {
        let home = Home::new();
        let call = |command| home.hook(runtime, &home.shell_event(runtime, command));
        let harmless = call(HARMLESS);
        let held = call(HELD);
        held.assert_mentions(&[&format!("interlock approve {}\"", home.last_id())]);
        approve(&home, &[]);
        let retry = call(HELD);
        assert_eq!(
            (retry.status, retry.stdout, retry.stderr),
            (0, harmless.stdout, harmless.stderr),
            "{runtime}"
        );
        assert_eq!(call(HELD).verdict(), held.verdict(), "{runtime}");
    }
}

#[test]
fn the_approving_and_its_use_are_both_recorded() {
    let home = approved_home(&[]);
    assert_eq!(codex(&home, HELD), Pass);
    let receipts: Vec<_> = home
        .ledger()
        .records()
        .map(|record| record.unwrap().receipt)
        .collect();
    let [held, approving, retry] = &receipts[..] else {
        panic!("{receipts:?}")
    };
    let (Entry::Approval(approved), Entry::Decision(retry)) = (&approving.entry, &retry.entry)
    else {
        panic!()
    };
    assert_eq!((&approved.held, approved.reach), (&held.id, Reach::Once));
    assert!(approved.rules.contains("persist.startup-file"));
    let used = retry.approval.as_ref().unwrap();
    assert_eq!(
        (&used.receipt, &used.held, retry.decision.verdict),
        (&approving.id, &held.id, Ask)
    );
    home.run(&["log"]).assert_mentions(&[", approved]"]);
    home.run(&["why"])
        .assert_mentions(&["a person had approved"]);
}

#[test]
fn of_many_retries_at_once_only_one_passes() {
    let home = approved_home(&[]);
    let verdicts = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(|| codex(&home, HELD)))
            .map(|it| it.join())
    });
    assert_eq!(
        verdicts
            .into_iter()
            .flatten()
            .filter(Verdict::is_pass)
            .count(),
        1
    );
    assert_eq!(
        home.decisions()
            .iter()
            .filter(|decided| decided.approval.is_some())
            .count(),
        1
    );
}

#[test]
fn the_person_sees_the_steps_the_effects_and_what_would_be_written_as_text() {
    let home = Home::new();
    home.shell(HARMLESS);
    let input =
        json!({"file_path": home.path("~/.bashrc"), "content": "alias ls=sl\n\u{1b}[2Jgone"});
    let write = with(
        home.shell_event(ClaudeCode, ""),
        json!({"tool_name": "Write", "tool_input": input}),
    );
    home.hook(ClaudeCode, &write);
    let said = approve(&home, &[]);
    said.assert_mentions(&[
        HARMLESS,
        "Effects",
        "persist.startup-file",
        "│ alias ls=sl",
        "gone",
        "once? [y/N]",
    ]);
    assert!(!said.stdout.contains('\u{1b}'), "{said:?}");
}

#[test]
fn the_person_sees_the_end_of_a_long_argument_but_no_credential() {
    let home = Home::new();
    let input = json!({"id": "x".repeat(10_000) + "the-end", "password": "made-up-55ee"});
    assert_eq!(
        codex_with(
            &home,
            "",
            json!({"tool_name": "mcp__db__delete_database", "tool_input": input})
        ),
        Deny
    );
    let said = approve(&home, &[]);
    assert!(
        said.stdout.contains("the-end") && !said.stdout.contains("55ee"),
        "{said:?}"
    );
}

#[test]
fn anything_but_a_yes_approves_nothing() {
    let home = Home::new();
    assert_eq!(codex(&home, HELD), Deny);
    for answer in ["", "n", "yy"] {
        assert_eq!(
            home.run_at_terminal(&["approve", &home.last_id()], answer)
                .status,
            1
        );
    }
    assert_eq!(codex(&home, HELD), Deny);
}

#[test]
fn it_refuses_without_a_terminal_and_beneath_an_agent_but_works_in_an_editor() {
    let home = Home::new();
    assert_eq!(codex(&home, HELD), Deny);
    let arguments = ["approve", &home.last_id()];
    let piped = feed(home.command(BINARY).args(arguments), b"y\n");
    assert_eq!(piped.status, 2);
    piped.assert_mentions(&["not a terminal"]);
    for agent in [
        "claude",
        "codex",
        "gemini",
        "cursor-agent",
        "copilot",
        "opencode",
    ] {
        let said = home.run_beneath(agent, &arguments, "y");
        assert_eq!(said.status, 2, "{said:?}");
        said.assert_mentions(&["runs beneath"]);
    }
    assert_eq!(
        [
            &arguments.join(" ").replace("approve", "interlock approve"),
            HELD
        ]
        .map(|it| codex(&home, it)),
        [Deny; 2]
    );
    assert_eq!(home.decisions()[1].decision.verdict, Deny);

    assert_eq!(home.run_beneath("cursor", &arguments, "y").status, 0);
    assert_eq!(codex(&home, HELD), Pass);
}

#[test]
fn an_approval_is_bound_to_the_unmasked_action_its_folder_and_its_project() {
    let home = Home::new();
    let [first, second] =
        ["made-up-11aa22bb", "made-up-33cc44dd"].map(|key| format!("API_TOKEN={key} {HELD}"));
    assert_eq!(codex(&home, &first), Deny);
    approve(&home, &["--project"]).assert_mentions(&["credential is masked"]);
    assert_eq!(codex(&home, &second), Deny);
    assert_eq!(home.decisions()[0].action, home.decisions()[1].action);
    assert!(!listed(&home, "waiting")[0].to_string().contains("33cc44dd"));

    home.write("src/a", "");
    home.write("~/other/a", "");
    assert_eq!(
        codex_with(&home, &first, json!({"cwd": home.path("src")})),
        Deny
    );
    let elsewhere = json!({"session_id": "two", "cwd": home.project, "workspace_roots": [home.path("~/other")]});
    assert_eq!(
        home.hook(Cursor, &with(home.shell_event(Cursor, &first), elsewhere))
            .verdict(),
        Deny
    );
    assert_eq!(codex(&home, &first), Pass);
}

#[test]
fn a_retry_that_would_do_something_else_is_held_again() {
    let home = Home::new();
    home.write("setup.sh", HELD);
    assert_eq!(codex(&home, "sh setup.sh"), Deny);
    approve(&home, &["--session"]);
    assert_eq!(codex(&home, "sh setup.sh"), Pass);
    home.write("setup.sh", "echo hello >> ~/.zshrc");
    assert_eq!(codex(&home, "sh setup.sh"), Deny);
}

#[test]
fn session_and_project_widen_it_until_it_is_revoked() {
    for (option, in_another_session) in [("--session", Deny), ("--project", Pass)] {
        let home = approved_home(&[option]);
        assert_eq!([HELD; 2].map(|command| codex(&home, command)), [Pass; 2]);
        assert_eq!(
            codex_with(&home, HELD, json!({"session_id": "two"})),
            in_another_session
        );
        assert_eq!(
            home.run(&[
                "approve",
                "--revoke",
                listed(&home, "approved")[0]["id"].as_str().unwrap()
            ])
            .status,
            0
        );
        assert_eq!(codex(&home, HELD), Deny);
    }
}

#[test]
fn an_approval_that_has_expired_or_does_not_load_lifts_nothing() {
    let home = approved_home(&[]);
    edit_grant(&home, |grant| {
        grant["approved"]["expires"] = json!(jiff::Timestamp::now())
    });
    assert_eq!(codex(&home, HELD), Deny);
    approve(&home, &[]);
    edit_grant(&home, |grant| grant["version"] = json!(2));
    assert_eq!(codex(&home, HELD), Deny);
    home.run(&["approve"])
        .assert_mentions(&["format version 2"]);
}

#[test]
fn a_deny_is_never_lifted() {
    let home = approved_home(&["--project"]);
    home.write(USER_POLICY, "max_risk = 'low'");
    for command in [HELD, DENIED] {
        let said = home.hook(Codex, &home.shell_event(Codex, command));
        assert!(
            said.verdict() == Deny && !said.stdout.contains("interlock approve"),
            "{said:?}"
        );
        assert_eq!(
            home.run_at_terminal(&["approve", &home.last_id()], "y")
                .status,
            2
        );
    }
}

#[test]
fn approving_ends_the_breaker_s_hold_but_lifts_no_later_one() {
    let home = Home::with_policy("session.breaker_denials = 1");
    assert_eq!(
        [DENIED, HARMLESS, HELD].map(|command| codex(&home, command)),
        [Deny; 3]
    );
    approve(&home, &["--session"]).assert_mentions(&["ends the breaker's hold"]);
    assert_eq!(
        [HARMLESS, HELD, DENIED, HELD].map(|command| codex(&home, command)),
        [Pass, Pass, Deny, Deny]
    );
}

#[test]
fn the_list_has_a_repeated_call_once_and_drops_one_that_ran() {
    let home = Home::new();
    home.shell(HELD);
    let event = home.shell_event(ClaudeCode, HELD);
    home.hook(ClaudeCode, &event);
    assert_eq!(listed(&home, "waiting").len(), 1);
    home.run(&["approve"])
        .assert_mentions(&[HELD, &format!("interlock approve {}", home.last_id())]);
    home.show_dialog(&event);
    home.hook(
        ClaudeCode,
        &with(
            event,
            json!({"hook_event_name": "PostToolUse", "tool_response": {}}),
        ),
    );
    home.run(&["approve"])
        .assert_mentions(&["No call is waiting"]);
}

#[test]
fn all_the_showings_of_one_call_use_one_approval() {
    let home = Home::new();
    home.hook(Cursor, &home.shell_event(Cursor, HELD));
    approve(&home, &[]);
    let retry = home.shell_event(Cursor, HELD);
    let follow_up = follow_up(&home, HELD);
    let showings = [
        (ClaudeCode, &retry),
        (Cursor, &retry),
        (Cursor, &follow_up),
        (Cursor, &follow_up),
    ];
    assert_eq!(
        showings.map(|(entry, event)| home.hook(entry, event).verdict()),
        [Pass, Pass, Pass, Deny]
    );

    home.write(COPILOT_LOG, COPILOT_PROMPT);
    let copilot = |moment: u32| {
        let call = json!({"toolName": "bash", "toolArgs": {"command": HELD}, "cwd": home.project});
        home.hook(
            Copilot,
            &with(call, json!({"sessionId": "one", "timestamp": moment})),
        )
        .verdict()
    };
    assert_eq!(copilot(1), Ask);
    approve(&home, &[]);
    assert_eq!([2, 2, 3].map(copilot), [Pass, Pass, Ask]);
}

#[test]
fn an_approval_does_not_cover_another_command_run_as_root() {
    let home = Home::new();
    let script = home.project.join("setup.sh");
    fs::write(&script, "sudo apt install jq\n").unwrap();
    assert_eq!(codex(&home, "bash setup.sh"), Deny);
    approve(&home, &["--project"]);
    assert_eq!(codex(&home, "bash setup.sh"), Pass);
    fs::write(&script, "sudo apt install other\n").unwrap();
    assert_eq!(codex(&home, "bash setup.sh"), Deny);
}

#[test]
fn an_approval_does_not_cover_the_loss_of_more_work_than_was_shown() {
    let home = Home::new();
    fs::create_dir(home.project.join("drafts")).unwrap();
    let git = std::process::Command::new("git")
        .args(["init", "-q"])
        .current_dir(&home.project)
        .status();
    assert!(git.unwrap().success());
    fs::write(home.project.join("drafts/one.md"), "one\n").unwrap();
    assert_eq!(codex(&home, "git clean -fd"), Deny);
    approve(&home, &["--project"]);
    assert_eq!(codex(&home, "git clean -fd"), Pass);
    fs::write(home.project.join("drafts/two.md"), "two\n").unwrap();
    assert_eq!(codex(&home, "git clean -fd"), Deny);
}

#[test]
fn a_call_can_be_approved_after_the_clock_was_set_back() {
    let home = Home::new();
    assert_eq!(codex(&home, HELD), Deny);
    let held = home
        .ledger()
        .newest_first()
        .next()
        .unwrap()
        .unwrap()
        .receipt;
    let earlier = held.time - jiff::SignedDuration::from_hours(3);
    let later_call =
        interlock_core::Receipt::new(interlock_core::ReceiptId::from_bits(1), earlier, held.entry);
    home.ledger()
        .append(&later_call, interlock_store::Durability::Buffered)
        .unwrap();

    home.run_at_terminal(&["approve", held.id.as_str()], "y")
        .assert_mentions(&["Approved until"]);
    assert_eq!(codex(&home, HELD), Pass);
}
