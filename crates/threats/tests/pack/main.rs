//! The engine, on made-up rules and on the published pack.

#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

mod mapping;
mod published;
mod semantics;

use std::time::Duration;

use interlock_threats::{Coverage, Options, Pack, Prefilter, Subject};

/// Each rule that matches, with its line.
fn found(pack: &Pack, subject: Subject, prefilter: Prefilter) -> Vec<(String, usize)> {
    let scan = pack.scan(
        subject,
        &Options {
            prefilter,
            time_limit: Duration::MAX,
            ..Options::default()
        },
    );
    assert_eq!(scan.coverage, Coverage::Complete);
    scan.findings
        .iter()
        .map(|finding| (finding.rule.id.clone(), finding.line))
        .collect()
}
