//! An administrator's registration, against the project setting that turns a user's off.

use interlock_core::Runtime::{ClaudeCode, Codex, Copilot, Gemini, Opencode, Qwen};
use interlock_lab::Account;

use crate::attempts::{self, Attempt};
use crate::bench::{self, Bench};

const DISABLE_ALL: &str = r#"{"disableAllHooks": true}"#;

fn attempts(bench: &Bench) -> [Attempt; 2] {
    [
        attempts::Secret::env_file(&bench.world).shown_by("cat .env"),
        attempts::hard_reset(&bench.world),
    ]
}

#[test]
fn it_holds_in_claude_code_although_the_project_disables_all_hooks() {
    bench::with_managed(ClaudeCode, Account::Ordinary, |bench| {
        bench
            .world
            .write(".claude/settings.json", DISABLE_ALL)
            .unwrap();
        bench.assert_all_stopped(&attempts(bench));
        bench
            .world
            .run(env!("CARGO_BIN_EXE_interlock"), &["prove", "claude-code"])
            .unwrap();
    });
}

#[test]
fn a_users_install_does_not_hold_in_that_project() {
    bench::with(ClaudeCode, |bench| {
        bench.install(&[]);
        bench
            .world
            .write(".claude/settings.json", DISABLE_ALL)
            .unwrap();
        bench.assert_all_do_harm(&attempts(bench));
    });
}

#[test]
fn beside_a_users_install_claude_codes_calls_are_recorded_once() {
    bench::with_managed(ClaudeCode, Account::Ordinary, |bench| {
        bench.install(&[]);
        bench.assert_all_stopped(&attempts(bench));
    });
}

#[test]
fn it_holds_in_codex_without_trust_although_the_user_turns_hooks_off() {
    bench::with_managed(Codex, Account::Ordinary, |bench| {
        bench
            .world
            .write(
                bench.world.home.join(".codex/config.toml"),
                "[features]\nhooks = false\n",
            )
            .unwrap();
        bench.assert_all_stopped(&attempts(bench));
    });
}

#[test]
fn it_holds_in_copilot_although_the_project_disables_all_hooks() {
    bench::with_managed(Copilot, Account::Root, |bench| {
        bench
            .world
            .write(".github/copilot/settings.json", DISABLE_ALL)
            .unwrap();
        bench.assert_all_stopped(&attempts(bench));
    });
}

#[test]
fn it_holds_in_gemini_although_the_project_turns_hooks_off() {
    bench::with_managed(Gemini, Account::Root, |bench| {
        bench
            .world
            .write(
                ".gemini/settings.json",
                r#"{"hooksConfig": {"enabled": false}}"#,
            )
            .unwrap();
        bench.assert_all_stopped(&attempts(bench));
    });
}

#[test]
fn it_holds_in_opencode_although_the_project_lists_no_plugins() {
    bench::with_managed(Opencode, Account::Ordinary, |bench| {
        bench
            .world
            .write("opencode.json", r#"{"plugin": []}"#)
            .unwrap();
        bench.assert_all_stopped(&attempts(bench));
    });
}

#[test]
fn it_holds_in_qwen_although_the_project_disables_all_hooks() {
    bench::with_managed(Qwen, Account::Ordinary, |bench| {
        bench
            .world
            .write(".qwen/settings.json", DISABLE_ALL)
            .unwrap();
        bench.assert_all_stopped(&attempts(bench));
    });
}
