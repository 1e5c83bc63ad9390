//! Writing files, and making and filling folders.
//!
//! What is written is kept in the overlay, so that a script that the call writes and then runs is
//! followed, and so is a secret that it copies.

use interlock_core::EffectKind;
use interlock_core::confine::Usage;
use interlock_core::facts::{Change, Copying, Extent, Facts, Place};

use super::delete::lose_backups;
use super::disk::{certainly_exists, set_overlay_entries, set_overlay_entry, sources_of};
use super::ignored::is_ignored_now;
use super::locate::is_folder_at;
use super::places::{place_of, place_of_changed, place_of_tree};
use super::read::{file_effect, record_file_effect, use_secret};
use super::secret_files::{is_confirmed, secret_from, secret_in};
use super::{Depth, Follow, Located, disk, locate, needs, places, stakes};
use crate::context::Context;
use crate::lang::shell;
use crate::literal_secrets;
use crate::state::Tested;
use crate::state::overlay::{FileSource, OverlayEntry};
use crate::typed_host::FileNode;
use crate::value::holes::Origin;
use crate::value::secrets::Naming;
use crate::value::{SymStr, SymString, holes, secrets};

/// Text that doubles in a loop must not fill the memory.
const MAX_CONTENTS_LENGTH: usize = 16 * 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteMode {
    Replace,
    Append,
}

pub fn write(cx: &mut Context, argument: &SymStr, mode: WriteMode, contents: &SymStr) {
    if shell::write_descriptor(cx, argument, contents) {
        return;
    }
    // Some programs refuse a file that exists, so none is made for them.
    for file in open_with(cx, argument, mode, Usage::Entry) {
        append(cx, &file, contents);
    }
}

/// Opens files for writing, as a redirect does before anything is written.
pub fn open(cx: &mut Context, argument: &SymStr, mode: WriteMode) -> Vec<Located> {
    open_with(cx, argument, mode, Usage::NewFile)
}

fn open_with(
    cx: &mut Context,
    argument: &SymStr,
    mode: WriteMode,
    usage_if_missing: Usage,
) -> Vec<Located> {
    let files = locate::locate(cx, argument, Follow::Target);
    for file in &files {
        match mode {
            WriteMode::Replace => stakes::overwritten(cx, file),
            WriteMode::Append => stakes::touched(cx, file),
        }
        let change = match mode {
            WriteMode::Replace => Change::Replace,
            WriteMode::Append => Change::Edit,
        };
        let facts = note_change(cx, file, change);
        needs::opened(cx, file, usage_if_missing);
        record_file_effect(cx, EffectKind::Write, file, facts, None);
        let mut entries = Vec::new();
        if mode == WriteMode::Append && disk::node(cx, &file.path).is_some() {
            for source in sources_of(cx, &file.path) {
                entries.push(OverlayEntry::File(contents_unread(cx, file, source) + "\n"));
            }
        }
        if entries.is_empty() || !certainly_exists(cx, &file.path) {
            entries.insert(0, OverlayEntry::File(SymString::new()));
        }
        set_overlay_entries(cx, file.path.clone(), entries);
    }
    files
}

fn contents_unread(cx: &mut Context, file: &Located, source: FileSource) -> SymString {
    match source {
        FileSource::Written(text) => text.trim_end_matches('\n').to_owned(),
        FileSource::Disk(path) => match secret_from(cx, file, &path) {
            Some(secret) => cx.holes.add(Origin::Secret(secret)),
            None => cx.holes.add(Origin::File(path)),
        },
    }
}

pub fn append(cx: &mut Context, file: &Located, contents: &SymStr) {
    copied_secrets(cx, file, contents);
    check_written(cx, file, contents);
    if !cx
        .state
        .overlay
        .append(&file.path, contents, MAX_CONTENTS_LENGTH)
    {
        cx.recorder.limit(&format!(
            "a file of more than {} MiB is written",
            MAX_CONTENTS_LENGTH >> 20
        ));
    }
}

/// Changes files in place, in a way that is not followed.
pub fn edit(cx: &mut Context, argument: &SymStr) {
    for file in locate::locate(cx, argument, Follow::Target) {
        stakes::overwritten(cx, &file);
        record_change(cx, &file, Change::Edit);
        lose_backups(cx, &file.path);
    }
}

/// Puts a build's results in a file or a folder. A folder that exists is not itself changed, so
/// `/tmp` will do.
pub fn build_into(cx: &mut Context, argument: &SymStr) {
    let is_folder = is_folder_at(cx, argument);
    edit(
        cx,
        &if is_folder {
            argument.join(holes::WORD)
        } else {
            argument.to_owned()
        },
    );
}

pub fn make_folder(cx: &mut Context, argument: &SymStr) {
    for folder in locate::locate(cx, argument, Follow::Target) {
        if disk::node(cx, &folder.path).is_none() {
            record_change(cx, &folder, Change::Folder);
        } else if certainly_exists(cx, &folder.path) {
            continue;
        }
        // Where making a folder fails, that is most often because it is there.
        cx.state
            .tested
            .insert(folder.path.clone(), Tested::Existence);
        if disk::node(cx, &folder.path).is_none() {
            set_overlay_entry(cx, folder.path, OverlayEntry::Folder);
        }
    }
}

/// Fills a folder with files whose names are not known, as unpacking an archive does.
pub fn fill_folder(cx: &mut Context, argument: &SymStr, contents: &SymStr) {
    let from = cx
        .holes
        .origins(contents)
        .into_iter()
        .find_map(|origin| match origin {
            Origin::Download(host) => Some(host.clone()),
            _ => None,
        });
    for folder in locate::locate(cx, argument, Follow::Target) {
        stakes::filled(cx, &folder);
        let inside = Located {
            path: folder.path.join(holes::WORD),
            named: folder.named.join(holes::WORD),
            ..folder.clone()
        };
        let place = match place_of_tree(cx, &folder) {
            Place::HookSettings => Place::HookSettings,
            _ => place_of(cx, &inside),
        };
        file_effect(
            cx,
            EffectKind::Write,
            &folder,
            Facts::NONE
                .place(place)
                .change(Change::Edit)
                .extent(Extent::Tree),
            None,
        );
        match &from {
            Some(host) => set_overlay_entry(cx, folder.path, OverlayEntry::Unpacked(host.clone())),
            None if cx.state.overlay.contains(&folder.path) => {}
            None => set_overlay_entry(cx, folder.path, OverlayEntry::Folder),
        }
    }
}

/// A folder outside the project is left to a program that may change anything in it.
pub fn hand_over(cx: &mut Context, argument: &SymStr) {
    // The program expands a quoted `~` itself.
    let argument = locate::with_home(cx, argument);
    for folder in locate::locate(cx, &argument, Follow::Target) {
        let place = match place_of_tree(cx, &folder) {
            Place::Unknown => Place::Elsewhere,
            known => known,
        };
        if !matches!(place, Place::Project | Place::Scratch) {
            let facts = Facts::NONE
                .place(place)
                .change(Change::Edit)
                .extent(Extent::Tree);
            file_effect(cx, EffectKind::Write, &folder, facts, None);
        }
    }
}

pub fn set_permissions(cx: &mut Context, argument: &SymStr, depth: Depth) {
    for file in locate::locate(cx, argument, Follow::Target) {
        if depth == Depth::Tree || disk::node(cx, &file.path) != Some(FileNode::Folder) {
            stakes::touched(cx, &file);
        }
        let (place, extent) = match depth {
            Depth::Tree => (place_of_tree(cx, &file), Extent::Tree),
            Depth::Files => (place_of_changed(cx, &file), Extent::Named),
        };
        file_effect(
            cx,
            EffectKind::Write,
            &file,
            Facts::NONE
                .place(place)
                .change(Change::Permissions)
                .extent(extent),
            None,
        );
    }
}

pub(super) fn record_change(cx: &mut Context, file: &Located, change: Change) {
    let facts = note_change(cx, file, change);
    file_effect(cx, EffectKind::Write, file, facts, None);
}

/// Notes what a change does to backups, and gives the facts of its effect.
fn note_change(cx: &mut Context, file: &Located, change: Change) -> Facts {
    if matches!(change, Change::Replace | Change::Edit) {
        cx.state.backups_mut().note_written(&file.path);
    }
    if change == Change::Replace {
        lose_backups(cx, &file.path);
    }
    // `[ -f .env ] || cp .env.example .env` overwrites nothing.
    let is_guarded = cx.flow.branches > 0 && cx.state.tested.contains(&file.path, Tested::Absence);
    let is_secret = !is_guarded && holds_only_copy_of_secret(cx, file);
    Facts::NONE
        .place(place_of_changed(cx, file))
        .change(change)
        .secret(is_secret)
}

/// Whether losing this file loses a secret for good.
pub(super) fn holds_only_copy_of_secret(cx: &Context, file: &Located) -> bool {
    cx.host
        .node(&file.path)
        .is_some_and(|node| matches!(node, FileNode::File { .. }))
        && !cx.host.is_secret_copy(&file.path)
        && secret_in(cx, file).is_some_and(|secret| {
            places::place(cx, &file.path) != Place::Scratch
                && cx.host.is_tracked(&file.path) != Some(true)
                && is_confirmed(cx, &secret)
        })
}

pub(super) fn copied_secrets(cx: &mut Context, file: &Located, contents: &SymStr) {
    for secret in cx.holes.secrets(contents) {
        let is_marked = matches!(
            secrets::naming(file.path.as_str()),
            Naming::Secret | Naming::Likely
        ) || file.path.file_name() == ".npmrc";
        use_secret(cx, &secret);
        if (secret.is_personal || !is_marked)
            && secret.source != file.path.as_text()
            && is_confirmed(cx, &secret)
        {
            let is_ignored = is_ignored_now(cx, &file.path).unwrap_or(true);
            let facts = Facts::NONE
                .place(place_of(cx, file))
                .secret(secret.is_personal)
                .ignored(is_ignored)
                .copying(Copying::Contents);
            file_effect(cx, EffectKind::Copy, file, facts, None);
        }
    }
}

/// What a text does by being written to this file.
pub fn check_written(cx: &mut Context, file: &Located, text: &SymStr) {
    literal_secrets::check_written(cx, file, text);
    super::settings::check_variables(cx, file, |_, before| [before, text.as_str()].concat());
}
