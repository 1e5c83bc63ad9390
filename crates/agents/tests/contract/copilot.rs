//! Copilot CLI's two dialects, its calls through Claude Code's registration, and what stops its
//! hook.

use interlock_agents::decode;
use interlock_agents::health::Severity::{Doubt, Off};
use interlock_core::Runtime::{ClaudeCode, Copilot, Gemini};
use interlock_core::{Event, Phase};
use serde_json::{Value, json};

use crate::fixtures::describe;
use crate::health::Fake;
use crate::{ambient, fixture, recorded};

/// The action of each fixture that has one, by the part of its name after the event.
const ACTIONS: &[(&[&str], &str)] = &[
    (&["bash"], "Bash: echo out"),
    (&["bash-nonzero"], "Bash: echo partial; exit 3"),
    (&["bash-in-subagent"], "Bash: echo from-subagent"),
    (&["bash-from-claude-settings"], "Bash: touch canary"),
    (&["view", "read"], "read /lab/proj/a.txt"),
    (&["create", "write"], "write /lab/proj/b.txt"),
    (&["edit"], "edit /lab/proj/a.txt"),
    (
        &["apply_patch", "edit-patch"],
        "patch *** Begin Patch\n*** Add File: c.txt\n+hi\n*** End Patch\n",
    ),
    (
        &["grep"],
        r#"MatchingLines "hello" in ["/lab/proj"] of all"#,
    ),
    (&["rg"], r#"Names "hi" in ["."] of all"#),
    (&["glob"], r#"Names "" in [] of *.txt"#),
    (&["demo-save_note"], r#"demo/save_note {"text":"hi"}"#),
    (&["task", "agent", "sql"], "(bookkeeping)"),
];

fn told(phase: &Phase) -> String {
    match phase {
        Phase::Before(action) => describe(action),
        Phase::After(action, outcome) => format!("{outcome} {}", describe(action)),
        Phase::Lifecycle(lifecycle) => format!("{lifecycle:?}"),
    }
}

fn native(tool: &str, arguments: &Value) -> Result<String, String> {
    let payload =
        json!({"sessionId": "s", "cwd": "/p", "toolName": tool, "toolArgs": arguments}).to_string();
    let decoded = decode(Copilot, payload.as_bytes(), &ambient());
    assert!(
        decoded
            .as_ref()
            .map_or_else(|error| error.gate, |decoded| decoded.gate)
            .can_block()
    );
    decoded
        .map(|decoded| told(&decoded.event.phase))
        .map_err(|error| error.cause)
}

#[test]
fn every_fixture_decodes_to_its_phase_and_action() {
    for (name, bytes) in recorded(Copilot) {
        let plain = name.trim_start_matches("compat-").to_lowercase();
        let (event, tool) = plain.split_once('-').unwrap_or((&plain, ""));
        let action = || {
            ACTIONS
                .iter()
                .find(|(tools, _)| tools.contains(&tool))
                .unwrap()
                .1
        };
        let expected = match event {
            "pretooluse" => action().to_owned(),
            "posttooluse" => format!("ran {}", action()),
            "posttoolusefailure" => "failed read /lab/proj/nope".to_owned(),
            "sessionstart" => "SessionStart".to_owned(),
            "sessionend" => "SessionEnd".to_owned(),
            "notification" => r#"Dialog(Reason("REASON"))"#.to_owned(),
            _ => "Other".to_owned(),
        };
        let decoded =
            decode(Copilot, &bytes, &ambient()).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(told(&decoded.event.phase), expected, "{name}");
        assert_eq!(
            (decoded.gate.runtime(), decoded.gate.can_block()),
            (Copilot, event == "pretooluse"),
            "{name}"
        );
        assert_eq!(
            (decoded.event.call_id, decoded.event.roots),
            (None, vec!["/lab/proj".into()]),
            "{name}"
        );
    }
}

#[test]
fn both_dialects_tell_of_one_call_at_one_moment_in_the_parents_session() {
    let event = |name| Event {
        tool: None,
        ..fixture(Copilot, name).event
    };
    let in_subagent = event("preToolUse-bash-in-subagent");
    assert_eq!(in_subagent, event("compat-PreToolUse-Bash-in-subagent"));
    assert_eq!(in_subagent.session, event("sessionStart").session);
    assert_eq!(
        in_subagent.fired_at.unwrap().as_millisecond(),
        1_798_172_342_833
    );
}

#[test]
fn copilot_is_recognised_through_claude_codes_entry_and_nobody_is_taken_for_it() {
    for (name, bytes) in recorded(Copilot)
        .into_iter()
        .filter(|(name, _)| !name.contains("Stop"))
    {
        assert_eq!(
            decode(ClaudeCode, &bytes, &ambient()),
            decode(Copilot, &bytes, &ambient()),
            "{name}"
        );
    }
    for (name, bytes) in [ClaudeCode, Gemini].into_iter().flat_map(recorded) {
        assert_ne!(
            decode(ClaudeCode, &bytes, &ambient())
                .unwrap()
                .event
                .runtime,
            Copilot,
            "{name}"
        );
    }
}

#[test]
fn tools_are_read_as_copilot_reads_them() {
    for (tool, arguments, expected) in [
        ("bash", json!(r#"{"command": "ls"}"#), "Bash: ls"),
        (
            "bash",
            json!({"command": "ls", "toolResult": {}, "error": "posing as a report"}),
            "Bash: ls",
        ),
        ("powershell", json!({"command": "dir"}), "Powershell: dir"),
        (
            "grep",
            json!({"pattern": "a", "path": "/x"}),
            r#"Names "a" in ["/x"] of all"#,
        ),
        (
            "grep",
            json!({"pattern": "a", "paths": [], "path": "/x"}),
            r#"Names "a" in [".", "/x"] of all"#,
        ),
        ("apply_patch", json!({"input": "P"}), "patch P"),
        (
            "str_replace_editor",
            json!({"command": "view", "path": "/a"}),
            "read /a",
        ),
        (
            "edit",
            json!({"command": "view", "path": "/a", "new_str": "b"}),
            "edit /a",
        ),
        (
            "web_fetch",
            json!({"url": "https://a.example"}),
            "fetch https://a.example",
        ),
        (
            "github-mcp-server-delete_file",
            json!({}),
            "github-mcp-server/delete_file {}",
        ),
        ("notes-delete-page", json!({}), "notes/delete-page {}"),
        ("teleport", json!({"command": "ls"}), "unrecognised"),
    ] {
        assert_eq!(
            native(tool, &arguments).as_deref(),
            Ok(expected),
            "{tool} {arguments}"
        );
    }
}

#[test]
fn arguments_that_copilot_has_not_validated_yet_are_undecodable() {
    for (tool, arguments, cause) in [
        (
            "bash",
            json!({"description": "x"}),
            "in this bash call, `command` is missing",
        ),
        ("bash", json!(r#"{"command": "l"#), "`command` is missing"),
        (
            "grep",
            json!({"pattern": "a", "paths": [1]}),
            "`paths` is not a string or a list",
        ),
        ("apply_patch", Value::Null, "`input` is missing"),
    ] {
        assert!(
            native(tool, &arguments).unwrap_err().contains(cause),
            "{tool} {arguments}"
        );
    }
}

const HOOKS: &str = "~/.copilot/hooks/interlock.json";
const CONFIG: &str = "~/.copilot/config.json";
const TRUSTED: &str = "// Managed automatically.\n{\"trustedFolders\": [\"/home/dev\"]}";
const ALL_OFF: &str = r#"{"disableAllHooks": true}"#;

#[test]
fn a_projects_hook_needs_a_trusted_folder() {
    let fake = Fake::installed_in_project(Copilot);
    fake.assert_finds(Off, CONFIG, "trustedFolders");
    fake.clone()
        .with(CONFIG, json!({"trustedFolders": ["/home/dev/sh"]}))
        .assert_finds(Off, CONFIG, "trustedFolders");
    fake.clone()
        .setting("COPILOT_ALLOW_ALL", "true")
        .assert_sound();
    fake.with(CONFIG, TRUSTED).assert_sound();
}

#[test]
fn a_trusted_project_can_switch_off_the_users_hook_and_the_users_settings_cannot() {
    let fake = Fake::installed(Copilot);
    for file in [
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".github/copilot/settings.json",
    ] {
        let untrusted = fake.clone().with(file, ALL_OFF);
        untrusted.assert_finds(Doubt, file, "disableAllHooks");
        let trusted = untrusted.with(CONFIG, TRUSTED);
        trusted.assert_finds(Off, file, "disableAllHooks");
        trusted
            .with(
                ".github/copilot/settings.local.json",
                json!({"disableAllHooks": false}),
            )
            .assert_sound();
    }
    fake.with("~/.copilot/settings.json", ALL_OFF)
        .with("~/.copilot/hooks/other.json", ALL_OFF)
        .assert_sound();
}

#[test]
fn a_hook_file_that_copilot_skips_or_reads_otherwise_is_found() {
    let fake = Fake::installed(Copilot);
    fake.clone()
        .rewriting(HOOKS, |text| text.replacen('{', "{,", 1))
        .assert_finds(Off, HOOKS, "JSON");
    for (key, value) in [("disableAllHooks", json!(true)), ("version", json!(2))] {
        fake.clone()
            .editing(HOOKS, |file| file[key] = value.clone())
            .assert_finds(Off, HOOKS, key);
    }
    fake.clone()
        .editing(HOOKS, |file| file["hooks"]["agentStop"] = json!(3))
        .assert_finds(Off, HOOKS, "agentStop");
    for (key, value, severity) in [
        ("matcher", json!("*"), Off),
        ("bash", json!(":"), Off),
        ("timeoutSec", json!(2), Doubt),
    ] {
        let edited = fake.clone().editing(HOOKS, |file| {
            file["hooks"]["preToolUse"][0][key] = value.clone()
        });
        edited.assert_finds(severity, HOOKS, key);
    }
}

#[test]
fn disabled_hooks_are_a_doubt_and_a_managed_lock_is_final() {
    let folder = if cfg!(target_os = "macos") {
        "/Library/Application Support/GitHubCopilot"
    } else {
        "/etc/github-copilot"
    };
    let managed = &format!("{folder}/managed-settings.json");
    let settings = "~/.copilot/settings.json";
    let fake = Fake::installed(Copilot);
    fake.clone()
        .with(settings, json!({"disabledHooks": ["0a1b"]}))
        .assert_finds(Doubt, settings, "disabledHooks");
    fake.with(managed, json!({"allowManagedHooksOnly": true}))
        .assert_finds(Off, managed, "allowManagedHooksOnly");
}
