//! Replacing the binary, as package managers do, under hooks that are registered and trusted.

use std::fs;
use std::os::unix::fs::symlink;

use interlock_core::Runtime::{self, ClaudeCode, Codex};
use interlock_core::Verdict::{Ask, Deny, Pass};
use serde_json::Value;

use crate::support::{BINARY, DENIED, HARMLESS, Home, Said, feed};

const INSTALL: &str = "install claude-code codex --trust";
const SETTINGS: [&str; 3] = [
    "~/.claude/settings.json",
    "~/.codex/hooks.json",
    "~/.codex/config.toml",
];

fn shell(home: &Home, line: &str, input: &str) -> Said {
    let path = format!("{}:/usr/bin:/bin", home.path("~/bin").display());
    feed(
        home.command("/bin/sh")
            .args(["-c", line])
            .env("PATH", path)
            .env("BUILT", BINARY),
        input.as_bytes(),
    )
}

#[track_caller]
fn succeed(home: &Home, line: &str) {
    let said = shell(home, line, "");
    assert_eq!(said.status, 0, "{line}: {said:#?}");
}

/// Another process writes it, since a file that any thread here has open for writing cannot be run.
fn unpack(home: &Home, version: u8) {
    let folder = format!("~/cellar/{version}");
    succeed(
        home,
        &format!(
            "mkdir -p ~/bin {folder} && cp \"$BUILT\" {folder} && echo {version} >>{folder}/interlock"
        ),
    );
}

fn settings(home: &Home) -> [String; 3] {
    SETTINGS.map(|file| fs::read_to_string(home.path(file)).unwrap())
}

/// The answer of the command that the agent's own settings name.
fn registered_answer(home: &Home, runtime: Runtime, command: &str) -> Said {
    let hooks: Value =
        serde_json::from_str(&settings(home)[usize::from(runtime == Codex)]).unwrap();
    let hook = hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    shell(home, hook, &home.shell_event(runtime, command).to_string())
}

fn assert_survives(home: &Home, program: &str, upgrade: &str) {
    succeed(home, &format!("{program} {INSTALL}"));
    let before = settings(home);
    assert!(before[2].contains("trusted_hash"), "{before:?}");
    unpack(home, 2);
    succeed(home, upgrade);

    succeed(home, "interlock doctor claude-code codex");
    for runtime in [ClaudeCode, Codex] {
        // A registration whose binary has gone denies too, so the pass is what shows that it runs.
        assert_eq!(
            [HARMLESS, DENIED].map(|command| registered_answer(home, runtime, command).verdict()),
            [Pass, Deny]
        );
    }
    succeed(home, &format!("interlock {INSTALL}"));
    assert_eq!(settings(home), before);
}

#[test]
fn hooks_outlive_a_binary_that_is_replaced_in_place() {
    let home = Home::new();
    unpack(&home, 1);
    succeed(&home, "mv ~/cellar/1/interlock ~/bin");
    assert_survives(&home, "interlock", "mv -f ~/cellar/2/interlock ~/bin");
}

#[test]
fn hooks_outlive_the_versioned_folder_behind_a_link() {
    for program in ["interlock", "~/bin/interlock", "../bin/interlock"] {
        let home = Home::new();
        unpack(&home, 1);
        symlink("../cellar/1/interlock", home.path("~/bin/interlock")).unwrap();
        assert_survives(
            &home,
            program,
            "ln -sf ../cellar/2/interlock ~/bin/interlock && rm -r ~/cellar/1",
        );
        for swap in ["ln -sf /bin/true ~/bin/interlock", "rm ~/bin/interlock"] {
            registered_answer(&home, ClaudeCode, swap)
                .assert_mentions(&["\"ask\"", "guard.", "-config"]);
        }
    }
}

#[test]
fn hooks_outlive_a_profile_that_is_a_link_to_a_folder() {
    let home = Home::new();
    unpack(&home, 1);
    succeed(&home, "rmdir ~/bin && ln -s cellar/1 ~/bin");
    assert_survives(
        &home,
        "interlock",
        "rm ~/bin && ln -s cellar/2 ~/bin && rm -r ~/cellar/1",
    );
    assert_eq!(
        registered_answer(&home, ClaudeCode, "ln -sfn /tmp ~/bin").verdict(),
        Ask
    );
}

#[test]
fn wrapped_servers_outlive_the_versioned_folder_behind_a_link() {
    let home = Home::new();
    unpack(&home, 1);
    symlink("../cellar/1/interlock", home.path("~/bin/interlock")).unwrap();
    home.write("list.json", r#"{"mcpServers": {"db": {"command": "npx"}}}"#);
    succeed(&home, "interlock mcp wrap --file list.json");
    let list: Value = fs::read_to_string(home.path("list.json"))
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        list["mcpServers"]["db"]["command"].as_str(),
        home.path("~/bin/interlock").to_str()
    );
}
