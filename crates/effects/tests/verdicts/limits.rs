use interlock_core::Verdict;
use interlock_effects::SampleHost;

use crate::support::{denies, judge, passes, shell};

#[test]
fn a_range_may_be_padded_to_any_width() {
    passes(&[&format!("echo {{{}1..2}}", "0".repeat(70_000))]);
}

#[test]
fn text_that_outgrows_the_limit_is_never_passed() {
    let large = format!("y={};", "a".repeat(1 << 20));
    for growth in ["for i in {1..20}; do x+=\"$y\"; done", "printf \"$y%s\" {1..20}"] {
        assert_ne!(judge(&SampleHost::default(), &shell(&format!("{large} {growth}"))).1.verdict, Verdict::Pass);
    }
}

#[test]
fn a_search_with_thousands_of_actions_is_still_judged() {
    denies(&[&format!("find /tmp/none {}; rm -rf ~", "-prune ! -prune ".repeat(5_000))]);
}
