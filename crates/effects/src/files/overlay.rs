//! The disk as the call would have left it so far: what it made, over what the host reports.

use interlock_core::facts::Gap;

use crate::context::Context;
use crate::value::holes::is_known;
use crate::value::path::{ancestors, below, join, name, parent};
use crate::{Kind, Node};

/// Linux gives up at the same count.
const MAX_LINKS: usize = 40;
/// Every later path is compared with each folder of one that is made or entered.
const MAX_FOLDERS: usize = 256;
/// With a number, it stands for the random part of a name that `mktemp` gives.
pub const FRESH_NAME: &str = "interlock-new";
/// Paths on other machines are kept apart from this one's under this prefix.
pub const REMOTE: &str = "/\u{10FFFD}";

#[derive(Clone, Debug, PartialEq)]
pub enum OverlayEntry {
    File(String),
    Folder,
    /// A folder whose files come from this host.
    Unpacked(String),
    Link(String),
    /// A copy of this file or folder.
    Copy(String),
    /// The only copy of what was at this path.
    Moved(String),
}

impl Context<'_> {
    pub fn set_overlay_entry(&mut self, path: String, entry: OverlayEntry) {
        if self.can_keep(&path) {
            self.overlay.insert(path, entry);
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

    /// Where the bytes at a path really are, through the copies and moves that the call made.
    pub fn source_of(&self, path: &str) -> String {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let argument_use = ancestors(&path).find_map(|folder| match self.overlay.get(folder)? {
                OverlayEntry::Copy(source) | OverlayEntry::Moved(source) => {
                    Some(Some(join(source, below(&path, folder)?).trim_end_matches('/').to_owned()))
                }
                _ => (folder == path).then_some(None),
            });
            match argument_use.flatten() {
                Some(source) => path = source,
                None => break,
            }
        }
        path
    }

    pub fn node(&self, path: &str) -> Option<Node> {
        if self.overlay.is_empty() {
            return self.real_node(path);
        }
        let source = self.source_of(path);
        match self.overlay.get(&source) {
            Some(OverlayEntry::File(text)) => Some(Node::File { size: text.len() as u64 }),
            Some(OverlayEntry::Link(target)) => Some(Node::Link(target.clone())),
            Some(OverlayEntry::Folder | OverlayEntry::Unpacked(_)) => Some(Node::Folder),
            _ => (self.real_node(&source).or_else(|| self.real_node(path))).or_else(|| {
                (self.has_overlay_entries_below(path) || self.has_overlay_entries_below(&source))
                    .then_some(Node::Folder)
            }),
        }
    }

    fn has_overlay_entries_below(&self, folder: &str) -> bool {
        let inside = join(folder, "");
        self.overlay.range(inside.clone()..).next().is_some_and(|(entry, _)| entry.starts_with(&inside))
    }

    /// What was there before the call.
    pub fn real_node(&self, path: &str) -> Option<Node> {
        if is_known(path) { self.host.node(path) } else { None }
    }

    pub fn list(&self, folder: &str) -> Vec<(String, Kind)> {
        let source = self.source_of(folder);
        let mut entries = if is_known(&source) { self.host.kinds(&source) } else { Vec::new() };
        let inside = join(folder, "");
        for (path, _) in self.overlay.range(inside.clone()..).take_while(|(path, _)| path.starts_with(&inside)) {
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
                    match (follows && folder_end < missing_at).then(|| self.node(&resolved)) {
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
                            pending.extend(self.shell.cwd.rsplit('/').map(str::to_owned));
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
