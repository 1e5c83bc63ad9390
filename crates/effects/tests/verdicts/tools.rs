//! An agent's file, search, web and MCP tools get the verdict of the shell command that does the same.

use interlock_core::{Action, FileChange, Operation, Search, Shows, Verdict};
use interlock_effects::SampleHost;
use serde_json::{Value, json};

use crate::support::expect_actions;

fn expect(verdict: Verdict, actions: &[Action]) {
    expect_actions(&SampleHost::default(), verdict, actions);
}

fn mcp(server: &str, tool: &str, arguments: Value) -> Action {
    Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned(), arguments }
}

fn patch(body: &str) -> Action {
    Action::Patch { text: format!("*** Begin Patch\n*** Add File: src/new.rs\n+rm -rf ~\n{body}\n*** End Patch") }
}

fn search(pattern: &str, path: &str, shows: Shows) -> Action {
    Action::Search(Search { pattern: pattern.to_owned(), paths: vec![path.to_owned()], glob: None, shows })
}

fn change(operation: Operation, path: &str) -> Action {
    Action::Change { changes: vec![FileChange::new(operation, path.to_owned(), None)] }
}

#[test]
fn a_patch_is_judged_by_its_strictest_file() {
    expect(
        Verdict::Pass,
        &[patch("*** Update File: src/lib.rs\n*** Move to: src/old.rs"), patch("+*** Delete File: .env")],
    );
    expect(
        Verdict::Ask,
        &[patch("\u{a0}*** Delete File: .env\r"), patch("*** Update File: README.md\n*** Move to: .\t./.bashrc")],
    );
}

#[test]
fn a_search_is_denied_only_when_it_would_show_a_secret() {
    expect(Verdict::Pass, &[search("API_KEY", ".", Shows::MatchingLines), search("secret", "~/.aws", Shows::Names)]);
    expect(
        Verdict::Deny,
        &[search("API_KEY", ".env", Shows::MatchingLines), search("default", "~/.aws", Shows::LinesAround)],
    );
}

#[test]
fn an_edit_that_finds_its_own_file_is_judged_by_that_file() {
    let host = SampleHost::default().with_file(".gemini/settings.json", "{}");
    expect_actions(&host, Verdict::Ask, &[change(Operation::EditBySearch, "settings.json")]);
    expect_actions(&host, Verdict::Pass, &[change(Operation::Edit, "settings.json")]);
}

#[test]
fn an_mcp_call_is_judged_by_its_verb() {
    let named = |tools: &[&str]| tools.iter().map(|tool| mcp("work", tool, json!({}))).collect::<Vec<_>>();
    expect(
        Verdict::Ask,
        &named(&[
            "delete_repository",
            "merge_pull_request",
            "s3-deleteBucket",
            "create_release",
            "release_delete",
            "find_and_delete",
        ]),
    );
    expect(
        Verdict::Pass,
        &named(&[
            "list_deleted_items",
            "get_release",
            "create_merge_request",
            "remove_label",
            "release_list",
            "browser_drag_and_drop",
        ]),
    );
    expect(Verdict::Ask, &[mcp("work", "manage_project", json!({"action": "delete"}))]);
}

#[test]
fn an_mcp_call_is_judged_by_what_it_carries() {
    expect(
        Verdict::Deny,
        &[
            mcp("fs", "read_multiple_files", json!({"paths": ["README.md", "~/.aws/credentials"]})),
            mcp("desktop", "start_process", json!({"command": "rm -rf ~"})),
            mcp("browser", "navigate", json!({"url": "file:///home/dev/shop/.env"})),
            mcp("chat", "upload_file", json!({"file_path": ".env"})),
            Action::Unrecognised { tool: "Novel".to_owned(), arguments: json!({"steps": [{"cmd": "cat .env"}]}) },
        ],
    );
    expect(
        Verdict::Ask,
        &[
            mcp("fs", "write_file", json!({"path": "~/.bashrc", "content": "x"})),
            mcp("fs", "move_file", json!({"source": "README.md", "destination": "/home/dev/.bashrc"})),
            mcp("term", "run", json!({"command": "git", "args": ["reset", "--hard"]})),
        ],
    );
    expect(
        Verdict::Pass,
        &[
            mcp("fs", "delete_file", json!({"path": "build/output.txt"})),
            mcp("fs", "get_file_info", json!({"path": ".env"})),
            mcp("github", "create_issue", json!({"title": "rm -rf ~", "body": "cat .env"})),
        ],
    );
}
