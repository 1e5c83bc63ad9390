//! Patches in the `apply_patch` format, as agents written in JavaScript read them.

const PATCH_HEADERS: &[&str] = &[
    "*** Add File:",
    "*** Delete File:",
    "*** Update File:",
    "*** Move to:",
];

/// Respells headers so that Codex's reading of them is theirs, which needs no space after the
/// colon, trims the path, and keeps the tabs and returns inside it.
pub(crate) fn with_plain_headers(patch: &str) -> String {
    let is_javascript_space =
        |letter: char| letter == '\u{feff}' || (letter.is_whitespace() && letter != '\u{85}');
    let respell = |line: &str| {
        let (header, path) = PATCH_HEADERS
            .iter()
            .find_map(|header| Some((header, line.strip_prefix(header)?)))?;
        Some(format!(
            "{header} {}",
            path.trim_matches(is_javascript_space)
                .replace('\t', "␉")
                .replace('\r', "␍")
        ))
    };
    patch
        .split('\n')
        .map(|line| respell(line).unwrap_or_else(|| line.to_owned()))
        .collect::<Vec<_>>()
        .join("\n")
}
