//! What an agent's folder needs in order to tell whether the client would show an ask, or drop it
//! and run the call.

use std::path::{Path, PathBuf};

use interlock_core::{Action, Dialect, Runtime, ShellOutline};

use crate::adapter::Adapter;

/// A call that the policy holds for a person.
#[derive(Clone, Copy)]
pub struct HeldCall<'a> {
    pub action: &'a Action,
    pub session: &'a str,
    /// The client's own word for its mode, where the event has one.
    pub permission_mode: Option<&'a str>,
    pub cwd: Option<&'a Path>,
    pub home: &'a Path,
    /// The user's settings folder, if a variable has moved it.
    pub moved_settings: Option<&'a Path>,
    pub inspector: &'a dyn Inspector,
}

/// What this crate cannot find out by itself.
pub trait Inspector {
    fn is_link(&self, path: &Path) -> bool;
    /// With its links followed. None if nothing is there.
    fn resolved(&self, path: &Path) -> Option<PathBuf>;
    /// None if the command cannot be parsed.
    fn outline(&self, command: &str, dialect: Dialect) -> Option<ShellOutline>;
    /// Empty if they cannot be read.
    fn client_arguments(&self) -> Vec<String>;
    /// Whether this file descriptor of the client's is a terminal.
    fn is_client_terminal(&self, descriptor: u8) -> bool;
    /// None if it is empty, too.
    fn variable(&self, name: &str) -> Option<String>;
    /// Gives a client that has made the log's folder a moment to write a line that holds `text`.
    fn wait_for_line(&self, log: &Path, text: &str);
    /// The lines of a log that hold `text`. None if the log cannot be read to its end.
    fn lines_with(&self, log: &Path, text: &str) -> Option<Vec<String>>;
}

impl HeldCall<'_> {
    /// False wherever that is in doubt.
    pub fn is_ask_kept_by(&self, runtime: Runtime) -> bool {
        (Adapter::of(runtime).keeps_ask)(self)
    }
}

/// Whether the client tells its hooks when it shows a dialog.
pub fn reports_dialogs(runtime: Runtime) -> bool {
    Adapter::of(runtime).dialog_event.is_some()
}

/// For a client that can ask only when it is interactive.
pub fn is_interactive(runtime: Runtime, inspector: &dyn Inspector) -> bool {
    (Adapter::of(runtime).is_interactive)(inspector)
}
