//! Where interlock keeps its policy and its data.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use interlock_core::text::{escape, shown, slashed};
use interlock_os::account;
use interlock_os::path::{MANAGED_FOLDER, native};

use crate::DataFolder;

const POLICY: &str = "policy.toml";
const USUAL_DATA: &str = ".local/share/interlock";

#[derive(Clone, Debug, PartialEq)]
pub struct Locations {
    pub home: PathBuf,
    pub config: PathBuf,
    pub data: DataFolder,
    /// The administrator's folder. No option or variable moves it.
    pub managed: PathBuf,
}

impl Locations {
    pub fn under(home: PathBuf) -> Self {
        Self {
            config: native(home.join(".config/interlock")),
            data: DataFolder::new(native(home.join(USUAL_DATA))),
            managed: MANAGED_FOLDER.into(),
            home: native(home),
        }
    }

    /// For commands that a person runs, which honour the XDG variables.
    pub fn from_environment() -> Result<Self> {
        let usual = Self::under(home()?);
        let xdg = |name| absolute_variable(name).map(|folder| folder.join("interlock"));
        let moved = Self {
            config: xdg("XDG_CONFIG_HOME").unwrap_or_else(|| usual.config.clone()),
            data: xdg("XDG_DATA_HOME").map_or_else(|| usual.data.clone(), DataFolder::new),
            ..usual.clone()
        };
        // An administrator's hook cannot follow the variables, so they count only if the person's
        // own has pinned them.
        let is_managed_alone = usual.managed.is_dir() && !moved.data.install_record().exists();
        Ok(if is_managed_alone { usual } else { moved })
    }

    /// For the hook, which reads what `install` pinned: a project can set variables, and so could
    /// swap the policy.
    pub fn pinned(
        pinned_home: Option<PathBuf>,
        config: Option<PathBuf>,
        data: Option<PathBuf>,
    ) -> Result<Self> {
        let usual = Self::under(pinned_home.map_or_else(home, Ok)?);
        let pinned = Self {
            config: config.map_or(usual.config, native),
            data: data.map(native).map_or(usual.data, DataFolder::new),
            ..usual
        };
        // A relative folder would lie wherever the agent last went.
        ensure!(
            pinned
                .hook_options()
                .iter()
                .all(|(_, folder)| folder.is_absolute()),
            "the hook's folders must be absolute"
        );
        Ok(pinned)
    }

    /// For an administrator's hook, which can pin no home. It asks the system, since a project can
    /// set `HOME`.
    pub fn of_account() -> Result<Self> {
        // Containers often run under an id that has no home on record.
        Self::pinned(
            account::home().filter(|home| home.is_absolute() && home.is_dir()),
            None,
            None,
        )
    }

    /// The options that make the hook use these same folders.
    pub fn hook_options(&self) -> Vec<(&'static str, &Path)> {
        let usual = Self::under(self.home.clone());
        let mut options = vec![("--home", self.home.as_path())];
        if self.config != usual.config {
            options.push(("--config-dir", &self.config));
        }
        if self.data != usual.data {
            options.push(("--data-dir", self.data.path()));
        }
        options
    }

    /// It holds what a registration must find with no variable's help, even where the data lies
    /// elsewhere.
    pub fn usual_data(&self) -> DataFolder {
        DataFolder::new(self.home.join(USUAL_DATA))
    }

    pub fn user_policy(&self) -> PathBuf {
        self.config.join(POLICY)
    }

    pub fn managed_policy(&self) -> PathBuf {
        self.managed.join(POLICY)
    }

    pub fn managed_policy_folder(&self) -> PathBuf {
        self.managed.join("policy.d")
    }

    /// The administrator's, then the user's. The second is not under `XDG_CONFIG_HOME`, which a
    /// project's tooling can point at the project.
    pub fn export_settings(&self) -> [PathBuf; 2] {
        let usual = Self::under(self.home.clone());
        [&self.managed, &usual.config].map(|folder| folder.join("export.toml"))
    }

    /// A path as a person would write it, and safe to print.
    pub fn short(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) => format!("~/{}", escape(&slashed(rest))),
            Err(_) => shown(path),
        }
    }
}

pub fn project_policy(project: &Path) -> PathBuf {
    project.join(".interlock").join(POLICY)
}

/// A variable that names a folder. Empty and relative values count as unset, as the XDG
/// specification has it.
pub fn absolute_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
}

fn home() -> Result<PathBuf> {
    let named = std::env::var_os(account::HOME_VARIABLE)
        .filter(|home| !home.is_empty())
        .map(PathBuf::from);
    named
        .or_else(account::home)
        .filter(|home| home.is_absolute())
        .with_context(|| format!("there is no home folder; set {}", account::HOME_VARIABLE))
}
