//! How each agent's shell commands come to interlock's wrapper, which confines them, and how the
//! wrapper finds the call that a command belongs to.
//!
//! No command is rewritten in the hook, since the agent's own permission rules would then match the
//! new text.

mod scripts;

use std::path::PathBuf;

use interlock_core::Runtime;

pub use self::scripts::Scripts;
use crate::adapter::Adapter;
use crate::install::{Refusal, Site};

/// The subcommand that is the wrapper.
pub const COMMAND: &str = "confine";
/// Set by `interlock run`, which confines whatever the policy's mode is.
pub const LAUNCHED_VARIABLE: &str = "INTERLOCK_CONFINE";
/// The folder that the agent was started in. A command's own is the model's choice.
pub const START_VARIABLE: &str = "INTERLOCK_START";

const PLUGIN_SIGNATURE: &str = "// Added by `interlock install --confine`";

pub struct ShellContract {
    pub way: Way,
    pub known_by: KnownBy,
    /// A variable that the agent gives its tools' shells, and not its hooks or servers.
    pub marker: &'static str,
    /// For an agent that tells a command its session, and not its start folder.
    pub session_variable: Option<&'static str>,
    /// A file that the agent's script makes after the command, in a temp folder.
    pub own_file: fn(script: &str) -> Option<String>,
    /// Whether a call that has run in this permission mode must have taken its grant. In an agent's
    /// own sandbox it cannot.
    pub takes_grant: fn(permission_mode: Option<&str>) -> bool,
    /// The text of a plugin, which is kept beside the scripts.
    pub plugin: Option<fn(&Scripts) -> String>,
    pub launch: fn(&Scripts, Inherited<'_>) -> Result<Launch, Refusal>,
}

/// The launcher's own variables.
pub type Inherited<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Copy)]
pub enum Way {
    /// The [relay](crate::relay) confines what it starts.
    Relay,
    /// A setting has each shell read the [`Scripts`].
    Setting(fn(&Site, &Scripts) -> ShellSetting),
    /// Only the agent's environment can do that, so it must be started by `interlock run`.
    Launcher,
}

#[derive(Clone, Copy)]
pub enum KnownBy {
    /// The id in this variable.
    CallId(&'static str),
    /// The text of the command, which the agent may have split up or added to.
    Command {
        /// One for each shell that the call starts.
        in_call: fn(command: &str) -> Vec<String>,
        /// What it may be in the script that a shell is given, the likeliest first.
        in_script: fn(script: &str) -> Vec<String>,
    },
}

pub(crate) fn whole(text: &str) -> Vec<String> {
    vec![text.to_owned()]
}

type EditText = Box<dyn Fn(&str) -> Result<String, Refusal>>;

/// Text-to-text edits of one file of an agent's. Empty text stands for no file.
pub struct ShellSetting {
    pub path: PathBuf,
    pub add: EditText,
    pub remove: EditText,
}

/// What `interlock run` adds to an agent's command.
#[derive(Debug, Default)]
pub struct Launch {
    /// They come before the user's.
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl Launch {
    /// For an agent that always runs bash, and hands on its own environment.
    pub(crate) fn by_variables(
        scripts: &Scripts,
        inherited: Inherited<'_>,
    ) -> Result<Self, Refusal> {
        Ok(Self {
            arguments: Vec::new(),
            variables: scripts.bash_variables(inherited),
        })
    }
}

/// None for an agent whose commands cannot be confined.
pub fn contract(runtime: Runtime) -> Option<&'static ShellContract> {
    Adapter::of(runtime).shell
}

impl ShellSetting {
    /// A file that is all ours, and is known by its first line.
    pub(crate) fn of_plugin(path: PathBuf, plugin: String) -> Self {
        let is_ours = |text: &str| text.is_empty() || text.starts_with(PLUGIN_SIGNATURE);
        Self {
            path,
            add: Box::new(move |text| {
                if is_ours(text) {
                    Ok(plugin.clone())
                } else {
                    Err(Refusal::of_foreign_file())
                }
            }),
            remove: Box::new(move |text| Ok(if is_ours(text) { "" } else { text }.to_owned())),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        (self.add)(text).is_ok_and(|added| added == text)
    }
}
