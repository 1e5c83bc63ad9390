//! A registration outlives a cache, works on another machine, and cannot be taken away without a
//! trace.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use interlock_core::Runtime::{ClaudeCode, Codex};
use interlock_core::Verdict::{Ask, Deny, Pass};
use interlock_core::{Entry, Mode, RegistrationChange, RegistrationScope, Tuning};
use serde_json::Value;

use crate::support::{BINARY, DENIED, HARMLESS, HELD, Home, Said, feed};

const USER_SETTINGS: &str = "~/.claude/settings.json";
const PROJECT_SETTINGS: &str = ".claude/settings.json";
const COPY: &str = "~/.local/share/interlock/bin/interlock";

/// A hard link, since a fresh copy may still be open for writing in a fork.
fn put_binary(home: &Home, name: &str) -> PathBuf {
    let path = home.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::hard_link(BINARY, &path).unwrap();
    path
}

fn run(home: &Home, binary: &Path, arguments: &[&str]) -> Said {
    feed(home.command(binary).args(arguments), b"")
}

/// Runs what `settings` register, as an agent would whose `PATH` also holds `~/bin`.
fn fire(home: &Home, settings: &str, event: &Value) -> Said {
    let settings: Value = serde_json::from_slice(&fs::read(home.path(settings)).unwrap()).unwrap();
    let name = event["hook_event_name"].as_str().unwrap();
    let command = settings["hooks"][name][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let mut shell = home.command("/bin/sh");
    feed(
        shell.args(["-c", command]).env("PATH", home.path("~/bin")),
        event.to_string().as_bytes(),
    )
}

#[track_caller]
fn assert_guards(home: &Home, settings: &str) {
    let verdict = |command| fire(home, settings, &home.shell_event(ClaudeCode, command)).verdict();
    let recorded = home.decisions().len();
    assert_eq!([HARMLESS, HELD, DENIED].map(verdict), [Pass, Ask, Deny]);
    assert_eq!(
        home.decisions().len(),
        recorded + 3,
        "the receipts went to another home"
    );
}

fn copy_settings(from: &Home, to: &Home, name: &str) {
    to.write(name, fs::read(from.path(name)).unwrap());
}

#[test]
fn an_install_from_a_cache_outlives_the_cache() {
    for (cache, binary) in [
        ("~/.cache", "uv/archive-v0/Xy3/bin/interlock"),
        (
            "~/.npm",
            "_npx/6a9c/node_modules/agent-interlock/bin/interlock",
        ),
        ("~/Library", "Caches/pnpm/dlx/1f/interlock"),
        ("node_modules", "agent-interlock/bin/interlock"),
        (
            "~/.nvm/versions/node/v22.1.0",
            "lib/node_modules/agent-interlock-linux-x64/interlock",
        ),
        (
            "~/.local/share/pnpm/global/5/.pnpm",
            "binary@0.1.0/node_modules/binary/interlock",
        ),
    ] {
        let home = Home::new();
        let cached = put_binary(&home, &format!("{cache}/{binary}"));
        run(&home, &cached, &["install", "claude-code"]).assert_mentions(&[COPY]);
        fs::remove_dir_all(home.path(cache)).unwrap();
        assert_guards(&home, USER_SETTINGS);
        let held = fire(&home, USER_SETTINGS, &home.shell_event(ClaudeCode, HELD));
        held.assert_mentions(&[&format!("{COPY} why "), &format!("{COPY} approve ")]);

        let removed =
            interlock_lab::as_script(home.command(home.path(COPY)).arg("uninstall")).unwrap();
        assert!(removed.status.success(), "{removed:?}");
        assert!(!home.path(USER_SETTINGS).exists() && !home.path(COPY).exists());
    }
}

#[test]
fn an_installed_binary_is_not_copied() {
    let home = Home::new();
    let installed = put_binary(&home, "~/.cargo/bin/interlock");
    assert_eq!(
        run(&home, &installed, &["install", "claude-code"]).status,
        0
    );
    assert_eq!(home.path(COPY).read_link().unwrap(), installed);
}

#[test]
fn an_agent_cannot_change_the_copy_and_doctor_says_when_it_is_stale() {
    let home = Home::new();
    let cached = put_binary(&home, "~/.cache/uv/bin/interlock");
    run(&home, &cached, &["install", "claude-code"]);
    for command in [
        format!("rm {COPY}"),
        format!("cp /bin/true {COPY}"),
        format!("chmod -x {COPY}"),
    ] {
        assert_eq!(home.shell(&command).verdict(), Deny, "{command}");
    }
    assert_eq!(run(&home, &cached, &["doctor"]).status, 0);

    let older = [fs::read(BINARY).unwrap(), b"another build".to_vec()].concat();
    fs::write(home.path(COPY), older).unwrap();
    let said = run(&home, &cached, &["doctor"]);
    assert_eq!(said.status, 1);
    said.assert_mentions(&["stale", "interlock install claude-code"]);
    home.run_beneath("claude", &["install", "claude-code"], "")
        .assert_mentions(&["another binary"]);
    assert!(
        interlock_lab::as_script(home.command(&cached).args(["install", "claude-code"]))
            .unwrap()
            .status
            .success()
    );
    assert_eq!(run(&home, &cached, &["doctor"]).status, 0);
}

#[test]
fn moving_the_policys_folder_is_refused_beneath_an_agent_and_leaves_a_receipt() {
    let home = Home::new();
    home.run(&["install", "claude-code", "--project"]);
    home.write("~/lenient/interlock/policy.toml", "mode = 'observe'");
    symlink("/bin/sh", home.path("~/claude")).unwrap();
    let install_from = |shell: &Path| {
        let mut command = home.command(shell);
        command.args(["-c", r#""$0" install claude-code --project; exit"#, BINARY]);
        interlock_lab::as_script(command.env("XDG_CONFIG_HOME", home.path("~/lenient")))
            .unwrap()
            .status
            .code()
    };
    assert_eq!(install_from(&home.path("~/claude")), Some(2));
    assert_guards(&home, PROJECT_SETTINGS);

    let receipts = home.ledger().records().count();
    assert_eq!(install_from(Path::new("/bin/sh")), Some(0));
    assert_eq!(home.ledger().records().count(), receipts + 1);
    assert_eq!(
        fire(
            &home,
            PROJECT_SETTINGS,
            &home.shell_event(ClaudeCode, DENIED)
        )
        .verdict(),
        Pass
    );
}

#[test]
fn a_registration_is_sound_whatever_its_message_for_a_missing_binary_says() {
    let home = Home::new();
    home.run(&["install", "claude-code"]);
    let settings = fs::read_to_string(home.path(USER_SETTINGS)).unwrap();
    for (old, new, status) in [
        ("guards this", "watches this", 0),
        ("guards this", "$(true)", 1),
        ("; exit 2", "; exit 0", 1),
        ("exec", ":", 1),
    ] {
        home.write(USER_SETTINGS, settings.replace(old, new));
        assert_eq!(home.run(&["doctor"]).status, status, "{new}");
    }
}

#[test]
fn settings_from_a_dotfiles_repository_work_on_another_machine() {
    let desktop = Home::new();
    let laptop = Home::new();
    desktop.write("~/dotfiles/claude.json", "{}");
    fs::create_dir(desktop.path("~/.claude")).unwrap();
    symlink("../dotfiles/claude.json", desktop.path(USER_SETTINGS)).unwrap();
    run(
        &desktop,
        &put_binary(&desktop, "~/.cargo/bin/interlock"),
        &["install", "claude-code"],
    );
    copy_settings(&desktop, &laptop, USER_SETTINGS);
    drop(desktop);

    put_binary(&laptop, "~/bin/interlock");
    assert_guards(&laptop, USER_SETTINGS);
}

#[test]
fn installing_on_a_second_machine_trusts_the_shared_file_and_leaves_it_as_it_is() {
    const HOOKS: &str = "~/.codex/hooks.json";
    let desktop = Home::new();
    let laptop = Home::new();
    run(
        &desktop,
        &put_binary(&desktop, "~/.cargo/bin/interlock"),
        &["install", "codex", "--trust"],
    );
    copy_settings(&desktop, &laptop, HOOKS);
    let shared = fs::read(desktop.path(HOOKS)).unwrap();
    drop(desktop);

    assert_eq!(laptop.run(&["install", "codex", "--trust"]).status, 0);
    assert_eq!(fs::read(laptop.path(HOOKS)).unwrap(), shared);
    assert_eq!(laptop.run(&["doctor", "codex"]).status, 0);
    assert_eq!(
        fire(&laptop, HOOKS, &laptop.shell_event(Codex, DENIED)).verdict(),
        Deny
    );
    assert_eq!(laptop.decisions().len(), 1);
}

#[test]
fn a_projects_settings_use_each_teammates_own_interlock() {
    let author = Home::new();
    author.run(&["install", "claude-code", "--project"]);
    let text = fs::read_to_string(author.path(PROJECT_SETTINGS)).unwrap();
    assert!(
        !text.contains(BINARY) && !text.contains(author.root.to_str().unwrap()),
        "{text}"
    );
    assert_guards(&author, PROJECT_SETTINGS);
    let marks = || fs::read_dir(author.data("seen")).map_or(0, Iterator::count);
    let before = marks();
    // An ask that is made again waits under the mark that it has.
    assert_guards(&author, PROJECT_SETTINGS);
    assert_eq!(marks(), before, "a lone registration left marks for a twin");

    let teammate = Home::new();
    copy_settings(&author, &teammate, PROJECT_SETTINGS);
    let without = fire(
        &teammate,
        PROJECT_SETTINGS,
        &teammate.shell_event(ClaudeCode, HARMLESS),
    );
    assert_eq!(without.status, 2);
    without.assert_mentions(&["not installed on this machine", "interlock install"]);
    put_binary(&teammate, "~/bin/interlock");
    assert_guards(&teammate, PROJECT_SETTINGS);
}

#[test]
fn one_approval_serves_a_users_and_a_projects_registration() {
    let home = Home::new();
    home.run(&["install", "codex"]);
    home.run(&["install", "codex", "--project"]);
    let call = || {
        let event = home.shell_event(Codex, HELD);
        ["~/.codex/hooks.json", ".codex/hooks.json"]
            .map(|settings| fire(&home, settings, &event).verdict())
    };
    assert_eq!(call(), [Deny, Deny]);
    assert_eq!(
        home.run_at_terminal(&["approve", &home.last_id()], "y")
            .status,
        0
    );
    assert_eq!([call(), call()], [[Pass, Pass], [Deny, Deny]]);
    assert_eq!(home.decisions().len(), 3);
}

#[test]
fn two_registrations_give_the_same_message_with_the_one_receipts_id() {
    let home = Home::new();
    home.run(&["install", "codex"]);
    home.run(&["install", "codex", "--project"]);
    for command in [HELD, DENIED] {
        let event = home.shell_event(Codex, command);
        let [first, second] = ["~/.codex/hooks.json", ".codex/hooks.json"]
            .map(|settings| fire(&home, settings, &event).stdout);
        assert_eq!(first, second);
        assert!(second.contains(&home.last_id()), "{second}");
    }
    assert_eq!(home.decisions().len(), 2);
}

#[test]
fn installing_observing_and_removing_leave_receipts() {
    let home = Home::new();
    for line in [
        "install codex --dry-run",
        "install codex",
        "install codex",
        "install codex --observe",
        "uninstall",
    ] {
        assert_eq!(
            home.run_as_script(&line.split(' ').collect::<Vec<_>>())
                .status,
            0,
            "{line}"
        );
    }
    let entries: Vec<Entry> = home
        .ledger()
        .records()
        .map(|record| record.unwrap().receipt.entry)
        .collect();
    let [
        Entry::Registration(installed),
        Entry::Tuning(mode),
        Entry::Registration(removed),
    ] = &entries[..]
    else {
        panic!("{entries:#?}");
    };
    assert_eq!(
        [installed.change, removed.change],
        [RegistrationChange::Install, RegistrationChange::Uninstall]
    );
    assert_eq!(
        (removed.runtime, removed.scope),
        (Codex, RegistrationScope::User)
    );
    assert_eq!(removed.file, home.path("~/.codex/hooks.json"));
    assert_eq!(
        *mode,
        Tuning::Mode {
            mode: Mode::Observe
        }
    );
    home.run(&["log"])
        .assert_mentions(&["uninstall (user)", "mode observe"]);
    assert_eq!(home.run(&["verify"]).status, 0);
}

#[test]
fn beneath_an_agent_the_guard_can_be_switched_on_but_not_off() {
    let home = Home::new();
    assert_eq!(
        home.run_beneath("claude", &["install", "claude-code"], "")
            .status,
        0
    );
    let settings = fs::read(home.path(USER_SETTINGS)).unwrap();
    for arguments in [
        &["uninstall"][..],
        &["uninstall", "--project"],
        &["install", "--observe"],
    ] {
        let said = home.run_beneath("claude", arguments, "");
        assert_eq!(said.status, 2, "{said:?}");
        said.assert_mentions(&["beneath Claude Code"]);
    }
    assert_eq!(fs::read(home.path(USER_SETTINGS)).unwrap(), settings);
    assert_eq!(home.shell(DENIED).verdict(), Deny);
}

#[test]
fn a_file_that_cannot_be_written_is_not_wrong_usage_and_a_missing_input_is() {
    let home = Home::new();
    home.shell(HARMLESS);
    let said = home.run(&["seal", "--out", "missing/x"]);
    assert_eq!(said.status, 3);
    said.assert_mentions(&["missing/x", "No such file"]);
    assert_eq!(home.run(&["rules", "install", "missing"]).status, 2);
}
