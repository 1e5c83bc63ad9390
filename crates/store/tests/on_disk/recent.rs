//! Finding each agent's latest decision.

use std::fs;

use interlock_core::Runtime::{Codex, Gemini};
use interlock_store::{Damage, StoreError};

use crate::support::{Scratch, noon};

#[test]
fn a_runtimes_last_decision_is_found_and_a_search_cut_short_says_so() {
    let Scratch {
        ledger,
        data: _data,
    } = Scratch::holding(&[(1, "a"), (2, "b"), (3, r#""runtime":"gemini""#)]);
    let whole = ledger
        .last_decisions(&[Codex, Gemini], |_| true, || true)
        .unwrap();
    assert_eq!(
        (whole.times, whole.stopped_at),
        (vec![(Codex, noon(3))], None)
    );
    assert_eq!(
        ledger
            .last_decisions(&[Codex], |_| false, || true)
            .unwrap()
            .times,
        []
    );
    let cut = ledger
        .last_decisions(&[Gemini], |_| true, || false)
        .unwrap();
    assert_eq!(cut.stopped_at.unwrap().day(), 3);
}

#[test]
fn only_the_newest_records_are_checked() {
    let scratch = Scratch::holding(&[(1, "a"), (2, "b"), (3, "c"), (3, "d")]);
    assert_eq!(scratch.ledger.check_newest(10).unwrap(), 4);
    fs::remove_file(scratch.segment(2)).unwrap();
    assert_eq!(scratch.ledger.check_newest(2).unwrap(), 4);
    let broken = scratch.ledger.check_newest(3);
    assert!(
        matches!(
            broken,
            Err(StoreError::Damaged {
                damage: Damage::Unchained { seq: 3 },
                ..
            })
        ),
        "{broken:?}"
    );
}
