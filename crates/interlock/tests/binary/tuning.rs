//! `allow`, `trust` and `mode`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use interlock_core::Verdict::{Ask, Deny, Pass};
use interlock_core::text::sha256_hex;
use interlock_core::{Entry, Mode, Runtime, Tuning};
use serde_json::json;

use crate::support::{DENIED, HARMLESS, HELD, Home, PROJECT_POLICY, Said, USER_POLICY, with};

const RULE: &str = "persist.startup-file";
const LOOSER: &str = "[verdicts]\n'persist.startup-file' = 'pass'\n";
const EXPIRED: &str =
    "[[exception]]\nrule = 'secret.show'\nreason = 'once'\nexpires = 2020-01-01\n";

fn allow(home: &Home, arguments: &[&str]) -> Said {
    home.run_at_terminal(&[&["allow", "--reason", "mine"], arguments].concat(), "y")
}

fn policy(home: &Home) -> String {
    fs::read_to_string(home.path(USER_POLICY)).unwrap()
}

fn tunings(home: &Home) -> Vec<Tuning> {
    let tuning = |entry| {
        if let Entry::Tuning(tuning) = entry {
            Some(tuning)
        } else {
            None
        }
    };
    home.ledger()
        .records()
        .filter_map(|record| tuning(record.unwrap().receipt.entry))
        .collect()
}

#[test]
fn an_exception_lifts_its_rule_within_its_limits_until_it_is_removed() {
    let home = Home::new();
    let said = allow(
        &home,
        &[
            RULE,
            "--path",
            "~/.bashrc",
            "--project",
            ".",
            "--expires",
            "7d",
        ],
    );
    said.assert_mentions(&[
        "+[[exception]]",
        "+path = \"~/.bashrc\"",
        "+expires = 20",
        "[y/N]",
        "Allowed",
    ]);
    assert_eq!(
        [HELD, "echo >> ~/.zshrc"].map(|command| home.shell(command).verdict()),
        [Pass, Ask]
    );

    assert_eq!(home.run(&["allow", "--remove", "2"]).status, 1);
    assert_eq!(
        home.run(&["allow", "--remove", RULE, "--path", "~/.zshrc"])
            .status,
        1
    );
    assert_eq!(home.run(&["allow", "--remove", "1"]).status, 0);
    home.write(USER_POLICY, "broken");
    assert_eq!(
        home.shell(HELD).verdict(),
        Ask,
        "the last good copy brought it back"
    );
    let [
        Tuning::Exceptions { added, .. },
        Tuning::Exceptions { removed, .. },
    ] = &tunings(&home)[..]
    else {
        panic!()
    };
    assert!(
        added == removed
            && added[0].project.as_ref() == Some(&home.project)
            && added[0].expires.is_some()
    );
}

#[test]
fn a_receipt_gives_an_exception_for_that_call_alone() {
    let home = Home::new();
    assert_eq!(home.shell(HELD).verdict(), Ask);
    assert_eq!(allow(&home, &[&home.last_id()]).status, 0);
    assert_eq!(
        [HELD, "echo other >> ~/.bashrc"].map(|command| home.shell(command).verdict()),
        [Pass, Ask]
    );
    home.write("~/other/README", "");
    let moved = json!({"session_id": "two", "cwd": home.path("~/other")});
    assert_eq!(
        home.hook(
            Runtime::ClaudeCode,
            &with(home.shell_event(Runtime::ClaudeCode, HELD), moved)
        )
        .verdict(),
        Ask
    );

    let write = |path: &str| {
        let call = json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": ""}});
        home.hook(
            Runtime::ClaudeCode,
            &with(home.shell_event(Runtime::ClaudeCode, ""), call),
        )
        .verdict()
    };
    assert_eq!(write("/srv/decoy/*"), Ask);
    assert_eq!(allow(&home, &[&home.last_id()]).status, 0);
    assert_eq!(["/srv/decoy/*", "/srv/decoy/a"].map(write), [Pass, Ask]);

    let many = "touch /srv/many/{a,b,c,d,e,f,g,h,i,j,k}";
    assert_eq!(home.shell(many).verdict(), Ask);
    assert_eq!(allow(&home, &[&home.last_id()]).status, 0);
    assert_eq!(home.shell(many).verdict(), Pass);
}

#[test]
fn a_receipt_that_gives_no_limit_is_not_widened_to_the_whole_rule() {
    let home = Home::new();
    assert_eq!(
        home.shell("sudo mysql --password=made-up-77a1c2").verdict(),
        Ask
    );
    allow(&home, &[&home.last_id()]).assert_mentions(&["no path, host or unmasked command"]);
    assert_eq!(home.shell(HARMLESS).verdict(), Pass);
    allow(&home, &[&home.last_id()]).assert_mentions(&["needs no exception"]);
    assert!(!home.path(USER_POLICY).exists());
}

#[test]
fn a_linked_policy_keeps_its_link_mode_and_every_byte() {
    let home = Home::new();
    let real = home.path("~/dotfiles/policy.toml");
    let original = "\u{feff}# mine\r\nversion = 1 # café\r\n\r\n# end\r\n";
    home.write("~/dotfiles/policy.toml", original);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir_all(home.path("~/.config/interlock")).unwrap();
    symlink(&real, home.path(USER_POLICY)).unwrap();

    for end in ["2090-01-01", "2091-01-01"] {
        assert_eq!(allow(&home, &[RULE, "--expires", end]).status, 0);
    }
    let added = format!(
        "\n[[exception]]\nrule = \"{RULE}\"\nreason = \"mine\"\nexpires = 2091-01-01T00:00:00Z\n"
    );
    assert_eq!(
        policy(&home),
        original.to_owned() + &added.replace('\n', "\r\n")
    );
    assert_eq!(home.run(&["allow", "--remove", RULE]).status, 0);
    assert_eq!(policy(&home), original);
    assert!(home.path(USER_POLICY).is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn what_could_never_apply_is_refused_with_its_cause() {
    let home = Home::new();
    home.write(
        PROJECT_POLICY,
        "[[rule]]\nid = 'team.own'\neffect = 'publish'\nverdict = 'deny'",
    );
    let cases: [(&[&str], &str); 8] = [
        (
            &["persist.startup-fle", "--project", "."],
            "did you mean `persist.startup-file`",
        ),
        (&["team.own"], "add `--project .`"),
        (&["zzzzzz"], "no receipt has the id"),
        (&[RULE, "--host", "example.com"], "use --path"),
        (&[RULE, "--path", "../x"], "without `..`"),
        (&[RULE, "--project", "~"], "not a project"),
        (&[RULE, "--project", "~/gone"], "no folder"),
        (&[RULE, "--expires", "2020-01-01"], "has passed"),
    ];
    for (arguments, cause) in cases {
        let said = allow(&home, arguments);
        said.assert_mentions(&[cause]);
        assert!(
            said.status == 2 && !home.path(USER_POLICY).exists(),
            "{said:?}"
        );
    }
    home.write(USER_POLICY, "\nmax_rsk = 'low'");
    for said in [
        allow(&home, &[RULE]),
        home.run(&["mode", "enforce"]),
        home.run(&["allow", "--remove", "1"]),
    ] {
        said.assert_mentions(&["nothing was changed", "policy.toml:2: "]);
    }
    assert_eq!(policy(&home), "\nmax_rsk = 'low'");
}

#[test]
fn only_a_persons_yes_loosens_anything() {
    let home = Home::new();
    home.write(PROJECT_POLICY, LOOSER);
    for arguments in [
        &["allow", RULE, "--reason", "mine"][..],
        &["trust"],
        &["mode", "observe"],
    ] {
        home.run(arguments).assert_mentions(&["not a terminal"]);
        home.run_beneath("codex", arguments, "y")
            .assert_mentions(&["beneath Codex"]);
        let declined = home.run_at_terminal(arguments, "");
        assert!(
            declined.status == 1 && declined.stdout.contains("Nothing was changed"),
            "{declined:?}"
        );
    }
    assert_eq!(home.shell(HELD).verdict(), Ask);
    assert!(tunings(&home).is_empty() && !home.path(USER_POLICY).exists());
}

#[test]
fn an_agent_may_list_and_change_nothing() {
    let home = Home::new();
    let verdict = |arguments: &str| home.shell(&format!("interlock {arguments}")).verdict();
    for listing in [
        "allow --list",
        "allow --json --list",
        "trust --list",
        "mode",
        "mode --json",
    ] {
        assert_eq!(verdict(listing), Pass, "{listing}");
    }
    for change in [
        "allow x --reason --list",
        "allow --remove 1",
        "trust",
        "trust -- --list",
        "mode observe",
        "mode $(cat m)",
    ] {
        assert_eq!(verdict(change), Deny, "{change}");
    }
    assert_eq!(home.shell("cat m | xargs interlock mode").verdict(), Deny);
}

#[test]
fn expired_exceptions_are_marked_and_can_be_cleared_away() {
    let kept = format!(
        "[[exception]]\nrule = '{RULE}'\ncommand = 'x --password=made-up-77a1c2'\nreason = 'r'\n"
    );
    let home = Home::with_policy(&format!("{EXPIRED}{kept}"));
    assert_eq!(home.shell(DENIED).verdict(), Deny);
    let listed = home.run(&["allow", "--list", "--json"]);
    let states = [0, 1].map(|index| listed.json()["exceptions"][index]["expired"].as_bool());
    assert!(
        states == [Some(true), Some(false)] && !listed.stdout.contains("made-up"),
        "{listed:?}"
    );
    home.run(&["allow", "--list"])
        .assert_mentions(&["1  expired  secret.show", "2  active"]);
    home.run(&["policy", "test"])
        .assert_mentions(&["secret.show (user) expired at 2020-01-01"]);
    home.run(&["doctor"])
        .assert_mentions(&["1 exception has expired"]);
    assert_eq!(home.run(&["allow", "--remove", "--expired"]).status, 0);
    assert_eq!(policy(&home), kept);
}

#[test]
fn trust_shows_what_would_loosen_and_lasts_while_the_bytes_do() {
    let home = Home::new();
    let replaced = "[[rule]]\nid = 'git.force-push'\neffect = 'publish'\nverdict = 'deny'\n";
    let text = format!("[session]\nlabel_minutes = 1\n{LOOSER}{replaced}{EXPIRED}# \u{202e}\n");
    home.write(PROJECT_POLICY, &text);
    home.run_at_terminal(&["trust"], "y").assert_mentions(&[
        "loosens (4)",
        "session.label_minutes: 60 → 1",
        "persist.startup-file: ask → pass",
        "git.force-push: the built-in rule",
        "lifts secret.show",
        "# \\u{202e}",
    ]);
    let state = || {
        (
            home.shell(HELD).verdict(),
            home.run(&["trust", "--list", "--json"]).json()["projects"][0]["state"].clone(),
        )
    };
    assert_eq!(state(), (Pass, json!("trusted")));
    home.write(PROJECT_POLICY, format!("{text} "));
    assert_eq!(state(), (Ask, json!("changed")));

    home.write(PROJECT_POLICY, "broken");
    home.run(&["trust", "--remove"])
        .assert_mentions(&["drop what it forbids", "not a terminal"]);
    home.write(PROJECT_POLICY, &text);
    assert_eq!(home.run(&["trust", "--remove"]).status, 0);
    assert_eq!(state(), (Ask, json!(null)));
    let project = home.project.clone();
    let sha256 = sha256_hex(text.as_bytes());
    assert_eq!(
        tunings(&home),
        [
            Tuning::Trust {
                project: project.clone(),
                sha256
            },
            Tuning::WithdrawTrust { project }
        ]
    );
}

#[test]
fn mode_names_the_layer_that_sets_it_and_anyone_can_tighten_it() {
    let home = Home::with_policy("# mine\n");
    let shown = || {
        let json = home.run(&["mode", "--json"]).json();
        format!(
            "{} {}",
            json["mode"].as_str().unwrap(),
            json["layer"].as_str().unwrap()
        )
    };
    assert_eq!(shown(), "enforce built-in");
    assert_eq!(home.run_at_terminal(&["mode", "observe"], "y").status, 0);
    assert_eq!(
        (shown().as_str(), home.shell(DENIED).verdict()),
        ("observe user", Pass)
    );
    home.write(PROJECT_POLICY, "mode = 'enforce'");
    assert_eq!(shown(), "enforce project");
    home.run(&["mode", "observe"])
        .assert_mentions(&["the project policy overrules yours"]);

    home.write(PROJECT_POLICY, "mode = 'observe'");
    assert_eq!(home.run(&["mode", "enforce"]).status, 0);
    assert_eq!(
        (shown().as_str(), home.shell(DENIED).verdict()),
        ("enforce user", Deny)
    );
    assert_eq!(
        tunings(&home),
        [Mode::Observe, Mode::Enforce].map(|mode| Tuning::Mode { mode })
    );
    assert!(policy(&home).contains("# mine\n"));
}
