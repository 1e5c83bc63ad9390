//! Checkpoints and retention.

use std::fs;
use std::num::NonZeroU16;

use interlock_store::{
    Checkpoint, Damage, DataFolder, Purpose, StoreError, Verified, Verifier, Witnessed,
};

use crate::support::{Scratch, mode, noon, outline};

const TODAY: u8 = 20;

fn try_seal(scratch: &Scratch, keep_days: u16) -> Result<Checkpoint, StoreError> {
    let sealed = interlock_store::seal(
        &DataFolder::new(scratch.data.path()),
        noon(TODAY),
        NonZeroU16::new(keep_days).map(|keep_days| interlock_store::Retention {
            keep_days,
            sent: u64::MAX,
        }),
    )?;
    Ok(sealed.unwrap().checkpoint.claim().clone())
}

fn seal(scratch: &Scratch) -> Checkpoint {
    try_seal(scratch, 0).unwrap()
}

fn verify(scratch: &Scratch, witness: Option<&Checkpoint>) -> Result<Verified, Damage> {
    let key = DataFolder::new(scratch.data.path())
        .keys()
        .public()
        .unwrap();
    match (Verifier {
        key: key.as_ref(),
        witness,
        now: noon(TODAY),
    })
    .verify(&DataFolder::new(scratch.data.path()), drop)
    {
        (verified, Ok(())) => Ok(verified),
        (_, Err(StoreError::Damaged { damage, .. })) => Err(damage),
        (_, Err(other)) => panic!("{other}"),
    }
}

fn five_days() -> Scratch {
    Scratch::holding(&[(1, "a"), (2, "b"), (3, "c"), (18, "d"), (19, "e")])
}

#[test]
fn any_edited_removed_reordered_or_truncated_record_is_found_and_named() {
    const DAYS: [u8; 4] = [2, 3, 18, 19];
    let scratch = Scratch::holding(&[(1, "dropped")]);
    for day in DAYS.iter() {
        for call in 0..4 {
            scratch.append(*day, &format!("call {call}"));
        }
    }
    // Retention has been at work, so that the chain's start rests on the checkpoint too.
    assert_eq!(try_seal(&scratch, 17).unwrap().dropped.unwrap().seq, 1);
    let lines = |day| {
        scratch
            .text(day)
            .split_inclusive('\n')
            .map(|line| (day, line.into()))
            .collect::<Vec<_>>()
    };
    let original: Vec<(u8, Vec<u8>)> = DAYS.into_iter().flat_map(lines).collect();
    let store = |records: &[(u8, Vec<u8>)]| {
        for day in DAYS {
            let bytes: Vec<u8> = records
                .iter()
                .filter(|record| record.0 == day)
                .flat_map(|it| it.1.clone())
                .collect();
            let _ = fs::remove_file(scratch.segment(day));
            if !bytes.is_empty() {
                fs::write(scratch.segment(day), bytes).unwrap();
            }
        }
    };

    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut records = original.clone();
        let at = random.usize(..records.len());
        let other = (at + random.usize(1..records.len())) % records.len();
        let byte = random.usize(..records[at].1.len());
        let mut first_bad = at;
        match seed % 8 {
            0 => records[at].1[byte] ^= random.u8(1..),
            1 => records[at]
                .1
                .insert(byte.min(original[at].1.len() - 3), random.u8(b'g'..=b'z')),
            2 => drop(records.remove(at)),
            3 => {
                records[at].1 = original[other].1.clone();
                records[other].1 = original[at].1.clone();
                first_bad = at.min(other);
            }
            4 => records[at].1.truncate(byte),
            5 => records.truncate(at),
            6 => {
                records.drain(..=at);
                first_bad = 0;
            }
            _ => records[at].1.clone_from(&original[other].1),
        }
        store(&records);
        let key = DataFolder::new(scratch.data.path())
            .keys()
            .public()
            .unwrap();
        let verifier = Verifier {
            key: key.as_ref(),
            witness: None,
            now: noon(TODAY),
        };
        let (verified, result) = verifier.verify(&DataFolder::new(scratch.data.path()), drop);
        assert!(
            matches!(result, Err(StoreError::Damaged { .. })),
            "seed {seed}: {result:?}"
        );
        assert_eq!(
            verified.head,
            1 + first_bad as u64,
            "seed {seed}: {result:?}"
        );
    }
    store(&original);
    assert_eq!(verify(&scratch, None).unwrap().sealed, 17);
}

#[test]
fn sealing_twice_adds_nothing_and_a_torn_checkpoint_is_written_over() {
    let scratch = five_days();
    let checkpoints = DataFolder::new(scratch.data.path()).checkpoints();
    assert_eq!(seal(&scratch), seal(&scratch));
    fs::write(
        checkpoints.path(),
        fs::read_to_string(checkpoints.path()).unwrap() + "{\"statem",
    )
    .unwrap();
    assert_eq!(verify(&scratch, None).unwrap().checkpoints, 1);
    scratch.append(19, "f");
    seal(&scratch);
    assert_eq!(
        verify(&scratch, None).map(|found| (found.checkpoints, found.sealed)),
        Ok((2, 6))
    );
    assert_eq!(mode(&scratch.data.path().join("keys/ed25519")), 0o600);
}

#[test]
fn a_changed_checkpoint_or_a_lost_key_is_found() {
    let scratch = five_days();
    seal(&scratch);
    let path = DataFolder::new(scratch.data.path()).checkpoints().path();
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text.replace(r#"seq\":5"#, r#"seq\":4"#)).unwrap();
    assert!(matches!(verify(&scratch, None), Err(Damage::Unsigned(_))));
    assert!(try_seal(&scratch, 0).is_err());
    fs::write(&path, text).unwrap();
    fs::remove_dir_all(scratch.data.path().join("keys")).unwrap();
    assert_eq!(verify(&scratch, None), Err(Damage::NoKey));
}

#[test]
fn a_signature_holds_for_one_purpose() {
    let signer = DataFolder::new(Scratch::new().data.path())
        .keys()
        .signer()
        .unwrap();
    let signature = signer.sign(Purpose::Attestation, b"text").unwrap();
    assert!(
        signer
            .public()
            .verify(Purpose::Attestation, b"text", &signature)
            .is_ok()
    );
    assert!(
        signer
            .public()
            .verify(Purpose::Checkpoint, b"text", &signature)
            .is_err()
    );
}

#[test]
fn retention_leaves_a_record_that_verifies_and_a_deleted_head_that_does_not() {
    let scratch = five_days();
    assert_eq!(try_seal(&scratch, 18).unwrap().dropped, None);
    let oldest = scratch.text(1);
    let kept = try_seal(&scratch, 5).unwrap();
    assert_eq!(outline(scratch.ledger.records()), ["c", "d", "e"]);
    scratch.append(20, "f");
    seal(&scratch);
    assert_eq!(
        verify(&scratch, Some(&kept)).map(|found| (found.head, found.witness)),
        Ok((6, Some(Witnessed::Matches)))
    );

    fs::write(scratch.segment(1), oldest).unwrap();
    assert_eq!(verify(&scratch, None), Err(Damage::LeftBehind));
    seal(&scratch);
    fs::remove_file(scratch.segment(3)).unwrap();
    assert_eq!(
        verify(&scratch, None),
        Err(Damage::OutOfSequence {
            expected: 3,
            found: 4
        })
    );
    assert!(try_seal(&scratch, 1).is_err());
    assert!(scratch.segment(18).exists());
}

#[test]
fn a_segment_renamed_to_look_old_is_found_and_not_dropped() {
    let scratch = five_days();
    seal(&scratch);
    fs::rename(scratch.segment(18), scratch.segment(4)).unwrap();
    assert_eq!(verify(&scratch, None), Err(Damage::Misfiled { seq: 4 }));
    assert!(try_seal(&scratch, 5).is_err());
    assert!(scratch.segment(1).exists());
}

#[test]
fn a_checkpoint_kept_elsewhere_limits_what_the_keys_holder_may_drop() {
    let scratch = five_days();
    let kept = seal(&scratch);
    let allowing = |days| Checkpoint {
        keep_days: NonZeroU16::new(days),
        ..kept.clone()
    };
    try_seal(&scratch, 1).unwrap();
    assert_eq!(outline(scratch.ledger.records()), ["d", "e"]);
    for days in [0, 2, 30] {
        assert_eq!(
            verify(&scratch, Some(&allowing(days))),
            Err(Damage::DroppedEarly { from: 1, to: 3 })
        );
    }
    assert_eq!(
        verify(&scratch, Some(&allowing(1))).unwrap().witness,
        Some(Witnessed::Matches)
    );
}

#[test]
fn a_checkpoint_of_dropped_records_vouches_for_nothing() {
    let scratch = Scratch::holding(&[(1, "a")]);
    let kept = try_seal(&scratch, 5).unwrap();
    scratch.append(2, "b");
    try_seal(&scratch, 5).unwrap();
    assert_eq!(
        verify(&scratch, Some(&kept)).unwrap().witness,
        Some(Witnessed::Outlived)
    );
}
