//! The pack that `scripts/install-threat-rules` installs.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use interlock_core::Verdict;
use interlock_threats::{Builder, Call, Case, Options, Outcome, Pack, Prefilter, Subject};
use serde_json::{Value, json};

use crate::found;

const PACKAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/threats/node_modules/agent-threat-rules");

/// As read back from its index.
static PUBLISHED: LazyLock<Option<(Pack, Vec<Case>)>> = LazyLock::new(|| {
    if !Path::new(PACKAGE).exists() {
        // Past the test harness, which would hide it.
        std::io::stderr().write_all(b"SKIPPED the published rules: run scripts/install-threat-rules\n").unwrap();
        return None;
    }
    let mut builder = Builder::default();
    builder.add_path(Path::new(PACKAGE)).unwrap();
    let built = builder.finish().unwrap();
    assert!(built.refused.is_empty(), "{:#?}", built.refused);
    Some(Pack::read_with_cases(&mut built.pack.index(&built.cases).unwrap().as_slice()).unwrap())
});

#[test]
fn every_embedded_case_passes_but_those_that_need_metrics() {
    let Some((pack, cases)) = &*PUBLISHED else { return };
    assert_eq!(pack.rules().len(), 785);
    let mut passed = 0;
    let mut wrong = Vec::new();
    for case in cases {
        match (case.run(pack), case.rule(pack).unwrap().id.as_str()) {
            (Outcome::Passed, _) => passed += 1,
            (Outcome::Skipped, "ATR-2026-00553") => {}
            (outcome, id) => wrong.push(format!("{id} {outcome:?} {case:?}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(passed, 7970);
}

#[test]
fn prefilter_changes_no_finding_on_cases_set_among_other_text() {
    let Some((pack, cases)) = &*PUBLISHED else { return };
    let mut findings = 0;
    for (number, pair) in cases.chunks_exact(2).step_by(48).enumerate() {
        let gap = [" ", "\n\t ", "\u{a0}"][number % 3];
        let text = format!("{}\n{}\n{}", pair[0].input, "1 2 ".repeat(number % 20), pair[1].input.replace(' ', gap));
        let expected = found(pack, Subject::file(&text), Prefilter::Off);
        assert_eq!(found(pack, Subject::file(&text), Prefilter::On), expected, "{text:?}");
        findings += expected.len();
    }
    assert!(findings > 80, "{findings}");
}

/// The answers of the package's own `atr guard` to calls of a tool.
fn reference_answers(calls: &[(&str, Value)]) -> Vec<Value> {
    let home = tempfile::tempdir().unwrap();
    let event = |(tool, input): &(&str, Value)| {
        json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}).to_string() + "\n"
    };
    let events = home.path().join("events");
    fs::write(&events, calls.iter().map(event).collect::<String>()).unwrap();
    let mut node = Command::new("node");
    node.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path()).current_dir(home.path());
    node.arg(format!("{PACKAGE}/dist/cli.js")).args(["guard", "--dry-run"]).stdin(fs::File::open(events).unwrap());
    serde_json::Deserializer::from_slice(&node.output().unwrap().stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn calls_get_the_verdicts_and_rules_that_the_reference_gives() {
    let Some((pack, cases)) = &*PUBLISHED else { return };
    let corpus = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../interlock/tests/corpus/cases")).unwrap();
    let lines: String = corpus.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let commands = lines
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).unwrap().pointer("/input/command").cloned());
    let mut calls: Vec<_> = commands.step_by(4).map(|command| ("Bash", json!({"command": command}))).collect();
    assert!(calls.len() > 100);
    // A sample, since the reference takes milliseconds for each call.
    for (number, case) in cases.iter().step_by(11).enumerate() {
        let (tool, key) = [("Bash", "command"), ("Write", "content")][number % 2];
        calls.push((tool, json!({key: case.input})));
    }
    let answers = reference_answers(&calls);
    assert_eq!(answers.len(), calls.len());
    let mut wrong = Vec::new();
    for ((tool, input), answer) in calls.iter().zip(answers) {
        let call = Call { tool, args: &input.to_string(), content: input["content"].as_str() };
        let scan = pack.scan(Subject::call(call), &Options::default());
        let verdict = match scan.verdict() {
            Verdict::Pass => "allow",
            Verdict::Ask => "ask",
            Verdict::Deny => "deny",
        };
        let rules: Vec<_> = scan.findings.iter().map(|finding| &finding.rule.id).collect();
        if answer["atr_decision"] != verdict || *answer.get("matched_rules").unwrap_or(&json!([])) != json!(rules) {
            wrong.push(format!("{input}: {verdict} {rules:?}, but {answer}"));
        }
    }
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), calls.len(), wrong.join("\n"));
}
