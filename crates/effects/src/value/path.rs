//! Paths as text. They are strings, not `Path`s, because they can hold holes.

/// Resolves `.`, `..` and doubled slashes in an absolute path, on the text alone.
pub fn normalise(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
}

pub fn join(folder: &str, name: &str) -> String {
    [folder.trim_end_matches('/'), "/", name].concat()
}

pub fn name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None if path.starts_with('/') => "/",
        None => ".",
    }
}

/// The rest of `path` below `folder`; empty when they are the same.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/')).filter(|_| !folder.is_empty())?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The usual name of a path that macOS also shows under `/private` or on its data volume.
pub fn unaliased(path: &str) -> &str {
    let after = |path, alias: &str| below_in_any_case(path, alias).filter(|rest| !rest.is_empty()).map(|_| alias.len());
    let path = &path[after(path, "/System/Volumes/Data").unwrap_or(0)..];
    let inner = &path[after(path, "/private").unwrap_or(0)..];
    if ["/etc", "/tmp", "/var"].iter().any(|linked| below_in_any_case(inner, linked).is_some()) { inner } else { path }
}

/// Like [`below`], by any spelling that macOS takes for the folder. Only for folders that make a verdict stricter.
pub fn below_as_on_macos<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    below_in_any_case(unaliased(path), unaliased(folder))
}

fn below_in_any_case<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    below(path, path.get(..folder.len()).filter(|head| head.eq_ignore_ascii_case(folder))?)
}

pub fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// The path and each folder above it, nearest first, without the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path))).take_while(|path| !matches!(*path, "/" | "."))
}
