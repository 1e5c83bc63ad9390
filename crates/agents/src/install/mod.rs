//! How each runtime registers a hook: which files, and text-to-text edits of them.

mod command;
mod hook_file;
mod json_syntax;
mod json_text;
mod layout;
mod managed;
mod pin;
mod shape;
mod stand_in;
mod toml_text;

use std::path::{Path, PathBuf};

pub use command::{HookCommand, LOCAL_BINARY, Lookup};
pub(crate) use command::{OPTIONS, absolute};
pub use hook_file::{DialogEntry, HookFile};
pub(crate) use hook_file::{Entry, Handler};
use interlock_core::Runtime;
pub(crate) use json_syntax::{Syntax, TrailingCommas, json_tree};
pub(crate) use json_text::JsonText;
pub(crate) use layout::{Layout, Place, Slot, matches_everything};
pub use managed::{ManagedFolder, System, beneath};
pub use pin::Pin;
pub(crate) use pin::Setting;
use serde::{Deserialize, Serialize};
pub(crate) use shape::{JsonType, check_event, check_group, check_handler, check_kinds};
pub use stand_in::Registration;
pub use toml_text::{edit_toml, parse_toml};

use crate::adapter::Adapter;
pub use crate::codex::TrustFile;

/// How long a host waits for the hook. The hook's own deadline is shorter.
pub const TIMEOUT_SECONDS: u32 = 30;

/// Moves the settings of many programs, so it is no sign of any one agent.
pub const XDG_CONFIG_HOME: &str = "XDG_CONFIG_HOME";

/// Why a file is left alone. Any text from the file is escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);

impl Refusal {
    /// UTF-16 that was read as UTF-8 is full of NULs, and a parser's complaint about them names no cause.
    fn unless_narrow(text: &str) -> Result<(), Self> {
        if text.contains('\0') { Err(Self("it looks like UTF-16; save it as UTF-8".to_owned())) } else { Ok(()) }
    }
}

/// The signs that an agent is on a machine.
#[derive(Debug)]
pub struct Footprint {
    pub programs: &'static [&'static str],
    /// Its settings folder, in a home or a project.
    pub folder: &'static str,
    /// The variable that moves the user's folder, and where that folder lies beneath its value.
    pub moved_by: Option<(&'static str, &'static str)>,
    pub managed: ManagedFolder,
}

impl Footprint {
    /// The user's folder beneath the home, where no variable moves it.
    pub fn in_home(&self) -> PathBuf {
        match self.moved_by {
            Some((XDG_CONFIG_HOME, beneath)) => Path::new(".config").join(beneath),
            _ => self.folder.into(),
        }
    }
}

pub fn footprint(runtime: Runtime) -> &'static Footprint {
    &Adapter::of(runtime).footprint
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    User,
    Project(PathBuf),
    /// The administrator's settings beneath this root: `/`, or a folder in which a package is staged.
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
            Scope::Project(project) => project.join(footprint(self.runtime).folder),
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
        Self { hooks, package: None, trust: None, pin: None, switches: None, note: None, note_if_linked: None }
    }

    /// A setting, in the text of one of the runtime's settings files, that turns the hook off.
    pub fn switched_off(&self, file: &Path, text: &str) -> Option<Obstacle> {
        let settings = JsonText::parse(text, Syntax::Lenient).ok()?;
        Some(Obstacle::SwitchedOff { file: file.to_owned(), setting: (self.hooks.switched_off)(settings.value())? })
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
