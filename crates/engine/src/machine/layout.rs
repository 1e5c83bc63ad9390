//! The folders that give paths their meaning.

use std::path::{Path, PathBuf};

use interlock_effects::Layout;
use interlock_os::{own_path, read};
use interlock_store::Locations;

use crate::project;
use crate::registrations::sites::moved_folders;

pub fn of(locations: &Locations, roots: &[PathBuf]) -> Layout {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let resolved = |path: &Path| text(read::resolve(path).as_deref().unwrap_or(path));
    let (projects, others): (Vec<&PathBuf>, _) =
        roots.iter().partition(|root| project::is_project(root, &locations.home));
    let binary = std::env::current_exe().ok();
    let link = binary.as_deref().and_then(own_path::leading_to);
    // Whoever can point the link elsewhere replaces the guard. Its folder can be a link too.
    let placed = link.as_ref().and_then(|link| Some(Path::new(&resolved(link.parent()?)).join(link.file_name()?)));
    Layout {
        home: resolved(&locations.home),
        projects: projects.into_iter().map(|root| text(root)).collect(),
        start_folder: others.first().map(|root| text(root)),
        guard_data: resolved(locations.data.path()),
        guard_config: [locations.config.as_path(), &locations.managed, locations.usual_data().path()]
            .into_iter()
            .chain(binary.as_deref())
            .map(resolved)
            .chain(link.iter().chain(&placed).map(|link| text(link)))
            .collect(),
        agent_folders: moved_folders().map(|folder| resolved(&folder)).collect(),
    }
}
