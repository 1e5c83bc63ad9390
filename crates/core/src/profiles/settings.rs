//! Where an agent keeps the files that can register or disable its hooks, and its lists of MCP
//! servers.

use crate::os::System;

/// Moves the settings of many programs, so it is no sign of any one agent.
pub const XDG_CONFIG_HOME: &str = "XDG_CONFIG_HOME";

#[derive(Debug)]
pub struct SettingsFiles {
    /// Its settings folder, in a project.
    pub folder: &'static str,
    /// The user's folder beneath the home, where no variable moves it.
    pub user_folder: &'static str,
    /// The variable that moves the user's folder, and where that folder lies beneath its value.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// Where an administrator registers hooks. None if it reads no settings for all accounts.
    pub managed: Option<ManagedFolder>,
    /// Where else it reads an administrator's settings.
    pub other_managed_folders: &'static [&'static str],
    /// Folders of a home or a project, each with globs for its files that can register or disable
    /// hooks. Code that an agent loads into its own process counts, since it can do both.
    pub hook_files: &'static [(&'static str, &'static [&'static str])],
    /// More such files and folders, from the home.
    pub in_home: &'static [&'static str],
    /// More such files, which it reads in any folder.
    pub in_any_folder: &'static [&'static str],
    /// What it starts from in one extension's folder.
    pub extension_files: &'static [&'static str],
    /// Variables that switch its hooks off, and that it takes from any `.env` file.
    pub switches_in_env_file: &'static [&'static str],
}

impl SettingsFiles {
    /// For constants, where an agent that has none fails the build.
    #[expect(clippy::expect_used, reason = "it is evaluated at build time")]
    pub const fn managed_here(&self) -> &'static str {
        self.managed.expect("the agent has a managed folder").here()
    }

    /// The administrator's folder on every system.
    pub fn managed_folders(&self) -> impl Iterator<Item = &'static str> {
        let folder = self.managed.iter();
        folder.flat_map(|folder| [folder.linux, folder.macos, folder.windows])
    }
}

#[derive(Debug)]
pub struct ServerLists {
    /// In the user's settings folder.
    pub user: &'static [&'static str],
    /// Directly in the home, unless a variable has moved the settings folder.
    pub in_home: &'static [&'static str],
    /// From a project's root.
    pub project: &'static [&'static str],
}

#[derive(Clone, Copy, Debug)]
pub struct ManagedFolder {
    pub linux: &'static str,
    pub macos: &'static str,
    pub windows: &'static str,
    /// Whether the agent skips a file there that does not belong to root.
    pub needs_root: bool,
}

impl ManagedFolder {
    pub const fn on(&self, system: System) -> &'static str {
        match system {
            System::Linux => self.linux,
            System::MacOs => self.macos,
            System::Windows => self.windows,
        }
    }

    pub const fn here(&self) -> &'static str {
        self.on(System::THIS)
    }
}
