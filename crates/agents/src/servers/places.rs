//! The files in which each client lists its servers.

use std::path::{Path, PathBuf};

use crate::install::{Scope, Site};

/// They need not exist.
pub fn list_files(site: &Site, home: &Path) -> Vec<PathBuf> {
    let within = |folder: &Path, names: &[&str]| {
        names
            .iter()
            .map(|name| folder.join(name))
            .collect::<Vec<_>>()
    };
    let profile = site.runtime.profile();
    let lists = &profile.server_lists;
    match &site.scope {
        Scope::Managed(_) => Vec::new(),
        Scope::Project(project) => within(project, lists.project),
        Scope::User => {
            let is_moved = site.user_folder != home.join(profile.settings.user_folder);
            let mut files = if is_moved {
                Vec::new()
            } else {
                within(home, lists.in_home)
            };
            files.extend(within(&site.user_folder, lists.user));
            files
        }
    }
}
