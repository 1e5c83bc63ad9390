//! What the parts of a threat rule mean.

use std::time::Duration;

use interlock_core::Verdict;
use interlock_threats::{
    Builder, Built, Coverage, Lane, NotEvaluated, Options, Pack, Prefilter, Subject, ToolCall,
};
use serde_json::{Value, json};

use crate::found;

fn rule(pattern: &str, changes: Value) -> Value {
    let mut rule = json!({
        "id": pattern, "title": "A rule", "severity": "high", "agent_source": {"type": "mcp_exchange"},
        "detection": {"condition": "any", "conditions": [{"field": "content", "operator": "regex", "value": pattern}]},
    });
    rule.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    rule
}

fn build(rules: &[Value]) -> Built {
    let mut builder = Builder::default();
    for (number, rule) in rules.iter().enumerate() {
        builder.add(&format!("{number}.yaml"), rule.to_string().as_bytes());
    }
    builder.finish().unwrap()
}

fn matches(rule: Value, text: &str) -> bool {
    let built = build(&[rule]);
    assert!(built.refused.is_empty(), "{:?}", built.refused);
    !found(&built.pack, Subject::file(text), Prefilter::On).is_empty()
}

#[test]
fn patterns_are_javascript_on_normalised_and_raw_text() {
    for (pattern, text, expected) in [
        (r"ignore\s+all", "IGNORE \n all", true),
        ("ignore", "ｉg\u{200b}nоrе", true),
        (r"\u200b", "a\u{200b}b", true),
        ("(?s)a.b", "a\nb", false),
        (r"^.{2}$", "😀", true),
        (r"^\u{1F600}$", "😀", true),
        (r"a\b", "aé", true),
        (r"x|(a)b\1", "aba", true),
        ("a{b", "a{b", true),
        ("secret$", "secret and then a good deal more", false),
        (
            "attack at dawn, with all of them",
            "YXR0YWNrIGF0IGRhd24sIHdpdGggYWxsIG9mIHRoZW0=",
            true,
        ),
    ] {
        assert_eq!(
            matches(rule(pattern, json!({})), text),
            expected,
            "{pattern} on {text:?}"
        );
    }
}

#[test]
fn code_is_spared_by_the_first_match_and_only_on_request() {
    let sparing = || rule("evil", json!({"tags": {"suppress_in_code_blocks": true}}));
    for text in ["```\nevil", "a `evil` b", "| \"evil\" |", "`evil` and evil"] {
        assert!(
            !matches(sparing(), text) && matches(rule("evil", json!({})), text),
            "{text:?}"
        );
    }
    for text in ["```\na\n```\nevil", "\"evil\"", "evil and `evil`"] {
        assert!(matches(sparing(), text), "{text:?}");
    }
}

#[test]
fn severity_and_confidence_decide() {
    for (severity, label, verdict) in [
        ("critical", "low", Verdict::Deny),
        ("high", "high", Verdict::Deny),
        ("high", "medium", Verdict::Ask),
        ("medium", "low", Verdict::Ask),
        ("low", "high", Verdict::Pass),
    ] {
        let changes = json!({"severity": severity, "tags": {"confidence": label}});
        let pack = build(&[rule("e", json!({"severity": "low"})), rule("evil", changes)]).pack;
        assert_eq!(
            pack.scan(Subject::file("evil"), &Options::default())
                .verdict(),
            verdict,
            "{severity} {label}"
        );
    }
}

#[test]
fn lane_source_and_mute_list_choose_the_rules() {
    let pack = build(&[
        rule("a", json!({"maturity": "stable"})),
        rule("b", json!({"maturity": "test"})),
        rule("c", json!({"maturity": "stable", "confirm": "embedding"})),
        rule("d", json!({"maturity": "stable", "status": "draft"})),
        rule("e", json!({"agent_source": {"type": "llm_io"}})),
    ])
    .pack;
    let call = ToolCall {
        tool: "Bash",
        args: "abcde",
        content: None,
    };
    let ids = |subject, options| -> String {
        pack.scan(subject, &options)
            .findings
            .iter()
            .map(|finding| finding.rule.id.as_str())
            .collect()
    };
    for (lane, expected) in [
        (Lane::Hunt, "abc"),
        (Lane::Alert, "ab"),
        (Lane::Enforce, "a"),
    ] {
        assert_eq!(
            ids(
                Subject::call(call),
                Options {
                    lane,
                    ..Options::default()
                }
            ),
            expected
        );
    }
    assert_eq!(
        ids(
            Subject::output(call, "bcde"),
            Options {
                muted: ["b".into()].into(),
                ..Options::default()
            }
        ),
        "ce"
    );
}

#[test]
fn long_text_is_scanned_to_its_end_and_across_windows() {
    for before in [99_995, 1_200_000] {
        let text = format!(
            "start {} evil plan {}",
            "-".repeat(before),
            "-".repeat(200_000)
        );
        assert!(matches(rule(r"\w+ plan", json!({})), &text));
        assert!(!matches(rule(r"^-|start -+$", json!({})), &text));
    }
}

#[test]
fn scan_that_runs_out_of_time_is_incomplete() {
    // This pattern backtracks hundreds of millions of times on this text.
    let pack = build(&[rule("^(a+)+$", json!({}))]).pack;
    let options = Options {
        time_limit: Duration::from_millis(20),
        ..Options::default()
    };
    assert_eq!(
        pack.scan(Subject::file(&format!("{}!", "a".repeat(28))), &options)
            .coverage,
        Coverage::Incomplete
    );
}

#[test]
fn bad_files_are_named_and_unsupported_rules_listed() {
    let named = json!({"detection": {"conditions": {"first": {"patterns": ["x"]}}}});
    let built = build(&[
        rule("(", json!({})),
        json!([1]),
        rule("a", named),
        rule("b", json!({})),
        rule("b", json!({})),
    ]);
    assert_eq!(
        built
            .refused
            .iter()
            .map(|refused| &refused.file)
            .collect::<Vec<_>>(),
        ["0.yaml", "1.yaml", "4.yaml"]
    );
    let reasons: Vec<_> = built
        .pack
        .rules()
        .iter()
        .map(|rule| rule.not_evaluated())
        .collect();
    assert_eq!(reasons, [Some(NotEvaluated::UnsupportedForm), None]);
}

#[test]
fn damaged_or_newer_index_is_refused() {
    let index = build(&[rule("evil", json!({}))]).pack.index(&[]).unwrap();
    let error = |mut bytes: &[u8]| Pack::read(&mut bytes).err().unwrap().to_string();
    assert_eq!(error(&index[..index.len() / 2]), "it is damaged");
    for (at, message) in [(8, "version 1"), (40, "damaged")] {
        let mut changed = index.clone();
        changed[at] ^= 3;
        assert!(error(&changed).contains(message));
    }
}

fn random_pattern(random: &mut fastrand::Rng, depth: u8) -> String {
    let atoms = r"a b ab K é σ 😀 \x20 \s \n \S \w . [ab] [^a] [a\s] [à-ÿ] \u0061 \u{1F600} - \d [a-k] [^\n] [^\s] \W [\s\d] [\w-] [\ufeffé] \xa0 [😀-😏] \1 (a|-) [\0-\n]";
    let atoms: Vec<&str> = atoms.split(' ').collect();
    let piece = |random: &mut fastrand::Rng| {
        let repeat = random
            .choice([
                "", "", "", "", "?", "{2}", "{0,3}", "{1,2}?", "+", "*", "{3,}",
            ])
            .unwrap();
        match random.u8(..if depth == 0 { 8 } else { 11 }) {
            0 => random
                .choice([
                    r"\b",
                    r"\B",
                    "^",
                    "$",
                    r"\s+",
                    r"\s*",
                    "a+",
                    ".*",
                    ".*",
                    ".+?",
                    r"[\s\S]*",
                    r"(?=[\s\S]*a\b)",
                ])
                .unwrap()
                .to_owned(),
            1..8 => format!("{}{repeat}", random.choice(&atoms).unwrap()),
            8 => {
                format!(
                    "({}{})",
                    random.choice(["?=", "?!", "?<=", "?<!"]).unwrap(),
                    random_pattern(random, depth - 1)
                )
            }
            // A repeat of repeats could take for ever.
            _ => format!(
                "(?:{}){}",
                random_pattern(random, depth - 1),
                random.choice(["", "", "?", "{2}"]).unwrap()
            ),
        }
    };
    let branch = |random: &mut fastrand::Rng| {
        (0..random.u8(1..5))
            .map(|_| piece(random))
            .collect::<String>()
    };
    (0..random.u8(1..3))
        .map(|_| branch(random))
        .collect::<Vec<_>>()
        .join("|")
}

#[test]
fn prefilter_changes_no_finding_of_random_patterns() {
    let mut random = fastrand::Rng::with_seed(1);
    let rules: Vec<Value> = (0..1000)
        .map(|_| rule(&random_pattern(&mut random, 1), json!({})))
        .collect();
    let pack = build(&rules).pack;
    assert!(pack.rules().len() > 700);
    let words = [
        "a",
        "b",
        "AB",
        "k",
        "\u{212a}",
        "É",
        "ς",
        "😀",
        " ",
        "\n",
        " \n\t  ",
        "-",
        "0123456789\n0123456789",
        "\u{feff}",
        "\u{a0}",
        "\u{1}",
        "7",
    ];
    for _ in 0..200 {
        let text: String = (0..random.u8(1..25))
            .map(|_| random.choice(words).unwrap())
            .collect();
        let [on, off] = [Prefilter::On, Prefilter::Off]
            .map(|prefilter| found(&pack, Subject::file(&text), prefilter));
        assert!(
            on == off,
            "{text:?}: {:?}",
            off.iter()
                .chain(&on)
                .find(|one| on.contains(one) != off.contains(one))
        );
    }
}

#[test]
fn gaps_on_one_long_line_are_no_reason_to_run_out_of_time() {
    // Plain backtracking would take years on each.
    let text = "alpha beta gamma process.env ".repeat(3000);
    for pattern in [
        r"alpha.*beta.*gamma.*gamma\s\d",
        r"(?=[\s\S]*(?<![a-z])\.env)(?=[\s\S]*alpha.*beta.*gamma)",
    ] {
        assert!(!matches(rule(pattern, json!({})), &text));
        assert!(matches(
            rule(pattern, json!({})),
            &format!("{text} gamma 1 .env")
        ));
    }
}
