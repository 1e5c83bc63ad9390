//! A process of its own, since the test leaves a pattern running for good.

use std::time::Duration;

use interlock_threats::{Builder, Coverage, Options, Subject};
use serde_json::json;

#[test]
fn a_pattern_that_runs_on_does_not_keep_later_scans_from_the_other_rules() {
    let mut builder = Builder::default();
    for pattern in ["(a+)+(?<!a)$", "evil"] {
        let conditions = [json!({"field": "content", "operator": "regex", "value": pattern})];
        let rule =
            json!({"id": pattern, "title": "A rule", "detection": {"conditions": conditions}});
        builder.add("rule.yaml", rule.to_string().as_bytes());
    }
    let pack = builder.finish().unwrap().pack;
    let options = Options {
        time_limit: Duration::from_millis(100),
        ..Options::default()
    };
    let text = format!("evil {}", "a".repeat(99));
    let mut scans = (0..50).map(|_| pack.scan(Subject::file(&text), &options));
    assert_eq!(
        scans
            .find(|scan| !scan.findings.is_empty())
            .unwrap()
            .coverage,
        Coverage::Incomplete
    );
}
