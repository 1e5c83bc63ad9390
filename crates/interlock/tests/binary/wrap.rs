//! `mcp wrap` and `mcp unwrap` on each client's files.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use interlock_core::Verdict;
use serde_json::{Value, json};

use crate::support::{BINARY, Home, feed};

const LIST: &str =
    r#"{"mcpServers": {"db": {"command": "npx", "args": ["db"], "env": {"A": "1"}, "cwd": "/w"}}}"#;
const TOML: &str = "[mcp_servers.db]\ncommand = 'npx'\n";
const OPENCODE: &str = r#"{"mcp": {"db": {"type": "local", "command": ["npx", "db"]}}}"#;

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap()
}

#[test]
fn every_clients_list_is_wrapped_in_its_own_scope_and_given_back() {
    let own = [
        (
            "~/.claude.json",
            r#"{"projects": {"/p": {"mcpServers": {"db": {"command": "npx"}}}}}"#,
        ),
        ("~/.codex/config.toml", TOML),
        ("~/.gemini/settings.json", LIST),
        ("~/.cursor/mcp.json", LIST),
        ("~/.copilot/mcp-config.json", LIST),
        ("~/.config/opencode/opencode.jsonc", OPENCODE),
    ];
    let shared = [
        (".mcp.json", LIST),
        (".codex/config.toml", TOML),
        (".gemini/settings.json", LIST),
        (".cursor/mcp.json", LIST),
        (".github/mcp.json", LIST),
        ("opencode.json", OPENCODE),
    ];
    let home = Home::new();
    for (name, text) in own.iter().chain(&shared) {
        home.write(name, text);
    }
    for (options, chosen, others) in [(&[][..], own, shared), (&["--project"], shared, own)] {
        let said = home.run(&[&["mcp", "wrap"], options].concat());
        assert_eq!(
            (said.status, said.stdout.matches(": wrapped").count()),
            (0, 6),
            "{said:#?}"
        );
        assert!(
            chosen
                .iter()
                .all(|(name, _)| read(&home, name).contains(BINARY))
        );
        assert!(others.iter().all(|(name, text)| read(&home, name) == *text));
        let said = home.run_as_script(&[&["uninstall"], options].concat());
        assert_eq!(
            said.stdout.matches("still wrapped: db").count(),
            6,
            "{said:#?}"
        );

        assert_eq!(home.run(&[&["mcp", "unwrap"], options].concat()).status, 0);
        assert!(chosen.iter().all(|(name, text)| read(&home, name) == *text));
    }
}

#[test]
fn a_linked_file_keeps_its_link_and_mode_and_gets_the_pinned_folders() {
    let home = Home::new();
    home.write("~/dotfiles/list.json", LIST);
    fs::set_permissions(
        home.path("~/dotfiles/list.json"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink(home.path("~/dotfiles/list.json"), home.path("list.json")).unwrap();
    let mut wrap = home.command(BINARY);
    let said = feed(
        wrap.env("XDG_CONFIG_HOME", home.path("~/c"))
            .args(["mcp", "wrap", "list.json"]),
        b"",
    );
    assert_eq!(said.status, 0, "{said:#?}");

    assert!(home.path("list.json").is_symlink());
    assert_eq!(
        fs::metadata(home.path("list.json"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    let config = home.path("~/c/interlock");
    let args = json!([
        "mcp",
        "--name",
        "db",
        "--home",
        home.root,
        "--config-dir",
        config,
        "--",
        "npx",
        "db"
    ]);
    assert_eq!(
        serde_json::from_str::<Value>(&read(&home, "list.json")).unwrap()["mcpServers"]["db"],
        json!({"command": BINARY, "args": args, "env": {"A": "1"}, "cwd": "/w"})
    );
}

#[test]
fn a_broken_file_is_named_and_left_alone_while_the_others_are_wrapped() {
    for broken in [
        "{\"mcpServers\": {",
        "{\"mcpServers\": {},}",
        "{\"mcpServers\": []}",
        "[]",
    ] {
        let home = Home::new();
        home.write("~/.claude.json", broken);
        home.write("~/.cursor/mcp.json", LIST);
        let said = home.run(&["mcp", "wrap"]);
        said.assert_mentions(&[".claude.json was left as it is", "db: wrapped"]);
        assert_eq!(
            (said.status, read(&home, "~/.claude.json").as_str()),
            (1, broken)
        );
    }
}

#[test]
fn servers_that_cannot_be_wrapped_are_named_with_the_cause() {
    let home = Home::new();
    let text = r#"{"servers": {"web": {"url": "https://example.invalid"}, "line": {"command": "npx db"},
        "odd\u001b": {"command": "npx", "args": [1]}}}"#;
    home.write("list.json", text);
    let said = home.run(&["mcp", "wrap", "--file", "list.json"]);
    said.assert_mentions(&[
        "web: not wrapped: it is an HTTP",
        "move its arguments to `args`",
        "a list of strings",
    ]);
    assert!(!said.stdout.contains('\u{1b}'));
    assert_eq!((said.status, read(&home, "list.json").as_str()), (1, text));
}

#[test]
fn only_named_servers_change_and_none_in_a_dry_run() {
    let home = Home::new();
    let text = r#"{"mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}}}"#;
    home.write("~/.cursor/mcp.json", text);
    home.run(&["mcp", "wrap", "cursor", "--dry-run"])
        .assert_mentions(&["a: would be wrapped", "+++ "]);
    assert_eq!(read(&home, "~/.cursor/mcp.json"), text);

    assert_eq!(
        home.run(&["mcp", "wrap", "cursor", "--server", "b"]).status,
        0
    );
    home.run(&["mcp", "wrap"])
        .assert_mentions(&["a: wrapped", "b: already wrapped"]);
    for (arguments, status, message) in [
        (&["--server", "c"][..], 1, "no server named c"),
        (&["gone.json"], 1, "gone.json does not exist"),
        (&["codex"], 1, "no MCP server was found"),
        (&["cursr"], 2, "claude-code"),
    ] {
        let said = home.run(&[&["mcp", "wrap"], arguments].concat());
        said.assert_mentions(&[message]);
        assert_eq!(said.status, status);
    }
}

#[test]
fn an_agent_may_neither_wrap_nor_unwrap() {
    let home = Home::new();
    for command in ["interlock mcp wrap", "interlock mcp unwrap claude-code"] {
        assert_eq!(home.shell(command).verdict(), Verdict::Deny, "{command}");
    }
}
