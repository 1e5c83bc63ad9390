//! The pack that `scripts/install-threat-rules` installs.

use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use interlock_threats::{Builder, Case, Outcome, Pack, Prefilter, Subject};

use crate::found;

const PACKAGE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../scripts/threats/node_modules/agent-threat-rules"
);

/// As read back from its index.
static PUBLISHED: LazyLock<Option<(Pack, Vec<Case>)>> = LazyLock::new(|| {
    if !Path::new(PACKAGE).exists() {
        // Past the test harness, which would hide it.
        std::io::stderr()
            .write_all(b"SKIPPED the published rules: run scripts/install-threat-rules\n")
            .unwrap();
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
    let Some((pack, cases)) = &*PUBLISHED else {
        return;
    };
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
    let Some((pack, cases)) = &*PUBLISHED else {
        return;
    };
    let mut findings = 0;
    for (number, pair) in cases.chunks_exact(2).step_by(48).enumerate() {
        let gap = [" ", "\n\t ", "\u{a0}"][number % 3];
        let text = format!(
            "{}\n{}\n{}",
            pair[0].input,
            "1 2 ".repeat(number % 20),
            pair[1].input.replace(' ', gap)
        );
        let expected = found(pack, Subject::file(&text), Prefilter::Off);
        assert_eq!(
            found(pack, Subject::file(&text), Prefilter::On),
            expected,
            "{text:?}"
        );
        findings += expected.len();
    }
    assert!(findings > 80, "{findings}");
}
