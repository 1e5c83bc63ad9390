//! What an agent tells a hook, in terms that are the same for every agent.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::{Action, Runtime};

/// One hook call, freed of its runtime's spelling.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The agent that made the call, which need not be the one whose settings started the hook.
    pub runtime: Runtime,
    /// A subagent's event carries its parent's session wherever the runtime tells it.
    pub session: String,
    pub call_id: Option<String>,
    /// The agent's own clock, where that is all that tells a second showing of one call from a
    /// second call.
    pub fired_at: Option<Timestamp>,
    /// The runtime's own name for the tool.
    pub tool: Option<String>,
    /// Resolves relative paths and nothing else: on some runtimes the model chooses it.
    pub cwd: Option<PathBuf>,
    /// The folders that the agent says it was started in.
    pub roots: Vec<PathBuf>,
    pub phase: Phase,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Before(Action),
    After(Action, Outcome),
    Lifecycle(Lifecycle),
}

words! {
    /// What the runtime said became of a call.
    Outcome {
        Ran,
        /// The tool ran, and failed.
        Failed,
        Refused,
        /// Cursor reports a command that the person skipped in the same way as one that ran.
        ReportedComplete,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lifecycle {
    SessionStart,
    SessionEnd,
    /// A settings file changed during the run, and the agent will load it unless the hook refuses.
    ConfigChange {
        file: PathBuf,
    },
    /// The user has given the agent another folder.
    FolderAdded(PathBuf),
    /// The agent is showing a person a dialog about a call.
    Dialog(Dialog),
    /// An event that needs no judgement.
    Other,
}

/// As much as an agent says of the call that its dialog is about. None gives the call's id.
#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Call(Action),
    /// The text that it shows, which for a hook's ask is that hook's reason.
    Reason(String),
    /// The agent's name for the tool.
    Tool(String),
    OtherThanShell,
}
