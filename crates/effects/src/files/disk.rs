//! The disk as the call would have left it so far: what it made, over what the host reports.

use crate::Kind;
use crate::context::Context;
use crate::state::Tested;
use crate::state::overlay::{FileSource, OverlayEntry};
use crate::typed_host::FileNode;
use crate::value::path::PathBuilder;
use crate::value::{AbsPath, SymStr, SymString};

/// Linux gives up at the same count.
const MAX_LINKS: usize = 40;
/// Every later path is compared with each folder of one that is made or entered.
const MAX_FOLDERS: usize = 256;
/// With a number, it stands for the random part of a name that `mktemp` gives.
pub const FRESH_NAME: &str = "interlock-new";

/// Puts names on a stack, so that the first is taken first.
fn push_names<'a>(stack: &mut Vec<SymString>, names: impl Iterator<Item = &'a SymStr>) {
    let start = stack.len();
    stack.extend(names.map(SymStr::to_owned));
    stack[start..].reverse();
}

impl Context<'_> {
    pub fn set_overlay_entry(&mut self, path: AbsPath, entry: OverlayEntry) {
        self.set_overlay_entries(path, vec![entry]);
    }

    /// For a path that now holds one of several things.
    pub fn set_overlay_entries(&mut self, path: AbsPath, entries: Vec<OverlayEntry>) {
        if !entries.is_empty() && self.can_keep(&path) {
            self.state.overlay.insert(path, entries);
        }
    }

    /// Whether something is at a path on every way through the code so far.
    pub fn certainly_exists(&self, path: &AbsPath) -> bool {
        if self.host.node(path).is_some() {
            return true;
        }
        if self.node(path).is_none() {
            return false;
        }
        let overlay = &self.state.overlay;
        // `[ -d x ] || mkdir x` leaves the folder there either way, which a clone that can fail does not.
        let is_ensured = self.state.tested.contains(path, Tested::Existence)
            && !self.state.git.new_repositories.iter().any(|root| root == path);
        let is_in_copy = |folder: &AbsPath| {
            overlay.is_certain(folder)
                && matches!(overlay.latest(folder), Some(OverlayEntry::Copy(_) | OverlayEntry::Moved(_)))
        };
        is_ensured
            || overlay.is_certain(path)
            || overlay.paths_below(path).into_iter().any(|inner| overlay.is_certain(inner))
            || (!overlay.contains(path) && path.ancestors().any(|folder| is_in_copy(&folder)))
    }

    /// The places that the bytes at a path may come from, without those at which there is nothing.
    pub(super) fn sources_of(&self, path: &AbsPath) -> Vec<FileSource> {
        let mut sources = self.state.overlay.sources_of(path);
        if sources.len() > 1 {
            let latest = self.state.overlay.source_of(path);
            sources.retain(|source| match source {
                FileSource::Written(_) => true,
                FileSource::Disk(path) => {
                    self.host.node(path).is_some() || (*path == latest && !self.state.overlay.contains(path))
                }
            });
        }
        if sources.is_empty() {
            sources.push(FileSource::Disk(path.to_owned()));
        }
        sources
    }

    /// As [`Self::resolve`], for every target that a link may have.
    pub(super) fn resolve_each(&self, path: &AbsPath, follow_last: bool) -> Vec<AbsPath> {
        let mut paths = vec![self.resolve(path, follow_last)];
        if self.state.overlay.other_links() > 0 {
            for version in 0..=self.state.overlay.other_links() {
                let (resolved, _) = self.follow_links(path, follow_last, |path| self.node_in_version(path, version));
                if !paths.contains(&resolved) {
                    paths.push(resolved);
                }
            }
        }
        paths
    }

    fn node_in_version(&self, path: &AbsPath, version: usize) -> Option<FileNode> {
        match self.state.overlay.versions(path).get(version) {
            Some(Some(OverlayEntry::Link(target))) => Some(FileNode::Link(target.clone())),
            Some(Some(OverlayEntry::Folder | OverlayEntry::Unpacked(_) | OverlayEntry::File(_))) => {
                Some(FileNode::Folder)
            }
            Some(None) if self.state.overlay.contains(path) => self.host.node(path),
            _ => self.node(path),
        }
    }

    /// False, with a gap recorded, for a path that is too deep.
    pub fn can_keep(&mut self, path: &AbsPath) -> bool {
        let is_too_deep = path.components().nth(MAX_FOLDERS).is_some();
        if is_too_deep {
            self.limit(&format!("a path is more than {MAX_FOLDERS} folders deep"));
        }
        !is_too_deep
    }

    pub fn node(&self, path: &AbsPath) -> Option<FileNode> {
        if self.state.overlay.is_empty() {
            return self.host.node(path);
        }
        let source = self.state.overlay.source_of(path);
        match self.state.overlay.latest(&source) {
            Some(OverlayEntry::File(text)) => Some(FileNode::File { size: text.len() as u64 }),
            Some(OverlayEntry::Link(target)) => Some(FileNode::Link(target.clone())),
            Some(OverlayEntry::Folder | OverlayEntry::Unpacked(_)) => Some(FileNode::Folder),
            _ => {
                let holds_entries = |folder: &AbsPath| !self.state.overlay.paths_below(folder).is_empty();
                match self.host.node(&source).or_else(|| self.host.node(path)) {
                    None if holds_entries(path) || holds_entries(&source) => Some(FileNode::Folder),
                    node => node,
                }
            }
        }
    }

    pub fn list(&self, folder: &AbsPath) -> Vec<(SymString, Kind)> {
        let source = self.state.overlay.source_of(folder);
        let mut entries = if source.is_known() { self.host.kinds(&source) } else { Vec::new() };
        for path in self.state.overlay.paths_below(folder) {
            if let Some(node) = self.node(path).filter(|_| path.parent() == folder.clone()) {
                entries.retain(|(entry, _)| entry != path.file_name());
                entries.push((path.file_name().to_owned(), node.kind()));
            }
        }
        entries
    }

    /// Follows links as the kernel would, so that `link/..` is the folder above the link's target.
    pub fn resolve(&self, path: &AbsPath, follow_last: bool) -> AbsPath {
        self.resolve_with_links(path, follow_last).0
    }

    /// The same, with the paths of the links that were followed.
    pub fn resolve_with_links(&self, path: &AbsPath, follow_last: bool) -> (AbsPath, Vec<AbsPath>) {
        self.follow_links(path, follow_last, |path| self.node(path))
    }

    fn follow_links(
        &self,
        path: &AbsPath,
        follow_last: bool,
        node_at: impl Fn(&AbsPath) -> Option<FileNode>,
    ) -> (AbsPath, Vec<AbsPath>) {
        let follow_last = follow_last || path.has_trailing_separator();
        let mut followed = Vec::new();
        let mut pending = Vec::new();
        push_names(&mut pending, path.components());
        let mut resolved = PathBuilder::at_root_of(path);
        let mut links = 0;
        // Nothing is looked for below what is missing, so a made-up path costs no more than its length.
        let mut missing_at = usize::MAX;
        while let Some(name) = pending.pop() {
            if resolved.depth() < missing_at {
                missing_at = usize::MAX;
            }
            if name == "." || (name == ".." && resolved.is_remote_root()) {
                continue;
            }
            if name == ".." {
                resolved.pop();
                continue;
            }
            resolved.push(&name);
            let is_in_proc = resolved.inside_literal("/proc").is_some();
            // These name the reader's own process, which is not this one.
            let is_stream = resolved.inside_literal("/dev").is_some_and(|name| name.starts_with("std") || name == "fd");
            let follows = (follow_last || !pending.is_empty()) && links < MAX_LINKS && !is_in_proc && !is_stream;
            if follows && resolved.depth() <= missing_at {
                let path = resolved.to_path();
                match node_at(&path) {
                    Some(FileNode::Link(target)) => {
                        links += 1;
                        followed.push(path);
                        if target.is_absolute() {
                            resolved.clear();
                        } else {
                            resolved.pop();
                        }
                        push_names(&mut pending, target.components());
                    }
                    Some(_) => {}
                    None => missing_at = resolved.depth(),
                }
            } else if is_in_proc && name == "root" {
                resolved.clear();
            } else if is_in_proc && name == "cwd" && links < MAX_LINKS {
                links += 1;
                resolved.clear();
                push_names(&mut pending, self.state.shell.cwd.components());
            }
        }
        (resolved.to_path(), followed)
    }
}
