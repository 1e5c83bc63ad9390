//! The folders in which a session works as in its project: those that it was started in, those that
//! the user gave the agent or approved, and those that the policy names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use interlock_agents::folders_in_settings;
use interlock_core::policy::{ELSEWHERE_RULES, Policy, from_home};
use interlock_core::profiles::{FolderSetting, GivenFolders};
use interlock_core::{Decision, Runtime, Target};
use interlock_os::path::Canonical;
use interlock_os::{processes, read};

use crate::{agent_processes, project};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// The roots come first. `added` are the session's own.
pub fn folders(roots: &[PathBuf], added: &[PathBuf], policy: &Policy, home: &Path) -> Vec<PathBuf> {
    let mut more = Vec::new();
    if !added.is_empty() && policy.takes_more_folders() {
        more.extend_from_slice(added);
    }
    for written in policy.workspace_folders() {
        more.extend(usable(Path::new(&written), home, home));
    }
    let mut all = roots.to_vec();
    for folder in more {
        if !all.contains(&folder) {
            all.push(folder);
        }
    }
    all
}

/// With its links resolved, so that nobody can point it elsewhere later. None unless it is a folder
/// that could be a project.
pub fn usable(written: &Path, start: &Path, home: &Path) -> Option<PathBuf> {
    let folder = start.join(from_home(written, home)).canonical().ok()?;
    (folder.is_dir() && project::is_project(&folder, home)).then_some(folder)
}

/// Those on the command line of the agent that this hook runs beneath, and in the user's settings.
pub(crate) fn given_to(runtime: Runtime, start: &Path, home: &Path) -> BTreeSet<PathBuf> {
    let Some(given) = &runtime.profile().given_folders else {
        return BTreeSet::new();
    };
    let mut named = on_command_line(runtime, given);
    if let Some(setting) = &given.setting {
        named.extend(in_user_settings(runtime, setting, home).unwrap_or_default());
    }
    let folders = named
        .iter()
        .map(|name| usable(Path::new(name), start, home));
    folders.flatten().collect()
}

/// Only the outermost agent was started by the user. One beneath it has the options that an agent
/// chose.
fn on_command_line(runtime: Runtime, given: &GivenFolders) -> Vec<String> {
    let ancestors = processes::ancestors().unwrap_or_default();
    let mut agents = ancestors
        .iter()
        .filter_map(|process| Some((agent_processes::run_by(process)?, process)));
    match agents.next_back() {
        Some((outermost, process)) if outermost == runtime => {
            let named = given.named_in(process.arguments.iter().map(String::as_str));
            named.into_iter().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

/// Not a project's settings, which come with its clone, nor any that a variable has moved, since a
/// project can set variables.
fn in_user_settings(runtime: Runtime, setting: &FolderSetting, home: &Path) -> Option<Vec<String>> {
    let file = home
        .join(runtime.profile().settings.user_folder)
        .join(setting.file);
    let bytes = read::read_whole(&file, MAX_SETTINGS_BYTES).ok()??;
    Some(folders_in_settings(setting, str::from_utf8(&bytes).ok()?))
}

/// The repository, or else the folder, that a call was held for changing. None unless there is
/// exactly one, and it could be a project.
pub fn folder_to_approve(decision: &Decision, home: &Path) -> Option<PathBuf> {
    let mut folders = BTreeSet::new();
    for found in decision.objections() {
        let is_about_place = ELSEWHERE_RULES.iter().any(|(rule, _)| *rule == found.rule);
        let (true, Target::Exact(target)) = (is_about_place, &found.target) else {
            return None;
        };
        let nearest = Path::new(target).ancestors().find(|path| path.is_dir())?;
        folders.insert(usable(&project::widen(nearest, home), home, home)?);
    }
    let only = folders.pop_first()?;
    // Programs keep their settings in the home's hidden folders, and the system's lie outside it.
    let in_home = only.strip_prefix(home.canonical().ok()?).ok();
    let is_ordinary = in_home.is_some_and(|rest| !rest.to_string_lossy().starts_with('.'));
    (folders.is_empty() && (is_ordinary || only.join(".git").exists())).then_some(only)
}
