//! What goes out beside the binary: completions and manual pages.

use std::fs;

use interlock_effects::SUBCOMMANDS;

use crate::support::{Home, feed};

#[test]
fn bash_completes_commands_and_their_options() {
    let home = Home::new();
    home.write("script", home.run(&["completions", "bash"]).stdout);
    let complete = |words: &str| {
        let line = format!(
            "source ./script; COMP_WORDS=(interlock {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _interlock interlock ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD-1]}}; echo ${{COMPREPLY[@]}}"
        );
        feed(home.command("/bin/bash").args(["-c", &line]), b"").stdout
    };
    assert_eq!(
        ["doc", "install --obs", "policy sh"].map(complete),
        ["doctor\n", "--observe\n", "show\n"]
    );
    home.run(&["completions", "zsh"])
        .assert_mentions(&["#compdef interlock", "--observe"]);
    home.run(&["completions", "fish"])
        .assert_mentions(&["complete -c interlock", "-l observe"]);
    assert_eq!(home.run(&["completions", "cmd"]).status, 2);
}

#[test]
fn every_command_has_a_manual_page() {
    let home = Home::new();
    assert_eq!(home.run(&["manuals", "man/man1"]).status, 0);
    let page =
        |name: &str| fs::read_to_string(home.path(&format!("man/man1/{name}.1"))).expect(name);
    for (command, _) in SUBCOMMANDS
        .iter()
        .filter(|(name, _)| !["help", "manuals", "notify"].contains(name))
    {
        assert!(
            page(&format!("interlock-{}", command.replace(' ', "-"))).contains(".SH SYNOPSIS"),
            "{command}"
        );
    }
    assert!(
        page("interlock").contains("Exit status")
            && page("interlock-install").contains(r"\-\-observe")
    );
    home.run(&["manuals", ".env"])
        .assert_mentions(&["cannot write manual pages in .env"]);
}
