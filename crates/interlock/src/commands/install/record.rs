//! What `install` did, kept in the data folder so that `uninstall` can undo exactly that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use interlock_runtimes::install::Site;
use serde::{Deserialize, Serialize};

use super::files::{Edit, Readers};
use crate::locations::Locations;
use crate::output::shown;

const VERSION: u32 = 1;
const FILE: &str = "install.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    registrations: Vec<Registration>,
    /// The files and folders that did not exist before, with links resolved. Registrations share some.
    pub created: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Registration {
    site: Site,
    files: Vec<Touched>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Touched {
    pub path: PathBuf,
    /// What to give back while the file still reads as `written`. None: there was no file.
    pub original: Option<String>,
    pub written: String,
}

impl Record {
    pub fn load(locations: &Locations) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let file = file(locations)?;
        let Some(text) = &file.before else {
            return Ok(Self { version: VERSION, registrations: Vec::new(), created: BTreeSet::new() });
        };
        let damaged = || format!("the install record {} is damaged; delete it and try again", shown(&file.path));
        let Versioned { version } = serde_json::from_str(text).with_context(damaged)?;
        ensure!(
            version <= VERSION,
            "the install record {} has version {version}, and this interlock reads up to {VERSION}; upgrade interlock",
            shown(&file.path),
        );
        serde_json::from_str(text).with_context(damaged)
    }

    /// The edit that stores this record, which also notes the folders that it needs for itself.
    pub fn saving(&mut self, locations: &Locations) -> Result<Edit> {
        let file = file(locations)?;
        self.created.extend(file.to(Some(String::new())).creates());
        file.to_text(serde_json::to_string_pretty(self).map(|text| text + "\n"))
    }

    pub fn deleting(locations: &Locations) -> Result<Edit> {
        Ok(file(locations)?.to(None))
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.registrations.iter().map(|registration| &registration.site)
    }

    pub fn touched(&self, site: &Site, path: &Path) -> Option<&Touched> {
        let registration = self.registrations.iter().find(|registration| registration.site == *site)?;
        registration.files.iter().find(|file| file.path == path)
    }

    pub fn add(&mut self, site: &Site, files: Vec<Touched>) {
        match self.registrations.iter_mut().find(|registration| registration.site == *site) {
            Some(registration) => registration.files = files,
            None => self.registrations.push(Registration { site: site.clone(), files }),
        }
    }

    pub fn remove(&mut self, site: &Site) {
        self.registrations.retain(|registration| registration.site != *site);
    }
}

/// When a person or an administrator last installed anything.
pub fn installed_at(locations: &Locations) -> Option<std::time::SystemTime> {
    let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    changed(&locations.data.join(FILE)).max(changed(&locations.managed))
}

/// Private, since the settings that it keeps may hold credentials.
fn file(locations: &Locations) -> Result<Edit> {
    Edit::open(&locations.data.join(FILE), Readers::Owner)
}
