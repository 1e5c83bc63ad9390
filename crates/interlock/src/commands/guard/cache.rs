//! Indexes of the folders that `--rules` has named. Building one takes seconds, and `guard` starts for every call.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use interlock_core::text::{escape, sha256_hex};
use interlock_os::read;
use interlock_threats::{Built, Pack, fingerprint};

use crate::commands::rules::packs::build;
use crate::locations::Locations;
use crate::output::warn;
use crate::stored;

const KEPT: usize = 8;
const NOTES: &str = "left-out";
const MAX_NOTES: u64 = 1 << 20;

pub fn pack(rules: &Path) -> Result<Pack> {
    let index = place(rules);
    if let Some(pack) = index.as_deref().and_then(read) {
        return Ok(pack);
    }
    let built = build(rules)?;
    // Rules that changed during the build must not be kept under their old fingerprint.
    if let Some(index) = index.filter(|index| place(rules).as_ref() == Some(index))
        && let Err(error) = keep(&index, &built)
    {
        warn(escape(&format!("cannot keep an index of the rules, so each start will be slow: {error}")));
    }
    Ok(built.pack)
}

fn place(rules: &Path) -> Option<PathBuf> {
    let key = [env!("CARGO_PKG_VERSION").as_bytes(), &fingerprint(&rules.canonicalize().ok()?)].concat();
    Some(Locations::from_environment().ok()?.data.join("rule-cache").join(sha256_hex(&key)).with_extension("index"))
}

fn read(index: &Path) -> Option<Pack> {
    let pack = Pack::read(&mut read::open_regular(index).ok()?).ok()?;
    let notes = read::read_start(&index.with_extension(NOTES), MAX_NOTES).unwrap_or_default();
    String::from_utf8_lossy(&notes).lines().for_each(warn);
    Some(pack)
}

fn keep(index: &Path, built: &Built) -> Result<()> {
    let Some(folder) = index.parent() else { return Ok(()) };
    if !built.refused.is_empty() {
        let notes = built.refused.iter().map(|it| escape(&format!("left out {}: {}", it.file, it.reason)) + "\n");
        stored::write(&index.with_extension(NOTES), notes.collect::<String>().as_bytes())?;
    }
    stored::write(index, &built.pack.index(&[])?)?;
    let mut indexes: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    indexes.retain(|path| path.extension() == index.extension());
    indexes.sort_by_cached_key(|path| Reverse(fs::metadata(path).and_then(|it| it.modified()).ok()));
    for old in indexes.iter().skip(KEPT).flat_map(|old| [old.clone(), old.with_extension(NOTES)]) {
        // Another guard may have been first, and most indexes have no notes.
        let _ = fs::remove_file(old);
    }
    Ok(())
}
