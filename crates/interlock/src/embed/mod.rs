//! The guard for agents that people build: as a Rust API, and as `interlock hook generic`.

mod frames;
mod reply;
pub(crate) mod stdio;

use std::path::PathBuf;

use interlock_agents::generic::{self, Event, Unreadable};
use interlock_agents::{Gate, Undecodable, crowd};
use interlock_core::Runtime;

pub use self::reply::Reply;
use crate::hook::{Hook, ambient};
use crate::locations::Locations;

/// Judges and records an agent's calls, under the same policy and in the same record as the hooks.
///
/// It holds no state: threads and processes can share its folders, and each event meets the policy as it is then.
#[derive(Clone, Debug)]
pub struct Guard {
    hook: Hook,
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
        let locations = Locations::pinned(home, config, data).map_err(|error| FolderError(error.to_string()))?;
        Ok(Self { hook: Hook::new(Runtime::Generic, locations) })
    }

    /// Blocks until the event is judged and recorded. It cannot fail: a call that cannot be judged is denied.
    pub fn judge(&self, event: Event) -> Reply {
        self.answer(Ok(event))
    }

    /// The same, for one event in the protocol's JSON.
    pub fn judge_json(&self, event: &[u8]) -> Reply {
        self.answer(generic::parse(event))
    }

    fn answer(&self, event: Result<Event, Unreadable>) -> Reply {
        let (mut reply, output) = self.answer_unparsed(event);
        reply.output = reply.output.or_else(|| serde_json::from_str(&output?).ok());
        reply
    }

    /// The reply, and apart from it the JSON of a revised output that has too many values to parse.
    fn answer_unparsed(&self, mut event: Result<Event, Unreadable>) -> (Reply, Option<String>) {
        let crowded = event.as_mut().ok().and_then(|event| event.crowded_output.take());
        let (id, error) = match &event {
            Ok(event) => (event.id.clone(), None),
            Err(bad) => (bad.id.clone(), Some(bad.cause.clone())),
        };
        let decoded = event.map(|event| event.decoded(Runtime::Generic, &ambient())).map_err(|bad| Undecodable {
            gate: Gate::before_tool(Runtime::Generic),
            cause: bad.cause,
            session: bad.session,
        });
        let mut reply = Reply::of(self.hook.clone().hear(decoded));
        let output = crowded.and_then(|json| Some(crowd::with_strings(&json, reply.output.take()?.as_str()?)));
        (Reply { id, error: error.or(reply.error), ..reply }, output)
    }
}

#[cfg(test)]
mod tests {
    use interlock_core::Verdict;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_event_in_json_is_judged_and_recorded_and_a_broken_one_is_denied_under_its_id() {
        let home = tempfile::tempdir().unwrap();
        let guard = Guard::with_folders(Folders { home: Some(home.path().to_owned()), ..Folders::default() }).unwrap();
        let judge = |action| {
            let reply = guard.judge_json(json!({"id": 7, "cwd": home.path(), "action": action}).to_string().as_bytes());
            assert!(json!(reply.id) == 7 && reply.receipt.is_some(), "{reply:?}");
            (reply.verdict, reply.error.is_some())
        };
        assert_eq!(judge(json!({"type": "shell", "command": "echo hello"})), (Verdict::Pass, false));
        assert_eq!(judge(json!({"type": "shell", "command": "rm -rf ~"})), (Verdict::Deny, false));
        assert_eq!(judge(json!({"type": "shell"})), (Verdict::Deny, true));
        assert_eq!(guard.judge_json(b"{").verdict, Verdict::Deny);
    }
}
