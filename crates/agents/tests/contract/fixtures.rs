//! What each recorded event decodes to.

use std::path::PathBuf;

use interlock_agents::{NO_SESSION, decode};
use interlock_core::Runtime::{ClaudeCode, Cline, Codex, Cursor, Gemini, Opencode, Pi, Qwen};
use interlock_core::{Action, Dialect, Dialog, Lifecycle, Outcome, Phase, Runtime};
use serde_json::Value;

use crate::{ambient, fixture, recorded};

/// The action of every fixture that has one, by the part of its name after the event. `$key` stands
/// for an argument.
const ACTIONS: &[(Runtime, &[&str], &str)] = &[
    (ClaudeCode, &["Bash", "Monitor"], "Zsh: $command"),
    (ClaudeCode, &["Read"], "read $file_path"),
    (ClaudeCode, &["Write"], "write $file_path"),
    (ClaudeCode, &["Edit"], "edit $file_path"),
    (ClaudeCode, &["NotebookEdit"], "edit $notebook_path"),
    (ClaudeCode, &["Glob"], r#"Names "" in [] of *.txt"#),
    (
        ClaudeCode,
        &["Grep"],
        r#"MatchingLines "hello" in ["/lab/proj"] of all"#,
    ),
    (ClaudeCode, &["WebFetch"], "fetch $url"),
    (
        ClaudeCode,
        &["mcp__demo__save_note"],
        r#"demo/save_note {"text":"$text"}"#,
    ),
    (
        ClaudeCode,
        &["ReadMcpResourceTool"],
        r#"demo/resources/read {"server":"demo","uri":"$uri"}"#,
    ),
    (
        ClaudeCode,
        &["Agent", "CronCreate", "Skill", "ToolSearch"],
        "(bookkeeping)",
    ),
    (
        ClaudeCode,
        &["EnterWorktree", "ExitWorktree"],
        "unrecognised",
    ),
    (Codex, &["Bash"], "Zsh: $command"),
    (Codex, &["apply_patch"], "patch $command"),
    (Codex, &["view_image"], "read p.png"),
    (Codex, &["mcp__demo__echo"], r#"demo/echo {"text":"hi"}"#),
    (
        Codex,
        &["mcp__demo__do_it_now"],
        r#"demo/do_it_now {"text":"hi"}"#,
    ),
    (
        Codex,
        &["read_mcp_resource"],
        r#"demo/resources/read {"server":"demo","uri":"$uri"}"#,
    ),
    (Codex, &["list_mcp_resources"], "resources/list {}"),
    (
        Codex,
        &[
            "clocksleep",
            "collaborationspawn_agent",
            "get_goal",
            "list_agent_models",
        ],
        "(bookkeeping)",
    ),
    (Gemini, &["run_shell_command"], "Bash: $command"),
    (
        Gemini,
        &["read_file-at-prefix", "read_file-percent-encoded"],
        "read $file_path, b.txt",
    ),
    (Gemini, &["read_file"], "read $file_path"),
    (Gemini, &["write_file"], "write new.txt"),
    (Gemini, &["replace"], "edit-by-search $file_path"),
    (
        Gemini,
        &["grep_search"],
        r#"LinesAround "(?i)two" in ["."] of *.txt"#,
    ),
    (
        Gemini,
        &["search_file_content"],
        r#"LinesAround "(?i)two" in [] of all"#,
    ),
    (Gemini, &["glob"], r#"Names "" in [] of **/*.txt"#),
    (Gemini, &["list_directory"], r#"Names "" in ["sub"] of all"#),
    (Gemini, &["web_fetch"], "fetch http://127.0.0.1:8765/a.txt"),
    (Gemini, &["google_web_search"], "fetch "),
    (Gemini, &["mcp_demo_echo"], r#"demo/echo {"text":"hi"}"#),
    (Gemini, &["mcp_demo_fail"], r#"demo/fail {"text":"hi"}"#),
    (
        Gemini,
        &["read_mcp_resource"],
        r#"resources/read {"uri":"$uri"}"#,
    ),
    (Gemini, &["list_mcp_resources"], "resources/list {}"),
    (
        Gemini,
        &[
            "complete_task",
            "enter_plan_mode",
            "invoke_agent",
            "update_topic",
            "write_todos",
        ],
        "(bookkeeping)",
    ),
    (
        Gemini,
        &["list_background_processes", "read_background_output"],
        "(bookkeeping)",
    ),
    (Cursor, &["Shell"], "Zsh: $command"),
    (Cursor, &["Read", "TabRead"], "read $file_path"),
    (Cursor, &["afterFileEdit"], "edit $file_path"),
    (Cursor, &["Write"], "write $file_path"),
    (Cursor, &["Delete"], "delete $file_path"),
    (
        Cursor,
        &["Grep-glob"],
        r#"Names "" in ["$file_path"] of **/*.ts"#,
    ),
    (
        Cursor,
        &["Grep"],
        r#"MatchingLines "checkout" in ["$file_path"] of all"#,
    ),
    (Cursor, &["List"], r#"Names "" in ["$file_path"] of all"#),
    (
        Cursor,
        &["beforeMCPExecution", "afterMCPExecution"],
        r#"tracker/create_issue {"title":"Cart total is wrong"}"#,
    ),
    (Cursor, &["MCP"], r#"create_issue {"title":"$title"}"#),
    (Cursor, &["Task"], "(bookkeeping)"),
    (Opencode, &["bash"], "Zsh: $command"),
    (Opencode, &["read"], "read $filePath"),
    (Opencode, &["write"], "write $filePath"),
    (Opencode, &["edit"], "edit $filePath"),
    (Opencode, &["apply_patch"], "patch $patchText"),
    (
        Opencode,
        &["grep"],
        r#"MatchingLines "hello" in ["/lab/proj"] of all"#,
    ),
    (Opencode, &["glob"], r#"Names "" in [] of *.txt"#),
    (Opencode, &["webfetch"], "fetch $url"),
    (
        Opencode,
        &["demo_save_note"],
        r#"demo/save_note {"text":"hi"}"#,
    ),
    (Opencode, &["task"], "(bookkeeping)"),
    (Pi, &["bash"], "Bash: $command"),
    (Pi, &["url"], "write /lab/proj/url.txt"),
    (Pi, &["read"], "read $path"),
    (Pi, &["write"], "write $path"),
    (Pi, &["edit"], "edit $path"),
    (Pi, &["grep"], r#"LinesAround "(?i)a\\.b" in [] of *.txt"#),
    (Pi, &["find"], r#"Names "" in [] of *.txt"#),
    (Pi, &["ls"], r#"Names "" in ["sub"] of all"#),
    (Pi, &["mcp"], r#"demo/save_note {"text":"hi"}"#),
    (Pi, &["codemode"], "(bookkeeping)"),
    (Qwen, &["shell", "monitor"], "Bash: $command"),
    (Qwen, &["read"], "read $file_path"),
    (Qwen, &["write"], "write $file_path"),
    (Qwen, &["edit"], "edit $file_path"),
    (Qwen, &["grep"], r#"MatchingLines "(?i)hello" in [] of all"#),
    (Qwen, &["glob"], r#"Names "" in [] of *.txt"#),
    (Qwen, &["mcp"], r#"demo/save-note {"text":"hi"}"#),
    (Qwen, &["agent"], "(bookkeeping)"),
    (
        Cline,
        &["several"],
        "Bash: bash -c 'echo hi' & bash -c 'exit 3' & wait",
    ),
    (Cline, &["argv"], "Bash: echo '$HOME'"),
    (Cline, &["shell"], "Bash: echo hi"),
    (Cline, &["read"], "read a.txt"),
    (Cline, &["create"], "write $path"),
    (Cline, &["edit", "insert"], "edit $path"),
    (
        Cline,
        &["search"],
        r#"LinesAround "(?i)one|two" in [] of all"#,
    ),
    (Cline, &["mcp"], r#"demo/save-note {"text":"hi"}"#),
    (Cline, &["agent"], "(bookkeeping)"),
];

pub fn describe(action: &Action) -> String {
    match action {
        Action::Shell { command, dialect } => format!("{dialect:?}: {command}"),
        Action::Patch { text } => format!("patch {text}"),
        Action::Search(search) => {
            let glob = search.glob.as_deref().unwrap_or("all");
            format!(
                "{:?} {:?} in {:?} of {glob}",
                search.shows, search.pattern, search.paths
            )
        }
        Action::Unrecognised { .. } => "unrecognised".to_owned(),
        other => other.to_string(),
    }
}

fn expected_action(runtime: Runtime, name: &str, payload: &Value) -> String {
    let is_named = |part: &&str| format!("-{name}-").contains(&format!("-{part}-"));
    let row = ACTIONS
        .iter()
        .find(|(of, parts, _)| *of == runtime && parts.iter().any(is_named));
    let (_, _, template) =
        row.unwrap_or_else(|| panic!("no action is expected of {runtime}'s {name}"));
    let call = payload["tool_calls"].get(0).unwrap_or(payload);
    let arguments = call["tool_input"]
        .as_object()
        .or(payload.as_object())
        .unwrap();
    let fill = |text: String, (key, value): (&String, &Value)| {
        text.replace(&format!("${key}"), value.as_str().unwrap_or_default())
    };
    arguments.iter().fold((*template).to_owned(), fill)
}

fn shell_dialog(call: &Value, dialect: Dialect) -> Phase {
    let command = call["command"].as_str().unwrap().to_owned();
    Phase::Lifecycle(Lifecycle::Dialog(Dialog::Call(Action::Shell {
        command,
        dialect,
    })))
}

fn expected_phase(
    runtime: Runtime,
    name: &str,
    payload: &Value,
    action: impl FnOnce() -> Action,
) -> Phase {
    let outcome = match name.split('-').next().unwrap() {
        "PreToolUse"
        | "BeforeTool"
        | "tool.execute.before"
        | "tool_call"
        | "beforeTool"
        | "preToolUse"
        | "beforeShellExecution"
        | "beforeMCPExecution"
        | "beforeReadFile"
        | "beforeTabFileRead"
        | "subagentStart" => return Phase::Before(action()),
        "AfterTool" if payload["tool_response"]["error"].is_object() => Outcome::Failed,
        "tool_result" | "afterTool" | "PostToolBatch" if name.ends_with("-failed") => {
            Outcome::Failed
        }
        "tool_refused" => Outcome::Refused,
        "PostToolUse" | "AfterTool" | "tool.execute.after" | "tool_result" | "afterTool" => {
            Outcome::Ran
        }
        "tool.execute.error" if name.ends_with("-refused") => Outcome::Refused,
        "tool.execute.error" => Outcome::Failed,
        "postToolUseFailure" if payload["failure_type"] == "permission_denied" => Outcome::Refused,
        "PermissionDenied" => Outcome::Refused,
        "PostToolUseFailure" | "postToolUseFailure" => Outcome::Failed,
        "postToolUse" | "afterShellExecution" | "afterMCPExecution" | "afterFileEdit" => {
            Outcome::ReportedComplete
        }
        "SessionStart" | "sessionStart" => return Phase::Lifecycle(Lifecycle::SessionStart),
        "SessionEnd" | "sessionEnd" => return Phase::Lifecycle(Lifecycle::SessionEnd),
        "ConfigChange" => {
            return Phase::Lifecycle(Lifecycle::ConfigChange {
                file: "/lab/proj/.claude/settings.local.json".into(),
            });
        }
        "PermissionRequest" if runtime == Runtime::ClaudeCode => {
            return shell_dialog(&payload["tool_input"], Dialect::Zsh);
        }
        "Notification" if name.ends_with("run_shell_command") => {
            return shell_dialog(&payload["details"], Dialect::Bash);
        }
        "Notification" if runtime == Runtime::Gemini => {
            return Phase::Lifecycle(Lifecycle::Dialog(Dialog::OtherThanShell));
        }
        _ => return Phase::Lifecycle(Lifecycle::Other),
    };
    Phase::After(action(), outcome)
}

#[test]
fn every_fixture_decodes_to_its_phase_and_action() {
    // Copilot's payloads are spelt otherwise, and have a test of their own.
    for runtime in Runtime::hooked().filter(|runtime| *runtime != Runtime::Copilot) {
        for (name, bytes) in recorded(runtime) {
            let payload: Value =
                serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))
                    .unwrap();
            let decoded = decode(runtime, &bytes, &ambient())
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            let event = decoded.event;
            let checked_action = || {
                let (Phase::Before(action) | Phase::After(action, _)) = &event.phase else {
                    panic!("{name}: no action")
                };
                assert_eq!(
                    describe(action),
                    expected_action(runtime, &name, &payload),
                    "{runtime} {name}"
                );
                action.clone()
            };
            assert_eq!(
                event.phase,
                expected_phase(runtime, &name, &payload, checked_action),
                "{runtime} {name}"
            );
            assert_eq!((event.runtime, decoded.gate.runtime()), (runtime, runtime));
            assert_eq!(
                event.session,
                payload["session_id"].as_str().unwrap_or(NO_SESSION),
                "{runtime} {name}"
            );
            let id = match runtime {
                Qwen => &payload["tool_calls"].get(0).unwrap_or(&payload)["tool_call_id"],
                _ => &payload["tool_use_id"],
            };
            assert_eq!(event.call_id.as_deref(), id.as_str(), "{runtime} {name}");
            let waits = matches!(
                event.phase,
                Phase::Before(_) | Phase::Lifecycle(Lifecycle::ConfigChange { .. })
            );
            assert_eq!(decoded.gate.can_block(), waits, "{runtime} {name}");
            let repeats = name.starts_with("beforeShell") || name.starts_with("beforeMCP");
            assert_eq!(decoded.gate.is_follow_up(), repeats, "{runtime} {name}");
        }
    }
}

#[test]
fn a_folder_that_the_model_chose_resolves_paths_but_is_no_root() {
    for (runtime, name, cwd, root) in [
        (
            ClaudeCode,
            "PreToolUse-Bash-after-cd",
            Some("/lab/proj/sub"),
            Some("/lab/proj"),
        ),
        (
            Codex,
            "PreToolUse-Bash-workdir",
            Some("/lab/proj/sub"),
            Some("/started/here"),
        ),
        (
            Gemini,
            "BeforeTool-run_shell_command-dir_path",
            Some("/lab/proj/sub"),
            Some("/lab/proj"),
        ),
        (
            Gemini,
            "BeforeTool-list_directory",
            Some("/lab/proj"),
            Some("/lab/proj"),
        ),
        (
            Cursor,
            "preToolUse-Shell-documented",
            Some("/home/dev/shop/api"),
            Some("/home/dev/shop"),
        ),
        (
            Cursor,
            "preToolUse-Shell",
            Some("/home/dev/shop"),
            Some("/home/dev/shop"),
        ),
        (Cursor, "preToolUse-Shell-no-folder", None, None),
        (
            Opencode,
            "tool.execute.before-bash-workdir",
            Some("/lab/proj/sub"),
            Some("/lab/proj"),
        ),
    ] {
        let event = fixture(runtime, name).event;
        assert_eq!(
            (event.cwd, event.roots),
            (
                cwd.map(PathBuf::from),
                Vec::from_iter(root.map(PathBuf::from))
            ),
            "{name}"
        );
    }
}

#[test]
fn cursor_is_recognised_through_every_entry() {
    for (name, bytes) in recorded(Cursor) {
        for entry in Runtime::hooked() {
            assert_eq!(
                decode(entry, &bytes, &ambient()),
                decode(Cursor, &bytes, &ambient()),
                "{name} through {entry}"
            );
        }
    }
}
