//! Which changes to Claude Code's settings are refused in mid-session.

use interlock_agents::ChangedSettings;
use interlock_core::Runtime::{self, ClaudeCode};
use serde_json::{Value, json};

use crate::{command, hook_file, registered_line};

const GROUP: &str = "/hooks/PreToolUse/0";
const HANDLER: &str = "/hooks/PreToolUse/0/hooks/0";
const PROGRAM: &str = "/opt/my $tools/interlock";

/// The verdict on our own settings file, with one member set.
fn after_setting(object: &str, key: &str, value: Value) -> Option<String> {
    let installed = hook_file(ClaudeCode)
        .register("", &command(ClaudeCode, PROGRAM))
        .unwrap();
    let mut settings: Value = serde_json::from_str(&installed).unwrap();
    settings.pointer_mut(object).unwrap()[key] = value;
    switches_hook_off(Some(&settings.to_string()), false, true)
}

#[test]
fn a_switch_is_refused_in_any_file_that_it_works_from() {
    for (text, from_managed_only) in [
        (r#"{"disableAllHooks":true}"#, false),
        (
            "\u{feff}{\"disableAllHooks\":false,\"x\":\"\\ud800\",\"disableAllHook\\u0073\":true}",
            false,
        ),
        (r#"{"env":{"CLAUDE_CODE_SIMPLE":"1"}}"#, false),
        (r#"{"env":{"CLAUDE_CODE_SAFE_MODE":true}}"#, false),
        (r#"{"allowManagedHooksOnly":true}"#, true),
        (
            r#"{"strictPluginOnlyCustomization":["skills","hooks"]}"#,
            true,
        ),
    ] {
        assert!(
            switches_hook_off(Some(text), true, false).is_some(),
            "{text}"
        );
        assert_eq!(
            switches_hook_off(Some(text), false, false).is_none(),
            from_managed_only,
            "{text}"
        );
    }
}

#[test]
fn losing_the_file_matters_only_if_it_held_the_hook() {
    for text in [
        None,
        Some(""),
        Some("{}"),
        Some("{,}"),
        Some("// note\n{}"),
        Some(r#"{"model":1}"#),
    ] {
        assert!(switches_hook_off(text, false, true).is_some(), "{text:?}");
        assert_eq!(switches_hook_off(text, false, false), None, "{text:?}");
    }
}

#[test]
fn blunting_our_entry_is_refused_with_the_reason() {
    let ours = registered_line(ClaudeCode, PROGRAM, "PreToolUse");
    for (object, key, value, reason) in [
        (GROUP, "matcher", json!("Read"), "narrowed"),
        (HANDLER, "if", json!("Bash(git *)"), "narrowed"),
        (HANDLER, "async", json!(true), "async"),
        (HANDLER, "timeout", json!(0.001), "no time"),
        (HANDLER, "command", json!("true"), "removed"),
        (
            HANDLER,
            "command",
            json!(format!("{ours} >/dev/null || true")),
            "no longer simply runs",
        ),
        (
            HANDLER,
            "command",
            json!(format!("{ours}&")),
            "no longer simply runs",
        ),
        (
            "/hooks",
            "ConfigChange",
            json!([]),
            "ConfigChange entry was removed",
        ),
        (GROUP, "hooks", json!([{"type": "novel"}]), "unknown `type`"),
        ("", "model", json!(1), "`model` must be a string"),
    ] {
        let found = after_setting(object, key, value).unwrap_or_default();
        assert!(found.contains(reason), "{key}: {found:?}");
    }
}

#[test]
fn no_other_change_is_refused() {
    for (object, key, value) in [
        ("", "model", json!("opus")),
        ("", "somethingNew", json!(1)),
        ("", "disableAllHooks", json!(false)),
        ("", "allowManagedHooksOnly", json!(true)),
        ("", "env", json!({"CLAUDE_CODE_SIMPLE": "0"})),
        ("", "permissions", json!({"allow": ["Bash"]})),
        ("/hooks", "Stop", json!([1])),
        ("/hooks", "SessionEnd", json!([])),
        (GROUP, "matcher", json!("*")),
        (HANDLER, "timeout", json!(60)),
        (
            HANDLER,
            "command",
            json!(registered_line(
                ClaudeCode,
                "/moved/interlock",
                "PreToolUse"
            )),
        ),
    ] {
        assert_eq!(after_setting(object, key, value), None, "{key}");
    }
}

fn switches_hook_off(text: Option<&str>, is_managed: bool, held_our_hook: bool) -> Option<String> {
    ChangedSettings {
        text,
        is_managed,
        held_our_hook,
    }
    .switches_hook_off(Runtime::ClaudeCode)
}
