//! Finds the files that list servers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use interlock_agents::capabilities;
use interlock_agents::install::{Scope, Site};
use interlock_agents::servers::{Format, ServerList, list_files};
use interlock_core::Runtime;
use interlock_core::text::shown;
use interlock_engine::registrations::sites;
use interlock_os::edits::{Edit, Readers, left_alone};
use interlock_os::read::resolve;
use interlock_store::Locations;

#[derive(Clone, Debug)]
pub enum Source {
    Agent(Runtime),
    File(PathBuf),
}

impl Source {
    pub fn parse(word: &str) -> Result<Self, String> {
        match Runtime::named(word) {
            Ok(runtime) if runtime.is_hooked() => Ok(Self::Agent(runtime)),
            _ if word.contains(['/', '.']) || Path::new(word).exists() => {
                Ok(Self::File(word.into()))
            }
            _ => {
                let names: Vec<&str> = Runtime::hooked().map(<&str>::from).collect();
                Err(format!(
                    "give the path of a list of servers, or one of: {}",
                    names.join(", ")
                ))
            }
        }
    }

    fn files(&self, scope: &Scope, home: &Path) -> Result<Vec<ListFile>> {
        let runtime = match self {
            Self::File(path) => {
                return Ok(vec![ListFile {
                    path: std::path::absolute(path)?,
                    runtime: None,
                }]);
            }
            Self::Agent(runtime) => *runtime,
        };
        let site = sites::site(runtime, scope, home)?;
        let mut paths = list_files(&site, home);
        if let Scope::Project(root) = scope {
            // Clients also read, and add to, lists in the folder that they start in.
            let here = std::env::current_dir()?;
            for folder in here
                .ancestors()
                .take_while(|folder| folder.starts_with(root) && folder != root)
            {
                paths.extend(list_files(
                    &Site {
                        scope: Scope::Project(folder.to_owned()),
                        ..site.clone()
                    },
                    home,
                ));
            }
        }
        let present = paths
            .into_iter()
            .filter(|path| path.try_exists().unwrap_or(true));
        Ok(present
            .map(|path| ListFile {
                path,
                runtime: Some(runtime),
            })
            .collect())
    }
}

pub struct ListFile {
    path: PathBuf,
    runtime: Option<Runtime>,
}

impl ListFile {
    pub fn open(&self) -> Result<(Edit, ServerList)> {
        let file = Edit::open(&self.path, Readers::Owner)?;
        ensure!(
            file.before.is_some(),
            "{} does not exist",
            shown(&self.path)
        );
        let list = ServerList::parse(file.old_text(), Format::of(&self.path))
            .with_context(|| left_alone(&self.path))?;
        Ok((file, list))
    }

    pub fn heading(&self, locations: &Locations) -> String {
        let path = locations.short(&self.path);
        self.runtime
            .map(|runtime| format!("{} ({path})", capabilities(runtime).title))
            .unwrap_or(path)
    }
}

/// Each file once, though clients share some. With no source, those of every agent.
pub fn find(sources: &[Source], scope: &Scope, home: &Path) -> Vec<Result<ListFile>> {
    let agents: Vec<Source> = Runtime::hooked().map(Source::Agent).collect();
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for source in if sources.is_empty() { &agents } else { sources } {
        let is_new = |file: &ListFile| {
            seen.insert(resolve(&file.path).unwrap_or_else(|_| file.path.clone()))
        };
        match source.files(scope, home) {
            Ok(files) => found.extend(files.into_iter().filter(is_new).map(Ok)),
            Err(error) => found.push(Err(error)),
        }
    }
    found
}
