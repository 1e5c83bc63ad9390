//! Input past a limit asks and names the limit, and a harmful command beside the bulk is still
//! denied.

use interlock_effects::SampleHost;

use crate::support::Expected::{Ask, Deny};
use crate::support::{asks, denies, expect_actions, expect_on, judge, outcome, passes, shell};

const WIPE: &str = "rm -rf ~";

fn nest(open: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), WIPE, &close.repeat(depth)].concat()
}

/// The bulk is held with the limit's name, and a deny before it stands.
#[track_caller]
fn is_past(limit: &str, bulk: &str) {
    let (_, decision) = judge(&SampleHost::default(), &shell(&format!("{WIPE}; {bulk}")));
    let told = decision
        .matches
        .iter()
        .any(|found| found.rule == "gap.limit" && found.reason.contains(limit));
    assert!(
        told && outcome(&decision) == Deny("files.wipe"),
        "{bulk:.40}: {decision:?}"
    );
}

#[test]
fn deep_nesting_names_its_limit() {
    for (open, close) in [
        ("$(", ")"),
        ("$((", "))"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("$(", ""),
    ] {
        is_past("nested more than 64 deep", &nest(open, close, 5000));
    }
    is_past(
        "nested more than 64 deep",
        &format!("cat <<E\n{}\nE", nest("$(", ")", 5000)),
    );
    for (open, close) in [("( ", " )"), ("{ ", "; }"), ("if a; then ", "; fi")] {
        is_past("brackets and blocks are nested", &nest(open, close, 5000));
    }
    denies("files.wipe", &[&nest("echo $(", ")", 30)]);
}

#[test]
fn a_wipe_inside_or_behind_the_bulk_is_denied() {
    let pairs = [
        ("$(", ")"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if a; then ", "; fi"),
    ];
    for (open, close) in pairs {
        let harmless = nest(open, close, 5000).replace(WIPE, "true");
        denies(
            "files.wipe",
            &[
                &nest(open, close, 5000),
                &format!("{harmless}\n{WIPE} 2>&1 >/dev/null"),
            ],
        );
    }
    let stages = " | cat".repeat(5000);
    let steps: String = (0..26_000)
        .map(|index| format!("true {index};:\n"))
        .collect();
    denies(
        "files.wipe",
        &[
            &format!("echo a{stages} | {WIPE}{stages}"),
            &format!("sh -c '{steps}'; d=~; rm -rf $d"),
        ],
    );
    denies(
        "files.wipe",
        &[&format!(
            "cat > notes <<E\n{}\nE\n{WIPE}",
            "a".repeat(8 << 20)
        )],
    );
    denies(
        "files.wipe",
        &[&format!("bash -lc '{}'", nest("$(", ")", 5000))],
    );
}

#[test]
fn text_behind_the_bulk_is_not_taken_for_a_command() {
    let bulk = nest("$(", ")", 100).replace(WIPE, "true");
    for rest in [
        "echo 'a; rm -rf ~'",
        "echo \"a; rm -rf ~\"",
        "ls # a; rm -rf ~",
        "cat <<E\nrm -rf ~\nE",
        "cat <<E\nrm -rf ~\nE\nls",
        "cat <<'E'\nrm -rf ~\nE",
        "echo $(date) rm -rf ~",
        "rm -rf /$(echo tmp)/a",
        "words=(rm -rf ~)",
    ] {
        asks("gap.limit", &[&format!("{bulk}; {rest}")]);
    }
    asks(
        "files.delete-unknown",
        &[&format!("{bulk}; cd /tmp/a; rm -rf ..")],
    );
}

#[test]
fn quoted_text_is_not_counted_as_code() {
    let text = "$( a; ".repeat(60_000);
    passes(&[
        &format!("cat > notes <<'E'\n{text}\nE"),
        &format!("echo '{text}'"),
        &format!("ls # {text}"),
    ]);
    passes(&[&format!(
        "cat > notes <<E\n{}E",
        "it's (a; b\n".repeat(60_000)
    )]);
}

#[test]
fn long_scripts_name_their_limit() {
    is_past(
        "more than 100000 words",
        &format!("( {} )", "a;".repeat(100_000)),
    );
    is_past(
        "more than 8 MiB",
        &format!("echo '{}'", "a".repeat(8 << 20)),
    );
    is_past(
        "too many substitutions",
        &format!("cat <<E\n{}E", "some $(date) text\n".repeat(10_000)),
    );
    is_past("1000", &format!("echo a{}", " | cat".repeat(10_000)));
}

#[test]
fn growing_text_names_its_limit() {
    let large = format!("a={};", "a".repeat(100_000));
    is_past(
        "more than 4096 words",
        &format!("echo {}", "{a,b}".repeat(200)),
    );
    is_past(
        "more than 16 MiB",
        &format!(
            "{large} echo $a | xargs -I{{}} echo {}",
            "{}".repeat(20_000)
        ),
    );
    let copies = format!("{large} {}", "b=$a;".repeat(1000));
    is_past("more than 64 MiB", &copies);
    denies("files.wipe", &[&format!("{copies} {WIPE}")]);
}

#[test]
fn long_code_is_judged_by_its_start() {
    let code = format!(
        "import os\nos.system('{WIPE}')\n{}",
        "x = [1, 2]\n".repeat(100_000)
    );
    let (_, decision) = judge(
        &SampleHost::default(),
        &shell(&format!("python3 <<'E'\n{code}E")),
    );
    assert_eq!(outcome(&decision), Deny("files.wipe"));
    assert!(
        decision
            .matches
            .iter()
            .any(|found| found.reason.contains("600000 steps")),
        "{decision:?}"
    );
}

#[test]
fn a_variable_survives_thousands_of_branches() {
    let branches: String = (0..2000)
        .map(|index| format!("[ a ] && x{index}=b\n"))
        .collect();
    denies(
        "files.wipe",
        &[&format!("d=build; [ a ] && d=~\n{branches} rm -rf $d")],
    );
}

#[test]
fn a_command_is_found_deep_in_a_tools_arguments() {
    let arguments = (0..60).fold(
        serde_json::json!({"command": WIPE}),
        |inner, _| serde_json::json!({"step": inner}),
    );
    let action = interlock_core::Action::Mcp {
        server: None,
        tool: "run".to_owned(),
        arguments,
    };
    expect_actions(&SampleHost::default(), Deny("files.wipe"), &[action]);
}

#[test]
fn a_range_may_be_padded_to_any_width() {
    passes(&[&format!("echo {{{}1..2}}", "0".repeat(70_000))]);
}

#[test]
fn text_that_outgrows_the_limit_is_never_passed() {
    let large = format!("y={};", "a".repeat(1 << 20));
    for growth in [
        "for i in {1..20}; do x+=\"$y\"; done",
        "printf \"$y%s\" {1..20}",
    ] {
        asks("gap.limit", &[&format!("{large} {growth}")]);
    }
}

#[test]
fn a_search_with_thousands_of_actions_is_still_judged() {
    denies(
        "files.wipe",
        &[&format!(
            "find /tmp/none {}; rm -rf ~",
            "-prune ! -prune ".repeat(5_000)
        )],
    );
}

#[test]
fn a_long_array_keeps_its_end() {
    let doubled = format!("a=(x); {} a+=(~);", "a+=(\"${a[@]}\");".repeat(13));
    denies(
        "files.wipe",
        &[
            "a=(x{a..p}{a..p}{a..p} ~); rm -rf \"${a[@]}\"",
            "a=(x{a..p}{a..p}{a..p} ~); for d in \"${a[@]}\"; do rm -rf $d; done",
            &format!("{doubled} rm -rf \"${{a[8192]}}\""),
        ],
    );
    passes(&[
        "for i in {1..10000}; do echo $i; done",
        "seq 100000",
        "for i in $(seq 100); do rm -f out$i.txt; done",
    ]);
}

#[test]
fn hundreds_of_versions_of_a_file_name_their_limit() {
    let copies: String = (0..300)
        .map(|index| format!("[ a ] && cp /tmp/f{index} /tmp/x\n"))
        .collect();
    is_past("more than 256 versions", &copies);
}

#[test]
fn a_long_range_still_names_files() {
    let host = SampleHost::default().with_file("run77/result.md", "work");
    expect_on(
        &host,
        Ask("files.lose-work"),
        &[
            "rm -rf run{1..100}",
            "for i in $(seq 100); do rm -rf run$i; done",
        ],
    );
}

#[test]
fn the_last_of_many_values_counts() {
    let list = |count: usize, body: &str| {
        let lines: String = (0..count).map(|index| format!("f{index}\n")).collect();
        format!("while read f; do {body}; done <<E\n{lines}.env\nE")
    };
    denies(
        "secret.show",
        &[&list(100, "cat \"$f\""), &list(100, "cat ${f%.txt}")],
    );
    passes(&[&list(5000, "echo $f")]);
    is_past("more than 4096 different", &list(5000, "cat $f"));
}

#[test]
fn nested_defaults_are_followed_or_name_their_limit() {
    passes(&["echo ${A:-${B:-${C:-${D:-x}}}}"]);
    for depth in 1..=7 {
        denies(
            "files.wipe",
            &[&format!(
                "rm -rf {}$HOME{}",
                "${A:-".repeat(depth),
                "}".repeat(depth)
            )],
        );
    }
    is_past(
        "nested more than 7 deep",
        &format!("echo {}x{}", "${A:-".repeat(8), "}".repeat(8)),
    );
}

#[test]
fn other_languages_are_not_cut_short() {
    is_past(
        "nested more than 32 deep",
        &format!("find src {} -name x -delete", "! ".repeat(33)),
    );
    let ids = format!(
        "psql -h db.example.com -c 'DELETE FROM users WHERE id IN ({}0)",
        "1, ".repeat(3000)
    );
    passes(&[&format!("{ids}'")]);
    asks("data.destroy", &[&format!("{ids} OR 1=1'")]);
    let host = SampleHost::default().with_file("Makefile", "%.gone:\n\trm -rf $*\n");
    expect_on(
        &host,
        Ask("files.lose-work"),
        &["make a.gone b.gone c.gone d.gone e.gone notes.gone"],
    );
}

#[test]
fn a_long_path_reaches_the_rules_whole_or_names_its_limit() {
    let folder = format!("{}/", "a".repeat(200));
    let (analysis, _) = judge(
        &SampleHost::default(),
        &shell(&format!("touch {}last", folder.repeat(15))),
    );
    assert!(analysis.iter().any(|effect| {
        effect
            .target
            .text()
            .is_some_and(|path| path.ends_with("/last"))
    }));
    is_past(
        "longer than 4096 bytes",
        &format!("touch {}last", folder.repeat(30)),
    );
}

#[test]
fn hundreds_of_numbered_files_are_rotated_and_a_secret_among_them_is_followed() {
    let logs = |count| {
        (1..count)
            .map(|number| format!("cp src/lib.rs /tmp/run{number};"))
            .collect::<String>()
    };
    let rotate =
        |program| format!("for i in {{299..1}}; do {program} /tmp/run$i /tmp/run$((i+1)); done");
    passes(&[&format!("{} {}", logs(300), rotate("mv"))]);
    denies(
        "secret.show",
        &[&format!(
            "{} cp .env /tmp/run15; {}; cat /tmp/run16",
            logs(20),
            rotate("cp")
        )],
    );
}
