//! From an event's JSON to its type. Strict, since a misspelt member would quietly lose a session
//! or an output.

use std::path::PathBuf;

use interlock_core::Outcome;
use interlock_core::mask::mask;
use interlock_core::text::{escape, shorten, without_bom};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Action, CallId, Event, Stage, VERSION};
use crate::decode::why_not_an_object;
use crate::fields::{Fields, fix_surrogates};
use crate::{has_too_many_values, unparsed};

const SHELL: &str = r#"{"type":"shell","command":"ls"}"#;
/// One whole action of each other type.
const ACTIONS: [&str; 9] = [
    r#"{"type":"read","path":"a.txt"}"#,
    r#"{"type":"write","path":"a.txt","content":"text"}"#,
    r#"{"type":"edit","path":"a.txt","content":"new text"}"#,
    r#"{"type":"delete","path":"build","recursive":true}"#,
    r#"{"type":"patch","text":"*** Begin Patch\n*** Delete File: a.txt\n*** End Patch"}"#,
    r#"{"type":"search","pattern":"TODO","path":"src"}"#,
    r#"{"type":"fetch","url":"https://example.com/"}"#,
    r#"{"type":"mcp","server":"db","tool":"query","arguments":{}}"#,
    r#"{"type":"tool","name":"deploy","arguments":{}}"#,
];
const MAX_CAUSE_LENGTH: usize = 300;

/// Input that is no event, with as much as could be read of whose it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Unreadable {
    /// Masked and escaped.
    pub cause: String,
    pub id: Option<CallId>,
    pub session: Option<String>,
}

impl Unreadable {
    pub fn because(cause: &str) -> Self {
        Self::showing(cause, &example(None, EventKind::Before))
    }

    fn showing(cause: &str, example: &str) -> Self {
        let cause = shorten(&escape(&mask(cause)), MAX_CAUSE_LENGTH);
        let cause = format!(
            "{cause}. An event looks like {example}; see `interlock hook generic --schema`."
        );
        Self {
            cause,
            id: None,
            session: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: Option<u64>,
    event: Option<EventKind>,
    id: Option<CallId>,
    session: Option<String>,
    cwd: Option<PathBuf>,
    roots: Option<Vec<PathBuf>>,
    action: Option<Action>,
    outcome: Option<Ending>,
    output: Option<Box<RawValue>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum EventKind {
    Before,
    After,
    SessionStart,
    SessionEnd,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Ending {
    Ran,
    Failed,
    Refused,
}

/// Reads one event.
pub fn parse(input: &[u8]) -> Result<Event, Unreadable> {
    let text = str::from_utf8(input)
        .map_err(|error| Unreadable::because(&format!("it is not UTF-8 ({error})")))?;
    let text = fix_surrogates(without_bom(text));
    let members = Fields::parse(&text)
        .map_err(|error| Unreadable::because(&why_not_an_object(&text, &error)))?;
    read(&text, &members).map_err(|cause| Unreadable {
        id: members.get("id"),
        session: members.text("session"),
        ..Unreadable::showing(&cause, &nearest_example(&members))
    })
}

/// A whole event of the kind that the caller seems to have meant.
fn nearest_example(members: &Fields<'_>) -> String {
    let action = members
        .raw("action")
        .and_then(|action| Fields::parse(action).ok());
    let action_type = action
        .and_then(|action| action.text("type"))
        .or_else(|| members.text("type"));
    let is_after = members.text("event").is_some_and(|event| event == "after")
        || members.raw("output").is_some();
    example(
        action_type.as_deref(),
        if is_after {
            EventKind::After
        } else {
            EventKind::Before
        },
    )
}

fn example(action_type: Option<&str>, kind: EventKind) -> String {
    let start = format!(r#"{{"type":"{}","#, action_type.unwrap_or_default());
    let action = ACTIONS
        .into_iter()
        .find(|action| action.starts_with(&start))
        .unwrap_or(SHELL);
    if kind == EventKind::After {
        format!(r#"{{"event":"after","action":{action},"output":"text"}}"#)
    } else {
        format!(r#"{{"action":{action}}}"#)
    }
}

fn read(text: &str, members: &Fields<'_>) -> Result<Event, String> {
    // First, since a newer event may well have members that this version would call mistakes.
    if let Some(version) = members.raw("version")
        && members.get("version") != Some(VERSION)
    {
        return Err(format!(
            "it has version {}, and this interlock reads version {VERSION}",
            shorten(version, 20)
        ));
    }
    if members
        .raw("action")
        .is_some_and(|action| !action.starts_with('{'))
    {
        return Err("`action` is not an object".to_owned());
    }
    if let Some(limit) = members.raw("action").and_then(crate::bulk::excess) {
        return Err(limit);
    }
    let written: Written = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let kind = written.event.unwrap_or(EventKind::Before);
    if kind != EventKind::After && (written.outcome.is_some() || written.output.is_some()) {
        return Err(r#"`outcome` and `output` need "event":"after""#.to_owned());
    }
    let outcome = match written.outcome {
        None | Some(Ending::Ran) => Outcome::Ran,
        Some(Ending::Failed) => Outcome::Failed,
        Some(Ending::Refused) => Outcome::Refused,
    };
    let json = written.output.map(Box::<str>::from);
    let (output, unparsed_output) = match json {
        Some(json) if has_too_many_values(&json) => {
            (Some(unparsed::strings(&json).into()), Some(json))
        }
        Some(json) => (
            Some(serde_json::from_str(&json).map_err(|error| error.to_string())?),
            None,
        ),
        None => (None, None),
    };
    let stage = match (kind, written.action) {
        (EventKind::Before, Some(action)) => Stage::Before(action),
        (EventKind::After, Some(action)) => Stage::After {
            action,
            outcome,
            output,
        },
        (EventKind::Before | EventKind::After, None) => {
            return Err("`action` is missing".to_owned());
        }
        (EventKind::SessionStart, None) => Stage::SessionStart,
        (EventKind::SessionEnd, None) => Stage::SessionEnd,
        // Its pass would be taken for a verdict on the action.
        (EventKind::SessionStart | EventKind::SessionEnd, Some(_)) => {
            return Err("the start or end of a session has no `action`".to_owned());
        }
    };
    let Written {
        id,
        session,
        cwd,
        roots,
        ..
    } = written;
    Ok(Event {
        stage,
        id,
        session,
        cwd,
        roots: roots.unwrap_or_default(),
        unparsed_output,
    })
}
