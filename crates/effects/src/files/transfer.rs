//! Copying, moving and linking.

use interlock_core::facts::{Change, Place};

use super::{Exclusions, Follow, Located, MatchKind, WriteMode};
use crate::context::Context;
use crate::state::overlay::OverlayEntry;
use crate::typed_host::FileNode;
use crate::value::{SymStr, holes, sym};

/// Up to this many files that a destination can be, each is tried with every source.
const FEW: usize = 8;
/// What trying one source with one destination is charged, in bytes of text.
const PAIR_SIZE: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transfer {
    Copy,
    /// A copy that leaves an existing file alone.
    CopyIfAbsent,
    Move,
    HardLink,
    SymbolicLink,
}

/// What a destination that leads to a folder means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    /// The source goes into that folder.
    Folder,
    /// The source takes its place, as with `mv -T`.
    Itself,
}

impl Context<'_> {
    /// Copies, moves or links one source to a destination, which may be a folder to put it in.
    pub fn transfer(&mut self, source: &SymStr, destination: &SymStr, transfer: Transfer) {
        self.transfer_to(source, destination, transfer, Destination::Folder);
    }

    pub fn transfer_to(&mut self, source: &SymStr, destination: &SymStr, transfer: Transfer, meaning: Destination) {
        if matches!(transfer, Transfer::Copy | Transfer::CopyIfAbsent)
            && (self.is_descriptor(source) || self.is_descriptor(destination))
        {
            let contents = self.read(source);
            return self.write(destination, WriteMode::Replace, &contents);
        }
        let keeps_links = matches!(transfer, Transfer::Move | Transfer::SymbolicLink);
        let follow = if keeps_links { Follow::Link } else { Follow::Target };
        let sources = self.locate(source, follow);
        let is_contents = source.ends_with("/.") || source == ".";
        let mut folders = Vec::new();
        let mut files = Vec::new();
        for (to, itself) in self.locate(destination, Follow::Target).into_iter().zip(self.locate(destination, follow)) {
            let is_folder = destination.ends_with('/') || self.node(&to.path) == Some(FileNode::Folder);
            let is_into = is_folder && !is_contents && meaning == Destination::Folder;
            if is_into { folders.push(to) } else { files.push(itself) }
        }
        for (number, from) in sources.iter().enumerate() {
            let leaf = if from.match_kind == MatchKind::Unknown { holes::WORD } else { from.named.file_name() };
            let inside = |folder: &Located| {
                let path = self.resolve(&folder.path.join(leaf), !keeps_links);
                Located { named: folder.named.join(leaf), path, match_kind: folder.match_kind }
            };
            let mut targets: Vec<Located> = folders.iter().map(inside).collect();
            // Ordinary files are alike, so beyond the first two each needs only one place to go.
            let is_alike = number >= 2 && self.is_ordinary_file(from);
            let others = files.iter().filter(|to| to.path != from.path);
            targets.extend(others.take(if is_alike && files.len() > FEW { 1 } else { usize::MAX }).cloned());
            for to in targets.into_iter().filter(|to| to.path != from.path) {
                if !self.charge(PAIR_SIZE) {
                    return;
                }
                if transfer == Transfer::CopyIfAbsent && self.certainly_exists(&to.path) {
                    continue;
                }
                // Only one of several destinations is replaced, so a secret among them may still be there.
                let may_stay = files.len() > 1 && self.secret_in(&to).is_some();
                let entries = self.transfer_one(source, from, &to, transfer);
                if !may_stay {
                    self.set_overlay_entries(to.path, entries);
                }
            }
        }
    }

    fn is_ordinary_file(&self, file: &Located) -> bool {
        let is_made =
            matches!(self.state.overlay.latest(&self.state.overlay.source_of(&file.path)), Some(OverlayEntry::File(_)));
        let is_file = matches!(self.node(&file.path), Some(FileNode::File { .. }) | None);
        file.match_kind == MatchKind::Pattern && is_file && !is_made && self.secret_in(file).is_none()
    }

    /// Gives what may be at the destination afterwards, or nothing if that is as it was.
    fn transfer_one(&mut self, typed: &SymStr, from: &Located, to: &Located, transfer: Transfer) -> Vec<OverlayEntry> {
        let is_tree = matches!(self.node(&self.resolve(&from.path, true)), None | Some(FileNode::Folder));
        if is_tree && self.place_of_tree(to) == Place::HookSettings {
            self.fill_folder(to.named.as_text(), sym(""));
        } else if is_tree {
            self.bring_settings(from, to);
        }
        self.record_change(to, Change::Replace);
        if transfer == Transfer::SymbolicLink {
            return vec![OverlayEntry::Link(typed.without_globs())];
        }
        if transfer == Transfer::HardLink {
            // Whatever is written to the new name is written to the old one.
            self.record_change(from, Change::Permissions);
        }
        if transfer == Transfer::Move {
            self.record_move(from);
        }
        let contents = if !self.is_folder(from) {
            self.read_file(from)
        } else {
            let inside = self.read_folder(from, &Exclusions::default());
            inside.iter().map(|file| self.read_file(file)).collect()
        };
        // A project's secrets keep their names inside a copied folder, and so stay known.
        if !self.is_folder(from) || self.holes.secrets(&contents).iter().any(|secret| secret.is_personal) {
            self.copied_secrets(to, &contents);
        }
        let overlay = &self.state.overlay;
        let is_move = transfer == Transfer::Move;
        let mut entries = Vec::new();
        for version in overlay.versions(&from.path) {
            entries.push(match version {
                // On a path where the source is missing, the command fails.
                None if overlay.contains(&from.path) && self.host.node(&from.path).is_none() => continue,
                Some(entry @ (OverlayEntry::Link(_) | OverlayEntry::Moved(_))) if is_move => entry.clone(),
                Some(entry @ OverlayEntry::File(_)) => entry.clone(),
                _ if from.match_kind == MatchKind::Unknown => OverlayEntry::File(contents.clone()),
                _ if is_move => OverlayEntry::Moved(from.path.clone()),
                // Copying into a folder that exists takes nothing out of it.
                _ if self.host.node(&to.path) == Some(FileNode::Folder) => continue,
                Some(OverlayEntry::Copy(source) | OverlayEntry::Moved(source)) => {
                    OverlayEntry::Copy(overlay.source_of(source))
                }
                None if overlay.contains(&from.path) => OverlayEntry::Copy(from.path.clone()),
                _ => OverlayEntry::Copy(overlay.source_of(&from.path)),
            });
        }
        entries
    }
}
