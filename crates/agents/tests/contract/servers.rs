//! Lists of MCP servers, in every layout that people and clients write.

use std::path::Path;

use interlock_agents::servers::{Format, Gateway, ServerList, Start};

const JSON: &[&str] = &[
    r#"{"mcpServers":{"db":{"command":"npx","args":["-y","db"]}}}"#,
    r#"{"mcpServers": {"db": {"command": "npx"}, "-e": {"command": "a", "args": []}, "f": {"args": [ ], "command": "b"}}}"#,
    "{\n\t// mine\n\t\"mcpServers\": {\n\t\t\"db\": {\n\t\t\t\"command\": \"\\u006epx\" // why\n\t\t}\n\t}\n}\n",
    "{\"mcpServers\": {\"d\\\"b é\": {\"args\": [ // first\n  \"--\", /* x */\n  \"\\ud83d\"\n], \"command\": \"npx\"}}}",
    r#"{"mcpServers": {"db": {"command": "old"}, "db": {"command": "a", "command": "b"}}}"#,
    r#"{"projects": {"/p": {"mcpServers": {"db": {"command": "npx", "args": [ "x" ]}}}}}"#,
    r#"{"servers": {"db": {"command": "npx", "args": ["a",],},}, "inputs": [],}"#,
    r#"{"mcp": {"servers": {"db": {"command": "npx"}}}}"#,
    "{\"mcp\": {\"db\": {\"type\": \"local\", \"command\": [\n  \"npx\",\n  \"db\"\n]}, \"off\": {\"enabled\": false}}}",
];
const TOML: &[&str] = &[
    "# mine\n[mcp_servers.db]\ncommand = 'npx' # why\nargs = [\n  \"-y\", # yes\n  'db',\n]\n[mcp_servers.db.env]\nA = '1'\n",
    "[mcp_servers.db]\n  command = \"npx\" # why\n  cwd = '/'\n\n[mcp_servers.\"e f\"]\ncommand = 'a'",
    "[mcp_servers.db]\ncommand = \"npx\"\nargs = []\n",
    "[mcp_servers]\ndb = { command = 'npx' }\ne = { command = 'a', args = [] }\nf.command = 'b'\n",
    "mcp_servers.db.command = '''npx'''\n",
];

fn gateway(program: &str) -> Gateway {
    Gateway::new(Path::new(program), &[("--home", Path::new("/h"))]).unwrap()
}

fn wrapped(text: &str, format: Format, program: &str) -> String {
    let mut list = ServerList::parse(text, format).unwrap();
    for position in 0..list.servers().len() {
        list.wrap(position, &gateway(program)).unwrap();
    }
    assert!(
        !list.servers().is_empty()
            && list
                .servers()
                .iter()
                .all(|server| server.start == Start::Wrapped),
        "{text}"
    );
    list.into_text()
}

fn unwrapped(text: &str, format: Format) -> String {
    let mut list = ServerList::parse(text, format).unwrap();
    for position in 0..list.servers().len() {
        assert!(list.unwrap(position).unwrap());
    }
    list.into_text()
}

#[test]
fn wrapping_is_idempotent_follows_the_binary_and_is_undone_byte_for_byte() {
    for (samples, format) in [(JSON, Format::Json), (TOML, Format::Toml)] {
        let as_saved = |text: &&str| {
            [
                (*text).to_owned(),
                format!("\u{feff}{}", text.replace('\n', "\r\n")),
            ]
        };
        for text in samples.iter().flat_map(as_saved) {
            let once = wrapped(&text, format, "/old/guard");
            assert_eq!(wrapped(&once, format, "/old/guard"), once);
            assert_eq!(
                wrapped(&once, format, "/new/interlock"),
                once.replace("/old/guard", "/new/interlock")
            );
            assert_eq!(unwrapped(&once, format), text);
            assert!(
                !text.contains('\r') || !once.replace("\r\n", "").contains('\n'),
                "{once:?}"
            );
        }
    }
}

#[test]
fn new_words_follow_the_layout_of_the_list() {
    let text = "[mcp_servers.db]\ncommand = 'npx' # why\nargs = [\n  'x',\n]\n";
    let words = ["mcp", "--name", "db", "--home", "/h", "--"]
        .map(|word| format!("  \"{word}\",\n"))
        .concat();
    let expected = format!(
        "[mcp_servers.db]\ncommand = \"/interlock\" # why\nargs = [\n{words}  'npx',\n  'x',\n]\n"
    );
    assert_eq!(wrapped(text, Format::Toml, "/interlock"), expected);
}

#[test]
fn what_a_person_wrote_into_a_wrapping_is_kept() {
    let list = |program: &str, options: &str| {
        format!(
            "[mcp_servers.db]\ncommand = \"{program}\"\nargs = [\"mcp\", \"--name\", \"mine\", {options}\"--\", 'x']\n"
        )
    };
    let portable = list("interlock", "");
    assert_eq!(wrapped(&portable, Format::Toml, "/interlock"), portable);
    let moved = wrapped(
        &list("/old/interlock", "\"--home=/gone\", "),
        Format::Toml,
        "/interlock",
    );
    assert_eq!(moved, list("/interlock", "\"--home\", \"/h\", "));
    let commented = unwrapped(&list("interlock", "# note\n"), Format::Toml);
    assert_eq!(
        commented,
        "[mcp_servers.db]\ncommand = 'x'\nargs = [# note\n]\n"
    );
}

#[test]
fn another_program_with_an_mcp_subcommand_is_not_taken_for_the_gateway() {
    let text = r#"{"mcpServers": {"db": {"command": "other", "args": ["mcp", "--name", "x", "--", "y"]}}}"#;
    assert_eq!(
        ServerList::parse(text, Format::Json).unwrap().servers()[0].start,
        Start::Direct("other".into())
    );
    assert_eq!(
        unwrapped(&wrapped(text, Format::Json, "/interlock"), Format::Json),
        text
    );
}
