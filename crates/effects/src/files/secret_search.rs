//! The secret files below a folder, as the call has left it so far.
//!
//! The host searches the disk as it was. Copies and moves that the call made are mapped onto that,
//! and a search that was cut short is reported, never taken for empty.

use std::collections::BTreeSet;

use interlock_core::secrets::paths::{PERSONAL_FOLDERS, is_plain_source};

use super::disk::sources_of;
use super::secret_files::secret_in;
use super::{Exclusions, Located, MatchKind, disk, listing};
use crate::FileKind;
use crate::context::Context;
use crate::state::overlay::{FileSource, OverlayEntry};
use crate::value::{AbsPath, Glob, SymString, holes, secrets};

/// Entries looked at in one of the home's folders of credentials, and in interlock's own data.
const MAX_STORE_ENTRIES: usize = 1500;

/// The secret files below a folder, and those that the call has made there.
///
/// If the search was cut short, the last is a [`MatchKind::Unsearched`] that stands for the rest.
pub fn protected_below(cx: &Context, root: &AbsPath, exclusions: &Exclusions) -> Vec<Located> {
    let is_guard_data = root.is_within(&cx.host.layout().guard_data);
    let (paths, unsearched) = if is_guard_data {
        (files_in_store(cx, root), Vec::new())
    } else {
        candidates_below(cx, root)
    };
    let is_ignored = |path: &AbsPath| {
        exclusions.ignored && exclusions.only.is_empty() && cx.host.is_ignored(path) == Some(true)
    };
    let mut files: Vec<Located> = (paths.into_iter())
        .filter(|path| !exclusions.excludes_path(path.below(root).unwrap_or(path.as_text())))
        .map(|named| Located {
            path: disk::resolve(cx, &named, true),
            named,
            match_kind: MatchKind::Found,
        })
        .filter(|file| {
            is_guard_data || secret_in(cx, file).is_some() || cx.state.overlay.contains(&file.path)
        })
        .filter(|file| !is_ignored(&file.named))
        .collect();

    let any_name = Exclusions {
        only: Vec::new(),
        ..exclusions.clone()
    };
    let is_reached = |folder: &AbsPath| {
        !any_name.excludes_path(folder.below(root).unwrap_or(folder.as_text()))
            && !is_ignored(folder)
    };
    if !takes_only_source(&exclusions.only) && unsearched.iter().any(is_reached) {
        let rest = root.join(SymString::from_letter(holes::STAR));
        files.push(Located {
            named: rest.clone(),
            path: rest,
            match_kind: MatchKind::Unsearched,
        });
    }
    files
}

/// The files whose names or history leave a doubt, and the folders that were not searched.
fn candidates_below(cx: &Context, root: &AbsPath) -> (BTreeSet<AbsPath>, Vec<AbsPath>) {
    let mut paths = BTreeSet::new();
    let mut unsearched = Vec::new();
    let mut copies = vec![root];
    let inside = cx
        .state
        .overlay
        .entries()
        .filter(|(path, _)| path.is_within(root) && *path != root);
    for (path, entry) in inside {
        match entry {
            OverlayEntry::Folder | OverlayEntry::Unpacked(_) => {}
            OverlayEntry::Copy(_) | OverlayEntry::Moved(_)
                if disk::node(cx, path).is_some_and(|node| node.kind() == FileKind::Folder) =>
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
        for source in sources_of(cx, copy) {
            if let FileSource::Disk(source) = source {
                sources.insert((copy, source));
            }
        }
    }
    for (copy, source) in sources {
        if !source.is_known() {
            continue;
        }
        let search = cx.host.search_for_secrets(&source);
        let in_copy = |path: AbsPath| path.rebased(&source, copy);
        let linked = cx.host.linked_stores().into_iter().map(|store| store.real);
        let home = &cx.host.layout().home;
        let stores = PERSONAL_FOLDERS
            .iter()
            .map(|store| home.join(store))
            .chain(linked);
        let in_stores = stores
            .filter(|store| store.is_within(&source))
            .flat_map(|store| files_in_store(cx, &store));
        paths.extend(
            search
                .files
                .into_iter()
                .chain(in_stores)
                .filter_map(in_copy),
        );
        unsearched.extend(search.unsearched.into_iter().filter_map(in_copy));
    }
    paths.extend(
        cx.host
            .secret_copies()
            .filter(|path| path.is_within(root) && disk::node(cx, path).is_some()),
    );
    if secrets::is_store(root.as_str()) && disk::node(cx, root).is_none() {
        paths.insert(root.join("credentials.json"));
    }
    (paths, unsearched)
}

fn files_in_store(cx: &Context, store: &AbsPath) -> BTreeSet<AbsPath> {
    if disk::node(cx, store).is_some_and(|node| node.kind() == FileKind::File) {
        return BTreeSet::from([store.to_owned()]);
    }
    let entries = listing::walk(cx, store, usize::MAX, &mut { MAX_STORE_ENTRIES });
    entries
        .into_iter()
        .filter(|(_, kind)| *kind != FileKind::Folder)
        .map(|(path, _)| path)
        .collect()
}

/// Whether there are globs, and each can match source files alone.
pub(super) fn takes_only_source<'a>(globs: impl IntoIterator<Item = &'a Glob>) -> bool {
    let mut globs = globs.into_iter().peekable();
    globs.peek().is_some() && globs.all(|glob| is_plain_source(glob.as_text()))
}
