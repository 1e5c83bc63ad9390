//! Agents' hook settings: known by name, by the links that lead to them, or by what they hold.
//!
//! Changing one can turn interlock off, so they are protected however they are reached.

mod contents;
mod live;
mod table;

pub use live::{LivePath, LiveSettings, Owner, Role};

use interlock_core::EffectKind;
use interlock_core::facts::{Change, Extent, Facts, Place};

use super::places::{self, covers};
use super::{Located, disk};
use crate::context::Context;
use crate::typed_host::FileNode;
use crate::value::{AbsPath, SymStr, sym};

/// Claude Code keeps its history beside its servers, so a list can be large.
const MAX_SETTINGS_SIZE: usize = 16 << 20;

/// Worked out when a call first changes a file, and then kept.
pub fn live_settings<'a>(cx: &'a Context) -> &'a LiveSettings {
    cx.cache.settings.get_or_init(|| LiveSettings::find(cx))
}

pub(super) fn is_named_as_settings(cx: &Context, path: &AbsPath) -> bool {
    let layout = cx.host.layout();
    let in_moved_folder = layout
        .agent_folders
        .iter()
        .find_map(|moved| path.below_as_on_macos(moved));
    let is_in_table = |(folder, files): (&str, &[&str])| {
        path.after_folder(folder)
            .into_iter()
            .chain(in_moved_folder)
            .any(|rest| covers(files, rest))
    };
    table::files_in_any_folder().any(|file| covers(&[file], path.file_name()))
        || table::hook_files().any(is_in_table)
        || table::managed_folders().any(|folder| covers(&[folder], path.unaliased()))
        || path
            .below_as_on_macos(&layout.home)
            .is_some_and(|rest| table::files_in_home().any(|file| covers(&[file], rest)))
}

/// `.github` is left out, since it mostly holds other things. It counts by the settings that it
/// does hold.
pub(super) fn is_settings_folder(cx: &Context, path: &AbsPath) -> bool {
    let is_named = |folder: &str| folder != ".github" && path.after_folder(folder) == Some(sym(""));
    table::hook_files().any(|(folder, _)| is_named(folder))
        || cx
            .host
            .layout()
            .agent_folders
            .iter()
            .any(|moved| moved == path)
}

/// Whether a file is hook settings although its path does not say so.
pub(super) fn acts_as_settings(cx: &Context, file: &Located) -> bool {
    // Output that is thrown away, or written on another machine, is no reason to search this one.
    if file.path.as_str() == "/dev/null" || file.path.is_remote() {
        return false;
    }
    let live = live_settings(cx);
    let roles: Vec<Role> = live.linked_roles(&file.path).collect();
    if roles.iter().any(|role| *role != Role::ServerList) || live.matches_glob(&file.path) {
        return true;
    }
    let is_named_as_list = table::is_named_as_server_list(file.named.file_name())
        && places::place(cx, &file.path) != Place::Scratch;
    (is_named_as_list || roles.contains(&Role::ServerList)) && has_wrapped_server(cx, &file.path)
}

/// Whether changing a live path could take a hook or the gateway away.
pub fn is_guarded(cx: &Context, live: &LivePath) -> bool {
    live.role != Role::ServerList || has_wrapped_server(cx, &live.path)
}

fn has_wrapped_server(cx: &Context, path: &AbsPath) -> bool {
    settings_text(cx, path).is_some_and(|text| contents::has_wrapped_server(&text))
}

/// Whether a file registers interlock's hook or its gateway.
pub fn registers_interlock(cx: &Context, path: &AbsPath) -> bool {
    settings_text(cx, path)
        .is_some_and(|text| contents::has_hook(&text) || contents::has_wrapped_server(&text))
}

pub(super) fn settings_text(cx: &Context, path: &AbsPath) -> Option<String> {
    match cx.host.node(path)? {
        FileNode::File { .. } => cx.host.peek(path, MAX_SETTINGS_SIZE),
        _ => None,
    }
}

/// Records a change to settings that a program makes without being given their path.
pub fn change_settings(cx: &mut Context, path: &AbsPath) {
    cx.recorder.effect(
        EffectKind::Write,
        path.as_text(),
        Facts::NONE
            .place(Place::HookSettings)
            .change(Change::Replace),
    );
}

/// A `.env` file is hook settings while it names a variable that switches an agent's hooks off.
/// `after` gives its text after a change, from the text before.
pub(super) fn check_variables(
    cx: &mut Context,
    file: &Located,
    after: impl Fn(&mut Context, &str) -> String,
) {
    if file.named.file_name() != ".env" {
        return;
    }
    let before = settings_text(cx, &file.path).unwrap_or_default();
    let text = after(cx, &before);
    if table::switches_in_env_file().any(|name| text.contains(name)) {
        change_settings(cx, &file.path);
    }
}

/// Records a change to files in a folder that cannot be told, as by a patch that cannot be read.
pub fn change_user_settings_below(cx: &mut Context, folder: &AbsPath) {
    for live in live_settings_below(cx, folder) {
        if live.owner == Owner::User && cx.host.node(&live.path).is_some() && is_guarded(cx, &live)
        {
            change_settings(cx, &live.path);
        }
    }
}

/// Records that a client takes a server out of whichever of its lists has that name in it.
pub fn remove_server(cx: &mut Context, server: &SymStr) {
    for live in live_settings(cx).paths.clone() {
        let Some(text) = settings_text(cx, &live.path) else {
            continue;
        };
        let may_list_it = text.contains(server.as_str()) || !server.is_known();
        if may_list_it && contents::has_wrapped_server(&text) {
            change_settings(cx, &live.path);
        }
    }
}

/// Records the settings that go with a folder that is deleted or moved away.
pub(super) fn remove_settings_below(cx: &mut Context, folder: &Located) {
    // A project's own settings guard nothing once the whole project has gone.
    let takes_project = cx
        .host
        .layout()
        .projects
        .iter()
        .any(|project| project.is_within(&folder.path));
    for live in live_settings_below(cx, &folder.path) {
        let is_needed = live.owner == Owner::User || !takes_project;
        if is_needed && cx.host.node(&live.path).is_some() && is_guarded(cx, &live) {
            let facts = Facts::NONE.place(Place::HookSettings).extent(Extent::Named);
            cx.recorder
                .effect(EffectKind::Delete, live.path.as_text(), facts);
        }
    }
}

/// Records the settings that a folder brings with it when it is copied, moved or linked to another
/// place.
pub(super) fn bring_settings(cx: &mut Context, from: &Located, to: &Located) {
    let at_source = |path: &AbsPath| {
        Some(disk::resolve(
            cx,
            &from.path.join(path.below(&to.path)?),
            true,
        ))
    };
    let mut brought = Vec::new();
    for live in live_settings_below(cx, &to.path) {
        let is_in_source =
            at_source(&live.path).is_some_and(|source| disk::node(cx, &source).is_some());
        if is_in_source && is_guarded(cx, &live) {
            brought.push(live.path);
        }
    }
    let live = live_settings(cx);
    let mut patterns = live.globs.clone();
    for (folder, files) in live
        .missing
        .iter()
        .filter(|(folder, _)| folder.is_within(&to.path))
    {
        patterns.extend(files.iter().map(|file| {
            (
                folder.join(sym(file).parent()).normalised(),
                sym(file).file_name().as_str(),
            )
        }));
    }
    for (folder, pattern) in patterns {
        let Some(source) = at_source(&folder) else {
            continue;
        };
        if disk::node(cx, &source) == Some(FileNode::Folder) {
            let matching = disk::list(cx, &source)
                .into_iter()
                .filter(|(entry, _)| covers(&[pattern], entry));
            brought.extend(matching.map(|(entry, _)| folder.join(&entry)));
        }
    }
    for path in brought {
        change_settings(cx, &path);
    }
}

fn live_settings_below(cx: &Context, folder: &AbsPath) -> Vec<LivePath> {
    live_settings(cx)
        .paths
        .iter()
        .filter(|live| live.path.is_within(folder))
        .cloned()
        .collect()
}
