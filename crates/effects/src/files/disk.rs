//! The disk as the call would have left it so far: what it made, over what the host reports.

use interlock_core::facts::Gap;

use crate::context::Context;
use crate::state::Tested;
use crate::state::overlay::{FileSource, OverlayEntry};
use crate::value::holes::is_known;
use crate::value::path::{ancestors, name, parent};
use crate::{Kind, Node};

/// Linux gives up at the same count.
const MAX_LINKS: usize = 40;
/// Every later path is compared with each folder of one that is made or entered.
const MAX_FOLDERS: usize = 256;
/// With a number, it stands for the random part of a name that `mktemp` gives.
pub const FRESH_NAME: &str = "interlock-new";
/// Paths on other machines are kept apart from this one's under this prefix.
pub const REMOTE: &str = "/\u{10FFFD}";

impl Context<'_> {
    pub fn set_overlay_entry(&mut self, path: String, entry: OverlayEntry) {
        self.set_overlay_entries(path, vec![entry]);
    }

    /// For a path that now holds one of several things.
    pub fn set_overlay_entries(&mut self, path: String, entries: Vec<OverlayEntry>) {
        if !entries.is_empty() && self.can_keep(&path) {
            self.state.overlay.insert(path, entries);
        }
    }

    /// Whether something is at a path on every way through the code so far.
    pub fn certainly_exists(&self, path: &str) -> bool {
        if self.real_node(path).is_some() {
            return true;
        }
        if self.node(path).is_none() {
            return false;
        }
        let overlay = &self.state.overlay;
        // `[ -d x ] || mkdir x` leaves the folder there either way, which a clone that can fail does not.
        let is_ensured = self.state.tested.contains(path, Tested::Existence)
            && !self.state.git.new_repositories.iter().any(|root| root == path);
        let is_in_copy = |folder: &str| {
            overlay.is_certain(folder)
                && matches!(overlay.latest(folder), Some(OverlayEntry::Copy(_) | OverlayEntry::Moved(_)))
        };
        is_ensured
            || overlay.is_certain(path)
            || overlay.paths_below(path).into_iter().any(|inner| overlay.is_certain(inner))
            || (!overlay.contains(path) && ancestors(path).any(is_in_copy))
    }

    /// The places that the bytes at a path may come from, without those at which there is nothing.
    pub(super) fn sources_of(&self, path: &str) -> Vec<FileSource> {
        let mut sources = self.state.overlay.sources_of(path);
        if sources.len() > 1 {
            let latest = self.state.overlay.source_of(path);
            sources.retain(|source| match source {
                FileSource::Written(_) => true,
                FileSource::Disk(path) => {
                    self.real_node(path).is_some() || (*path == latest && !self.state.overlay.contains(path))
                }
            });
        }
        if sources.is_empty() {
            sources.push(FileSource::Disk(path.to_owned()));
        }
        sources
    }

    /// As [`Self::resolve`], for every target that a link may have.
    pub(super) fn resolve_each(&self, path: &str, follow_last: bool) -> Vec<String> {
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

    fn node_in_version(&self, path: &str, version: usize) -> Option<Node> {
        match self.state.overlay.versions(path).get(version) {
            Some(Some(OverlayEntry::Link(target))) => Some(Node::Link(target.clone())),
            Some(Some(OverlayEntry::Folder | OverlayEntry::Unpacked(_) | OverlayEntry::File(_))) => Some(Node::Folder),
            Some(None) if self.state.overlay.contains(path) => self.real_node(path),
            _ => self.node(path),
        }
    }

    /// False, with a gap recorded, for a path that is too deep.
    pub fn can_keep(&mut self, path: &str) -> bool {
        let is_too_deep = path.matches('/').nth(MAX_FOLDERS).is_some();
        if is_too_deep {
            self.gap(Gap::Limit, &format!("a path is more than {MAX_FOLDERS} folders deep"));
        }
        !is_too_deep
    }

    pub fn node(&self, path: &str) -> Option<Node> {
        if self.state.overlay.is_empty() {
            return self.real_node(path);
        }
        let source = self.state.overlay.source_of(path);
        match self.state.overlay.latest(&source) {
            Some(OverlayEntry::File(text)) => Some(Node::File { size: text.len() as u64 }),
            Some(OverlayEntry::Link(target)) => Some(Node::Link(target.clone())),
            Some(OverlayEntry::Folder | OverlayEntry::Unpacked(_)) => Some(Node::Folder),
            _ => {
                let holds_entries = |folder: &str| !self.state.overlay.paths_below(folder).is_empty();
                match self.real_node(&source).or_else(|| self.real_node(path)) {
                    None if holds_entries(path) || holds_entries(&source) => Some(Node::Folder),
                    node => node,
                }
            }
        }
    }

    /// What was there before the call.
    pub fn real_node(&self, path: &str) -> Option<Node> {
        if is_known(path) { self.host.node(path) } else { None }
    }

    pub fn list(&self, folder: &str) -> Vec<(String, Kind)> {
        let source = self.state.overlay.source_of(folder);
        let mut entries = if is_known(&source) { self.host.kinds(&source) } else { Vec::new() };
        for path in self.state.overlay.paths_below(folder) {
            if let Some(node) = self.node(path).filter(|_| parent(path) == folder) {
                entries.retain(|(entry, _)| entry != name(path));
                entries.push((name(path).to_owned(), node.kind()));
            }
        }
        entries
    }

    /// Follows links as the kernel would, so that `link/..` is the folder above the link's target.
    pub fn resolve(&self, path: &str, follow_last: bool) -> String {
        self.resolve_with_links(path, follow_last).0
    }

    /// The same, with the paths of the links that were followed.
    pub fn resolve_with_links(&self, path: &str, follow_last: bool) -> (String, Vec<String>) {
        self.follow_links(path, follow_last, |path| self.node(path))
    }

    fn follow_links(
        &self,
        path: &str,
        follow_last: bool,
        node_at: impl Fn(&str) -> Option<Node>,
    ) -> (String, Vec<String>) {
        let mut followed = Vec::new();
        let mut pending: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
        let mut resolved = String::new();
        let mut links = 0;
        // Nothing is looked for below what is missing, so a made-up path costs no more than its length.
        let mut missing_at = usize::MAX;
        while let Some(part) = pending.pop() {
            if resolved.len() < missing_at {
                missing_at = usize::MAX;
            }
            match part.as_str() {
                "" | "." => {}
                ".." if resolved == REMOTE => {}
                ".." => resolved.truncate(resolved.rfind('/').unwrap_or(0)),
                _ => {
                    let folder_end = resolved.len();
                    resolved.extend(["/", &part]);
                    let is_in_proc = resolved.starts_with("/proc/");
                    // These name the reader's own process, which is not this one.
                    let is_per_process = is_in_proc || resolved.starts_with("/dev/std") || resolved == "/dev/fd";
                    let follows = (follow_last || !pending.is_empty()) && links < MAX_LINKS && !is_per_process;
                    match (follows && folder_end < missing_at).then(|| node_at(&resolved)) {
                        Some(Some(Node::Link(target))) => {
                            links += 1;
                            followed.push(resolved.clone());
                            resolved.truncate(if target.starts_with('/') { 0 } else { folder_end });
                            pending.extend(target.rsplit('/').map(str::to_owned));
                        }
                        Some(None) => missing_at = resolved.len(),
                        _ if is_in_proc && part == "root" => resolved.clear(),
                        _ if is_in_proc && part == "cwd" && links < MAX_LINKS => {
                            links += 1;
                            resolved.clear();
                            pending.extend(self.state.shell.cwd.rsplit('/').map(str::to_owned));
                        }
                        _ => {}
                    }
                }
            }
        }
        if resolved.is_empty() {
            resolved.push('/');
        }
        (resolved, followed)
    }
}
