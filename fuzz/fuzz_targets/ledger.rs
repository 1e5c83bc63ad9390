//! Bytes as a segment of a scratch ledger, through each of its readers.
#![no_main]

use std::fs;
use std::path::Path;

use interlock_core::Receipt;
use interlock_store::{DataFolder, Durability, Record, StoreError, Verifier};

libfuzzer_sys::fuzz_target!(|segment: &[u8]| {
    let data = tempfile::tempdir().expect("a scratch folder");
    let ledger = DataFolder::new(data.path()).ledger();
    fs::create_dir(ledger.dir()).expect("a scratch folder");
    fs::write(ledger.dir().join("2026-01-01.jsonl"), segment).expect("a scratch file");

    let items = comparable(ledger.records());
    let lines: Vec<&[u8]> = segment
        .split_inclusive(|byte| *byte == b'\n')
        .filter(|line| line.ends_with(b"\n"))
        .collect();
    assert_eq!(
        items.len(),
        lines.len(),
        "each finished line is a record or an error"
    );
    assert!(
        comparable(ledger.newest_first()).iter().rev().eq(&items),
        "the two directions disagree"
    );
    for (line, record) in lines
        .iter()
        .zip(&items)
        .filter_map(|(line, item)| Some((line, item.as_ref().ok()?)))
    {
        if let Ok(receipt) = serde_json::from_slice::<Receipt>(line) {
            assert_eq!(
                receipt, record.receipt,
                "the quick reader and the derived one disagree"
            );
        }
    }
    for brief in ledger.briefs_since(Default::default()) {
        drop(brief);
    }
    if let Ok(head) = verify(data.path()) {
        assert_eq!(head, lines.len() as u64, "a line went unverified");
    }

    // Mutation breaks every hash, so only a new chain takes odd receipts through the verifier.
    fs::remove_dir_all(ledger.dir()).expect("a scratch folder");
    let receipts: Vec<Receipt> = items
        .into_iter()
        .flatten()
        .map(|record| record.receipt)
        .collect();
    for receipt in &receipts {
        ledger
            .append(receipt, Durability::Buffered)
            .expect("what was read can be stored");
    }
    let read: Vec<Receipt> = ledger
        .records()
        .map(|item| item.expect("what was stored can be read").receipt)
        .collect();
    assert_eq!(read, receipts);
    assert_eq!(
        verify(data.path()).expect("a new chain verifies"),
        receipts.len() as u64
    );
});

fn comparable(
    items: impl Iterator<Item = Result<Record, StoreError>>,
) -> Vec<Result<Record, String>> {
    items
        .map(|item| item.map_err(|error| error.to_string()))
        .collect()
}

fn verify(data: &Path) -> Result<u64, StoreError> {
    let (verified, result) = Verifier {
        key: None,
        witness: None,
        now: Default::default(),
    }
    .verify(&DataFolder::new(data), drop);
    result.map(|()| verified.head)
}
