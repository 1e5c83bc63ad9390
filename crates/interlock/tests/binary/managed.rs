//! Staging an administrator's registration. Every run has a scratch `--root`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Home, Said, feed};

fn staged(home: &Home, root: &str, arguments: &[&str]) -> Said {
    let mut strict = home.command("/bin/sh");
    strict
        .args(["-c", r#"umask 077; exec "$@""#, "sh", BINARY])
        .args(arguments);
    feed(
        strict.args(["--managed", "--root"]).arg(home.path(root)),
        b"",
    )
}

/// Each file's text, and None for each folder.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        found.extend(tree(&path));
        found.insert(path.clone(), fs::read_to_string(&path).ok());
    }
    found
}

const SHARED: [(&str, &str); 5] = [
    (
        "~/stage/etc/codex/requirements.toml",
        "# Ours.\n[features]\nother = false\n",
    ),
    (
        "~/stage/etc/cursor/hooks.json",
        r#"{"version":1,"hooks":{"stop":[{"command":"audit"}]}}"#,
    ),
    (
        "~/stage/etc/gemini-cli/settings.json",
        "{\n  // Ours.\n  \"other\": 1\n}\n",
    ),
    (
        "~/stage/etc/opencode/opencode.json",
        r#"{"plugin":["other"]}"#,
    ),
    (
        "~/stage/etc/qwen-code/settings.json",
        "{\n  \"other\": 1\n}\n",
    ),
];

#[test]
fn an_agent_without_settings_for_all_accounts_is_named_as_not_installed() {
    let home = Home::new();
    let said = staged(&home, "~/stage", &["install"]);
    for (title, name) in [("pi", "pi"), ("Cline", "cline")] {
        let line = format!(
            "{title}: not installed: it reads no settings for all accounts, so each must run: interlock install {name}"
        );
        assert!(said.stdout.contains(&line), "{said:?}");
    }
}

#[test]
fn everyone_can_read_what_is_staged_and_it_names_no_home_and_no_staging_folder() {
    for (os, claude) in [
        ("linux", "etc/claude-code"),
        ("macos", "Library/Application Support/ClaudeCode"),
    ] {
        let home = Home::new();
        let said = staged(
            &home,
            "~/stage",
            &["install", "--binary", "/usr/bin/guard", "--os", os],
        );
        assert_eq!(
            (said.status, said.stdout.matches(": installed").count()),
            (0, 7),
            "{said:?}"
        );
        said.assert_mentions(&[
            "/usr/bin/guard is not in the staged tree",
            "no floor",
            "has no place that holds",
        ]);
        let files = tree(&home.path("~/stage"));
        let drop_in = &files[&home
            .path("~/stage")
            .join(claude)
            .join("managed-settings.d/interlock.json")];
        assert!(
            drop_in
                .as_ref()
                .unwrap()
                .contains("\"/usr/bin/guard hook claude-code --managed\"")
        );
        for (path, text) in files {
            let wanted = text.as_ref().map_or(0o755, |_| {
                if path.ends_with("install.json") {
                    0o600
                } else {
                    0o644
                }
            });
            assert_eq!(path.metadata().unwrap().mode() & 0o777, wanted, "{path:?}");
            assert!(
                !text
                    .unwrap_or_default()
                    .contains(home.root.to_str().unwrap()),
                "{path:?}"
            );
        }
        assert!(!home.data("").exists());
        assert_eq!(staged(&home, "~/stage", &["uninstall"]).status, 0);
        assert_eq!(tree(&home.path("~/stage")), BTreeMap::new());
    }
}

#[test]
fn uninstall_gives_back_every_byte_wherever_the_tree_has_gone() {
    let home = Home::new();
    for (name, text) in SHARED.iter() {
        home.write(name, text);
    }
    let before = tree(&home.path("~/stage"));
    staged(&home, "~/stage", &["install", "--dry-run"]).assert_mentions(&["+hooks = true"]);
    assert_eq!(tree(&home.path("~/stage")), before);

    assert_eq!(
        staged(&home, "~/stage", &["install", "--observe"]).status,
        0
    );
    assert_eq!(
        staged(&home, "~/stage", &["install"])
            .stdout
            .matches("already installed")
            .count(),
        7
    );
    fs::rename(home.path("~/stage"), home.path("~/laptop")).unwrap();
    assert_eq!(staged(&home, "~/laptop", &["uninstall"]).status, 0);
    fs::rename(home.path("~/laptop"), home.path("~/stage")).unwrap();
    assert_eq!(tree(&home.path("~/stage")), before);
}

#[test]
fn from_files_edited_since_only_ours_is_taken() {
    let home = Home::new();
    for (name, text) in SHARED.iter() {
        home.write(name, text);
    }
    staged(&home, "~/stage", &["install"]);
    let read = |name| fs::read_to_string(home.path(name)).unwrap();
    let edited = |text: &str| text.replace("other", "another").replace("audit", "notify");
    for (name, _) in SHARED.iter() {
        home.write(name, edited(&read(name)));
    }
    staged(&home, "~/stage", &["uninstall"]);
    for (name, text) in SHARED.iter() {
        assert_eq!(read(name), edited(text));
    }
}

#[test]
fn an_administrators_word_against_hooks_is_left_standing() {
    let home = Home::new();
    home.write(SHARED[0].0, "features.hooks = false\n");
    let before = tree(&home.path("~/stage"));
    let said = staged(&home, "~/stage", &["install", "codex"]);
    said.assert_mentions(&["`features.hooks` turns hooks off"]);
    assert_eq!((said.status, tree(&home.path("~/stage"))), (1, before));
}

#[test]
fn a_link_does_not_lead_out_of_the_staged_tree() {
    let home = Home::new();
    home.write("~/stage/etc/kept", "");
    fs::create_dir(home.path("~/outside")).unwrap();
    symlink(home.path("~/outside"), home.path("~/stage/etc/cursor")).unwrap();
    let said = staged(&home, "~/stage", &["install", "cursor"]);
    assert_eq!(
        (said.status, tree(&home.path("~/outside")).len()),
        (1, 0),
        "{said:?}"
    );
}

#[test]
fn a_binary_that_users_can_replace_and_a_broken_floor_are_pointed_out() {
    let home = Home::new();
    home.write("~/stage/etc/interlock/policy.toml", "mood = 1");
    let install = |binary| staged(&home, "~/stage", &["install", "cursor", "--binary", binary]);
    install("/tmp/interlock").assert_mentions(&[
        "Users can replace /tmp/interlock",
        "The floor does not load",
    ]);
    assert!(
        !install("/usr/bin/interlock")
            .stdout
            .contains("Users can replace")
    );
}

#[test]
fn a_managed_install_has_a_timer_that_goes_with_the_last_agent() {
    for (os, file, command) in [
        (
            "linux",
            "etc/systemd/user/interlock-export.service",
            r#"ExecStart="/opt/R&D 100%%/guard" export --send"#,
        ),
        (
            "macos",
            "Library/LaunchAgents/interlock-export.plist",
            "<string>/opt/R&#38;D 100%/guard</string><string>export",
        ),
    ] {
        let home = Home::new();
        let install = ["install", "--binary", "/opt/R&D 100%/guard", "--os", os];
        let timer = || fs::read_to_string(home.path("~/stage").join(file)).unwrap_or_default();
        staged(&home, "~/stage", &install);
        assert!(timer().contains(command), "{}", timer());
        staged(&home, "~/stage", &[&install[..], &["--no-timer"]].concat());
        assert_eq!(timer(), "");
        staged(&home, "~/stage", &install);
        staged(&home, "~/stage", &["uninstall", "codex"]);
        assert!(timer().contains(command));
        staged(&home, "~/stage", &["uninstall"]);
        assert_eq!(tree(&home.path("~/stage")), BTreeMap::new());
    }
}
