//! Copying, moving and linking.
//!
//! The overlay notes where the bytes came from and not what they are, so a copy of a secret is
//! still that secret, and a moved folder is still the only copy.

use interlock_core::facts::{Change, Place};

use super::delete::{lose_backups, record_move};
use super::disk::{certainly_exists, set_overlay_entries};
use super::places::place_of_tree;
use super::read::{is_folder, read_file, read_folder};
use super::secret_files::secret_in;
use super::settings::bring_settings;
use super::write::{copied_secrets, fill_folder, record_change};
use super::{Exclusions, Follow, Located, MatchKind, WriteMode, disk, locate, read, stakes, write};
use crate::context::Context;
use crate::lang::shell;
use crate::state::backups::BackupKind;
use crate::state::flow;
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
    /// A copy that may leave files out, and so is no backup.
    CopySome,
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

/// Copies, moves or links one source to a destination, which may be a folder to put it in.
pub fn transfer(cx: &mut Context, source: &SymStr, destination: &SymStr, transfer: Transfer) {
    transfer_to(cx, source, destination, transfer, Destination::Folder);
}

pub fn transfer_to(
    cx: &mut Context,
    source: &SymStr,
    destination: &SymStr,
    transfer: Transfer,
    meaning: Destination,
) {
    if matches!(
        transfer,
        Transfer::Copy | Transfer::CopyIfAbsent | Transfer::CopySome
    ) && (shell::is_descriptor(source) || shell::is_descriptor(destination))
    {
        let contents = read::read(cx, source);
        return write::write(cx, destination, WriteMode::Replace, &contents);
    }
    flow::in_each_folder(cx, |cx| {
        transfer_files(cx, source, destination, transfer, meaning)
    });
}

fn transfer_files(
    cx: &mut Context,
    source: &SymStr,
    destination: &SymStr,
    transfer: Transfer,
    meaning: Destination,
) {
    let keeps_links = matches!(transfer, Transfer::Move | Transfer::SymbolicLink);
    let follow = if keeps_links {
        Follow::Link
    } else {
        Follow::Target
    };
    let sources = locate::locate(cx, source, follow);
    let is_contents = source.ends_with("/.") || source == ".";
    let mut folders = Vec::new();
    let mut files = Vec::new();
    for (to, itself) in locate::locate(cx, destination, Follow::Target)
        .into_iter()
        .zip(locate::locate(cx, destination, follow))
    {
        let is_folder =
            destination.ends_with('/') || disk::node(cx, &to.path) == Some(FileNode::Folder);
        let is_into = is_folder && !is_contents && meaning == Destination::Folder;
        if is_into {
            folders.push(to)
        } else {
            files.push(itself)
        }
    }
    // One of several alternatives, or of several files that go to one name, may not be the one.
    let is_certain = folders.len() + files.len() == 1
        && cx.holes.paths(source).len() == 1
        && (sources.len() == 1 || files.is_empty());
    for (number, from) in sources.iter().enumerate() {
        let leaf = if from.match_kind == MatchKind::Unknown {
            holes::WORD
        } else {
            from.named.file_name()
        };
        let inside = |folder: &Located| {
            let path = disk::resolve(cx, &folder.path.join(leaf), !keeps_links);
            Located {
                named: folder.named.join(leaf),
                path,
                match_kind: folder.match_kind,
            }
        };
        let mut targets: Vec<Located> = folders.iter().map(inside).collect();
        // Ordinary files are alike, so beyond the first two each needs only one place to go.
        let is_alike = number >= 2 && is_ordinary_file(cx, from);
        // A file is not put over itself, but a symbolic link's source is only text.
        let is_other = |to: &Located| to.path != from.path || transfer == Transfer::SymbolicLink;
        let others = files.iter().filter(|to| is_other(to));
        targets.extend(
            others
                .take(if is_alike && files.len() > FEW {
                    1
                } else {
                    usize::MAX
                })
                .cloned(),
        );
        for to in targets.into_iter().filter(is_other) {
            if !cx.charge(PAIR_SIZE) {
                return;
            }
            if transfer == Transfer::CopyIfAbsent && certainly_exists(cx, &to.path) {
                continue;
            }
            // Only one of several destinations is replaced, so a secret among them may still be
            // there.
            let may_stay = files.len() > 1 && secret_in(cx, &to).is_some();
            super::settings::check_variables(cx, &to, |cx, _| {
                let written = read::source_text(cx, from.path.as_text()).unwrap_or_default();
                // A secret's text is not given out.
                let stored = super::settings::settings_text(cx, &from.path).unwrap_or_default();
                stored + written.as_str()
            });
            let entries = transfer_one(cx, source, from, &to, transfer);
            if transfer == Transfer::Move || (is_certain && is_copied(cx, from, transfer)) {
                note_backup(cx, from, &to, transfer, &entries);
            }
            if !may_stay {
                set_overlay_entries(cx, to.path, entries);
            }
        }
    }
}

/// Whether all of a source is sure to be copied.
fn is_copied(cx: &Context, from: &Located, transfer: Transfer) -> bool {
    let shell = &cx.state.shell;
    let is_reached = match from.match_kind {
        MatchKind::Named => true,
        // These options may be set on only one path.
        MatchKind::Pattern => !shell.dotglob && !shell.globs_any_case,
        MatchKind::Found | MatchKind::Guess | MatchKind::Unknown | MatchKind::Unsearched => false,
    };
    is_reached && matches!(transfer, Transfer::Copy | Transfer::HardLink)
}

fn note_backup(
    cx: &mut Context,
    from: &Located,
    to: &Located,
    transfer: Transfer,
    entries: &[OverlayEntry],
) {
    let backups = cx.state.backups_mut();
    backups.duplicate(&from.path, &to.path);
    if transfer == Transfer::Move {
        lose_backups(cx, &from.path);
    } else if matches!(entries, [OverlayEntry::Copy(source)] if *source == from.path) {
        backups.insert(to.path.clone(), from.path.clone(), BackupKind::Copy);
    }
}

fn is_ordinary_file(cx: &Context, file: &Located) -> bool {
    let is_made = matches!(
        cx.state
            .overlay
            .latest(&cx.state.overlay.source_of(&file.path)),
        Some(OverlayEntry::File(_))
    );
    let is_file = matches!(
        disk::node(cx, &file.path),
        Some(FileNode::File { .. }) | None
    );
    file.match_kind == MatchKind::Pattern && is_file && !is_made && secret_in(cx, file).is_none()
}

/// Gives what may be at the destination afterwards, or nothing if that is as it was.
fn transfer_one(
    cx: &mut Context,
    typed: &SymStr,
    from: &Located,
    to: &Located,
    transfer: Transfer,
) -> Vec<OverlayEntry> {
    let is_tree = matches!(
        disk::node(cx, &disk::resolve(cx, &from.path, true)),
        None | Some(FileNode::Folder)
    );
    if is_tree && place_of_tree(cx, to) == Place::HookSettings {
        fill_folder(cx, to.named.as_text(), sym(""));
    } else if is_tree {
        bring_settings(cx, from, to);
    }
    stakes::copied_over(cx, from, to);
    record_change(cx, to, Change::Replace);
    if transfer == Transfer::SymbolicLink {
        return vec![OverlayEntry::Link(typed.without_globs())];
    }
    if transfer == Transfer::HardLink {
        // Whatever is written to the new name is written to the old one.
        record_change(cx, from, Change::Permissions);
    }
    if transfer == Transfer::Move {
        record_move(cx, from);
    }
    let contents = if !is_folder(cx, from) {
        read_file(cx, from)
    } else {
        let inside = read_folder(cx, from, &Exclusions::default());
        inside.iter().map(|file| read_file(cx, file)).collect()
    };
    // A project's secrets keep their names inside a copied folder, and so stay known.
    if !is_folder(cx, from)
        || cx
            .holes
            .secrets(&contents)
            .iter()
            .any(|secret| secret.is_personal)
    {
        copied_secrets(cx, to, &contents);
    }
    let overlay = &cx.state.overlay;
    let is_move = transfer == Transfer::Move;
    let mut entries = Vec::new();
    for version in overlay.versions(&from.path) {
        entries.push(match version {
            // On a path where the source is missing, the command fails.
            None if overlay.contains(&from.path) && cx.host.node(&from.path).is_none() => continue,
            Some(entry @ (OverlayEntry::Link(_) | OverlayEntry::Moved(_))) if is_move => {
                entry.clone()
            }
            Some(entry @ OverlayEntry::File(_)) => entry.clone(),
            _ if from.match_kind == MatchKind::Unknown => OverlayEntry::File(contents.clone()),
            _ if is_move => OverlayEntry::Moved(from.path.clone()),
            // Copying into a folder that exists takes nothing out of it.
            _ if cx.host.node(&to.path) == Some(FileNode::Folder) => continue,
            Some(OverlayEntry::Copy(source) | OverlayEntry::Moved(source)) => {
                OverlayEntry::Copy(overlay.source_of(source))
            }
            None if overlay.contains(&from.path) => OverlayEntry::Copy(from.path.clone()),
            _ => OverlayEntry::Copy(overlay.source_of(&from.path)),
        });
    }
    entries
}
