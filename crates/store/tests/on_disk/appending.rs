//! Appending under races, kills and torn writes.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;

use interlock_core::Entry;
use interlock_core::text::sha256_hex;
use interlock_store::{DataFolder, Durability, StoreError, Verifier};

use crate::support::{
    Scratch, data_of_parent, make_fifo, mode, noon, outline, patiently, receipt, this_test_as_child,
};

const TORN: &str = r#"{"version":1,"id":"abc"#;

#[test]
fn a_stored_line_is_the_receipt_and_its_link() {
    let scratch = Scratch::new();
    let sent = receipt(1, r#"echo ',"hash":"' é"#);
    scratch.ledger.append(&sent, Durability::Synced).unwrap();

    let json = serde_json::to_string(&sent).unwrap();
    let hashed = format!(
        r#"{},"seq":1,"prev":"{}""#,
        json.strip_suffix('}').unwrap(),
        "0".repeat(64)
    );
    assert_eq!(
        scratch.text(1),
        format!(
            "{hashed},\"hash\":\"{}\"}}\n",
            sha256_hex(hashed.as_bytes())
        )
    );
    let record = scratch.ledger.records().next().unwrap().unwrap();
    assert_eq!(record.receipt, sent);
    assert_eq!(
        serde_json::to_string(&record).unwrap() + "\n",
        scratch.text(1)
    );
    assert_eq!(
        (mode(scratch.ledger.dir()), mode(&scratch.segment(1))),
        (0o700, 0o600)
    );
}

#[test]
fn the_chain_runs_across_days_and_a_clock_that_steps_back() {
    let scratch = Scratch::holding(&[(1, "a"), (3, "b"), (2, "c"), (1, "d")]);
    assert_eq!(outline(scratch.ledger.records()), ["a", "b", "c", "d"]);
    assert_eq!(
        (
            scratch.text(1).lines().count(),
            scratch.text(3).lines().count()
        ),
        (1, 3)
    );
    assert_eq!(scratch.ledger.check_chain().unwrap(), 4);
}

#[test]
fn the_newest_segment_is_found_whatever_the_lock_file_holds() {
    let scratch = Scratch::holding(&[(1, "a"), (3, "b")]);
    for note in ["", "not a date at all", "2026-03-09"] {
        fs::write(scratch.ledger.dir().join("lock"), note).unwrap();
        scratch.append(1, note);
    }
    assert_eq!(scratch.text(3).lines().count(), 4);
    assert_eq!(scratch.ledger.check_chain().unwrap(), 5);
}

#[test]
fn an_empty_segment_does_not_restart_the_chain() {
    let scratch = Scratch::holding(&[(1, "a")]);
    File::create(scratch.segment(2)).unwrap();
    scratch.append(2, "b");
    assert_eq!(scratch.ledger.check_chain().unwrap(), 2);
}

#[test]
fn a_torn_tail_is_kept_aside_and_recorded() {
    for next_day in [1, 2] {
        let scratch = Scratch::holding(&[(1, "a")]);
        scratch.add_bytes(1, TORN);
        scratch.append(next_day, "b");

        assert_eq!(outline(scratch.ledger.records()), ["a", "repair", "b"]);
        assert_eq!(scratch.ledger.check_chain().unwrap(), 3);
        let repair = scratch
            .ledger
            .records()
            .nth(1)
            .unwrap()
            .unwrap()
            .receipt
            .entry;
        let Entry::Repair {
            bytes,
            sha256,
            kept_in,
        } = repair
        else {
            panic!("{repair:?}")
        };
        assert_eq!(
            (bytes, sha256),
            (TORN.len() as u64, sha256_hex(TORN.as_bytes()))
        );
        assert_eq!(
            fs::read_to_string(scratch.ledger.dir().join(kept_in)).unwrap(),
            TORN
        );
    }
}

#[test]
fn a_days_first_record_can_be_torn_at_any_byte() {
    let whole = Scratch::holding(&[(1, "a"), (2, "b")]).text(2);
    for kept in (1..whole.len()).rev().step_by(17) {
        let scratch = Scratch::holding(&[(1, "a")]);
        fs::write(scratch.segment(2), &whole[..kept]).unwrap();
        scratch.append(2, "c");
        assert_eq!(
            outline(scratch.ledger.records()),
            ["a", "repair", "c"],
            "{kept} bytes kept"
        );
        assert_eq!(scratch.ledger.check_chain().unwrap(), 3);
    }
}

#[test]
fn recording_goes_on_after_a_damaged_line_and_leaves_it_in_place() {
    let scratch = Scratch::holding(&[(1, "a")]);
    scratch.add_bytes(1, "scribble\n");
    scratch.append(1, "b");
    assert_eq!(
        outline(scratch.ledger.records()),
        ["a", "damaged 2026-03-01.jsonl:2", "b"]
    );
    assert_eq!(
        scratch.ledger.newest_first().next().unwrap().unwrap().seq,
        2
    );
}

#[test]
fn nothing_is_appended_after_a_newer_version() {
    let scratch = Scratch::holding(&[(1, "a")]);
    scratch.add_bytes(
        1,
        &format!("{{\"version\":7,\"padding\":\"{}\"}}\n", "x".repeat(50_000)),
    );
    let before = scratch.text(1);
    for day in [1, 2] {
        let refusal = scratch.try_append(day, "b").unwrap_err().to_string();
        assert!(
            refusal.contains("2026-03-01.jsonl:2: written in format version 7"),
            "{refusal}"
        );
    }
    assert_eq!(scratch.text(1), before);
    assert!(!scratch.segment(2).exists());
}

#[test]
fn a_fifo_in_a_segments_place_hangs_nothing() {
    let scratch = Scratch::holding(&[(1, "a")]);
    make_fifo(&scratch.segment(2));
    assert!(
        scratch
            .try_append(2, "b")
            .unwrap_err()
            .to_string()
            .ends_with("2026-03-02.jsonl: not a regular file")
    );
    assert_eq!(
        outline(scratch.ledger.records()),
        ["a", "unreadable 2026-03-02.jsonl"]
    );
    assert_eq!(
        outline(scratch.ledger.newest_first()),
        ["unreadable 2026-03-02.jsonl", "a"]
    );
    assert_eq!(
        outline(scratch.ledger.follow().poll()),
        ["unreadable 2026-03-02.jsonl"]
    );
}

#[test]
fn a_link_in_a_segments_place_is_not_written_through() {
    let scratch = Scratch::holding(&[(1, "a")]);
    let other = scratch.data.path().join("other");
    fs::write(&other, "unrelated").unwrap();
    std::os::unix::fs::symlink(&other, scratch.segment(2)).unwrap();
    assert!(matches!(
        scratch.try_append(2, "b"),
        Err(StoreError::Io { .. })
    ));
    assert_eq!(fs::read_to_string(other).unwrap(), "unrelated");
}

#[test]
fn a_stuck_lock_holder_is_given_up_on() {
    let scratch = Scratch::holding(&[(1, "a")]);
    let holder = File::open(scratch.ledger.dir().join("lock")).unwrap();
    holder.lock().unwrap();
    assert!(matches!(
        scratch.try_append(1, "b"),
        Err(StoreError::Busy { .. })
    ));
    holder.unlock().unwrap();
    scratch.append(1, "c");
    assert_eq!(outline(scratch.ledger.records()), ["a", "gap of 1", "c"]);
}

#[test]
fn a_write_that_runs_out_of_room_leaves_no_half_record() {
    if let Some(data) = data_of_parent() {
        let failure = DataFolder::new(data)
            .ledger()
            .append(&receipt(1, &"x".repeat(50_000)), Durability::Synced)
            .unwrap_err();
        return println!("refused: {failure}");
    }
    let scratch = Scratch::holding(&[(1, "a")]);
    let before = scratch.text(1);
    // A limit on file size cuts a write short, as a full disk does.
    let child = this_test_as_child(scratch.data.path(), "trap '' XFSZ; ulimit -f 8")
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&child.stdout).contains("2026-03-01.jsonl: File too large"),
        "{child:?}"
    );
    assert_eq!(scratch.text(1), before);
}

#[test]
fn writers_at_once_lose_nothing_across_day_changes() {
    const WRITERS: usize = 32;
    const EACH: u8 = 20;
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for writer in 0..WRITERS {
            let scratch = &scratch;
            scope.spawn(move || {
                for call in 0..EACH {
                    patiently(|| scratch.try_append(1 + call / 5, &format!("{writer} {call}")));
                }
            });
        }
    });
    let total = WRITERS * usize::from(EACH);
    assert_eq!(scratch.ledger.check_chain().unwrap(), total as u64);
    assert_eq!(
        BTreeSet::from_iter(outline(scratch.ledger.records())).len(),
        total
    );
}

#[test]
fn killed_writers_lose_no_acknowledged_receipt() {
    const AT_ONCE: usize = 32;
    const KILLS: usize = 200;
    if let Some(data) = data_of_parent() {
        for _ in 0..20_000 {
            let receipt = receipt(1, &"x".repeat(500));
            patiently(|| {
                DataFolder::new(&data)
                    .ledger()
                    .append(&receipt, Durability::Buffered)
            });
            eprintln!("{}", receipt.id);
        }
        return;
    }
    let scratch = Scratch::new();
    let start = || this_test_as_child(scratch.data.path(), "").spawn().unwrap();
    let mut writers: VecDeque<_> = std::iter::repeat_with(start).take(AT_ONCE).collect();
    let mut acknowledged = BTreeSet::new();
    let mut started = AT_ONCE;
    while let Some(mut writer) = writers.pop_front() {
        let mut ids = BufReader::new(writer.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap);
        acknowledged.insert(ids.next().unwrap());
        writer.kill().unwrap();
        assert_eq!(writer.wait().unwrap().signal(), Some(9));
        acknowledged.extend(ids.filter(|id| id.len() == 10));
        if started < KILLS {
            writers.push_back(start());
            started += 1;
        }
        if started == KILLS / 2 {
            interlock_store::seal(&DataFolder::new(scratch.data.path()), noon(1), None).unwrap();
        }
    }
    scratch.append(1, "last");
    let stored: BTreeSet<_> = scratch
        .ledger
        .records()
        .map(|record| record.unwrap().receipt.id.to_string())
        .collect();
    assert_eq!(acknowledged.difference(&stored).next(), None);
    let key = DataFolder::new(scratch.data.path())
        .keys()
        .public()
        .unwrap();
    let verifier = Verifier {
        key: key.as_ref(),
        witness: None,
        now: noon(1),
    };
    let (verified, result) = verifier.verify(&DataFolder::new(scratch.data.path()), drop);
    result.unwrap();
    assert_eq!(
        (verified.head, verified.checkpoints),
        (stored.len() as u64, 1)
    );
}
