//! Globs over letters, where the matcher knows only bytes.

use unicode_normalization::UnicodeNormalization;

use crate::text::path_matches;

/// Like [`path_matches`], but `é` is the same letter composed or not, and is one letter to `?` and
/// `[..]`.
pub(super) fn path_matches_by_letter(glob: &str, path: &str) -> bool {
    path_matches(glob, path)
        || (!(glob.is_ascii() && path.is_ascii()) && matches_composed(glob, path))
}

fn matches_composed(glob: &str, path: &str) -> bool {
    let glob: String = glob.nfc().collect();
    let path: String = path.nfc().collect();
    let mut wide: Vec<char> = glob
        .chars()
        .chain(path.chars())
        .filter(|letter| !letter.is_ascii())
        .collect();
    wide.sort_unstable();
    wide.dedup();
    // Each gets a byte above ASCII, in order, so that ranges still hold.
    let byte = |letter| {
        wide.binary_search(&letter)
            .map_or(letter as usize, |rank| 0x80 + rank)
    };
    let narrow = |text: &str| {
        text.chars()
            .map(|letter| u8::try_from(byte(letter)).ok())
            .collect::<Option<Vec<u8>>>()
    };
    match narrow(&glob).zip(narrow(&path)) {
        Some((glob, path)) => gix_glob::wildmatch(
            glob[..].into(),
            path[..].into(),
            gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
        ),
        None => path_matches(&glob, &path),
    }
}
