//! How each runtime registers a hook: which files, and text-to-text edits of them.

mod command;
pub(crate) mod fallback;
mod hook_file;
mod layout;
mod pin;
mod plugin;
pub(crate) mod powershell;
mod shape;
mod stand_in;

use std::path::{Component, Path, PathBuf};

use interlock_core::Runtime;
use serde::{Deserialize, Serialize};

use crate::adapter::Adapter;
use crate::edit::{JsonText, Syntax};

pub use crate::edit::{edit_toml, parse_toml};
pub use command::{HookCommand, LOCAL_BINARY, Lookup};
pub(crate) use command::{OPTIONS, WindowsLaunch, absolute};
pub use hook_file::{DialogEntry, HookFile};
pub(crate) use hook_file::{Entry, Handler};
pub(crate) use layout::{Layout, Place, Slot, matches_everything};
pub use pin::Pin;
pub(crate) use pin::Setting;
pub(crate) use plugin::PluginSource;
pub(crate) use shape::{JsonType, check_event, check_group, check_handler, check_kinds};
pub use stand_in::Registration;

pub use crate::codex::TrustFile;

/// How long an agent waits for the hook. The hook's own deadline is shorter.
pub const TIMEOUT_SECONDS: u32 = 30;

/// Why a file is left alone. Any text from the file is escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);

impl Refusal {
    pub(crate) fn of_foreign_file() -> Self {
        Self("interlock did not write it; move it away and try again".to_owned())
    }

    /// UTF-16 that was read as UTF-8 is full of NULs, and a parser's complaint about them names no
    /// cause.
    pub(crate) fn unless_narrow(text: &str) -> Result<(), Self> {
        if text.contains('\0') {
            Err(Self("it looks like UTF-16; save it as UTF-8".to_owned()))
        } else {
            Ok(())
        }
    }
}

/// Where a machine's absolute path lies in a tree that stands for that machine.
pub fn beneath(root: &Path, path: &Path) -> PathBuf {
    if root == Path::new("/") {
        return root.join(path);
    }
    let is_name = |part: &Component| !matches!(part, Component::Prefix(_) | Component::RootDir);
    root.join(path.components().filter(is_name).collect::<PathBuf>())
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    User,
    Project(PathBuf),
    /// The administrator's settings beneath this root: `/`, or a folder in which a package is
    /// staged.
    Managed(PathBuf),
}

/// One place where the hook is, or could be, registered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub runtime: Runtime,
    pub scope: Scope,
    /// The user's settings folder for this runtime, spelt as the runtime spells it.
    /// In the managed scope it is the administrator's, without the root.
    pub user_folder: PathBuf,
}

impl Site {
    /// The runtime's settings folder in this scope.
    pub fn folder(&self) -> PathBuf {
        match &self.scope {
            Scope::User => self.user_folder.clone(),
            Scope::Project(project) => project.join(self.runtime.profile().settings.folder),
            Scope::Managed(root) => beneath(root, &self.user_folder),
        }
    }

    pub fn plan(&self) -> Plan {
        (Adapter::of(self.runtime).plan)(self)
    }
}

/// The files that make up one registration.
#[derive(Clone, Debug)]
pub struct Plan {
    pub hooks: HookFile,
    /// Present where the hook file lies in a package that is all ours.
    pub package: Option<Package>,
    /// Present where the runtime skips a hook until a person trusts it.
    pub trust: Option<TrustFile>,
    /// Present where the registration needs a setting besides its handlers.
    pub pin: Option<Pin>,
    /// Another settings file that can switch the hook off.
    pub switches: Option<PathBuf>,
    pub note: Option<&'static str>,
    /// What to say if the hook file or its folder is a symbolic link.
    pub note_if_linked: Option<&'static str>,
}

impl Plan {
    pub(crate) fn of(hooks: HookFile) -> Self {
        Self {
            hooks,
            package: None,
            trust: None,
            pin: None,
            switches: None,
            note: None,
            note_if_linked: None,
        }
    }

    /// A setting, in the text of one of the runtime's settings files, that turns the hook off.
    pub fn switched_off(&self, file: &Path, text: &str) -> Option<Obstacle> {
        let settings = JsonText::parse(text, Syntax::Lenient).ok()?;
        Some(Obstacle::SwitchedOff {
            file: file.to_owned(),
            setting: (self.hooks.switched_off)(settings.value())?,
        })
    }
}

/// A folder of our own among a runtime's extensions.
#[derive(Clone, Debug)]
pub struct Package {
    pub folder: PathBuf,
    pub manifest: PathBuf,
    pub manifest_text: &'static str,
}

/// Why a hook that is installed is not enforcing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    UntrustedHook,
    UntrustedProject,
    SwitchedOff { file: PathBuf, setting: String },
}
