//! The folders that the user gave the agent, as far as an agent cannot have added them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use interlock_agents::folders_in_settings;
use interlock_core::Runtime;
use interlock_core::profiles::FolderSetting;
use interlock_os::processes::{self, Process};
use interlock_os::read;
use interlock_store::{Locations, Marker};

use crate::{agent_processes, project, workspace};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// For a session that starts, or is resumed.
pub fn at_start(locations: &Locations, runtime: Runtime, start: &Path) -> BTreeSet<PathBuf> {
    let Some(given) = &runtime.profile().given_folders else {
        return BTreeSet::new();
    };
    let home = &locations.home;
    let usable = |name: &str| workspace::usable(Path::new(name), start, home).ok();
    let mut folders = BTreeSet::new();
    if let Some(process) = outermost(runtime) {
        let named = given.named_in(process.arguments.iter().map(String::as_str));
        folders.extend(named.into_iter().filter_map(usable));
        let added = locations.data.sessions().load(runtime, &key_of(&process));
        folders.extend(added.unwrap_or_default().folders);
    }
    let Some(setting) = &given.setting else {
        return folders;
    };
    let listed_in = |file: &Path| {
        let names = in_settings(setting, file).unwrap_or_default();
        Vec::from_iter(names.iter().filter_map(|name| usable(name)))
    };
    // Not in a folder that a variable has moved, since a project can set variables.
    let user_folder = home.join(runtime.profile().settings.user_folder);
    folders.extend(listed_in(&user_folder.join(setting.file)));
    // A project's file can come with its clone, so a person must have added the folder there.
    let root = project::widen(start, home);
    let markers = locations.data.markers();
    for folder in setting
        .remembered_in
        .iter()
        .flat_map(|file| listed_in(&start.join(file)))
    {
        let marker = Marker::FolderAdded {
            root: &root,
            folder: &folder,
        };
        if markers.remove(marker) {
            // Made anew, so that it does not expire while it is in use.
            markers.insert(marker);
            folders.insert(folder);
        }
    }
    folders
}

/// Keeps a folder that a person has added in a session for the sessions that follow it. False if an
/// agent may have played the person.
pub fn add(locations: &Locations, runtime: Runtime, root: &Path, folder: &Path) -> bool {
    if is_beneath_another_agent() {
        return false;
    }
    let data = &locations.data;
    data.markers().insert(Marker::FolderAdded { root, folder });
    if let Some(process) = outermost(runtime) {
        // If this is lost, the folder asks again once the session has been cleared.
        drop(data.sessions().update(runtime, &key_of(&process), |state| {
            state.folders.insert(folder.to_owned());
        }));
    }
    true
}

/// The agent keeps its folders when it clears a session and starts another.
fn key_of(process: &Process) -> String {
    format!("process {} from {}", process.id, process.started)
}

/// Only the outermost agent was started by the user. One beneath it has the options that an agent
/// chose.
fn outermost(runtime: Runtime) -> Option<Process> {
    let mut above = processes::ancestors().ok()?.into_iter();
    let process = above.rfind(|process| agent_processes::run_by(process).is_some())?;
    (agent_processes::run_by(&process) == Some(runtime)).then_some(process)
}

/// An agent and its launcher are one, since no other program stands between them.
fn is_beneath_another_agent() -> bool {
    let mut agents = processes::ancestors().unwrap_or_default();
    agents.retain(|process| agent_processes::run_by(process).is_some());
    let is_first = |process: &&Process| !agents.iter().any(|it| it.id == process.parent);
    // A process can be listed twice.
    let started: BTreeSet<u32> = agents.iter().filter(is_first).map(|it| it.id).collect();
    started.len() > 1
}

fn in_settings(setting: &FolderSetting, file: &Path) -> Option<Vec<String>> {
    let bytes = read::read_whole(file, MAX_SETTINGS_BYTES).ok()??;
    Some(folders_in_settings(setting, str::from_utf8(&bytes).ok()?))
}
