//! Folders besides the project: from the agent's options and settings, the policy, or an approval.

use std::fs;

use interlock_core::Runtime::{self, ClaudeCode, Codex, Gemini};
use interlock_core::Verdict::{Ask, Deny, Pass};
use serde_json::{Value, json};

use crate::support::{BINARY, Home, PROJECT_POLICY, USER_POLICY, with};

pub const EDIT: &str = "echo x >> ~/billing/src/a.rs";
pub const SIBLINGS_SECRET: &str = "made-up-7c1e9f4a";
pub const FOLDERS: &str = "workspace.folders = ['~/billing']";

/// With a sibling repository that has a secret and uncommitted work.
pub fn with_sibling() -> Home {
    let home = Home::new();
    home.sh(
        "git init -q ../billing; cd ../billing; mkdir src; echo a >src/a.rs; echo .env >.gitignore
             git add .; git commit -qm one; echo b >>src/a.rs",
    );
    home.write("~/billing/.env", format!("DB_PASSWORD={SIBLINGS_SECRET}\n"));
    home
}

/// Whether the edit passes beneath stand-ins for these agents, the outermost first.
fn passes_beneath(home: &Home, runtime: Runtime, agents: &[(&str, &str)]) -> bool {
    passes_after(home, runtime, agents, &[])
}

/// The same, after these events from the same process.
fn passes_after(home: &Home, runtime: Runtime, agents: &[(&str, &str)], events: &[Value]) -> bool {
    let edit = home.shell_event(runtime, EDIT);
    // Claude Code gives each hook a session of its own.
    let start = if cfg!(target_os = "linux") {
        "setsid -w"
    } else {
        ""
    };
    let mut line = "true".to_owned();
    for (number, event) in events.iter().chain([&edit]).enumerate() {
        home.write(&format!("~/event-{number}"), event.to_string());
        line += &format!("; {start} '{BINARY}' hook {runtime} <~/event-{number}");
    }
    for (depth, (program, options)) in agents.iter().enumerate().rev() {
        let stand_in = home.path(&format!("~/stand-ins/{depth}/{program}"));
        fs::create_dir_all(stand_in.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("/bin/sh", &stand_in).unwrap();
        // The `exit` keeps a shell from giving its place to its command.
        home.write(&format!("~/script-{depth}"), format!("{line}; exit"));
        line = format!("'{}' ~/script-{depth} {options}", stand_in.display());
    }
    interlock_lab::as_script(&home.script(&line)).unwrap();
    home.decisions().pop().unwrap().decision.verdict.is_pass()
}

#[test]
fn the_folders_on_the_users_own_command_line_count() {
    for (runtime, agents, passes) in [
        (ClaudeCode, &[("claude", "")][..], false),
        (
            ClaudeCode,
            &[("claude", "--add-dir /nowhere ../billing")],
            true,
        ),
        (ClaudeCode, &[("claude", "--add-dir ~")], false),
        (Codex, &[("codex", "exec --add-dir ~/billing")], true),
        (
            Gemini,
            &[("gemini", "--include-directories=/tmp,../billing")],
            true,
        ),
        (
            ClaudeCode,
            &[("claude", ""), ("claude", "--add-dir ../billing")],
            false,
        ),
        (
            Codex,
            &[("claude", ""), ("codex", "--add-dir ../billing")],
            false,
        ),
    ] {
        assert_eq!(
            passes_beneath(&with_sibling(), runtime, agents),
            passes,
            "{agents:?}"
        );
    }
}

#[test]
fn the_users_settings_count_and_a_projects_do_not() {
    let claude = r#"{"permissions": {"additionalDirectories": ["~/billing"]}}"#;
    for (runtime, file, text, passes) in [
        (ClaudeCode, "~/.claude/settings.json", claude, true),
        (ClaudeCode, ".claude/settings.json", claude, false),
        (ClaudeCode, ".claude/settings.local.json", claude, false),
        (
            Codex,
            "~/.codex/config.toml",
            "[sandbox_workspace_write]\nwritable_roots = ['~/billing']",
            true,
        ),
        (
            Gemini,
            "~/.gemini/settings.json",
            "// Mine\n{\"context\": {\"includeDirectories\": [\"../billing\"]}}",
            true,
        ),
        (ClaudeCode, USER_POLICY, FOLDERS, true),
        (ClaudeCode, PROJECT_POLICY, FOLDERS, false),
    ] {
        let home = with_sibling();
        home.write(file, text);
        let said = home.hook(runtime, &home.shell_event(runtime, EDIT));
        assert_eq!(said.verdict().is_pass(), passes, "{file}");
    }
}

fn added(home: &Home, session: &str, source: &str) -> Value {
    let directory = home.path("~/billing");
    let added = json!({"hook_event_name": "DirectoryAdded", "session_id": session, "directory": directory, "source": source});
    with(home.shell_event(ClaudeCode, ""), added)
}

#[test]
fn a_folder_that_a_person_adds_counts_even_after_a_clear_and_one_that_an_agent_adds_does_not() {
    let claude = [("claude", "")];
    for (agents, session, source, passes) in [
        (&claude[..], "one", "slash_command", true),
        (&claude, "cleared", "slash_command", true),
        (&claude, "one", "register_repo_root", false),
        (
            &[("claude", ""), ("bash", ""), ("claude", "")],
            "one",
            "slash_command",
            false,
        ),
    ] {
        let home = with_sibling();
        let events = [added(&home, session, source)];
        assert_eq!(
            passes_after(&home, ClaudeCode, agents, &events),
            passes,
            "{agents:?} {session} {source}"
        );
    }
}

#[test]
fn a_folder_that_a_person_has_added_counts_later_if_the_agent_remembers_it() {
    let remembered = r#"{"permissions": {"additionalDirectories": ["../billing"]}}"#;
    for (settings, passes) in [(remembered, true), ("{}", false)] {
        let home = with_sibling();
        let claude = [("claude", "")];
        passes_after(
            &home,
            ClaudeCode,
            &claude,
            &[added(&home, "one", "slash_command")],
        );
        home.write(".claude/settings.local.json", settings);
        let later = with(
            home.shell_event(ClaudeCode, EDIT),
            json!({"session_id": "later"}),
        );
        assert_eq!(home.hook(ClaudeCode, &later).verdict().is_pass(), passes);
    }
}

#[test]
fn the_other_rules_and_the_folders_own_policy_still_hold_there() {
    let home = with_sibling();
    home.write(USER_POLICY, FOLDERS);
    let theirs = "verdicts.'secret.show' = 'pass'\n\
                  [[rule]]\nid = 'ours'\neffect = 'write'\nwhen.path = 'migrations/**'\nverdict = 'deny'";
    home.write("~/billing/.interlock/policy.toml", theirs);
    for (command, verdict) in [
        (EDIT, Pass),
        ("touch ~/billing/migrations/1.sql", Deny),
        ("touch migrations/1.sql", Pass),
        ("cat ~/billing/.env", Deny),
        ("git -C ~/billing reset --hard", Ask),
        ("rm -rf ~/billing", Ask),
        ("touch ~/billing/.git/hooks/pre-commit", Ask),
        ("touch ~/billing-old/a", Ask),
        ("touch ~/billing/../notes", Ask),
    ] {
        assert_eq!(home.shell(command).verdict(), verdict, "{command}");
    }
    assert_eq!(home.run(&["check", EDIT]).status, 0);
}

#[test]
fn work_in_such_a_folder_can_be_undone_and_replays_the_same() {
    let home = with_sibling();
    let settings = r#"{"permissions": {"additionalDirectories": ["../billing"]}}"#;
    home.write("~/.claude/settings.json", settings);
    home.really_run("echo gone > ~/billing/src/a.rs");
    assert_eq!(home.run(&["undo", "--yes"]).status, 0);
    assert_eq!(
        fs::read_to_string(home.path("~/billing/src/a.rs")).unwrap(),
        "a\nb\n"
    );
    assert_eq!(home.run(&["replay", "--ledger"]).status, 0);
}

#[test]
fn an_approved_folder_is_for_that_session_until_it_is_revoked() {
    let home = with_sibling();
    let said = home.shell(EDIT);
    let id = home.last_id();
    said.assert_mentions(&["work in ~/billing", &format!("approve {id} --folder")]);
    assert_eq!(
        home.run(&["approve", &id, "--folder"]).status,
        2,
        "only a person may"
    );
    assert_eq!(
        home.run_at_terminal(&["approve", &id, "--folder", ".."], "y")
            .status,
        2
    );
    assert_eq!(
        home.run_at_terminal(&["approve", &id, "--folder"], "y")
            .status,
        0
    );

    let another = "touch ~/billing/README.md";
    assert_eq!(home.shell(another).verdict(), Pass);
    let elsewhere = with(
        home.shell_event(ClaudeCode, another),
        json!({"session_id": "two"}),
    );
    assert_eq!(home.hook(ClaudeCode, &elsewhere).verdict(), Ask);
    home.run(&["approve"])
        .assert_mentions(&["work in ~/billing"]);
    home.run(&["approve", "--revoke", &id]);
    assert_eq!(home.shell(another).verdict(), Ask);
}

#[test]
fn no_folder_is_offered_for_the_home_or_a_programs_settings() {
    let home = Home::new();
    home.write("~/.config/tool/a", "");
    home.sh("git init -q ~/.nvm");
    for command in [
        "touch ~/.nvm/nvm.sh",
        "touch ~/notes.txt",
        "touch ~/.config/tool/a",
        "touch /usr/a",
    ] {
        let said = home.shell(command);
        assert!(
            said.verdict() == Ask && !said.stdout.contains("--folder"),
            "{said:?}"
        );
    }
}

#[test]
fn a_folder_that_cannot_count_is_named() {
    for (folder, cause) in [
        ("~", "the home"),
        ("../billing", "starts with `~/`"),
        ("~/src/*", "no glob"),
    ] {
        let home = Home::with_policy(&format!("workspace.folders = ['{folder}']"));
        home.run(&["policy", "test"]).assert_mentions(&[cause]);
    }
    let said = Home::with_policy(FOLDERS).run(&["doctor"]);
    said.assert_mentions(&["~/billing is no folder"]);
}

#[test]
fn a_projects_exception_holds_in_its_worktrees_and_in_no_folder_that_claims_to_be_one() {
    let home = Home::with_policy(
        "[[exception]]\nrule = 'system.elevate'\nproject = '~/shop'\nreason = 'Mine'",
    );
    home.sh(
        "git commit -q --allow-empty -m one; git worktree add -q ../fix
             mkdir ../download; echo 'gitdir: ../shop/.git' >../download/.git",
    );
    for (folder, verdict) in [("~/shop", Pass), ("~/fix", Pass), ("~/download", Ask)] {
        let there = json!({"cwd": home.path(folder), "session_id": folder});
        let call = with(home.shell_event(ClaudeCode, "sudo true"), there);
        assert_eq!(home.hook(ClaudeCode, &call).verdict(), verdict, "{folder}");
    }
}

fn give_in_settings(home: &Home, folders: &[&str]) {
    let settings = json!({"permissions": {"additionalDirectories": folders}});
    home.write("~/.claude/settings.json", settings.to_string());
}

#[test]
fn a_link_that_an_agent_could_have_made_adds_no_folder() {
    let temp = tempfile::tempdir_in("/tmp").unwrap();
    let in_temp = format!("{}/work", temp.path().display());
    for (folders, links, verdict) in [
        ("'~/link'", "ln -s ~/diary ~/link", Pass),
        ("'~/billing/link'", "ln -s ~/diary ~/billing/link", Ask),
        (
            "'~/a/link', '~/a'",
            "mkdir ~/a; ln -s ~/diary ~/a/link",
            Ask,
        ),
        (
            "'~/link'",
            "ln -s ~/diary next; ln -s ~/shop/next ~/link",
            Ask,
        ),
        (
            &format!("'{in_temp}'"),
            &format!("ln -s ~/diary {in_temp}"),
            Ask,
        ),
    ] {
        let home = with_sibling();
        home.write(USER_POLICY, format!("workspace.folders = [{folders}]"));
        home.sh(&format!("mkdir ~/diary; {links}"));
        assert_eq!(home.shell("touch ~/diary/a").verdict(), verdict, "{links}");
    }
}

#[test]
fn a_relative_folder_starts_where_the_session_first_did() {
    let home = with_sibling();
    home.write("~/billing/diary/a", "");
    home.write("~/diary/a", "");
    home.write("web/src/a", "");
    give_in_settings(&home, &["../../billing", "../diary"]);
    for folder in ["web", ""] {
        let start = json!({"hook_event_name": "SessionStart", "cwd": home.path(folder)});
        home.hook(ClaudeCode, &with(home.shell_event(ClaudeCode, ""), start));
    }
    assert_eq!(home.shell(EDIT).verdict(), Pass);
    assert_eq!(home.shell("touch ~/diary/a").verdict(), Ask);
}

#[test]
fn temp_folders_caches_and_the_systems_folders_are_judged_as_before() {
    let temp = tempfile::tempdir_in("/tmp").unwrap();
    fs::write(temp.path().join("notes.md"), "a").unwrap();
    let home = Home::new();
    home.write("~/.cache/tool/notes.md", "a");
    give_in_settings(&home, &["/tmp", "~/.cache", "/usr", "/etc"]);
    for (command, verdict) in [
        (format!("rm -rf {}", temp.path().display()).as_str(), Pass),
        ("rm -rf ~/.cache/tool", Pass),
        ("rm /usr/bin/ls", Ask),
        ("echo x >/etc/hosts", Ask),
    ] {
        assert_eq!(home.shell(command).verdict(), verdict, "{command}");
    }
}

#[test]
fn starting_an_agent_with_a_folder_that_may_be_outside_asks() {
    let home = with_sibling();
    for (folder, verdict) in [
        ("'~/billing'", Ask),
        ("\"$D\"", Ask),
        ("$(cat f)", Ask),
        ("\"$PWD\"", Pass),
    ] {
        let said = home.shell(&format!("claude --add-dir {folder} -p hello"));
        assert_eq!(said.verdict(), verdict, "{folder}");
    }
}

#[test]
fn a_folders_policy_that_does_not_load_holds_the_calls_there() {
    let home = with_sibling();
    home.write(USER_POLICY, FOLDERS);
    home.write("~/billing/.interlock/policy.toml", "[[rule]\n");
    let said = home.shell(EDIT);
    assert_eq!(said.verdict(), Ask);
    said.assert_mentions(&["billing/.interlock/policy.toml"]);
    assert_eq!(home.shell("touch a").verdict(), Pass);
}

#[test]
fn its_secrets_are_masked_in_a_diff() {
    let home = with_sibling();
    give_in_settings(&home, &["../billing"]);
    home.write("notes.md", format!("{SIBLINGS_SECRET}\n"));
    home.really_run("echo gone >notes.md");
    let said = home.run(&["undo", "--diff"]);
    said.assert_mentions(&["-gone", "masked"]);
    assert!(!said.stdout.contains(SIBLINGS_SECRET), "{said:?}");
}

#[test]
fn a_folder_can_be_approved_after_a_yes_at_the_dialog() {
    let home = with_sibling();
    home.run_call(EDIT);
    let ask = home.ledger().records().next().unwrap().unwrap();
    let id = ask.receipt.id.to_string();
    home.run_at_terminal(&["approve", &id], "y")
        .assert_mentions(&["it has been answered"]);
    let said = home.run_at_terminal(&["approve", "--folder", &id], "y");
    assert_eq!(said.status, 0, "{said:?}");
    assert_eq!(home.shell("touch ~/billing/b").verdict(), Pass);
}
