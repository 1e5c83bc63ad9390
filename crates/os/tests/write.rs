//! Files are private, and replaced whole.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;

use interlock_os::write::{create_private_dir, write_atomically};
use tempfile::TempDir;

fn mode(path: &std::path::Path) -> u32 {
    interlock_os::metadata::mode(&path.metadata().unwrap())
}

#[test]
fn a_private_folder_is_made_with_its_parents_and_can_be_made_twice() {
    let scratch = TempDir::new().unwrap();
    let inner = scratch.path().join("outer/inner");
    create_private_dir(&inner).unwrap();
    create_private_dir(&inner).unwrap();
    assert_eq!(
        (mode(&scratch.path().join("outer")), mode(&inner)),
        (0o700, 0o700)
    );
}

#[test]
fn an_atomic_write_replaces_contents_and_mode() {
    let scratch = TempDir::new().unwrap();
    let path = scratch.path().join("file");
    for (contents, wanted) in [("the first", 0o666), ("next", 0o600)] {
        write_atomically(&path, contents.as_bytes(), wanted).unwrap();
        assert_eq!(
            (fs::read_to_string(&path).unwrap().as_str(), mode(&path)),
            (contents, wanted)
        );
    }
}

#[test]
fn a_failed_atomic_write_leaves_no_draft() {
    let scratch = TempDir::new().unwrap();
    let occupied = scratch.path().join("folder");
    fs::create_dir(&occupied).unwrap();
    assert!(write_atomically(&occupied, b"text", 0o600).is_err());
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
}
