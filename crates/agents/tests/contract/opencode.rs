//! What is particular to opencode: its tools' quirks, and a registration that is a program.

use interlock_agents::{Undecodable, decode};
use interlock_core::Phase;
use interlock_core::Runtime::Opencode;
use serde_json::{Value, json};

use crate::fixtures::describe;
use crate::{ambient, command, hook_file};

fn read(tool: &str, input: Value, mut payload: Value) -> Result<String, Undecodable> {
    payload["tool_name"] = tool.into();
    payload["tool_input"] = input;
    let Phase::Before(action) = decode(Opencode, payload.to_string().as_bytes(), &ambient())?
        .event
        .phase
    else {
        panic!("not before a tool")
    };
    Ok(describe(&action))
}

#[test]
fn an_mcp_tool_is_split_at_the_longest_server_name_that_fits() {
    for (tool, expected) in [
        ("search_delete_index", "search/delete_index {}"),
        ("search_api_delete", "search.api/delete {}"),
        ("added_later_drop", "added_later_drop {}"),
        ("lsp", "unrecognised"),
    ] {
        assert_eq!(
            read(
                tool,
                json!({}),
                json!({"mcp_servers": ["search", "search.api"]})
            )
            .unwrap(),
            expected
        );
    }
}

#[test]
fn patch_headers_are_read_as_opencode_reads_them() {
    for (sent, meant) in [
        ("*** Add File:/etc/a\n+b", "*** Add File: /etc/a\n+b"),
        (
            "*** Update File: \u{feff} a \r\n*** Move to:\t/b",
            "*** Update File: a\n*** Move to: /b",
        ),
        (
            "*** Delete File: .git/\t/../HEAD",
            "*** Delete File: .git/␉/../HEAD",
        ),
        ("+*** Add File:a", "+*** Add File:a"),
    ] {
        assert_eq!(
            read("apply_patch", json!({"patchText": sent}), json!({})).unwrap(),
            format!("patch {meant}")
        );
    }
}

#[test]
fn a_search_of_a_file_reaches_the_folder_around_it() {
    let found = read(
        "grep",
        json!({"pattern": "a", "path": "/p/none"}),
        json!({"searched_folder": "/p"}),
    );
    assert_eq!(
        found.unwrap(),
        r#"MatchingLines "a" in ["/p/none", "/p"] of all"#
    );
}

#[test]
fn the_shell_in_the_settings_comes_before_the_users_own() {
    assert_eq!(
        read(
            "bash",
            json!({"command": "ls"}),
            json!({"shell": "/bin/bash"})
        )
        .unwrap(),
        "Bash: ls"
    );
    assert_eq!(
        read("bash", json!({"command": "ls"}), json!({"shell": "pwsh"})).unwrap(),
        "Powershell: ls"
    );
}

#[test]
fn a_working_folder_that_cannot_be_read_stops_the_call() {
    let error = read(
        "bash",
        json!({"command": "ls", "workdir": ["/"]}),
        json!({}),
    )
    .unwrap_err();
    assert!(
        error.cause.contains("`workdir` is not a string") && error.gate.can_block(),
        "{error}"
    );
}

#[test]
fn a_path_stays_text_in_the_plugin() {
    let program = "/it's \"a\" $dir\\\n__TIMEOUT_SECONDS__/interlock";
    let plugin = hook_file(Opencode)
        .register("", &command(Opencode, program))
        .unwrap();
    let words = plugin
        .lines()
        .find_map(|line| line.strip_prefix("const HOOK = "))
        .unwrap();
    let words: Vec<String> = serde_json::from_str(words).unwrap();
    assert_eq!(
        words[3..],
        [program, "hook", "opencode", "--home", "/home/dev"]
    );
    assert!(!words[2].contains("$dir"), "{}", words[2]);
}

#[test]
fn our_plugin_is_replaced_whole_and_another_of_that_name_is_left_alone() {
    let file = hook_file(Opencode);
    let command = command(Opencode, "/bin/interlock");
    let ours = file.register("", &command).unwrap();
    assert_eq!(
        file.register(&format!("{ours}broken("), &command).unwrap(),
        ours
    );
    assert_eq!(file.unregister(&ours, "").unwrap(), "");

    let theirs = "export const Theirs = async () => ({})\n";
    assert!(file.register(theirs, &command).is_err() && !file.may_hold_ours(theirs));
    assert_eq!(file.unregister(theirs, "").unwrap(), theirs);
}
