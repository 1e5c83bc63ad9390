//! The secret files below a folder, as the call has left it so far.

use std::collections::BTreeSet;

use interlock_core::secrets::paths::{PERSONAL_FOLDERS, is_plain_source};

use super::{Exclusions, Located, MatchKind};
use crate::Kind;
use crate::context::Context;
use crate::state::overlay::{FileSource, OverlayEntry};
use crate::value::holes::STAR;
use crate::value::path::{below, is_within, join};
use crate::value::{holes, secrets};

/// Entries looked at in one of the home's folders of credentials, and in interlock's own data.
const MAX_STORE_ENTRIES: usize = 1500;

impl Context<'_> {
    /// The secret files below a folder, and those that the call has made there.
    ///
    /// If the search was cut short, the last is a [`MatchKind::Unsearched`] that stands for the rest.
    pub fn protected_below(&self, root: &str, exclusions: &Exclusions) -> Vec<Located> {
        let is_guard_data = is_within(root, &self.host.layout().guard_data);
        let (paths, unsearched) =
            if is_guard_data { (self.files_in_store(root), Vec::new()) } else { self.candidates_below(root) };
        let is_ignored =
            |path: &str| exclusions.ignored && exclusions.only.is_empty() && self.host.is_ignored(path) == Some(true);
        let mut files: Vec<Located> = (paths.into_iter())
            .filter(|path| !exclusions.excludes_path(below(path, root).unwrap_or(path)))
            .map(|named| Located { path: self.resolve(&named, true), named, match_kind: MatchKind::Found })
            .filter(|file| is_guard_data || self.secret_in(file).is_some() || self.state.overlay.contains(&file.path))
            .filter(|file| !is_ignored(&file.named))
            .collect();

        let any_name = Exclusions { only: Vec::new(), ..exclusions.clone() };
        let is_reached =
            |folder: &String| !any_name.excludes_path(below(folder, root).unwrap_or(folder)) && !is_ignored(folder);
        if !takes_only_source(exclusions.only.iter().map(String::as_str)) && unsearched.iter().any(is_reached) {
            let rest = join(root, &STAR.to_string());
            files.push(Located { named: rest.clone(), path: rest, match_kind: MatchKind::Unsearched });
        }
        files
    }

    /// The files whose names or history leave a doubt, and the folders that were not searched.
    fn candidates_below(&self, root: &str) -> (BTreeSet<String>, Vec<String>) {
        let mut paths = BTreeSet::new();
        let mut unsearched = Vec::new();
        let mut copies = vec![root];
        let inside = self.state.overlay.entries().filter(|(path, _)| is_within(path, root) && *path != root);
        for (path, entry) in inside {
            match entry {
                OverlayEntry::Folder | OverlayEntry::Unpacked(_) => {}
                OverlayEntry::Copy(_) | OverlayEntry::Moved(_)
                    if self.node(path).is_some_and(|node| node.kind() == Kind::Folder) =>
                {
                    copies.push(path);
                }
                _ => {
                    paths.insert(path.clone());
                }
            }
        }
        let mut sources = BTreeSet::new();
        for copy in copies {
            for source in self.sources_of(copy) {
                if let FileSource::Disk(source) = source {
                    sources.insert((copy, source));
                }
            }
        }
        for (copy, source) in sources {
            if !holes::is_known(&source) {
                continue;
            }
            let search = self.host.search_for_secrets(&source);
            let in_copy = |path: String| Some(join(copy, below(&path, &source)?).trim_end_matches('/').to_owned());
            let linked = self.host.linked_stores().into_iter().map(|store| store.real);
            let home = &self.host.layout().home;
            let stores = PERSONAL_FOLDERS.iter().map(|store| join(home, store)).chain(linked);
            let in_stores =
                stores.filter(|store| is_within(store, &source)).flat_map(|store| self.files_in_store(&store));
            paths.extend(search.files.into_iter().chain(in_stores).filter_map(in_copy));
            unsearched.extend(search.unsearched.into_iter().filter_map(in_copy));
        }
        paths.extend(
            self.secret_copies.iter().filter(|path| is_within(path, root) && self.node(path).is_some()).cloned(),
        );
        if secrets::is_store(root) && self.node(root).is_none() {
            paths.insert(join(root, "credentials.json"));
        }
        (paths, unsearched)
    }

    fn files_in_store(&self, store: &str) -> BTreeSet<String> {
        if self.node(store).is_some_and(|node| node.kind() == Kind::File) {
            return BTreeSet::from([store.to_owned()]);
        }
        let entries = self.walk(store, usize::MAX, &mut { MAX_STORE_ENTRIES });
        entries.into_iter().filter(|(_, kind)| *kind != Kind::Folder).map(|(path, _)| path).collect()
    }
}

/// Whether there are globs, and each can match source files alone.
pub(super) fn takes_only_source<'a>(globs: impl IntoIterator<Item = &'a str>) -> bool {
    let mut globs = globs.into_iter().peekable();
    globs.peek().is_some() && globs.all(is_plain_source)
}
