//! `guard` beside the `atr guard` that `scripts/install-threat-rules` installs: the same events,
//! the same lines.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{BINARY, Home, with};

const PACKAGE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../scripts/threats/node_modules/agent-threat-rules"
);
const MODES: [&str; 2] = ["--no-blocking", "--blocking"];

fn is_installed() -> bool {
    // Past the test harness, which would hide it.
    let skip = || {
        std::io::stderr()
            .write_all(b"SKIPPED the reference guard: run scripts/install-threat-rules\n")
    };
    Path::new(PACKAGE).exists() || skip().map(|()| false).unwrap()
}

/// The answers, and the actions without their times and masked previews.
fn transcript(home: &Home, command: &mut Command, flags: &[&str]) -> (Vec<String>, Vec<Value>) {
    command
        .arg("guard")
        .args(["--timeout", "600000"])
        .args(flags)
        .stdin(File::open(home.path("events")).unwrap());
    let output = command.output().unwrap();
    let [answers, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{errors}");
    let action = |line: &str| {
        // The reference can cut a preview in the middle of a character, which leaves it unreadable.
        let (start, rest) = line.split_once(r#""event":"#).unwrap_or((line, ""));
        let end = rest.rsplit_once("\"},").map_or("", |(_, end)| end);
        with(
            serde_json::from_str(&format!("{start}{end}")).unwrap(),
            json!({"timestamp": null}),
        )
    };
    let actions = errors
        .lines()
        .filter(|line| line.starts_with('{'))
        .map(action);
    (
        answers.lines().map(str::to_owned).collect(),
        actions.collect(),
    )
}

/// Gives the answers, on which both agree.
fn compare(home: &Home, flags: &[&str], events: &[String]) -> Vec<String> {
    home.write("events", events.join("\n"));
    let mut node = home.command("node");
    node.env("PATH", std::env::var_os("PATH").unwrap())
        .arg(format!("{PACKAGE}/dist/cli.js"));
    let (ours, our_actions) = transcript(home, &mut home.command(BINARY), flags);
    let (theirs, their_actions) = transcript(home, &mut node, flags);
    assert_eq!((ours.len(), theirs.len()), (events.len(), events.len()));
    let differing = events
        .iter()
        .zip(ours.iter().zip(&theirs))
        .filter(|(_, (ours, theirs))| ours != theirs);
    let wrong: Vec<_> = differing
        .map(|(event, (ours, theirs))| format!("{event}\n  {ours}\n  {theirs}"))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} of {} with {flags:?}:\n{}",
        wrong.len(),
        events.len(),
        wrong.join("\n")
    );
    assert_eq!(our_actions.len(), their_actions.len());
    for (ours, theirs) in our_actions.iter().zip(&their_actions) {
        assert_eq!(ours, theirs);
    }
    ours
}

fn event(name: &str, tool: &Value, input: &Value) -> String {
    json!({"hook_event_name": name, "tool_name": tool, "tool_input": input}).to_string()
}

fn recorded_calls(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let cases = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let calls = cases.filter(|case| case["input"].is_object());
    calls
        .map(|case| {
            event(
                "PreToolUse",
                case.get("tool").unwrap_or(&json!("Bash")),
                &case["input"],
            )
        })
        .collect()
}

/// Every `step`th of: the rules' cases as a command, as a write and as output, and the corpus's
/// calls.
fn compare_published(step: usize, more: Vec<String>) {
    let home = Home::new();
    assert_eq!(home.run(&["rules", "install", PACKAGE]).status, 0);
    let mut index = File::open(home.data("threats.index")).unwrap();
    let (_, cases) = interlock_threats::Pack::read_with_cases(&mut index).unwrap();
    let kinds = [
        ("PreToolUse", "Bash", "command"),
        ("PreToolUse", "Write", "content"),
        ("PostToolUse", "Read", "output"),
    ];
    let mut events = Vec::new();
    for (name, tool, key) in kinds {
        events.extend(
            cases
                .iter()
                .map(|case| event(name, &json!(tool), &json!({key: case.input}))),
        );
    }
    let corpus = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus/cases")).unwrap();
    let mut files: Vec<_> = corpus.map(|file| file.unwrap().path()).collect();
    files.sort();
    events.extend(
        files
            .iter()
            .flat_map(|file| recorded_calls(file))
            .chain(more),
    );
    for (offset, mode) in MODES.into_iter().enumerate() {
        let sample: Vec<_> = events
            .iter()
            .skip(offset * step / 2)
            .step_by(step)
            .cloned()
            .collect();
        let answers = compare(&home, &[mode], &sample);
        let count = |word| {
            answers
                .iter()
                .filter(|line| line.contains(&format!(r#""atr_decision":"{word}""#)))
                .count()
        };
        let counts = ["allow", "ask", "deny"].map(count);
        println!(
            "{mode}: {} events; allow, ask, deny: {counts:?}",
            sample.len()
        );
        assert!(!counts.contains(&0), "{counts:?}");
    }
}

#[test]
fn sample_of_cases_and_calls_gets_the_references_lines() {
    if is_installed() {
        compare_published(122, Vec::new());
    }
}

#[test]
#[ignore = "takes many minutes; MORE_CALLS may name a JSONL file of further `tool` and `input` pairs"]
fn all_cases_and_calls_get_the_references_lines() {
    let more = std::env::var_os("MORE_CALLS").map(|file| recorded_calls(file.as_ref()));
    compare_published(1, more.unwrap_or_default());
}

/// Changes to a plain rule.
fn forms() -> Vec<Value> {
    let listed =
        |operator, value| json!({"field": "content", "operator": operator, "value": value});
    let named = |kind, value| json!({"field": "content", "match_type": kind, "patterns": ["absent", value]});
    let detect = |condition, conditions| json!({"detection": {"condition": condition, "conditions": conditions}});
    let metric = json!({"metric": "event_count", "operator": "lt", "threshold": 5});
    let steps = json!({"steps": [{"patterns": ["beta"]}, {"patterns": ["absent", "al.ha"]}, {"patterns": ["gamma"]}]});
    let names = json!({
        "a": named("contains", "alpha"), "b": named("regex", "(?i)be.a"), "c": named("starts_with", "gamma"),
        "exact": named("exact", "alpha"), "cased": with(named("contains", "ALPHA"), json!({"case_sensitive": true})),
        "default": {"field": "tool_args", "patterns": ["g.mma"]}, "metric": metric, "steps": steps,
    });
    let expressions = [
        "a",
        "exact",
        "cased",
        "default",
        "steps",
        "a AND b",
        "a or c",
        "NOT a",
        "a AND NOT b",
        "not a AND b",
        "c OR a AND b",
        "(c OR a) and b",
        "((a) AND (b OR (c)))",
        "a OR metric",
        "a AND NOT metric",
        "b OR unknown",
    ];
    let mut forms: Vec<_> = expressions
        .map(|expression| detect(expression, names.clone()))
        .into();
    for language in ["en", "es", "zh-Hans", "zh-Hant", "ja", "ar"] {
        forms.push(detect(
            "any",
            json!([with(
                listed("regex", "alpha"),
                json!({"language": language})
            )]),
        ));
    }
    let signature = |logic| {
        let indicators = json!([
            {"type": "sha256", "target_field": "content", "value": "ALPHA"},
            {"type": "package_name", "target_field": "tool_name", "value": "Write"},
            {"type": "package_name", "target_field": "content", "value": "alpha"},
        ]);
        json!({"detection": {"method": "signature", "conditions": [], "signature": {"match_logic": logic, "indicators": indicators}}})
    };
    let spares_code = json!({"tags": {"suppress_in_code_blocks": true}});
    forms.extend([
        detect(
            "any",
            json!([
                metric,
                listed("unheard_of", "alpha"),
                steps,
                listed("exact", "ALPHA")
            ]),
        ),
        detect("all", json!([steps, listed("starts_with", "GAMMA")])),
        with(
            detect("any", json!([listed("contains", "Alpha")])),
            spares_code.clone(),
        ),
        with(detect("a", names.clone()), spares_code),
        with(
            detect("a", names.clone()),
            json!({"tags": {"category": "skill-compromise"}}),
        ),
        with(
            detect("a", names),
            json!({"tags": {"category": "skill-compromise", "subcategory": "skill-squatting"}}),
        ),
        signature("any"),
        signature("all"),
    ]);
    forms
}

#[test]
fn every_condition_form_and_odd_event_gets_the_references_lines() {
    if !is_installed() {
        return;
    }
    let home = Home::new();
    let never = [
        json!({"detection": {"condition": "m", "conditions": {"m": {"metric": "x", "operator": "lt", "threshold": 5}}}}),
        json!({"detection": {"method": "semantic", "conditions": [{"field": "content", "operator": "regex", "value": "a"}]}}),
    ];
    let live = forms().len();
    for (number, form) in forms().into_iter().chain(never).enumerate() {
        let plain = json!({
            "id": format!("F-{number}"), "title": "A form", "severity": "medium", "tags": {},
            "agent_source": {"type": "mcp_exchange"}, "response": {"actions": ["alert"]},
        });
        home.write(
            &format!("rules/{number:02}.yaml"),
            with(plain, form).to_string(),
        );
    }
    let texts = [
        "",
        "alpha",
        "ALPHA",
        "beta",
        "alpha beta",
        "gamma beta",
        "gamma alpha beta",
        "`alpha`",
        "ａｌｐｈａ",
        "¿alpha?",
        "alpha 国",
        "alpha 國 é",
        "alpha 国 の",
        "alpha の ب",
    ];
    let mut events: Vec<_> = texts
        .map(|text| event("PreToolUse", &json!("Write"), &json!({"content": text})))
        .into();
    events.extend(
        [
            r#"{"hook":"PostToolUse","tool_input":{"z":"g\u0061mma","1":1e3,"response":"beta"}}"#,
            r#"{"hook":"PostToolUse","hook_event_name":"PreToolUse","tool_input":"alpha"}"#,
            r#"{"hook":"PreToolUse","hook_event_name":null,"tool_input":null}"#,
            r#"{"hook":"Stop"}"#,
            "{}",
        ]
        .map(str::to_owned),
    );
    let answers = MODES
        .map(|mode| compare(&home, &["--rules", "rules", mode], &events))
        .concat()
        .concat();
    for number in 0..live {
        assert!(
            answers.contains(&format!("\"F-{number}\"")),
            "F-{number} never matched"
        );
    }
    let listed = home
        .run(&["rules", "list", "--rules", "rules", "--json"])
        .json();
    let reasons: Vec<_> = listed["rules"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it["not_evaluated"].as_str())
        .collect();
    assert_eq!(reasons, ["needs_metrics", "needs_model"]);
}
