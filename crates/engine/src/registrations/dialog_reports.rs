//! Whether the registrations that apply to a session have its client report dialogs.

use std::path::Path;
use std::time::SystemTime;

use interlock_agents::install::{DialogEntry, Scope};
use interlock_core::Event;
use interlock_store::Locations;

use super::{project_scopes, sites, text_of};

pub enum DialogReports {
    /// One does, and its file was last written at this time.
    Since(SystemTime),
    /// There are registrations, and none does.
    NotRegistered,
    /// None was found.
    Unknown,
}

pub fn find(locations: &Locations, event: &Event) -> DialogReports {
    let scopes = [Scope::User, Scope::Managed("/".into())]
        .into_iter()
        .chain(project_scopes(locations, event));
    let mut found = DialogReports::Unknown;
    for site in scopes.filter_map(|scope| sites::site(event.runtime, &scope, &locations.home).ok())
    {
        let hooks = site.plan().hooks;
        match text_of(&hooks.path).and_then(|text| hooks.dialog_entry(&text)) {
            Some(DialogEntry::Present) => return DialogReports::Since(written_at(&hooks.path)),
            Some(DialogEntry::Absent) => found = DialogReports::NotRegistered,
            None => {}
        }
    }
    found
}

fn written_at(file: &Path) -> SystemTime {
    file.metadata()
        .and_then(|metadata| metadata.modified())
        .unwrap_or(SystemTime::UNIX_EPOCH)
}
