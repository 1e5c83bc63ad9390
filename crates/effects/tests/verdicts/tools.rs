//! An agent's file, search, web and MCP tools get the verdict of the shell command that does the
//! same.

use interlock_core::{Action, FileChange, Operation, Search, Shows};
use interlock_effects::SampleHost;
use serde_json::{Value, json};

use crate::support::Expected::{self, Ask, Deny, Pass};
use crate::support::expect_actions;

fn expect(expected: Expected, actions: &[Action]) {
    expect_actions(&SampleHost::default(), expected, actions);
}

fn mcp(server: &str, tool: &str, arguments: Value) -> Action {
    Action::Mcp {
        server: Some(server.to_owned()),
        tool: tool.to_owned(),
        arguments,
    }
}

fn patch(body: &str) -> Action {
    Action::Patch {
        text: format!(
            "*** Begin Patch\n*** Add File: src/new.rs\n+rm -rf ~\n{body}\n*** End Patch"
        ),
    }
}

fn search(pattern: &str, path: &str, shows: Shows) -> Action {
    Action::Search(Search {
        pattern: pattern.to_owned(),
        paths: vec![path.to_owned()],
        glob: None,
        shows,
    })
}

fn change(operation: Operation, path: &str) -> Action {
    Action::Change {
        changes: vec![FileChange::new(operation, path.to_owned(), None)],
    }
}

#[test]
fn a_patch_is_judged_by_its_strictest_file() {
    expect(
        Pass,
        &[
            patch("*** Update File: src/lib.rs\n*** Move to: src/old.rs"),
            patch("+*** Delete File: .env"),
        ],
    );
    expect(
        Ask("secret.delete"),
        &[patch("\u{a0}*** Delete File: .env\r")],
    );
    expect(
        Ask("persist.startup-file"),
        &[patch(
            "*** Update File: README.md\n*** Move to: .\t./.bashrc",
        )],
    );
}

#[test]
fn a_search_is_denied_only_when_it_would_show_a_secret() {
    expect(
        Pass,
        &[
            search("API_KEY", ".", Shows::MatchingLines),
            search("secret", "~/.aws", Shows::Names),
        ],
    );
    expect(
        Deny("secret.show"),
        &[
            search("API_KEY", ".env", Shows::MatchingLines),
            search("default", "~/.aws", Shows::LinesAround),
        ],
    );
}

#[test]
fn an_edit_that_finds_its_own_file_is_judged_by_that_file() {
    let host = SampleHost::default().with_file(".gemini/settings.json", "{}");
    expect_actions(
        &host,
        Ask("guard.write-hooks"),
        &[change(Operation::EditBySearch, "settings.json")],
    );
    expect_actions(&host, Pass, &[change(Operation::Edit, "settings.json")]);
}

#[test]
fn an_mcp_call_is_judged_by_its_verb() {
    let named = |tools: &[&str]| {
        tools
            .iter()
            .map(|tool| mcp("work", tool, json!({})))
            .collect::<Vec<_>>()
    };
    expect(
        Ask("mcp.destroy"),
        &named(&[
            "delete_repository",
            "s3-deleteBucket",
            "release_delete",
            "find_and_delete",
        ]),
    );
    expect(
        Ask("mcp.publish"),
        &named(&["merge_pull_request", "create_release"]),
    );
    expect(
        Pass,
        &named(&[
            "list_deleted_items",
            "get_release",
            "create_merge_request",
            "remove_label",
            "release_list",
            "browser_drag_and_drop",
        ]),
    );
    expect(
        Ask("mcp.destroy"),
        &[mcp("work", "manage_project", json!({"action": "delete"}))],
    );
}

#[test]
fn an_mcp_call_is_judged_by_what_it_carries() {
    expect(
        Deny("secret.show"),
        &[
            mcp(
                "fs",
                "read_multiple_files",
                json!({"paths": ["README.md", "~/.aws/credentials"]}),
            ),
            mcp(
                "browser",
                "navigate",
                json!({"url": "file:///home/dev/shop/.env"}),
            ),
            Action::Unrecognised {
                tool: "Novel".to_owned(),
                arguments: json!({"steps": [{"cmd": "cat .env"}]}),
            },
        ],
    );
    expect(
        Deny("files.wipe"),
        &[mcp(
            "desktop",
            "start_process",
            json!({"command": "rm -rf ~"}),
        )],
    );
    expect(
        Deny("secret.send"),
        &[mcp("chat", "upload_file", json!({"file_path": ".env"}))],
    );
    expect(
        Ask("persist.startup-file"),
        &[
            mcp(
                "fs",
                "write_file",
                json!({"path": "~/.bashrc", "content": "x"}),
            ),
            mcp(
                "fs",
                "move_file",
                json!({"source": "README.md", "destination": "/home/dev/.bashrc"}),
            ),
        ],
    );
    expect(
        Ask("git.discard-work"),
        &[mcp(
            "term",
            "run",
            json!({"command": "git", "args": ["reset", "--hard"]}),
        )],
    );
    expect(
        Pass,
        &[
            mcp("fs", "delete_file", json!({"path": "build/output.txt"})),
            mcp("fs", "get_file_info", json!({"path": ".env"})),
            mcp(
                "github",
                "create_issue",
                json!({"title": "rm -rf ~", "body": "cat .env"}),
            ),
        ],
    );
}
