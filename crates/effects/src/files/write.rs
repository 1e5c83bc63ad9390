//! Writing files, and making and filling folders.

use interlock_core::EffectKind;
use interlock_core::facts::{Change, Copying, Extent, Facts, Place};

use super::{Depth, Follow, Located};
use crate::context::Context;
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

impl Context<'_> {
    pub fn write(&mut self, argument: &SymStr, mode: WriteMode, contents: &SymStr) {
        if self.write_descriptor(argument, contents) {
            return;
        }
        for file in self.open(argument, mode) {
            self.append(&file, contents);
        }
    }

    /// Opens files for writing, as a redirect does before anything is written.
    pub fn open(&mut self, argument: &SymStr, mode: WriteMode) -> Vec<Located> {
        let files = self.locate(argument, Follow::Target);
        for file in &files {
            self.record_change(file, if mode == WriteMode::Replace { Change::Replace } else { Change::Edit });
            let mut entries = Vec::new();
            if mode == WriteMode::Append && self.node(&file.path).is_some() {
                for source in self.sources_of(&file.path) {
                    entries.push(OverlayEntry::File(self.contents_unread(file, source) + "\n"));
                }
            }
            if entries.is_empty() || !self.certainly_exists(&file.path) {
                entries.insert(0, OverlayEntry::File(SymString::new()));
            }
            self.set_overlay_entries(file.path.clone(), entries);
        }
        files
    }

    fn contents_unread(&mut self, file: &Located, source: FileSource) -> SymString {
        match source {
            FileSource::Written(text) => text.trim_end_matches('\n').to_owned(),
            FileSource::Disk(path) => match self.secret_from(file, &path) {
                Some(secret) => self.holes.add(Origin::Secret(secret)),
                None => self.holes.add(Origin::File(path)),
            },
        }
    }

    pub fn append(&mut self, file: &Located, contents: &SymStr) {
        self.copied_secrets(file, contents);
        self.check_written(file, contents);
        if !self.state.overlay.append(&file.path, contents, MAX_CONTENTS_LENGTH) {
            self.limit(&format!("a file of more than {} MiB is written", MAX_CONTENTS_LENGTH >> 20));
        }
    }

    /// Changes files in place, in a way that is not followed.
    pub fn edit(&mut self, argument: &SymStr) {
        for file in self.locate(argument, Follow::Target) {
            self.record_change(&file, Change::Edit);
        }
    }

    /// Puts a build's results in a file or a folder. A folder that exists is not itself changed, so `/tmp` will do.
    pub fn build_into(&mut self, argument: &SymStr) {
        let is_folder = self.is_folder_at(argument);
        self.edit(&if is_folder { argument.join(holes::WORD) } else { argument.to_owned() });
    }

    pub fn make_folder(&mut self, argument: &SymStr) {
        for folder in self.locate(argument, Follow::Target) {
            if self.node(&folder.path).is_none() {
                self.record_change(&folder, Change::Folder);
            } else if self.certainly_exists(&folder.path) {
                continue;
            }
            // Where making a folder fails, that is most often because it is there.
            self.state.tested.insert(folder.path.clone(), Tested::Existence);
            if self.node(&folder.path).is_none() {
                self.set_overlay_entry(folder.path, OverlayEntry::Folder);
            }
        }
    }

    /// Fills a folder with files whose names are not known, as unpacking an archive does.
    pub fn fill_folder(&mut self, argument: &SymStr, contents: &SymStr) {
        let from = self.holes.origins(contents).into_iter().find_map(|origin| match origin {
            Origin::Download(host) => Some(host.clone()),
            _ => None,
        });
        for folder in self.locate(argument, Follow::Target) {
            let inside = Located {
                path: folder.path.join(holes::WORD),
                named: folder.named.join(holes::WORD),
                ..folder.clone()
            };
            let place = match self.place_of_tree(&folder) {
                Place::HookSettings => Place::HookSettings,
                _ => self.place_of(&inside),
            };
            self.file_effect(
                EffectKind::Write,
                &folder,
                Facts::NONE.place(place).change(Change::Edit).extent(Extent::Tree),
                None,
            );
            match &from {
                Some(host) => self.set_overlay_entry(folder.path, OverlayEntry::Unpacked(host.clone())),
                None if self.state.overlay.contains(&folder.path) => {}
                None => self.set_overlay_entry(folder.path, OverlayEntry::Folder),
            }
        }
    }

    pub fn set_permissions(&mut self, argument: &SymStr, depth: Depth) {
        for file in self.locate(argument, Follow::Target) {
            let (place, extent) = match depth {
                Depth::Tree => (self.place_of_tree(&file), Extent::Tree),
                Depth::Files => (self.place_of_changed(&file), Extent::Named),
            };
            self.file_effect(
                EffectKind::Write,
                &file,
                Facts::NONE.place(place).change(Change::Permissions).extent(extent),
                None,
            );
        }
    }

    pub(super) fn record_change(&mut self, file: &Located, change: Change) {
        // `[ -f .env ] || cp .env.example .env` overwrites nothing.
        let is_guarded = self.flow.branches > 0 && self.state.tested.contains(&file.path, Tested::Existence);
        let is_secret = !is_guarded && self.holds_only_copy_of_secret(file);
        let facts = Facts::NONE.place(self.place_of_changed(file)).change(change).secret(is_secret);
        self.file_effect(EffectKind::Write, file, facts, None);
    }

    /// Whether losing this file loses a secret for good.
    pub(super) fn holds_only_copy_of_secret(&self, file: &Located) -> bool {
        self.host.node(&file.path).is_some_and(|node| matches!(node, FileNode::File { .. }))
            && !self.secret_copies.contains(file.path.as_str())
            && self.secret_in(file).is_some_and(|secret| {
                self.place(&file.path) != Place::Scratch
                    && self.host.is_tracked(&file.path) != Some(true)
                    && self.is_confirmed(&secret)
            })
    }

    pub(super) fn copied_secrets(&mut self, file: &Located, contents: &SymStr) {
        for secret in self.holes.secrets(contents) {
            let is_marked = matches!(secrets::naming(file.path.as_str()), Naming::Secret | Naming::Likely)
                || file.path.file_name() == ".npmrc";
            self.use_secret(&secret);
            if (secret.is_personal || !is_marked) && secret.source != file.path.as_text() && self.is_confirmed(&secret)
            {
                let is_ignored = self.is_ignored_now(&file.path).unwrap_or(true);
                let facts = Facts::NONE
                    .place(self.place_of(file))
                    .secret(secret.is_personal)
                    .ignored(is_ignored)
                    .copying(Copying::Contents);
                self.file_effect(EffectKind::Copy, file, facts, None);
            }
        }
    }
}
