//! Paths are resolved as the system resolves them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::Path;

use interlock_os::read::{Resolver, resolve};
use interlock_os::write::symlink;

#[test]
fn a_resolver_agrees_with_single_look_ups_on_links_and_missing_ends() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    std::fs::create_dir_all(root.join("real/inner")).unwrap();
    symlink(Path::new("real/inner"), &root.join("link")).unwrap();
    symlink(Path::new("../gone"), &root.join("real/dangling")).unwrap();

    let mut resolver = Resolver::default();
    for name in [
        "link",
        "link/new/file",
        "link/../inner",
        "real/dangling/file",
        "real/inner",
    ] {
        let path = root.join(name);
        assert_eq!(resolver.resolve(&path), resolve(&path).unwrap(), "{name}");
    }
    assert_eq!(
        resolver.resolve(&root.join("link/new")),
        root.join("real/inner/new")
    );
}
