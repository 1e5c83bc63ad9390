//! The folders that give paths their meaning.

use std::path::{Path, PathBuf};

use interlock_effects::Layout;

use crate::commands::install::moved_folders;
use crate::locations::Locations;
use crate::{disk, project};

pub fn of(locations: &Locations, roots: &[PathBuf]) -> Layout {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let resolved = |path: &Path| text(disk::resolve(path).as_deref().unwrap_or(path));
    let (projects, others): (Vec<&PathBuf>, _) =
        roots.iter().partition(|root| project::is_project(root, &locations.home));
    let binary = std::env::current_exe().ok();
    Layout {
        home: resolved(&locations.home),
        projects: projects.into_iter().map(|root| text(root)).collect(),
        start_folder: others.first().map(|root| text(root)),
        guard_data: resolved(&locations.data),
        guard_config: [&locations.config, &locations.managed]
            .into_iter()
            .chain(&binary)
            .map(|own| resolved(own))
            .collect(),
        agent_folders: moved_folders().map(|folder| resolved(&folder)).collect(),
    }
}
