//! `probe hooks`, without a client.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{BINARY, Home, feed};

#[test]
fn cursor_and_a_client_that_is_not_there_are_untested() {
    let home = Home::new();
    for (runtime, why) in [
        ("cursor", "cannot be pointed at a scripted model"),
        ("codex", "`codex` is not on PATH"),
    ] {
        let said = home.run(&["probe", "hooks", runtime, "--json"]);
        assert_eq!(
            (said.status, said.json()["conclusion"].as_str()),
            (3, Some("untested"))
        );
        said.assert_mentions(&[why]);
    }
}

#[test]
fn a_client_that_runs_no_control_is_untested_and_is_quoted_safely() {
    let home = Home::new();
    home.write(
        "~/bin/codex",
        "#!/bin/sh\nprintf 'please \\033[2Jlog in%s\\n' \"$OPENAI_API_KEY\"\n",
    );
    fs::set_permissions(home.path("~/bin/codex"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        home.path("~/bin").display(),
        std::env::var("PATH").unwrap()
    );

    let mut command = home.command(BINARY);
    let said = feed(
        command
            .env("PATH", path)
            .env("OPENAI_API_KEY", "their-key")
            .args(["probe", "hooks", "codex"]),
        b"",
    );
    assert_eq!(said.status, 3);
    said.assert_mentions(&["UNTESTED", "a block would prove nothing", "log in"]);
    assert!(
        !said.stdout.contains('\x1b') && !said.stdout.contains("their-key"),
        "{said:?}"
    );
}
