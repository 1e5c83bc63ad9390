//! Session files and markers, under races and damage.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use interlock_core::{Runtime, Session};
use interlock_store::{DataFolder, Marker, Markers, Sessions, StoreError};
use tempfile::TempDir;

use crate::support::{data_of_parent, make_fifo, mode, patiently, this_test_as_child};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn scratch() -> (TempDir, Sessions) {
    let data = TempDir::new().unwrap();
    let sessions = DataFolder::new(data.path()).sessions();
    (data, sessions)
}

fn count_call(sessions: &Sessions, id: &str) {
    patiently(|| sessions.update(Runtime::Codex, id, |session| session.calls += 1));
}

fn calls(sessions: &Sessions, id: &str) -> u64 {
    sessions.load(Runtime::Codex, id).unwrap().calls
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

fn state_file(data: &TempDir) -> PathBuf {
    files_in(&data.path().join("sessions"))
        .find(|path| path.extension().is_some_and(|end| end == "json"))
        .unwrap()
}

#[test]
fn state_belongs_to_one_session_of_one_runtime() {
    let (_data, sessions) = scratch();
    count_call(&sessions, "a");
    assert_eq!((calls(&sessions, "a"), calls(&sessions, "b")), (1, 0));
    assert_eq!(
        sessions.load(Runtime::Gemini, "a").unwrap(),
        Session::default()
    );
}

#[test]
fn any_id_stays_inside_the_private_folder() {
    let (data, sessions) = scratch();
    for id in ["../outside", "", "a\0b", &"long".repeat(1_000)] {
        count_call(&sessions, id);
        assert_eq!(calls(&sessions, id), 1);
    }
    assert_eq!(
        files_in(data.path()).collect::<Vec<_>>(),
        [data.path().join("sessions")]
    );
    assert_eq!(mode(&state_file(&data)), 0o600);
}

#[test]
fn updates_at_once_are_all_kept_and_never_seen_half_written() {
    let (_data, sessions) = scratch();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for own_calls in 1..=25 {
                    count_call(&sessions, "a");
                    assert!(calls(&sessions, "a") >= own_calls);
                }
            });
        }
    });
    assert_eq!(calls(&sessions, "a"), 200);
}

#[test]
fn a_process_killed_in_mid_update_leaves_the_state_and_frees_the_lock() {
    if let Some(data) = data_of_parent() {
        let stall = |session: &mut Session| {
            session.calls = 99;
            eprintln!("updating");
            std::thread::sleep(Duration::from_secs(60));
        };
        return patiently(|| {
            DataFolder::new(&data)
                .sessions()
                .update(Runtime::Codex, "a", stall)
        });
    }
    let (data, sessions) = scratch();
    count_call(&sessions, "a");
    let mut child = this_test_as_child(data.path(), "").spawn().unwrap();
    assert_eq!(
        BufReader::new(child.stderr.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap(),
        "updating"
    );
    child.kill().unwrap();
    child.wait().unwrap();
    count_call(&sessions, "a");
    assert_eq!(calls(&sessions, "a"), 2);
}

#[test]
fn a_newer_or_damaged_file_is_refused_and_left_alone() {
    let (data, sessions) = scratch();
    count_call(&sessions, "a");
    for (contents, complaint) in [
        (r#"{"version":2,"session":[]}"#, "format version 2"),
        ("{", "cannot be read"),
    ] {
        fs::write(state_file(&data), contents).unwrap();
        let refusal = sessions
            .update(Runtime::Codex, "a", |session| session.calls += 1)
            .unwrap_err()
            .to_string();
        assert!(refusal.contains(complaint), "{refusal}");
        assert_eq!(fs::read_to_string(state_file(&data)).unwrap(), contents);
    }
}

#[test]
fn a_fifo_in_a_sessions_place_hangs_nothing() {
    let (data, sessions) = scratch();
    count_call(&sessions, "a");
    let path = state_file(&data);
    fs::remove_file(&path).unwrap();
    make_fifo(&path);
    assert!(matches!(
        sessions.load(Runtime::Codex, "a"),
        Err(StoreError::Io { .. })
    ));
}

#[test]
fn each_marker_is_inserted_by_exactly_one_claimant() {
    let (data, _) = scratch();
    let claim_all = || {
        (0..100)
            .filter(|key| markers(&data).insert(marker(&key.to_string())))
            .collect::<Vec<_>>()
    };
    let mut claimed: Vec<i32> = std::thread::scope(|scope| {
        let claimants: Vec<_> = (0..8).map(|_| scope.spawn(claim_all)).collect();
        claimants
            .into_iter()
            .flat_map(|claimant| claimant.join().unwrap())
            .collect()
    });
    claimed.sort_unstable();
    assert_eq!(claimed, (0..100).collect::<Vec<_>>());
}

#[test]
fn a_key_that_cannot_be_marked_is_always_new() {
    let (data, _) = scratch();
    fs::write(data.path().join("seen"), "not a folder").unwrap();
    assert!(markers(&data).insert(marker("key")) && markers(&data).insert(marker("key")));
}

#[test]
fn pruning_forgets_only_what_is_old() {
    let (data, sessions) = scratch();
    sessions.prune(DAY).unwrap();
    count_call(&sessions, "old");
    assert!(markers(&data).insert(marker("old")));
    for path in files_in(&data.path().join("sessions")).chain(files_in(&data.path().join("seen"))) {
        File::open(path)
            .unwrap()
            .set_modified(SystemTime::now() - 2 * DAY)
            .unwrap();
    }
    count_call(&sessions, "new");
    assert!(markers(&data).insert(marker("new")));

    DataFolder::new(data.path()).prune(DAY);
    assert_eq!((calls(&sessions, "old"), calls(&sessions, "new")), (0, 1));
    assert_eq!(
        (
            markers(&data).insert(marker("old")),
            markers(&data).insert(marker("new"))
        ),
        (true, false)
    );
}

#[test]
fn restoring_replaces_a_damaged_file_but_not_a_newer_one() {
    let (data, sessions) = scratch();
    count_call(&sessions, "a");
    let restore = || {
        sessions.restore(
            Runtime::Codex,
            "a",
            Session {
                calls: 7,
                ..Session::default()
            },
        )
    };
    fs::write(state_file(&data), "{").unwrap();
    patiently(restore);
    assert_eq!(calls(&sessions, "a"), 7);
    fs::write(state_file(&data), r#"{"version":2}"#).unwrap();
    assert!(restore().is_err());
    assert_eq!(
        fs::read_to_string(state_file(&data)).unwrap(),
        r#"{"version":2}"#
    );
}

#[test]
fn a_marker_can_be_removed_once() {
    let (data, _) = scratch();
    assert!(
        !markers(&data).contains(marker("key"))
            && markers(&data).insert(marker("key"))
            && markers(&data).contains(marker("key"))
    );
    assert!(
        markers(&data).remove(marker("key"))
            && !markers(&data).remove(marker("key"))
            && markers(&data).insert(marker("key"))
    );
}

fn markers(data: &TempDir) -> Markers {
    DataFolder::new(data.path()).markers()
}

fn marker(session: &str) -> Marker<'_> {
    Marker::SessionStarted(Runtime::Codex, session)
}
