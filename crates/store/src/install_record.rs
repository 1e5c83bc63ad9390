//! What `install` did, kept in the data folder so that `uninstall` can undo exactly that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use interlock_agents::install::{Scope, Site, beneath};
use interlock_core::text::shown;
use interlock_os::edits::{Edit, Readers};
use serde::{Deserialize, Serialize};

use crate::{Locations, document};

pub(crate) const INSTALL_RECORD: &str = "install.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstallRecord {
    version: u32,
    registrations: Vec<Registration>,
    /// The files and folders that did not exist before, with links resolved. Registrations share
    /// some.
    pub created: BTreeSet<PathBuf>,
    /// Set for an administrator's record, which is stored as if this were `/`, so that a package
    /// can carry it.
    #[serde(skip)]
    root: Option<PathBuf>,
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

impl InstallRecord {
    pub fn load(locations: &Locations) -> Result<Self> {
        Self::of(locations, &Scope::User)
    }

    /// The record that covers this scope.
    pub fn of(locations: &Locations, scope: &Scope) -> Result<Self> {
        let root = if let Scope::Managed(root) = scope {
            Some(root.as_path())
        } else {
            None
        };
        let stored = Self::read(&file(locations, root)?)?;
        Ok(match root {
            Some(root) => stored.moved(Path::new("/"), root),
            None => stored,
        })
    }

    fn read(file: &Edit) -> Result<Self> {
        let Some(text) = &file.before else {
            return Ok(Self {
                version: VERSION,
                registrations: Vec::new(),
                created: BTreeSet::new(),
                root: None,
            });
        };
        let name = format!("the install record {}", shown(&file.path));
        document::parse(text.as_bytes(), VERSION)
            .map_err(|error| error.explain(&name, "delete it and try again"))
    }

    /// The edit that stores this record, which also notes the folders that it needs for itself.
    pub fn saving(&mut self, locations: &Locations) -> Result<Edit> {
        let file = file(locations, self.root.as_deref())?;
        self.created.extend(file.to(Some(String::new())).creates());
        let stored = self
            .root
            .as_ref()
            .map(|root| self.clone().moved(root, Path::new("/")));
        file.to_text(
            serde_json::to_string_pretty(stored.as_ref().unwrap_or(self)).map(|text| text + "\n"),
        )
    }

    pub fn deleting(&self, locations: &Locations) -> Result<Edit> {
        Ok(file(locations, self.root.as_deref())?.to(None))
    }

    /// An administrator's record, for the same tree at another root.
    fn moved(mut self, from: &Path, to: &Path) -> Self {
        let moved = |path: &PathBuf| {
            Some(to.join(path.strip_prefix(from).ok()?)).filter(|moved| moved != to)
        };
        self.created = self.created.iter().filter_map(moved).collect();
        for registration in &mut self.registrations {
            registration.site.scope = Scope::Managed(to.to_owned());
            for file in &mut registration.files {
                file.path = moved(&file.path).unwrap_or_default();
            }
        }
        Self {
            root: Some(to.to_owned()),
            ..self
        }
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.registrations
            .iter()
            .map(|registration| &registration.site)
    }

    pub fn touched(&self, site: &Site, path: &Path) -> Option<&Touched> {
        let registration = self
            .registrations
            .iter()
            .find(|registration| registration.site == *site)?;
        registration.files.iter().find(|file| file.path == path)
    }

    pub fn add(&mut self, site: &Site, files: Vec<Touched>) {
        match self
            .registrations
            .iter_mut()
            .find(|registration| registration.site == *site)
        {
            Some(registration) => registration.files = files,
            None => self.registrations.push(Registration {
                site: site.clone(),
                files,
            }),
        }
    }

    pub fn remove(&mut self, site: &Site) {
        self.registrations
            .retain(|registration| registration.site != *site);
    }
}

/// Private, since the settings that it keeps may hold credentials.
fn file(locations: &Locations, root: Option<&Path>) -> Result<Edit> {
    match root {
        Some(root) => Edit::open(
            &beneath(root, &locations.managed).join(INSTALL_RECORD),
            Readers::OwnerAmongOthers,
        ),
        None => Edit::open(&locations.data.install_record(), Readers::Owner),
    }
}
