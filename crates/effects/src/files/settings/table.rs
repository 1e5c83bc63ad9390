//! The files that can register or disable hooks, and the lists of MCP servers, gathered from all
//! agents' profiles.

use interlock_core::profiles::{self, SettingsFiles};

use crate::files::places::covers;
use crate::value::{SymStr, sym};

/// The lists of clients that interlock has no profile of, from a project's root.
const OTHER_PROJECT_SERVER_LISTS: &[&str] = &[".vscode/mcp.json"];
/// What lists of servers are called anywhere, since `interlock mcp wrap --file` takes any client's.
const SERVER_LIST_NAMES: &[&str] = &[
    "*mcp*.json",
    "*mcp*.jsonc",
    "*mcp*.toml",
    "*_config.json",
    "settings.json",
];

fn settings() -> impl Iterator<Item = &'static SettingsFiles> {
    profiles::all().map(|agent| &agent.settings)
}

/// Each folder of settings, with its files that count.
pub fn hook_files() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    settings().flat_map(|files| files.hook_files).copied()
}

pub fn files_in_home() -> impl Iterator<Item = &'static str> {
    settings().flat_map(|files| files.in_home).copied()
}

pub fn files_in_any_folder() -> impl Iterator<Item = &'static str> {
    settings().flat_map(|files| files.in_any_folder).copied()
}

pub fn extension_files() -> impl Iterator<Item = &'static str> {
    settings().flat_map(|files| files.extension_files).copied()
}

pub fn switches_in_env_file() -> impl Iterator<Item = &'static str> {
    settings()
        .flat_map(|files| files.switches_in_env_file)
        .copied()
}

/// On every system.
pub fn managed_folders() -> impl Iterator<Item = &'static str> {
    let others = settings()
        .flat_map(|files| files.other_managed_folders)
        .copied();
    settings()
        .flat_map(SettingsFiles::managed_folders)
        .chain(others)
}

/// The user's lists that are not hook files anyway, each with its folder.
pub fn user_server_lists() -> Vec<(&'static str, &'static str)> {
    let mut lists = Vec::new();
    for agent in profiles::all() {
        for list in agent.server_lists.user {
            if !agent
                .settings
                .hook_files
                .iter()
                .any(|(_, files)| covers(files, sym(list)))
            {
                lists.push((agent.settings.user_folder, *list));
            }
        }
    }
    lists
}

/// The same for a project, from its root.
pub fn project_server_lists() -> Vec<&'static str> {
    let mut lists = OTHER_PROJECT_SERVER_LISTS.to_vec();
    for list in profiles::all().flat_map(|agent| agent.server_lists.project) {
        if !is_hook_file(list) && !lists.contains(list) {
            lists.push(list);
        }
    }
    lists
}

fn is_hook_file(relative: &'static str) -> bool {
    match relative.split_once('/') {
        Some((folder, rest)) => {
            hook_files().any(|(own, files)| own == folder && covers(files, sym(rest)))
        }
        None => files_in_any_folder().any(|file| file == relative),
    }
}

pub fn is_named_as_server_list(name: &SymStr) -> bool {
    covers(SERVER_LIST_NAMES, name)
        || profiles::all().any(|agent| covers(agent.server_lists.in_home, name))
}
