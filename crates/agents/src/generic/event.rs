//! What a caller tells interlock, and what that is to the hook.

use std::path::PathBuf;

use interlock_core::{Lifecycle, Outcome, Phase, Runtime};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Action;
use crate::gate::Point;
use crate::{Ambient, Client, Decoded, Gate, NO_SESSION, Recourse, ToolOutput};

/// One thing that an agent is about to do, or has done.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    pub stage: Stage,
    /// Comes back in the reply. A call has the same one before and after.
    pub id: Option<CallId>,
    /// The run. Events without one share a session for each project.
    pub session: Option<String>,
    /// Where the tool runs. By default, where this process does.
    pub cwd: Option<PathBuf>,
    /// The project's folders, which a session's first event fixes. By default, that event's `cwd`.
    pub roots: Vec<PathBuf>,
    /// An output that came as JSON with too many values to parse. The stage then has its strings
    /// alone.
    #[doc(hidden)]
    pub unparsed_output: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    Before(Action),
    After {
        action: Action,
        outcome: Outcome,
        output: Option<Value>,
    },
    SessionStart,
    SessionEnd,
}

/// The caller's own name for a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "`id` is neither a string nor a whole number")]
pub enum CallId {
    Text(String),
    Number(i64),
}

impl From<Stage> for Event {
    fn from(stage: Stage) -> Self {
        Self {
            stage,
            id: None,
            session: None,
            cwd: None,
            roots: Vec::new(),
            unparsed_output: None,
        }
    }
}

impl Event {
    /// Asks whether a call may run.
    pub fn before(action: Action) -> Self {
        Stage::Before(action).into()
    }

    /// Reports that a call ran, with what the model is about to read.
    pub fn after(action: Action, output: impl Into<Value>) -> Self {
        Stage::After {
            action,
            outcome: Outcome::Ran,
            output: Some(output.into()),
        }
        .into()
    }

    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self {
            id: Some(CallId::Text(id.into())),
            ..self
        }
    }

    #[must_use]
    pub fn in_session(self, session: impl Into<String>) -> Self {
        Self {
            session: Some(session.into()),
            ..self
        }
    }

    #[must_use]
    pub fn in_folder(self, cwd: impl Into<PathBuf>) -> Self {
        Self {
            cwd: Some(cwd.into()),
            ..self
        }
    }

    /// The event in the form that every hook's input takes.
    pub fn decoded(self, runtime: Runtime, ambient: &Ambient) -> Decoded {
        let (phase, action, output) = match self.stage {
            Stage::Before(action) => (
                Phase::Before(action.judged(ambient.dialect)),
                Some(action),
                None,
            ),
            Stage::After {
                action,
                outcome,
                output,
            } => (
                Phase::After(action.judged(ambient.dialect), outcome),
                Some(action),
                output,
            ),
            Stage::SessionStart => (Phase::Lifecycle(Lifecycle::SessionStart), None, None),
            Stage::SessionEnd => (Phase::Lifecycle(Lifecycle::SessionEnd), None, None),
        };
        let point = if matches!(phase, Phase::Before(_)) {
            Point::BeforeTool
        } else {
            Point::Notice
        };
        let (tool, input) = action.map(|action| action.as_tool()).unzip();
        let absolute = |folder: PathBuf| {
            let folder = ambient.process_dir.clone().unwrap_or_default().join(folder);
            folder.has_root().then(|| folder.components().collect())
        };
        let event = interlock_core::Event {
            runtime,
            session: self
                .session
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| NO_SESSION.to_owned()),
            call_id: self.id.map(|id| match id {
                CallId::Text(text) => text,
                CallId::Number(number) => number.to_string(),
            }),
            fired_at: None,
            tool,
            cwd: absolute(self.cwd.unwrap_or_default()),
            roots: self.roots.into_iter().filter_map(absolute).collect(),
            phase,
        };
        Decoded {
            permission_mode: None,
            transcript: None,
            client: Client::default(),
            event,
            gate: Gate::new(runtime, point),
            output: output.map(|body| ToolOutput::new(body, Recourse::Replace)),
            // Boxed to give back the spare room, which is as large as a large input.
            input: input.map(|input| input.to_string().into_boxed_str().into()),
        }
    }
}
