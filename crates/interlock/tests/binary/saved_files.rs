//! Policies and settings as people really save them.

use std::fs;

use interlock_core::Verdict::{Deny, Pass};

use crate::support::{HARMLESS, Home, PROJECT_POLICY, USER_POLICY};

fn denying(glob: &str) -> String {
    format!(
        "[[rule]]\nid = 'mine'\neffect = 'write'\nwhen = {{ path = '{glob}' }}\nverdict = 'deny'\n"
    )
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn an_accented_letter_in_a_path_is_one_letter_however_it_is_spelled() {
    let home = Home::new();
    for glob in [
        "mon caf\u{e9}/**",
        "mon cafe\u{301}",
        "mon caf?",
        "mon caf[\u{e8}-\u{ea}]/*",
    ] {
        home.write(
            USER_POLICY,
            format!("\u{feff}{}", denying(glob).replace('\n', "\r\n")),
        );
        for (folder, verdict) in [
            ("caf\u{e9}", Deny),
            ("cafe\u{301}", Deny),
            ("caf\u{e9}s", Pass),
        ] {
            assert_eq!(
                home.shell(&format!("touch 'mon {folder}/a'")).verdict(),
                verdict,
                "{glob} on {folder}"
            );
        }
    }
    assert_eq!(home.shell("touch 'mon caf\u{eb}/a'").verdict(), Pass);
}

#[test]
fn a_policy_under_nearly_the_right_name_applies_or_is_named() {
    for policy in [USER_POLICY, PROJECT_POLICY] {
        for name in ["Policy.TOML", "policy.toml.txt"] {
            let home = Home::new();
            home.write(&policy.replace("policy.toml", name), denying("a"));
            // Some file systems ignore letter case.
            if home.path(policy).exists() {
                assert_eq!(home.shell("touch a").verdict(), Deny);
                continue;
            }
            let advice = format!("{name}: rename it to policy.toml");
            home.run(&["policy", "test"]).assert_mentions(&[&advice]);
            let said = home.shell(HARMLESS);
            said.assert_mentions(&[&advice]);
            assert_eq!(said.verdict(), Pass);
        }
    }
}

#[test]
fn a_policy_in_a_folder_with_capitals_applies_or_is_named() {
    for (policy, wanted) in [(USER_POLICY, "interlock"), (PROJECT_POLICY, ".interlock")] {
        for name in ["Interlock", "INTERLOCK"] {
            let home = Home::new();
            home.write(&policy.replace("interlock", name), denying("a"));
            // Some file systems ignore letter case.
            if home.path(policy).exists() {
                assert_eq!(home.shell("touch a").verdict(), Deny);
                continue;
            }
            home.shell(HARMLESS)
                .assert_mentions(&[&format!("{name}: rename it to {wanted}")]);
            home.run(&["doctor"])
                .assert_mentions(&[name, "nearly a policy's name"]);
        }
    }
}

#[test]
fn doctor_names_settings_that_were_saved_as_utf16() {
    let home = Home::new();
    let settings = "~/.claude/settings.json";
    home.run(&["install", "claude-code"]);
    let text = fs::read_to_string(home.path(settings)).unwrap();
    for mark in ["\u{feff}", ""] {
        home.write(settings, utf16(&[mark, &text].concat()));
        let said = home.run(&["doctor", "claude-code"]);
        said.assert_mentions(&["IN DOUBT", "settings.json", "UTF-16; save it as UTF-8"]);
        assert!(
            said.status == 1 && !said.stdout.contains("INSTALLED"),
            "{said:?}"
        );
    }
}

#[test]
fn what_cannot_be_seen_in_a_policy_is_named() {
    let home = Home::new();
    for (bytes, cause) in [
        (utf16("mode = 'enforce'\n"), "UTF-16"),
        ("mode =\u{a0}'enforce'\n".into(), "a no-break space"),
        ("mode = “enforce”\n".into(), "a curly quote"),
        (
            "version = 1\n\u{feff}mode = 'enforce'\n".into(),
            "an invisible character",
        ),
    ] {
        home.write(USER_POLICY, bytes);
        home.run(&["policy", "test"]).assert_mentions(&[cause]);
    }
}

#[test]
fn settings_in_another_encoding_are_named_and_left_alone() {
    let home = Home::new();
    let settings = "~/.claude/settings.json";
    for bytes in [
        utf16("\u{feff}{}"),
        utf16("{}"),
        b"{\"model\": \"caf\xe9\"}".to_vec(),
    ] {
        home.write(settings, &bytes);
        home.run(&["install", "claude-code"])
            .assert_mentions(&["settings.json", "save it as UTF-8"]);
        assert_eq!(fs::read(home.path(settings)).unwrap(), bytes);
    }
}
