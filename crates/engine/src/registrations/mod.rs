//! Where the hook can be registered, and where `install` has done so. The hook and the commands
//! both ask.

pub mod dialog_reports;
pub mod sites;

use std::path::{Path, PathBuf};

use interlock_agents::install::{Lookup, Scope};
use interlock_core::{Event, Runtime};
use interlock_os::read::{read_whole, resolve};
use interlock_store::{InstallRecord, Locations};

const MAX_SETTINGS_BYTES: u64 = 16 << 20;

/// An agent's settings file. None if it is missing or cannot be read.
fn text_of(file: &Path) -> Option<String> {
    String::from_utf8(read_whole(file, MAX_SETTINGS_BYTES).ok()??).ok()
}

/// Whether `install` registered the hook in this very file, by whatever path it is reached.
pub fn registered_in(locations: &Locations, file: &Path) -> bool {
    let (Ok(record), Ok(file)) = (InstallRecord::load(locations), resolve(file)) else {
        return false;
    };
    record
        .sites()
        .any(|site| resolve(&site.plan().hooks.path).is_ok_and(|ours| ours == file))
}

/// Whether the event's project has a registration that can be told from the user's, whoever put it
/// there.
pub fn is_in_project(locations: &Locations, event: &Event) -> bool {
    project_scopes(locations, event)
        .any(|scope| lookup(locations, event.runtime, &scope) == Some(Lookup::Local))
}

pub fn is_in_user_settings(locations: &Locations, runtime: Runtime) -> bool {
    lookup(locations, runtime, &Scope::User).is_some()
}

/// Some agents also read the settings of the folders above the one that they start in.
fn project_scopes(locations: &Locations, event: &Event) -> impl Iterator<Item = Scope> {
    let folders = event.roots.iter().flat_map(|root| root.ancestors());
    folders
        .filter(|folder| !locations.home.starts_with(folder))
        .map(|folder| Scope::Project(folder.to_owned()))
}

fn lookup(locations: &Locations, runtime: Runtime, scope: &Scope) -> Option<Lookup> {
    let hooks = sites::site(runtime, scope, &locations.home)
        .ok()?
        .plan()
        .hooks;
    let text = text_of(&hooks.path).filter(|text| hooks.may_hold_ours(text))?;
    Some(hooks.command(&text)?.lookup())
}

/// Whether `install` registered the hook with this runtime.
pub fn registered_with(locations: &Locations, runtime: Runtime) -> bool {
    InstallRecord::load(locations)
        .is_ok_and(|record| record.sites().any(|site| site.runtime == runtime))
}

/// The user's settings folders in which `install` registered the hook with this runtime.
pub fn recorded_user_folders(locations: &Locations, runtime: Runtime) -> Vec<PathBuf> {
    let Ok(record) = InstallRecord::load(locations) else {
        return Vec::new();
    };
    record
        .sites()
        .filter(|site| site.runtime == runtime)
        .map(|site| site.user_folder.clone())
        .collect()
}

/// When a person or an administrator last installed anything.
pub fn installed_at(locations: &Locations) -> Option<std::time::SystemTime> {
    let changed = |path: &Path| {
        path.metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
    };
    changed(&locations.data.install_record()).max(changed(&locations.managed))
}
