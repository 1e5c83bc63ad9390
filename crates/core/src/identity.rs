//! What makes two events one call.
//!
//! An agent tells of a call before it runs and after, and may show each event to several
//! registrations. Not every agent gives its calls an id, and the others are known by what they do.
//! Everything that pairs, counts or holds a call uses the keys of [`CallIdentity`].

use std::fmt;
use std::path::Path;

use jiff::Timestamp;
use serde_json::json;

use crate::text::sha256_hex;
use crate::{Action, Decided, Event, Runtime};

#[derive(Clone, Copy, Debug)]
pub struct CallIdentity<'a> {
    pub runtime: Runtime,
    pub session: &'a str,
    pub id: Option<&'a str>,
    /// The agent's own name for the tool.
    pub tool: Option<&'a str>,
    pub cwd: Option<&'a Path>,
    pub action: &'a Action,
}

/// The same before a call runs and after. Alike calls that have no id share one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallKey(String);

/// The same wherever one event is shown, and different for any other event about an alike call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventKey(String);

/// What tells one event from the others about alike calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occurrence {
    /// The call's id is enough.
    Id,
    At(Timestamp),
    /// It is the one with this number, among the alike events that a registration has seen.
    Number(usize),
}

impl<'a> CallIdentity<'a> {
    pub fn of(event: &'a Event, action: &'a Action) -> Self {
        Self {
            runtime: event.runtime,
            session: &event.session,
            id: event.call_id.as_deref(),
            tool: event.tool.as_deref(),
            cwd: event.cwd.as_deref(),
            action,
        }
    }

    /// None if the receipt has no action.
    pub fn of_receipt(decided: &'a Decided) -> Option<Self> {
        Some(Self {
            runtime: decided.runtime,
            session: &decided.session,
            id: decided.call_id.as_deref(),
            tool: decided.tool.as_deref(),
            cwd: decided.cwd.as_deref(),
            action: decided.action.as_ref()?,
        })
    }

    pub fn key(&self) -> CallKey {
        self.id_key().unwrap_or_else(|| self.content_key())
    }

    /// It reads none of the action. `docs/formats.md` gives this spelling, by which waiting calls
    /// are stored.
    pub fn id_key(&self) -> Option<CallKey> {
        let id = self.id.filter(|id| !id.is_empty())?;
        let step = match self.tool {
            Some(tool) if self.runtime.profile().repeats.steps_share_id => {
                format!("Some({})", json!(tool))
            }
            _ => "None".to_owned(),
        };
        let runtime = capitalised(self.runtime.into());
        Some(CallKey(format!(
            "id ({runtime}, {}, {}, {step})",
            json!(self.session),
            json!(id)
        )))
    }

    /// From those parts of the call that the agent spells alike in every event about it.
    pub fn content_key(&self) -> CallKey {
        let repeats = self.runtime.profile().repeats;
        let mut details = Vec::new();
        if let Action::Mcp { server, .. } = self.action
            && !repeats.has_follow_up
        {
            details.push(json!(server));
        }
        if repeats.keeps_tool_and_folder {
            details.push(json!([self.tool, self.cwd.map(Path::to_string_lossy)]));
        }
        let digest = action_digest(self.action);
        CallKey(format!(
            "content {}",
            json!([self.runtime, self.session, digest, details])
        ))
    }

    /// It holds the content beside the id, since some models use an id again.
    pub fn event_key(&self, occurrence: Occurrence) -> EventKey {
        let occurrence = match occurrence {
            Occurrence::Id => String::new(),
            Occurrence::At(time) => time.to_string(),
            Occurrence::Number(number) => number.to_string(),
        };
        EventKey(format!(
            "{}\n{}\n{occurrence}",
            self.content_key(),
            json!(self.id)
        ))
    }
}

/// Of what a call does. It leaves out an MCP call's server, which not every event names.
pub fn action_digest(action: &Action) -> String {
    let json = match action {
        Action::Mcp {
            tool, arguments, ..
        } => serde_json::to_vec(&(tool, arguments)),
        _ => serde_json::to_vec(action),
    };
    sha256_hex(&json.unwrap_or_default())
}

impl CallKey {
    /// For storing, since a key holds the agent's text.
    pub fn digest(&self) -> String {
        sha256_hex(self.0.as_bytes())
    }
}

impl fmt::Display for CallKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl fmt::Display for EventKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// `ClaudeCode` for `claude-code`.
fn capitalised(name: &str) -> String {
    let mut words = String::new();
    for word in name.split('-') {
        let mut letters = word.chars();
        words.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        words.extend(letters);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mcp(server: Option<&str>, query: &str) -> Action {
        Action::Mcp {
            server: server.map(str::to_owned),
            tool: "search".to_owned(),
            arguments: json!({"q": query}),
        }
    }

    fn call(runtime: Runtime, action: &Action) -> CallIdentity<'_> {
        CallIdentity {
            runtime,
            session: "one",
            id: None,
            tool: Some("Read"),
            cwd: None,
            action,
        }
    }

    #[test]
    fn the_key_of_an_id_keeps_its_stored_spelling() {
        let key = |runtime| {
            CallIdentity {
                id: Some("a"),
                ..call(runtime, &Action::Bookkeeping)
            }
            .key()
            .to_string()
        };
        assert_eq!(
            key(Runtime::ClaudeCode),
            r#"id (ClaudeCode, "one", "a", None)"#
        );
        assert_eq!(
            key(Runtime::Cursor),
            r#"id (Cursor, "one", "a", Some("Read"))"#
        );
    }

    #[test]
    fn a_call_with_no_id_is_known_by_what_its_agent_spells_alike() {
        let named = mcp(Some("docs"), "a");
        let unnamed = mcp(None, "a");
        let other = mcp(Some("docs"), "b");
        assert_eq!(
            call(Runtime::Cursor, &named).key(),
            call(Runtime::Cursor, &unnamed).key()
        );
        assert_ne!(
            call(Runtime::Copilot, &named).key(),
            call(Runtime::Copilot, &unnamed).key()
        );
        assert_ne!(
            call(Runtime::Cursor, &named).key(),
            call(Runtime::Cursor, &other).key()
        );

        let under_another_name = |runtime| {
            CallIdentity {
                tool: Some("view"),
                ..call(runtime, &named)
            }
            .key()
        };
        assert_eq!(
            under_another_name(Runtime::Copilot),
            call(Runtime::Copilot, &named).key()
        );
        assert_ne!(
            under_another_name(Runtime::Gemini),
            call(Runtime::Gemini, &named).key()
        );
    }

    #[test]
    fn two_calls_under_one_id_are_two_events() {
        let event = |action| {
            CallIdentity {
                id: Some("a"),
                ..call(Runtime::Cursor, action)
            }
            .event_key(Occurrence::Id)
        };
        let first = mcp(None, "a");
        let second = mcp(None, "b");
        assert_ne!(event(&first), event(&second));
    }
}
