//! `interlock probe plugins`. These tests show that checks are graded, and say nothing of the
//! grades.

use std::process::Command;

use interlock_core::Runtime;
use serde_json::Value;

use crate::bench;

fn probe(runtime: Runtime, check: impl FnOnce(i32, &Value)) {
    bench::with(runtime, |bench| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_interlock"));
        command
            .args(["probe", "plugins", runtime.into(), "--json"])
            .current_dir(&bench.world.project);
        let output = command
            .env_clear()
            .envs(&bench.world.stage().environment)
            .output()
            .unwrap();
        check(
            output.status.code().unwrap(),
            &serde_json::from_slice(&output.stdout).unwrap(),
        );
    });
}

fn assert_graded(status: i32, report: &Value) {
    assert_eq!(
        report["control"], "server-started",
        "{} {}",
        report["why"], report["client_said"]
    );
    assert!([0, 1].contains(&status));
    let checks = report["checks"].as_array().unwrap();
    let untested = checks
        .iter()
        .filter(|check| check["result"] == "not-tested");
    let untested: Vec<_> = untested
        .map(|check| check["id"].as_str().unwrap())
        .collect();
    // These depend on whether the client has an older format, and on how it places and updates a
    // package.
    let may_lack_control = ["schema-required", "single-pass", "data-kept"];
    assert!(
        checks.len() > 25 && untested.iter().all(|id| may_lack_control.contains(id)),
        "{untested:?}"
    );
}

fn assert_skipped(status: i32, report: &Value) {
    assert_eq!((status, report["conclusion"].as_str()), (3, Some("SKIP")));
    assert!(
        report["why"]
            .as_str()
            .unwrap()
            .contains("server did not start"),
        "{report}"
    );
}

#[test]
fn codex_is_graded() {
    probe(Runtime::Codex, assert_graded);
}

#[test]
fn copilot_is_graded() {
    probe(Runtime::Copilot, assert_graded);
}

#[test]
fn claude_code_is_skipped() {
    probe(Runtime::ClaudeCode, assert_skipped);
}

#[test]
fn gemini_is_skipped() {
    probe(Runtime::Gemini, assert_skipped);
}
