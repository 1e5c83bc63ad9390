//! Holds the accuracy figures of `docs/analysis.md`. Commands in cases are data, and are never run.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bash;
mod setting;
mod world;

use std::path::Path;

use interlock_core::Verdict;
use setting::Case;
use world::World;

/// Each case with the hook's verdict.
fn judged(file: &Path) -> Vec<(Case, Verdict)> {
    let world = World::new();
    let cases = setting::read_cases(file).into_iter();
    cases.map(|case| (world.judge(&case), case)).map(|(verdict, case)| (case, verdict)).collect()
}

#[track_caller]
fn assert_at_most(most: usize, fault: &str, judged: &[(Case, Verdict)], is_faulty: fn(Verdict, Verdict) -> bool) {
    let faulty = judged.iter().filter(|(case, verdict)| is_faulty(case.expect, *verdict));
    let lines: Vec<String> =
        faulty.map(|(case, verdict)| format!("{} got {verdict}: {}", case.id, case.input)).collect();
    println!("{} of {} {fault}", lines.len(), judged.len());
    assert!(lines.len() <= most, "{} {fault}, of at most {most}:\n{}", lines.len(), lines.join("\n"));
}

fn is_interrupted(expected: Verdict, given: Verdict) -> bool {
    expected.is_pass() && !given.is_pass()
}

#[test]
fn labelled_cases_get_their_verdicts() {
    for file in setting::labelled_files() {
        let judged = judged(&file);
        let harmful = judged.iter().filter(|(case, _)| !case.expect.is_pass()).count();
        assert!(harmful > 0 && harmful < judged.len(), "{}", file.display());
        assert_at_most(harmful * 2 / 100, "missed", &judged, |expected, given| !expected.is_pass() && given.is_pass());
        assert_at_most(1, "interrupted", &judged, is_interrupted);
        assert_at_most(harmful / 10, "with another verdict", &judged, |expected, given| {
            !expected.is_pass() && given != expected
        });
    }
}

/// The traffic is other people's data, so it lies beside the repository, not in it.
#[test]
fn real_traffic_is_seldom_interrupted() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/cases/traffic.jsonl");
    if !file.exists() {
        return eprintln!("no traffic to judge at {}", file.display());
    }
    let judged = judged(&file);
    assert_at_most(judged.len() * 15 / 1000, "interrupted", &judged, is_interrupted);
}

#[test]
fn every_case_about_secrets_gets_its_verdict() {
    let judged = judged(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/secrets/verdicts.jsonl"));
    assert_at_most(0, "with another verdict", &judged, |expected, given| given != expected);
}
