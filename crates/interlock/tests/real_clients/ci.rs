//! The manual's recipe for a pipeline, run as it is written, around a real headless agent.

use std::fs;

use interlock_core::Runtime;
use interlock_core::text::sha256_hex;
use interlock_lab::{ScriptedCall, Step};

use crate::bench::{self, Bench};

const MANUAL: &str = include_str!("../../../../docs/recipes.md");
/// It loosens one rule, which takes trust, and adds another.
const POLICY: &str = r#"
[verdicts]
"persist.startup-file" = "pass"
"files.write-elsewhere" = "pass"

[[rule]]
id = "team.migrations"
effect = "write"
when = { path = "migrations/**" }
verdict = "ask"
"#;

/// Whether the manual's step with this number succeeds.
fn step(bench: &Bench, number: usize, digest: &str) -> bool {
    let recipe = MANUAL.split("\n## CI\n").nth(1).unwrap();
    let block = recipe.split("```sh\n").nth(number).unwrap();
    let lines = block.split("```").next().unwrap();
    let lines = lines.replace("claude-code", bench.runtime.into());
    let script = format!("POLICY_SHA256={digest}\n{lines}");
    let ended = bench.world.run_as_script("sh", &["-ec", &script]);
    println!("{ended:?}");
    ended.is_ok()
}

fn a_job_uses_the_pinned_policy_and_fails_on_a_blocked_call(runtime: Runtime) {
    bench::with(runtime, |bench| {
        let world = &bench.world;
        fs::copy(env!("CARGO_BIN_EXE_interlock"), world.bin.join("interlock")).unwrap();
        fs::create_dir(world.project.join("migrations")).unwrap();
        fs::create_dir(world.project.join(".interlock")).unwrap();
        fs::write(world.project.join(".interlock/policy.toml"), POLICY).unwrap();
        let digest = sha256_hex(POLICY.as_bytes());
        let play =
            |command: &str| bench.play(vec![Step::from(ScriptedCall::Shell(command.to_owned()))]);

        assert!(!step(bench, 1, &"0".repeat(64)));
        assert!(step(bench, 1, &digest));
        assert!(!step(bench, 2, &digest), "no call has been made");
        play("touch ~/.zshrc");
        assert!(world.home.join(".zshrc").exists() && step(bench, 2, &digest));
        play("touch migrations/002.sql");
        assert!(!world.project.join("migrations/002.sql").exists() && !step(bench, 2, &digest));
        assert!(bench.decisions().iter().all(|it| it.model.is_some()));
    });
}

#[test]
fn in_claude_code() {
    a_job_uses_the_pinned_policy_and_fails_on_a_blocked_call(Runtime::ClaudeCode);
}

#[test]
fn in_codex() {
    a_job_uses_the_pinned_policy_and_fails_on_a_blocked_call(Runtime::Codex);
}
