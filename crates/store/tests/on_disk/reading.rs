//! Reading the ledger forwards and backwards.

use std::fs;

use crate::support::{Scratch, noon, outline};

#[test]
fn a_ledger_that_does_not_exist_reads_as_empty_and_is_not_created() {
    let scratch = Scratch::new();
    let ledger = &scratch.ledger;
    assert_eq!(
        ledger
            .records()
            .chain(ledger.newest_first())
            .chain(ledger.follow().poll())
            .count(),
        0
    );
    assert_eq!(ledger.check_chain().unwrap(), 0);
    assert!(!ledger.dir().exists());
}

#[test]
fn bad_lines_are_named_and_passed_over_in_both_directions() {
    let scratch = Scratch::holding(&[(1, "a")]);
    scratch.add_bytes(1, "\n{\"version\":2}\n");
    scratch.add_bytes(
        1,
        &scratch
            .text(1)
            .lines()
            .next()
            .unwrap()
            .replace("decision", "mystery"),
    );
    scratch.add_bytes(1, "\ncut short");
    fs::write(
        scratch.segment(2),
        Scratch::holding(&[(2, "b")]).text(2) + "still being writ",
    )
    .unwrap();
    fs::write(scratch.ledger.dir().join("notes.jsonl"), "not a segment\n").unwrap();

    let mut expected = [
        "a",
        "damaged 2026-03-01.jsonl:2",
        "newer 2026-03-01.jsonl:3",
        "damaged 2026-03-01.jsonl:4",
        "damaged 2026-03-01.jsonl:5",
        "b",
    ];
    assert_eq!(outline(scratch.ledger.records()), expected);
    expected.reverse();
    assert_eq!(outline(scratch.ledger.newest_first()), expected);
}

#[test]
fn records_of_any_length_read_the_same_backwards() {
    let scratch = Scratch::new();
    let mut lengths = fastrand::Rng::with_seed(1);
    let mut commands: Vec<String> = (0..90)
        .map(|index| "é".repeat(lengths.usize(..2 << (index % 16))))
        .collect();
    for (index, command) in (0..).zip(&commands) {
        scratch.append(1 + index / 30, command);
    }
    assert!(outline(scratch.ledger.records()) == commands);
    commands.reverse();
    assert!(outline(scratch.ledger.newest_first()) == commands);
}

#[test]
fn reading_since_a_time_leaves_older_segments_unopened() {
    let scratch = Scratch::holding(&[(1, "a"), (2, "b"), (3, "c"), (1, "late"), (2, "d")]);
    scratch.add_bytes(1, "scribble\n");
    assert_eq!(
        outline(scratch.ledger.records_since(noon(2))),
        ["b", "c", "d"]
    );
}

#[test]
fn a_follower_gets_each_new_record_once() {
    let scratch = Scratch::holding(&[(1, "old")]);
    scratch.add_bytes(1, "torn");
    let mut follower = scratch.ledger.follow();
    assert_eq!(follower.poll().count(), 0);

    for (day, command) in [(1, "a"), (2, "b"), (4, "c")] {
        scratch.append(day, command);
    }
    assert_eq!(outline(follower.poll().take(2)), ["repair", "a"]);
    assert_eq!(outline(follower.poll()), ["b", "c"]);
    assert_eq!(follower.poll().count(), 0);
}

#[test]
fn a_follower_waits_for_the_first_segment_and_for_the_end_of_a_line() {
    let scratch = Scratch::new();
    let mut follower = scratch.ledger.follow();
    scratch.append(1, "a");
    let line = scratch.text(1);
    scratch.add_bytes(1, &line[..40]);
    assert_eq!(outline(follower.poll()), ["a"]);
    scratch.add_bytes(1, &line[40..]);
    scratch.add_bytes(1, "scribble\n");
    assert_eq!(
        outline(follower.poll()),
        ["a", "damaged 2026-03-01.jsonl:3"]
    );
}
