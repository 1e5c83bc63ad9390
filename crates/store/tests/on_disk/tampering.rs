//! Each change to a stored record is found.

use std::fs;

use interlock_store::{Damage, StoreError};

use crate::support::Scratch;

fn three_days() -> Scratch {
    Scratch::holding(&[(1, "a"), (2, "b"), (2, "c"), (2, "d"), (3, "e")])
}

fn first_bad(scratch: &Scratch) -> (u8, u64, Damage) {
    match scratch.ledger.check_chain() {
        Err(StoreError::Damaged { place, damage }) => (
            (1..=3)
                .find(|day| scratch.segment(*day) == place.file)
                .unwrap(),
            place.line,
            damage,
        ),
        other => panic!("{other:?}"),
    }
}

fn after_editing_day_two(edit: impl FnOnce(&mut Vec<String>)) -> (u8, u64, Damage) {
    let scratch = three_days();
    let mut lines = scratch
        .text(2)
        .split_inclusive('\n')
        .map(str::to_owned)
        .collect();
    edit(&mut lines);
    fs::write(scratch.segment(2), lines.concat()).unwrap();
    first_bad(&scratch)
}

#[test]
fn an_edited_record_is_named() {
    let found = after_editing_day_two(|lines| lines[1] = lines[1].replace("pass", "deny"));
    assert_eq!(found, (2, 2, Damage::Altered { seq: 3 }));
}

#[test]
fn a_removed_moved_or_repeated_record_is_named() {
    let out_of_sequence = |expected, found| Damage::OutOfSequence { expected, found };
    assert_eq!(
        after_editing_day_two(|lines| drop(lines.pop())),
        (3, 1, out_of_sequence(4, 5))
    );
    assert_eq!(
        after_editing_day_two(|lines| lines.swap(0, 1)),
        (2, 1, out_of_sequence(2, 3))
    );
    assert_eq!(
        after_editing_day_two(|lines| lines[1] = lines[0].clone()),
        (2, 2, out_of_sequence(3, 2))
    );
}

#[test]
fn a_sound_record_from_another_ledger_is_named() {
    let foreign = three_days().text(2).lines().nth(1).unwrap().to_owned() + "\n";
    assert_eq!(
        after_editing_day_two(|lines| lines[1] = foreign),
        (2, 2, Damage::Unchained { seq: 3 })
    );
}

#[test]
fn a_segment_cut_in_mid_record_is_named() {
    assert_eq!(
        after_editing_day_two(|lines| lines[2].truncate(50)),
        (2, 3, Damage::Unfinished)
    );
}

#[test]
fn a_removed_first_segment_is_noticed() {
    let scratch = three_days();
    fs::remove_file(scratch.segment(1)).unwrap();
    assert_eq!(
        first_bad(&scratch),
        (
            2,
            1,
            Damage::OutOfSequence {
                expected: 1,
                found: 2
            }
        )
    );
}

#[test]
fn no_byte_can_change_unnoticed() {
    let scratch = three_days();
    assert_eq!(scratch.ledger.check_chain().unwrap(), 5);
    let original = scratch.text(1).into_bytes();
    for index in 0..original.len() {
        let mut changed = original.clone();
        changed[index] ^= 1;
        fs::write(scratch.segment(1), changed).unwrap();
        assert!(scratch.ledger.check_chain().is_err(), "byte {index}");
    }
}
