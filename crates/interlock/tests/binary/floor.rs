//! A managed install and its policy, staged in a scratch folder and bound at `/etc` within a
//! sandbox.

use std::fs;
use std::io::Write;
use std::path::Path;

use interlock_core::Runtime::{self, ClaudeCode, Codex, Gemini, Opencode};
use interlock_core::Verdict::{Ask, Deny, Pass};
use interlock_core::text::sha256_hex;
use interlock_lab::{Account, LabError, isolate_with_etc};
use serde_json::{Value, json};

use crate::support::{
    BINARY, DENIED, HARMLESS, HELD, Home, PROJECT_POLICY, Said, USER_POLICY, feed, with,
};

/// It holds `HELD`. No managed rule covers `UNMANAGED`, which shows that each loosening works.
const FLOOR: &str = "[verdicts]\n'persist.startup-file' = 'ask'\n";
const UNMANAGED: &str = "sudo true";
const VERDICTS: &str = "[verdicts]\n'persist.startup-file' = 'pass'\n'files.write-elsewhere' = 'pass'\n'system.elevate' = 'pass'\n";
const EXCEPTIONS: &str = "[[exception]]\nrule = 'persist.startup-file'\nreason = 'mine'\n\
                          [[exception]]\nrule = 'files.write-elsewhere'\nreason = 'mine'\n\
                          [[exception]]\nrule = 'system.elevate'\nreason = 'mine'\n";

fn managed(account: Account, files: &[(&str, &str)], test: impl FnOnce(&Home)) {
    let stage = |root: &Path| {
        assert_eq!(
            Home::new()
                .run(&["install", "--managed", "--root", root.to_str().unwrap()])
                .status,
            0
        );
        for (name, text) in files.iter() {
            let file = root.join("etc").join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
    };
    let body = || {
        fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
        test(&Home::new());
    };
    match isolate_with_etc(
        Path::new("/nonexistent"),
        &[Path::new(BINARY)],
        account,
        stage,
        body,
    ) {
        Ok(()) => {}
        Err(why @ LabError::NoSandbox) => drop(writeln!(std::io::stderr(), "SKIPPED: {why}")),
        Err(failure) => panic!("{failure}"),
    }
}

fn under_floor(test: impl FnOnce(&Home)) {
    managed(Account::Ordinary, &[("interlock/policy.toml", FLOOR)], test);
}

fn managed_hook(home: &Home, runtime: Runtime, event: &Value) -> Said {
    feed(
        home.command(BINARY)
            .args(["hook", runtime.into(), "--managed"]),
        event.to_string().as_bytes(),
    )
}

#[track_caller]
fn assert_only_the_floor_is_left(home: &Home) {
    let verdict =
        |command| managed_hook(home, ClaudeCode, &home.shell_event(ClaudeCode, command)).verdict();
    assert_eq!([HELD, UNMANAGED].map(verdict), [Ask, Pass]);
}

#[test]
fn a_users_verdicts_exceptions_and_observe_mode_stop_at_the_floor() {
    under_floor(|home| {
        assert_eq!(home.shell(UNMANAGED).verdict(), Ask);
        for policy in [VERDICTS, EXCEPTIONS, "mode = 'observe'"] {
            home.write(USER_POLICY, policy);
            assert_only_the_floor_is_left(home);
        }
    });
}

#[test]
fn a_trusted_project_stops_at_the_floor() {
    under_floor(|home| {
        for policy in [VERDICTS, EXCEPTIONS, "mode = 'observe'"] {
            home.write(PROJECT_POLICY, policy);
            assert_eq!(home.run_at_terminal(&["trust"], "y").status, 0);
            assert_only_the_floor_is_left(home);
        }
    });
}

#[test]
fn approve_does_not_lift_the_floor() {
    under_floor(|home| {
        for (command, is_approved, retry) in [(HELD, false, Deny), (UNMANAGED, true, Pass)] {
            let call = || managed_hook(home, Codex, &home.shell_event(Codex, command)).verdict();
            assert_eq!(call(), Deny);
            let said = home.run_at_terminal(&["approve", &home.last_id()], "y");
            assert_eq!((said.status == 0, call()), (is_approved, retry), "{said:?}");
        }
    });
}

#[test]
fn the_managed_hook_takes_the_accounts_home_and_not_the_variables() {
    managed(
        Account::Ordinary,
        &[("passwd", "dev:x:65534:65534::/tmp/dev:/bin/sh\n")],
        |home| {
            fs::create_dir("/tmp/dev").unwrap();
            home.write(USER_POLICY, "mode = 'observe'");
            assert_eq!(home.shell(DENIED).verdict(), Pass);
            assert_eq!(
                managed_hook(home, ClaudeCode, &home.shell_event(ClaudeCode, DENIED)).verdict(),
                Deny
            );
            assert!(Path::new("/tmp/dev/.local/share/interlock/ledger").is_dir());
        },
    );
}

#[test]
fn beside_a_users_hook_each_call_is_recorded_once_and_uses_one_approval() {
    under_floor(|home| {
        let both = |runtime, event: &Value| {
            std::thread::scope(|scope| {
                let own = scope.spawn(|| home.hook(runtime, event));
                [
                    managed_hook(home, runtime, event).verdict(),
                    own.join().unwrap().verdict(),
                ]
            })
        };
        for runtime in [ClaudeCode, Codex, Gemini, Opencode] {
            let id = if runtime == Gemini {
                Value::Null
            } else {
                json!("reused")
            };
            let event = with(
                home.shell_event(runtime, HARMLESS),
                json!({"tool_use_id": id}),
            );
            assert_eq!(
                [both(runtime, &event), both(runtime, &event)],
                [[Pass; 2]; 2]
            );
            assert_eq!(
                home.decisions()
                    .iter()
                    .filter(|decided| decided.runtime == runtime)
                    .count(),
                2,
                "{runtime}"
            );
        }
        let held = home.shell_event(Codex, UNMANAGED);
        assert_eq!(both(Codex, &held), [Deny; 2]);
        assert_eq!(
            home.run(&["approve", "--json"]).json()["waiting"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
        assert_eq!(
            home.run_at_terminal(&["approve", &home.last_id()], "y")
                .status,
            0
        );
        assert_eq!(
            [both(Codex, &held), both(Codex, &held)],
            [[Pass; 2], [Deny; 2]]
        );
    });
}

fn standings(home: &Home) -> Vec<(String, bool)> {
    home.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    home.write(
        "~/.gemini/trustedFolders.json",
        json!({home.project.to_str().unwrap(): "TRUST_FOLDER"}).to_string(),
    );
    let report = home.run(&["doctor", "--json"]).json();
    let agents = report["runtimes"].as_array().unwrap().iter();
    let managed = agents.filter(|agent| agent["registrations"][0]["origin"] == "managed");
    managed
        .map(|agent| {
            (
                agent["runtime"].as_str().unwrap().to_owned(),
                agent["enforcing"] == true,
            )
        })
        .collect()
}

#[test]
fn doctor_finds_every_managed_registration_enforcing() {
    managed(Account::Root, &[], |home| {
        assert_eq!(standings(home).iter().filter(|agent| agent.1).count(), 7)
    });
}

#[test]
fn doctor_knows_which_agents_skip_a_file_that_is_not_roots() {
    managed(Account::Ordinary, &[], |home| {
        let mut off: Vec<String> = standings(home)
            .into_iter()
            .filter(|agent| !agent.1)
            .map(|agent| agent.0)
            .collect();
        off.sort();
        assert_eq!(off, ["copilot", "gemini"]);
    });
}

#[test]
fn commands_find_the_managed_hooks_receipts_whatever_the_xdg_variables_say() {
    under_floor(|home| {
        managed_hook(home, ClaudeCode, &home.shell_event(ClaudeCode, DENIED));
        feed(
            home.command(BINARY)
                .arg("log")
                .env("XDG_DATA_HOME", home.path("~/moved")),
            b"",
        )
        .assert_mentions(&[DENIED]);
    });
}

#[test]
fn a_mistake_in_the_users_destinations_does_not_hold_up_the_administrators() {
    let destination = "[[destination]]\nkind = 'otlp'\nurl = 'http://127.0.0.1:1'\n";
    managed(
        Account::Ordinary,
        &[("interlock/export.toml", destination)],
        |home| {
            home.write("~/.config/interlock/export.toml", "[[destinaton]]");
            let said = home.run(&["export", "--send", "--json", "--retry-for", "0"]);
            assert_eq!(
                (
                    said.status,
                    said.json()["destinations"].as_array().unwrap().len()
                ),
                (1, 1),
                "{said:?}"
            );
            assert!(said.stderr.contains("export.toml"), "{said:?}");
        },
    );
}

#[test]
fn one_setting_keeps_every_built_in_rule_from_being_lifted_and_leaves_approvals() {
    let floor = "lock.rules = true\ncontact = '#security'";
    managed(
        Account::Ordinary,
        &[("interlock/policy.toml", floor)],
        |home| {
            let verdicts = || {
                [DENIED, "interlock uninstall", UNMANAGED, "dropdb shop"]
                    .map(|it| home.shell(it).verdict())
            };
            let rules = [
                "secret.show",
                "guard.operate",
                "system.elevate",
                "data.destroy",
            ];
            let each = |text: fn(&str) -> String| rules.map(text).concat();
            for policy in [
                format!("[verdicts]\n{}", each(|id| format!("'{id}' = 'pass'\n"))),
                each(|id| format!("[[exception]]\nrule = '{id}'\nreason = 'mine'\n")),
                each(|id| {
                    format!(
                        "[[rule]]\nid = '{id}'\neffect = 'publish'\nverdict = 'pass'\n[[exception]]\nrule = '{id}'\nreason = 'mine'\n"
                    )
                }),
                "mode = 'observe'\nlock.rules = false\nenvironments.local = ['*']".to_owned(),
            ] {
                home.write(USER_POLICY, &policy);
                home.write(PROJECT_POLICY, &policy);
                home.run_as_script(&["trust", "--sha256", &sha256_hex(policy.as_bytes())]);
                assert_eq!(verdicts(), [Deny, Deny, Ask, Ask], "{policy}");
                assert!(!home.run(&["doctor"]).stdout.contains("are lifted"));
            }
            home.shell(DENIED)
                .assert_mentions(&["Questions about this policy: #security"]);
            home.run_at_terminal(&["allow", "secret.show", "--reason", "Mine"], "y")
                .assert_mentions(&["locks secret.show", "#security"]);

            let own = "[[rule]]\nid = 'mine'\neffect = 'run'\nwhen = { program = 'echo' }\nverdict = 'deny'\n";
            home.write(USER_POLICY, own);
            assert_eq!(home.shell(HARMLESS).verdict(), Deny);
            home.run_at_terminal(&["allow", "mine", "--reason", "Mine"], "y");
            assert_eq!(home.shell(HARMLESS).verdict(), Pass);

            let call = || {
                home.hook(Codex, &home.shell_event(Codex, UNMANAGED))
                    .verdict()
            };
            assert_eq!(call(), Deny);
            home.run_at_terminal(&["approve", &home.last_id()], "y");
            assert_eq!(call(), Pass);
        },
    );
}

#[test]
fn forbidding_approvals_is_a_choice_of_its_own() {
    managed(
        Account::Ordinary,
        &[("interlock/policy.toml", "lock.approvals = true")],
        |home| {
            let call = || home.hook(Codex, &home.shell_event(Codex, UNMANAGED));
            let refused = call();
            refused.assert_mentions(&["allows no approvals"]);
            assert!(!refused.stderr.contains("interlock approve"), "{refused:?}");
            home.run_at_terminal(&["approve", &home.last_id()], "y")
                .assert_mentions(&["allows no approvals"]);
            assert_eq!(call().verdict(), Deny);
            home.write(USER_POLICY, VERDICTS);
            assert_eq!(call().verdict(), Pass);
        },
    );
}

#[test]
fn the_strictest_of_the_managed_files_holds_and_fleet_compares_their_digest() {
    let main = "label = 'base'\nmode = 'observe'\n";
    let first = "label = 'spring'\nmode = 'enforce'\n[verdicts]\n'system.elevate' = 'deny'\n";
    let second = "[verdicts]\n'system.elevate' = 'pass'\n";
    let files = [
        ("interlock/policy.toml", main),
        ("interlock/policy.d/10.toml", first),
        ("interlock/policy.d/20.toml", second),
        ("interlock/policy.d/30.toml.dpkg-old", "not read"),
        ("interlock/policy.d/40.toml.txt", "misnamed"),
    ];
    managed(Account::Ordinary, &files, |home| {
        home.write(USER_POLICY, format!("label = 'forged'\n{VERDICTS}"));
        let said = home.shell(UNMANAGED);
        assert_eq!(said.verdict(), Deny);
        said.assert_mentions(&["40.toml.txt"]);

        let digest = sha256_hex([main, first, second].concat().as_bytes());
        home.write("a.jsonl", home.run(&["export", "--status"]).stdout);
        let has_old = |name| {
            home.run(&["fleet", "a.jsonl", "--policy", name])
                .stdout
                .contains("it has base, spring")
        };
        assert_eq!(
            [&digest[..12], "base, spring", "forged"].map(has_old),
            [false, false, true]
        );
    });
}

#[test]
fn doctor_names_the_important_rules_that_are_lifted() {
    let home = Home::with_policy(
        "[verdicts]\n'secret.show' = 'ask'\n[[exception]]\nrule = 'guard.operate'\nreason = 'mine'",
    );
    home.run(&["doctor"]).assert_mentions(&[
        "secret.show (everywhere)",
        "guard.operate (by an exception)",
    ]);
}

#[test]
fn a_lock_keeps_a_user_from_shortening_what_is_kept() {
    let files = [("interlock/policy.toml", "lock.rules = true")];
    managed(Account::Ordinary, &files, |home| {
        home.write(
            USER_POLICY,
            "record.keep_days = 1\nundo = { keep_days = 1, max_store_mb = 9000 }",
        );
        let undo = &home.run(&["policy", "show", "--json"]).json()["settings"]["undo"];
        assert_eq!([&undo["keep_days"], &undo["max_store_mb"]], [7, 9000]);
        home.shell(HARMLESS);
        home.run(&["seal"]);
        let sealed = fs::read_to_string(home.data("checkpoints/checkpoints.jsonl")).unwrap();
        assert!(!sealed.contains("keep_days"), "{sealed}");
    });
}

#[test]
fn a_floor_keeps_a_user_from_widening_the_workspace() {
    for floor in [
        "verdicts.'files.write-elsewhere' = 'ask'",
        "verdicts.'files.send-elsewhere' = 'deny'",
        "rule = [{ id = 'ours', effect = 'read', when.place = 'elsewhere', verdict = 'ask' }]",
        "lock = { rules = true, approvals = true }",
    ] {
        managed(
            Account::Ordinary,
            &[("interlock/policy.toml", floor)],
            |home| {
                home.write("~/billing/a", "");
                home.write(USER_POLICY, "workspace.folders = ['~/billing']");
                let settings = r#"{"permissions": {"additionalDirectories": ["~/billing"]}}"#;
                home.write("~/.claude/settings.json", settings);
                assert_eq!(home.shell("touch ~/billing/a").verdict(), Ask, "{floor}");
            },
        );
    }
}

#[test]
fn under_a_lock_a_users_folders_are_ignored_and_no_denial_names_allow() {
    let files = [("interlock/policy.toml", "lock.rules = true")];
    managed(Account::Ordinary, &files, |home| {
        home.write("~/billing/a", "");
        home.write(USER_POLICY, "workspace.folders = ['~/billing']");
        assert_eq!(home.shell("touch ~/billing/a").verdict(), Ask);
        assert!(!home.shell(DENIED).stdout.contains(" allow "));
    });
}
