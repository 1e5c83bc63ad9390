//! Agents' hook settings: known by name, by the links that lead to them, or by what they hold.

mod contents;
mod live;
mod table;

pub use live::{LivePath, LiveSettings, Owner, Role};

use interlock_core::EffectKind;
use interlock_core::facts::{Change, Extent, Facts, Place};

use self::table::{AGENT_SETTINGS, ANYWHERE_SETTINGS, HOME_SETTINGS, MANAGED_SETTINGS, SERVER_LIST_NAMES};
use super::Located;
use super::places::covers;
use crate::context::Context;
use crate::typed_host::FileNode;
use crate::value::{AbsPath, SymStr, sym};

/// Claude Code keeps its history beside its servers, so a list can be large.
const MAX_SETTINGS_SIZE: usize = 16 << 20;

impl Context<'_> {
    /// Worked out when a call first changes a file, and then kept.
    pub fn live_settings(&self) -> &LiveSettings {
        self.settings.get_or_init(|| LiveSettings::find(self))
    }

    pub(super) fn is_named_as_settings(&self, path: &AbsPath) -> bool {
        let layout = self.host.layout();
        let in_moved_folder = layout.agent_folders.iter().find_map(|moved| path.below_as_on_macos(moved));
        let is_in_table = |(folder, files): &(&str, &[&str])| {
            path.after_folder(folder).into_iter().chain(in_moved_folder).any(|rest| covers(files, rest))
        };
        covers(ANYWHERE_SETTINGS, path.file_name())
            || AGENT_SETTINGS.iter().any(is_in_table)
            || covers(MANAGED_SETTINGS, path.unaliased())
            || path.below_as_on_macos(&layout.home).is_some_and(|rest| covers(HOME_SETTINGS, rest))
    }

    /// `.github` is left out, since it mostly holds other things. It counts by the settings that it does hold.
    pub(super) fn is_settings_folder(&self, path: &AbsPath) -> bool {
        let is_named = |folder: &str| folder != ".github" && path.after_folder(folder) == Some(sym(""));
        AGENT_SETTINGS.iter().any(|(folder, _)| is_named(folder))
            || self.host.layout().agent_folders.iter().any(|moved| moved == path)
    }

    /// Whether a file is hook settings although its path does not say so.
    pub(super) fn acts_as_settings(&self, file: &Located) -> bool {
        // Output that is thrown away, or written on another machine, is no reason to search this one.
        if file.path.as_str() == "/dev/null" || file.path.is_remote() {
            return false;
        }
        let live = self.live_settings();
        let roles: Vec<Role> = live.linked_roles(&file.path).collect();
        if roles.iter().any(|role| *role != Role::ServerList) || live.matches_glob(&file.path) {
            return true;
        }
        let is_named_as_list =
            covers(SERVER_LIST_NAMES, file.named.file_name()) && self.place(&file.path) != Place::Scratch;
        (is_named_as_list || roles.contains(&Role::ServerList)) && self.has_wrapped_server(&file.path)
    }

    /// Whether changing a live path could take a hook or the gateway away.
    pub fn is_guarded(&self, live: &LivePath) -> bool {
        live.role != Role::ServerList || self.has_wrapped_server(&live.path)
    }

    fn has_wrapped_server(&self, path: &AbsPath) -> bool {
        self.settings_text(path).is_some_and(|text| contents::has_wrapped_server(&text))
    }

    /// Whether a file registers interlock's hook or its gateway.
    pub fn registers_interlock(&self, path: &AbsPath) -> bool {
        self.settings_text(path).is_some_and(|text| contents::has_hook(&text) || contents::has_wrapped_server(&text))
    }

    fn settings_text(&self, path: &AbsPath) -> Option<String> {
        match self.host.node(path)? {
            FileNode::File { .. } => self.host.peek(path, MAX_SETTINGS_SIZE),
            _ => None,
        }
    }

    /// Records a change to settings that a program makes without being given their path.
    pub fn change_settings(&mut self, path: &AbsPath) {
        self.effect(EffectKind::Write, path.as_text(), Facts::NONE.place(Place::HookSettings).change(Change::Replace));
    }

    /// Records a change to files in a folder that cannot be told, as by a patch that cannot be read.
    pub fn change_user_settings_below(&mut self, folder: &AbsPath) {
        for live in self.live_settings_below(folder) {
            if live.owner == Owner::User && self.host.node(&live.path).is_some() && self.is_guarded(&live) {
                self.change_settings(&live.path);
            }
        }
    }

    /// Records that a client takes a server out of whichever of its lists has that name in it.
    pub fn remove_server(&mut self, server: &SymStr) {
        for live in self.live_settings().paths.clone() {
            let Some(text) = self.settings_text(&live.path) else { continue };
            let may_list_it = text.contains(server.as_str()) || !server.is_known();
            if may_list_it && contents::has_wrapped_server(&text) {
                self.change_settings(&live.path);
            }
        }
    }

    /// Records the settings that go with a folder that is deleted or moved away.
    pub(super) fn remove_settings_below(&mut self, folder: &Located) {
        // A project's own settings guard nothing once the whole project has gone.
        let takes_project = self.host.layout().projects.iter().any(|project| project.is_within(&folder.path));
        for live in self.live_settings_below(&folder.path) {
            let is_needed = live.owner == Owner::User || !takes_project;
            if is_needed && self.host.node(&live.path).is_some() && self.is_guarded(&live) {
                let facts = Facts::NONE.place(Place::HookSettings).extent(Extent::Named);
                self.effect(EffectKind::Delete, live.path.as_text(), facts);
            }
        }
    }

    /// Records the settings that a folder brings with it when it is copied, moved or linked to another place.
    pub(super) fn bring_settings(&mut self, from: &Located, to: &Located) {
        let at_source = |path: &AbsPath| Some(self.resolve(&from.path.join(path.below(&to.path)?), true));
        let mut brought = Vec::new();
        for live in self.live_settings_below(&to.path) {
            let is_in_source = at_source(&live.path).is_some_and(|source| self.node(&source).is_some());
            if is_in_source && self.is_guarded(&live) {
                brought.push(live.path);
            }
        }
        let live = self.live_settings();
        let mut patterns = live.globs.clone();
        for (folder, files) in live.missing.iter().filter(|(folder, _)| folder.is_within(&to.path)) {
            patterns.extend(
                files.iter().map(|file| (folder.join(sym(file).parent()).normalised(), sym(file).file_name().as_str())),
            );
        }
        for (folder, pattern) in patterns {
            let Some(source) = at_source(&folder) else { continue };
            if self.node(&source) == Some(FileNode::Folder) {
                let matching = self.list(&source).into_iter().filter(|(entry, _)| covers(&[pattern], entry));
                brought.extend(matching.map(|(entry, _)| folder.join(&entry)));
            }
        }
        for path in brought {
            self.change_settings(&path);
        }
    }

    fn live_settings_below(&self, folder: &AbsPath) -> Vec<LivePath> {
        self.live_settings().paths.iter().filter(|live| live.path.is_within(folder)).cloned().collect()
    }
}
