//! The guard for agents that people build: as a Rust API, and as `interlock hook generic`.

mod reply;

use std::path::PathBuf;

use interlock_agents::generic::{self, Event, Unreadable};
use interlock_agents::{Gate, Undecodable, unparsed};
use interlock_core::Runtime;
use interlock_store::Locations;

use crate::pipeline::{CallContext, Input, Pipeline, ambient};

pub use self::reply::Reply;

/// Judges and records an agent's calls, under the same policy and in the same record as the hooks.
///
/// It holds no state: threads and processes can share its folders, and each event meets the policy
/// as it is then.
#[derive(Clone)]
pub struct Guard {
    pipeline: Pipeline,
}

impl std::fmt::Debug for Guard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Guard")
            .field(&self.pipeline.locations)
            .finish()
    }
}

/// Where a [`Guard`] finds its policy and keeps its record. Each folder must be absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folders {
    /// By default `$HOME`.
    pub home: Option<PathBuf>,
    /// By default `~/.config/interlock`.
    pub config: Option<PathBuf>,
    /// By default `~/.local/share/interlock`.
    pub data: Option<PathBuf>,
}

/// There is no home folder, or a folder is relative.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FolderError(String);

impl Guard {
    /// The guard of the user who runs this process.
    pub fn new() -> Result<Self, FolderError> {
        Self::with_folders(Folders::default())
    }

    pub fn with_folders(Folders { home, config, data }: Folders) -> Result<Self, FolderError> {
        let locations = Locations::pinned(home, config, data)
            .map_err(|error| FolderError(error.to_string()))?;
        Ok(Self {
            pipeline: Pipeline::new(Runtime::Generic, locations),
        })
    }

    /// Blocks until the event is judged and recorded. It cannot fail: a call that cannot be judged
    /// is denied.
    pub fn judge(&self, event: Event) -> Reply {
        self.answer(Ok(event))
    }

    /// The same, for one event in the protocol's JSON.
    pub fn judge_json(&self, event: &[u8]) -> Reply {
        self.answer(generic::parse(event))
    }

    fn answer(&self, event: Result<Event, Unreadable>) -> Reply {
        let (mut reply, output) = answer(&self.pipeline, event);
        reply.output = reply.output.or_else(|| serde_json::from_str(&output?).ok());
        reply
    }
}

/// The reply, and apart from it the JSON of a revised output that has too many values to parse.
pub fn answer(pipeline: &Pipeline, event: Result<Event, Unreadable>) -> (Reply, Option<String>) {
    let handle = |decoded| {
        Reply::from(pipeline.handle(Input::Decoded(Box::new(decoded)), CallContext::default()))
    };
    let mut event = match event {
        Ok(event) => event,
        Err(Unreadable { id, cause, session }) => {
            let gate = Gate::before_tool(Runtime::Generic);
            let reply = handle(Err(Undecodable {
                gate,
                cause: cause.clone(),
                session,
            }));
            return (
                Reply {
                    id,
                    error: Some(cause),
                    ..reply
                },
                None,
            );
        }
    };
    let id = event.id.clone();
    let unparsed_json = event.unparsed_output.take();
    let mut reply = Reply {
        id,
        ..handle(Ok(event.decoded(Runtime::Generic, &ambient())))
    };
    let output = unparsed_json.and_then(|json| {
        Some(unparsed::with_strings(
            &json,
            reply.output.take()?.as_str()?,
        ))
    });
    (reply, output)
}

#[cfg(test)]
mod tests {
    use interlock_core::Verdict;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_event_in_json_is_judged_and_recorded_and_a_broken_one_is_denied_under_its_id() {
        let home = tempfile::tempdir().unwrap();
        let guard = Guard::with_folders(Folders {
            home: Some(home.path().to_owned()),
            ..Folders::default()
        })
        .unwrap();
        let judge = |action| {
            let reply = guard.judge_json(
                json!({"id": 7, "cwd": home.path(), "action": action})
                    .to_string()
                    .as_bytes(),
            );
            assert!(json!(reply.id) == 7 && reply.receipt.is_some(), "{reply:?}");
            (reply.verdict, reply.error.is_some())
        };
        assert_eq!(
            judge(json!({"type": "shell", "command": "echo hello"})),
            (Verdict::Pass, false)
        );
        assert_eq!(
            judge(json!({"type": "shell", "command": "rm -rf ~"})),
            (Verdict::Deny, false)
        );
        assert_eq!(judge(json!({"type": "shell"})), (Verdict::Deny, true));
        assert_eq!(guard.judge_json(b"{").verdict, Verdict::Deny);
    }
}
