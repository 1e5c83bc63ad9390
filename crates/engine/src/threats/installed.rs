//! The pack that `rules install` left.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use interlock_os::file_cache::FileCache;
use interlock_os::read;
use interlock_threats::{IndexError, Pack};

/// None if no pack is installed.
pub fn pack(index: &Path) -> Result<Option<Pack>, IndexError> {
    read(index, Pack::read)
}

/// The same, read once for as long as the file stays the same.
pub fn kept_pack(index: &Path) -> Result<Option<Pack>, String> {
    type Opened = (PathBuf, Result<Option<Pack>, String>);
    static LATEST: FileCache<Opened> = FileCache::new();
    let open = || pack(index).map_err(|error| error.to_string());
    match &*LATEST.get(|| ((index.to_owned(), open()), vec![index.to_owned()])) {
        (path, Ok(pack)) if path == index => Ok(pack.clone()),
        _ => open(),
    }
}

pub fn read<T>(
    index: &Path,
    read: impl FnOnce(&mut File) -> Result<T, IndexError>,
) -> Result<Option<T>, IndexError> {
    match read::open_regular(index) {
        Err(error) if means_absent(&error) => Ok(None),
        opened => read(&mut opened?).map(Some),
    }
}

/// An index that cannot be looked at is not absent: its scan is incomplete.
pub fn is_absent(index: &Path) -> bool {
    fs::metadata(index).is_err_and(|error| means_absent(&error))
}

fn means_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
