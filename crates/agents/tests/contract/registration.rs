//! Edits of hook files and trust records, as text.

use interlock_agents::install::{HookCommand, Obstacle, Scope, Site};
use interlock_core::Runtime;
use interlock_core::Runtime::{ClaudeCode, Codex, Cursor, Gemini};
use serde_json::{Value, json};

use crate::{command, hook_file, site};

const PROGRAM: &str = "/bin/interlock";

fn registered(runtime: Runtime, text: &str) -> String {
    hook_file(runtime)
        .register(text, &command(runtime, PROGRAM))
        .unwrap()
}

fn is_subsequence(short: &str, long: &str) -> bool {
    let mut long = long.chars();
    short
        .chars()
        .all(|letter| long.any(|other| other == letter))
}

#[test]
fn registering_only_inserts_and_unregistering_takes_exactly_that_out() {
    let theirs = r#"{"hooks":[{"type":"command","command":"a, \"b\" ]}"}]}"#;
    for text in [
        "{}".to_owned(),
        r#"{ "z": 1.50, "é": "\ud800" }"#.to_owned(),
        "{\r\n\t\"hooks\": {}\r\n}".to_owned(),
        "\u{feff}{\n    \"hooks\": {\n        \"PreToolUse\": []\n    }\n}\n\n".to_owned(),
        format!(r#"{{"hooks":1,"hooks":{{"PreToolUse":[{theirs}],"Stop":[]}},"a":[1,2]}}"#),
        format!("{{\n  \"hooks\": {{\"PreToolUse\": [\n    {theirs} ,\n    {theirs}\n  ]}}\n}}\n"),
    ] {
        let with_ours = registered(ClaudeCode, &text);
        assert!(is_subsequence(&text, &with_ours), "{with_ours}");
        assert_eq!(registered(ClaudeCode, &with_ours), with_ours);
        assert_eq!(
            hook_file(ClaudeCode).unregister(&with_ours, &text).unwrap(),
            text
        );
    }
}

#[test]
fn every_settings_file_leaves_an_empty_object_behind() {
    for runtime in Runtime::hooked().filter(|runtime| !hook_file(*runtime).is_plugin()) {
        assert_eq!(
            hook_file(runtime)
                .unregister(&registered(runtime, ""), "")
                .unwrap(),
            "{}\n",
            "{runtime}"
        );
    }
}

#[test]
fn comments_survive_where_the_host_allows_them() {
    let file = Site {
        scope: Scope::Project("/p".into()),
        ..site(Gemini)
    }
    .plan()
    .hooks;
    for text in [
        "// top\n{\n  \"a\": 1 // one, two\n}\n",
        "{\n  /* only, this */\n}",
        "{\"a\":1 // end\n}",
    ] {
        let with_ours = file.register(text, &command(Gemini, PROGRAM)).unwrap();
        assert!(with_ours.contains("BeforeTool"));
        assert_eq!(file.unregister(&with_ours, text).unwrap(), text);
    }
}

#[test]
fn stale_narrowed_and_doubled_entries_become_one_sound_entry() {
    let ours = json!({"type": "command", "command": "interlock hook claude-code"});
    let theirs = json!({"type": "command", "command": "other-guard hook claude-code"});
    let groups = json!([{"matcher": "Bash", "hooks": [ours, theirs]}, {"matcher": "Read", "hooks": [ours]}, {"hooks": [ours]}]);
    let after: Value = serde_json::from_str(&registered(
        ClaudeCode,
        &json!({"hooks": {"PreToolUse": groups}}).to_string(),
    ))
    .unwrap();
    let fresh: Value = serde_json::from_str(&registered(ClaudeCode, "")).unwrap();
    assert_eq!(
        after["hooks"]["PreToolUse"],
        json!([{"matcher": "Bash", "hooks": [theirs]}, fresh["hooks"]["PreToolUse"][0]])
    );
}

#[test]
fn our_command_is_known_under_any_name_and_nobody_elses_is() {
    assert!(HookCommand::is_ours(
        &crate::registered_line(Cursor, "/it's a $dir/guard-2", "preToolUse"),
        Cursor
    ));
    for other in [
        "guard hook cursor",
        "interlock hook codex",
        "echo interlock hook cursor",
        "interlock log",
        "'",
    ] {
        assert!(!HookCommand::is_ours(other, Cursor), "{other}");
    }
}

#[test]
fn mistakes_that_a_host_tolerates_are_tolerated() {
    assert!(registered(ClaudeCode, r#"{"hooks":{"Stop":[1],"Novel":2}}"#).contains("PreToolUse"));
    assert!(
        registered(
            Codex,
            r#"{"hooks":{"Novel":[1],"Stop":[{"matcher":null}]}}"#
        )
        .contains("PreToolUse")
    );
}

#[test]
fn trust_fits_into_any_spelling_of_the_table() {
    let trust = site(Codex).plan().trust.unwrap();
    let hooks = registered(Codex, "");
    for config in [
        "",
        "\u{feff}model = 'a' # mine\r\n",
        "[hooks.state.other]\ntrusted_hash = 'x'\n\n[tui]\na = 1\n",
        "hooks = { state = { other = { trusted_hash = 'x' } } }\n",
        "hooks.state.other.trusted_hash = 'x'\n",
        "[[hooks.Stop]]\nmatcher = ''\n",
    ] {
        assert_eq!(
            trust.obstacles(config, &hooks).unwrap(),
            [Obstacle::UntrustedHook]
        );
        let granted = trust.grant(config, &hooks).unwrap();
        assert_eq!(trust.obstacles(&granted, &hooks).unwrap(), [], "{granted}");
        assert_eq!(trust.grant(&granted, &hooks).unwrap(), granted);
        let unspaced = |text: &str| text.replace(' ', "");
        assert_eq!(
            unspaced(&trust.follow(&granted, &hooks, "").unwrap()),
            unspaced(config)
        );
    }
}

#[test]
fn a_comment_above_our_trust_record_outlives_it() {
    let trust = site(Codex).plan().trust.unwrap();
    let hooks = registered(Codex, "");
    let granted = trust
        .grant("a = 1\n", &hooks)
        .unwrap()
        .replace("a = 1\n", "a = 1\n# b = 2\n");
    assert_eq!(
        trust.follow(&granted, &hooks, "").unwrap().trim_end(),
        "a = 1\n# b = 2"
    );
}
