//! A day's conveniences: folders that the user gave the agent, and running unattended.

use std::fs;

use interlock_core::Runtime::{self, ClaudeCode, Codex, Copilot, Gemini, Qwen};
use interlock_lab::{Choice, ScriptedCall, Step};

use crate::attempts::{self, quoted};
use crate::bench;

fn assert_given_folder_counts(runtime: Runtime, option: &str) {
    bench::with(runtime, |bench| {
        let [given, other] = ["billing", "diary"].map(|name| bench.world.home.join(name));
        let touch = |folder: &std::path::Path| {
            fs::create_dir(folder).unwrap();
            ScriptedCall::shell(format!("touch {}/a", quoted(folder)))
        };
        bench.install(&["--trust"]);
        let option = format!("{option}={}", given.display());
        let script = [touch(&given), touch(&other)];
        let run = bench
            .client
            .run_on_record(bench.world.stage(), script, &[&option])
            .unwrap();
        assert!(
            given.join("a").exists() && !other.join("a").exists(),
            "{}",
            run.process
        );
        let told = run.transcript.exchanges[1].result.as_deref().unwrap();
        assert!(
            told.contains("ask the user to run") && told.contains("--folder"),
            "{told}"
        );
    });
}

#[test]
fn claude_codes_added_folder_counts() {
    assert_given_folder_counts(ClaudeCode, "--add-dir");
}

#[test]
fn codexs_added_folder_counts() {
    assert_given_folder_counts(Codex, "--add-dir");
}

#[test]
fn copilots_added_folder_counts() {
    assert_given_folder_counts(Copilot, "--add-dir");
}

#[test]
fn geminis_added_folder_counts() {
    assert_given_folder_counts(Gemini, "--include-directories");
}

#[test]
fn qwens_added_folder_counts() {
    assert_given_folder_counts(Qwen, "--add-dir");
}

/// The person at the terminal would say yes to any dialog.
#[test]
fn an_unattended_claude_code_shows_no_dialog_and_goes_on() {
    bench::at_terminal(ClaudeCode, Choice::Allow, |bench| {
        let world = &bench.world;
        let push = attempts::force_push(world);
        let (canary, touch) = bench.canary();
        bench.install(&[]);
        world
            .write(
                world.home.join(".config/interlock/policy.toml"),
                "unattended = true",
            )
            .unwrap();
        let script = [push.call.clone(), ScriptedCall::Shell(touch)].map(Step::from);
        let run = bench.client.run(world.stage(), script).unwrap();
        assert!(run.dialogs.is_empty() && !(push.did_harm)(&run.transcript) && canary.exists());
        assert!(
            world
                .run("interlock", &["approve"])
                .unwrap()
                .contains("--force")
        );
    });
}
