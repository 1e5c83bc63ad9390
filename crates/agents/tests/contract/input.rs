//! Input that no fixture shows: awkward, hostile and broken.

use interlock_agents::{Decoded, Gate, Undecodable, decode};
use interlock_core::Runtime::{ClaudeCode, Codex, Cursor, Gemini};
use interlock_core::{Action, Lifecycle, Phase, Runtime};
use serde_json::{Value, json};

use crate::ambient;
use crate::fixtures::describe;

/// With no event name, which must count as the event before a tool.
fn call(runtime: Runtime, tool: &str, input: &Value) -> Result<Decoded, Undecodable> {
    let payload = json!({"session_id": "s", "cwd": "/p/.claude/worktrees/w/src", "tool_name": tool, "tool_input": input});
    decode(runtime, payload.to_string().as_bytes(), &ambient())
}

fn action(decoded: Result<Decoded, Undecodable>) -> Action {
    let Phase::Before(action) = decoded.unwrap().event.phase else {
        panic!("not before a tool")
    };
    action
}

#[test]
fn unreadable_input_names_its_cause_without_quoting_it() {
    let cases: [(&[u8], &str); 8] = [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (
            br#"{"tool_name":"Bash","tool_input":{"command":"hunter2"#,
            "truncated",
        ),
        (br#""hunter2""#, "not a JSON object"),
        (b"[]", "not a JSON object"),
        (b"{\"a\":\"\xff\"}", "not UTF-8"),
        (b"{} hunter2", "not valid JSON"),
        (b"{}", "neither an event nor a tool"),
    ];
    for runtime in Runtime::hooked() {
        for (input, cause) in cases {
            let error = decode(runtime, input, &ambient()).unwrap_err();
            assert!(
                error.cause.contains(cause) && !error.cause.contains("hunter2"),
                "{}",
                error.cause
            );
            assert_eq!(error.gate, Gate::before_tool(runtime));
        }
    }
}

#[test]
fn a_known_tool_without_its_essential_argument_is_undecodable() {
    for (runtime, tool, input, cause) in [
        (ClaudeCode, "Bash", json!({}), "`command` is missing"),
        (
            Runtime::Cline,
            "run_commands",
            json!({"script": "ls"}),
            "`commands` is missing",
        ),
        (
            Runtime::Cline,
            "run_commands",
            json!({"command": "ls", "args": [1]}),
            "not a list of strings",
        ),
        (
            Runtime::Cline,
            "search_codebase",
            json!({"queries": ["a", "-uu"]}),
            "a leading -",
        ),
        (ClaudeCode, "Bash", json!("ls"), "`command` is missing"),
        (
            ClaudeCode,
            "Monitor",
            json!({"command": 1}),
            "`command` is not a string",
        ),
        (
            ClaudeCode,
            "Grep",
            json!({"pattern": "a", "path": ["/etc"]}),
            "`path` is not a string",
        ),
        (
            ClaudeCode,
            "",
            json!({"command": "ls"}),
            "`tool_name` is missing",
        ),
        (Codex, "apply_patch", Value::Null, "`command` is missing"),
        (
            Gemini,
            "run_shell_command",
            json!({"command": "ls", "dir_path": 1}),
            "`dir_path` is not a string",
        ),
        (
            Cursor,
            "Write",
            json!({"content": "x"}),
            "`file_path` is missing",
        ),
    ] {
        let error = call(runtime, tool, &input).unwrap_err();
        assert!(
            error.cause.contains(cause) && error.gate.can_block(),
            "{tool}: {}",
            error.cause
        );
        assert_eq!(error.session.as_deref(), Some("s"));
    }
}

#[test]
fn tools_are_read_as_their_hosts_read_them() {
    let grep = |extra: Value| {
        let mut input = json!({"pattern": "a"});
        input
            .as_object_mut()
            .unwrap()
            .extend(extra.as_object().unwrap().clone());
        input
    };
    let replace = |path, old| json!({"file_path": path, "old_string": old, "new_string": "b"});
    for (runtime, tool, input, expected) in [
        (
            ClaudeCode,
            "PowerShell",
            json!({"command": "dir"}),
            "Powershell: dir",
        ),
        (
            ClaudeCode,
            "Monitor",
            json!({"ws": {"url": "wss://a.example"}}),
            "fetch wss://a.example",
        ),
        (
            ClaudeCode,
            "MultiEdit",
            json!({"file_path": "/a", "edits": []}),
            "edit /a",
        ),
        (
            ClaudeCode,
            "Grep",
            grep(json!({"glob": "*.ts,.env"})),
            r#"Names "a" in [] of all"#,
        ),
        (
            ClaudeCode,
            "Grep",
            grep(json!({"path": " /x"})),
            r#"Names "a" in [" /x", "/x"] of all"#,
        ),
        (
            ClaudeCode,
            "Grep",
            grep(json!({"output_mode": "content", "-C": 2, "-i": true})),
            r#"LinesAround "(?i)a" in [] of all"#,
        ),
        (
            ClaudeCode,
            "ExitWorktree",
            json!({"action": "remove", "discard_changes": true}),
            "delete-tree /p/.claude/worktrees/w",
        ),
        (ClaudeCode, "mcp__a__b__c", json!({}), "a/b__c {}"),
        (
            ClaudeCode,
            "Teleport",
            json!({"command": "ls"}),
            "unrecognised",
        ),
        (
            Gemini,
            "read_file",
            json!({"file_path": "@/%2e\0env"}),
            "read @/%2eenv, @/.env, %2eenv, .env",
        ),
        (
            Gemini,
            "read_file",
            json!({"file_path": "100%.txt"}),
            "read 100%.txt",
        ),
        (
            Gemini,
            "write_file",
            json!({"file_path": "%62", "content": ""}),
            "write %62, write b",
        ),
        (Gemini, "replace", replace("/a", "x"), "edit /a"),
        (Gemini, "replace", replace("a", ""), "write a"),
        (
            Gemini,
            "grep_search",
            grep(json!({"names_only": true})),
            r#"Names "(?i)a" in [] of all"#,
        ),
        (
            Gemini,
            "grep_search",
            grep(json!({"context": 0})),
            r#"MatchingLines "(?i)a" in [] of all"#,
        ),
        (
            Gemini,
            "web_fetch",
            json!({"prompt": "see a://b\nand\u{feff}c://d"}),
            "fetch a://b, c://d",
        ),
        (Cursor, "", json!({"command": "ls"}), "unrecognised"),
        (Cursor, "WriteShellStdin", json!({}), "unrecognised"),
    ] {
        assert_eq!(
            describe(&action(call(runtime, tool, &input))),
            expected,
            "{runtime} {tool} {input}"
        );
    }
}

#[test]
fn a_mark_an_odd_cwd_unknown_fields_and_lone_surrogates_are_ordinary() {
    for cwd in ["", r#""cwd":null,"#, r#""cwd":"","#, r#""cwd":7,"#] {
        let payload = format!(
            "\u{feff}{{{cwd}{}}}",
            r#""\udc00":[1e999],"tool_name":"Bash","tool_input":{"command":"echo \ud83d"}"#
        );
        let decoded = decode(ClaudeCode, payload.as_bytes(), &ambient());
        assert_eq!(decoded.as_ref().unwrap().event.cwd, ambient().process_dir);
        assert_eq!(action(decoded).to_string(), "echo \u{fffd}");
    }
}

#[test]
fn size_and_depth_matter_only_in_arguments_that_must_be_read() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let command = "x".repeat(3 << 20);
    let payload = |tool| {
        format!(r#"{{"tool_name":"{tool}","tool_input":{{"command":"{command}","extra":{deep}}}}}"#)
    };
    assert_eq!(
        action(decode(Codex, payload("Bash").as_bytes(), &ambient())).to_string(),
        command
    );
    assert!(
        decode(Codex, payload("mcp__a__b").as_bytes(), &ambient())
            .unwrap_err()
            .cause
            .contains("limit of 64")
    );
}

#[test]
fn an_unknown_event_and_a_malformed_report_block_nothing() {
    let decoded = |event| {
        decode(
            ClaudeCode,
            json!({"hook_event_name": event, "tool_name": "Bash"})
                .to_string()
                .as_bytes(),
            &ambient(),
        )
        .unwrap()
    };
    assert_eq!(
        decoded("Novelty").event.phase,
        Phase::Lifecycle(Lifecycle::Other)
    );
    assert!(matches!(
        decoded("PostToolUse").event.phase,
        Phase::After(Action::Unrecognised { .. }, _)
    ));
    assert!(!decoded("Novelty").gate.can_block() && !decoded("PostToolUse").gate.can_block());
}

#[test]
fn a_registration_copied_to_another_host_still_judges() {
    let payload = json!({"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": {"command": "ls"}});
    let decoded = decode(ClaudeCode, payload.to_string().as_bytes(), &ambient());
    assert_eq!(decoded.as_ref().unwrap().gate, Gate::before_tool(Gemini));
    assert_eq!(describe(&action(decoded)), "Bash: ls");
}

#[test]
fn arguments_cannot_pose_as_the_host() {
    let input = json!({"cwd": "/elsewhere", "dir_path": "/elsewhere", "cursor_version": "1", "mcp_context": {"tool_name": "x"}});
    for runtime in Runtime::hooked() {
        let event = call(runtime, "MCP:note", &input).unwrap().event;
        assert_eq!(
            (event.runtime, event.cwd),
            (runtime, Some("/p/.claude/worktrees/w/src".into()))
        );
    }
}
