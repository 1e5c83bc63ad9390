//! The hook beneath a stand-in for the client, which is all that can tell it whether a prompt would
//! hang.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use interlock_core::Runtime::Gemini;
use interlock_core::Verdict::{self, Ask, Deny};
use interlock_core::text::shell_quote;

use crate::support::{BINARY, HELD, Home, Said, feed};

/// `client` is a command line on a terminal, in which `./gemini client` starts the hook as Gemini
/// CLI does.
fn answer_beneath(client: &str) -> Verdict {
    let home = Home::new();
    home.write("event", home.shell_event(Gemini, HELD).to_string());
    let hook = format!(
        "{} hook gemini <event >answer || exit 2",
        shell_quote(BINARY)
    );
    home.write(
        "client",
        format!("/bin/sh -c {}\nexit\n", shell_quote(&hook)),
    );
    symlink("/bin/sh", home.path("gemini")).unwrap();
    let terminal = feed(
        home.command("/usr/bin/script")
            .args(["-qec", client, "/dev/null"]),
        b"",
    );
    assert_eq!(terminal.status, 0, "{terminal:?}");
    Said {
        status: 0,
        stdout: fs::read_to_string(home.path("answer")).unwrap(),
        stderr: String::new(),
    }
    .verdict()
}

#[test]
fn only_a_client_that_can_prompt_is_asked() {
    assert_eq!(answer_beneath("./gemini client"), Ask);
    for headless in [
        "./gemini client -p hello",
        "./gemini client </dev/null",
        "CI=true ./gemini client",
    ] {
        assert_eq!(answer_beneath(headless), Deny, "{headless}");
    }
}
