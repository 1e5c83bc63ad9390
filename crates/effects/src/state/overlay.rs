//! What the call has put on the disk so far, over what the host reports.
//!
//! After a join a path has several versions, one from each way through the code. Whatever asks
//! about harm looks at all of them, and whatever looks for an excuse needs it in each.

use std::collections::HashSet;
use std::rc::Rc;

use super::shared_map::SharedMap;
use crate::value::{AbsPath, SymStr, SymString, sym};

/// Copies of copies that are followed.
const MAX_COPIES: usize = 40;
/// Each append in a branch doubles a file's texts. More than this many are summed up in two.
const MAX_TEXTS: usize = 8;
pub const MAX_VERSIONS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum OverlayEntry {
    File(SymString),
    Folder,
    /// A folder whose files come from this host.
    Unpacked(SymString),
    Link(SymString),
    /// A copy of this file or folder.
    Copy(AbsPath),
    /// The only copy of what was at this path.
    Moved(AbsPath),
}

/// `None` is the path as it was before the call.
pub type Version = Option<OverlayEntry>;

/// Where the bytes at a path come from.
#[derive(Clone, Debug, PartialEq)]
pub enum FileSource {
    Written(SymString),
    Disk(AbsPath),
}

#[derive(Clone, Debug, Default)]
pub struct Overlay {
    paths: SharedMap<AbsPath, Versions>,
    /// The most versions of any path that may be a link, less one.
    other_links: usize,
    /// The overlay that was last joined into this one, if nothing has been written since. The next
    /// one to be joined tends to differ from that in far fewer paths than from this.
    last_joined: Option<SharedMap<AbsPath, Versions>>,
    has_lost_versions: bool,
}

#[derive(Clone, Debug)]
struct Versions(Rc<Vec<Version>>);

impl PartialEq for Versions {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Overlay {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    /// Whether the call may have changed the path.
    pub fn contains(&self, path: &AbsPath) -> bool {
        self.paths.get(path).is_some()
    }

    pub fn versions(&self, path: &AbsPath) -> &[Version] {
        self.paths
            .get(path)
            .map_or(&[None], |versions| versions.0.as_slice())
    }

    /// One version, for questions that need a single answer, such as whether to list the path as a
    /// folder.
    pub fn latest(&self, path: &AbsPath) -> Option<&OverlayEntry> {
        self.versions(path).iter().flatten().next_back()
    }

    /// Whether the call has put something at the path on every way through the code.
    pub fn is_certain(&self, path: &AbsPath) -> bool {
        !self.versions(path).contains(&None)
    }

    /// Whether some path had more than [`MAX_VERSIONS`].
    pub fn has_lost_versions(&self) -> bool {
        self.has_lost_versions
    }

    pub fn other_links(&self) -> usize {
        self.other_links
    }

    /// Every entry that any version has, by path.
    pub fn entries(&self) -> impl Iterator<Item = (&AbsPath, &OverlayEntry)> {
        self.paths.iter().flat_map(|(path, versions)| {
            versions.0.iter().flatten().map(move |entry| (path, entry))
        })
    }

    /// In order, and without the folder itself.
    pub fn paths_below(&self, folder: &AbsPath) -> Vec<&AbsPath> {
        let inside = folder.join("");
        self.paths
            .run_from(&inside, |path| path.is_within(folder))
            .into_iter()
            .map(|(path, _)| path)
            .collect()
    }

    pub fn insert(&mut self, path: AbsPath, entries: Vec<OverlayEntry>) {
        self.last_joined = None;
        self.set_versions(path, entries.into_iter().map(Some).collect());
    }

    /// Adds to each text that the file may have. False if one would grow past `max_length`.
    pub fn append(&mut self, path: &AbsPath, contents: &SymStr, max_length: usize) -> bool {
        self.last_joined = None;
        let Some(versions) = self.paths.get_mut(&path.to_owned()) else {
            return true;
        };
        for version in Rc::make_mut(&mut versions.0) {
            if let Some(OverlayEntry::File(text)) = version {
                if text.len() + contents.len() > max_length {
                    return false;
                }
                *text += contents;
            }
        }
        true
    }

    /// Where the bytes at a path really are, through the latest copies and moves.
    pub fn source_of(&self, path: &AbsPath) -> AbsPath {
        let mut path = path.to_owned();
        for _ in 0..MAX_COPIES {
            match self.copied_from(&path) {
                Some(source) => path = source,
                None => break,
            }
        }
        path
    }

    fn copied_from(&self, path: &AbsPath) -> Option<AbsPath> {
        for folder in path.ancestors() {
            match self.latest(&folder) {
                Some(OverlayEntry::Copy(source) | OverlayEntry::Moved(source)) => {
                    return path.rebased(&folder, source);
                }
                Some(_) if folder == *path => return None,
                _ => {}
            }
        }
        None
    }

    /// The same for every version.
    pub fn sources_of(&self, path: &AbsPath) -> Vec<FileSource> {
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = vec![(path.to_owned(), 0)];
        while let Some((path, copies)) = pending.pop() {
            // Two paths can be copies of each other, and then each stands for what it was before.
            if copies == MAX_COPIES || !seen.insert(path.clone()) {
                super::extend_distinct(&mut sources, &[FileSource::Disk(path)]);
                continue;
            }
            let copied = self.step_to_sources(&path, &mut sources);
            pending.extend(copied.into_iter().map(|source| (source, copies + 1)));
        }
        sources
    }

    /// Adds the sources that lie at the path itself, and gives the paths of which it may be a copy.
    fn step_to_sources(&self, path: &AbsPath, sources: &mut Vec<FileSource>) -> Vec<AbsPath> {
        let mut copied = Vec::new();
        for folder in path.ancestors() {
            let mut looks_further_up = false;
            for version in self.versions(&folder) {
                match version {
                    Some(OverlayEntry::Copy(source) | OverlayEntry::Moved(source)) => {
                        copied.extend(path.rebased(&folder, source));
                    }
                    Some(OverlayEntry::File(text)) if folder == *path => {
                        sources.push(FileSource::Written(text.clone()))
                    }
                    Some(_) if folder == *path => {
                        sources.push(FileSource::Disk(path.clone()));
                    }
                    _ => looks_further_up = true,
                }
            }

            if !looks_further_up {
                return copied;
            }
        }
        sources.push(FileSource::Disk(path.clone()));
        copied
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.other_links = self.other_links.max(other.other_links);
        self.has_lost_versions |= other.has_lost_versions;
        let covered = self.last_joined.replace(other.paths.clone());
        for path in covered
            .as_ref()
            .unwrap_or(&self.paths)
            .differing_keys(&other.paths)
        {
            if super::includes(self.versions(&path), other.versions(&path)) {
                continue;
            }
            let mut versions = other.versions(&path).to_vec();
            super::extend_distinct(&mut versions, self.versions(&path));
            self.set_versions(path, versions);
        }
    }

    fn set_versions(&mut self, path: AbsPath, mut versions: Vec<Version>) {
        if versions
            .iter()
            .any(|version| matches!(version, Some(OverlayEntry::Link(_))))
        {
            self.other_links = self.other_links.max(versions.len() - 1);
        }
        let texts: Vec<&SymString> = versions.iter().filter_map(text_of).collect();
        if texts.len() > MAX_TEXTS {
            let bounds = [shared_lines(&texts), all_lines(&texts)];
            versions.retain(|version| text_of(version).is_none());
            versions.extend(bounds.map(|text| Some(OverlayEntry::File(text))));
        }
        if versions.len() > MAX_VERSIONS {
            self.has_lost_versions = true;
            versions.drain(..versions.len() - MAX_VERSIONS);
        }
        self.paths.insert(path, Versions(Rc::new(versions)));
    }
}

fn text_of(version: &Version) -> Option<&SymString> {
    match version {
        Some(OverlayEntry::File(text)) => Some(text),
        _ => None,
    }
}

/// The lines that every text has.
fn shared_lines(texts: &[&SymString]) -> SymString {
    let mut shared: Vec<&SymStr> = texts[0].lines().collect();
    for text in &texts[1..] {
        let lines: HashSet<&SymStr> = text.lines().collect();
        shared.retain(|line| lines.contains(line));
    }
    shared.into_iter().map(|line| sym![line, "\n"]).collect()
}

/// The longest text, followed by the lines that only others have.
fn all_lines(texts: &[&SymString]) -> SymString {
    let longest = texts
        .iter()
        .copied()
        .max_by_key(|text| text.len())
        .unwrap_or(texts[0]);
    let mut seen: HashSet<&SymStr> = longest.lines().collect();
    let mut all = longest.clone();
    for line in texts.iter().flat_map(|text| text.lines()) {
        if seen.insert(line) {
            all += sym!["\n", line, "\n"];
        }
    }
    all
}
