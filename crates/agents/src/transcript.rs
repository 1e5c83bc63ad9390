//! The tool calls in the transcripts that agents keep, as the hook would have been shown them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use interlock_core::text::without_bom;
use interlock_core::{Action, Dialect, Phase, Runtime};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::adapter::Adapter;
use crate::fields::{Fields, fix_surrogates};
use crate::{Ambient, NO_SESSION};

pub fn formats() -> impl Iterator<Item = &'static Format> {
    Runtime::hooked().filter_map(|runtime| Adapter::of(runtime).transcripts)
}

/// How one agent keeps its transcripts.
pub struct Format {
    pub runtime: Runtime,
    /// Where they lie, at any depth, beneath the user's folder of that agent.
    pub folders: &'static [&'static str],
    /// Tells a transcript from the other files in those folders.
    pub is_transcript: fn(&Path) -> bool,
    /// What the place of a file tells, where its records do not. It tells nothing of another
    /// agent's file.
    pub(crate) told_by_place: Option<fn(&Path, ReadFile<'_>) -> ToldByPlace>,
    /// Finds nothing in another agent's record.
    pub(crate) read: fn(&Fields<'_>, &mut Reader) -> Vec<Found>,
}

pub(crate) type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;
/// A subagent's parent session, and the folder that the session started in.
pub(crate) type ToldByPlace = (Option<String>, Option<PathBuf>);

#[derive(Clone, Debug, PartialEq)]
pub struct PastCall {
    pub runtime: Runtime,
    /// A subagent's call carries its parent's session.
    pub session: String,
    /// With the action, it is the same wherever a transcript repeats this call.
    pub identity: String,
    pub time: Timestamp,
    /// The folder that the session started in.
    pub start: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub action: Action,
    /// The agent's name for the tool, and its input as JSON, where they are known.
    pub tool: Option<String>,
    pub input: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    Call(Box<PastCall>),
    Unjudged { why: Unjudged, identity: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unjudged {
    /// The call lacks its arguments or its time.
    Malformed,
    /// Text typed into a running program, which no hook is shown.
    Keystrokes,
    /// A script that calls tools. Those of its calls that completed are recorded on their own.
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not one JSON object in UTF-8")]
pub struct Damaged;

/// Reads one transcript, a record at a time, and holds what its earlier records said.
#[derive(Debug)]
pub struct Reader {
    pub(crate) session: Option<String>,
    pub(crate) start: Option<PathBuf>,
    pub(crate) cwd: Option<PathBuf>,
    dialect: Dialect,
}

/// A call in the words of its agent's hook.
pub(crate) struct Shown<'a> {
    pub runtime: Runtime,
    pub identity: String,
    pub time: Option<Timestamp>,
    pub tool: &'a str,
    /// JSON text.
    pub input: &'a str,
    pub cwd: Option<&'a str>,
}

impl Reader {
    pub fn new(file: &Path, dialect: Dialect, read_file: impl Fn(&Path) -> Option<String>) -> Self {
        let mut reader = Self {
            session: None,
            start: None,
            cwd: None,
            dialect,
        };
        for told_by_place in formats().filter_map(|format| format.told_by_place) {
            let (session, start) = told_by_place(file, &read_file);
            reader.session = reader.session.or(session);
            reader.start = reader.start.or(start);
        }
        reader
    }

    pub fn read(&mut self, record: &[u8]) -> Result<Vec<Found>, Damaged> {
        let text = without_bom(str::from_utf8(record).map_err(|_| Damaged)?).trim();
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let text = fix_surrogates(text);
        let record = Fields::parse(&text).map_err(|_| Damaged)?;
        Ok(formats()
            .flat_map(|format| (format.read)(&record, self))
            .collect())
    }

    /// Goes through the hook's own decoder, so that a tool means the same in both.
    pub(crate) fn decode(&self, shown: Shown<'_>) -> Found {
        let Shown {
            runtime,
            identity,
            time,
            tool,
            input,
            cwd,
        } = shown;
        let decoded = || {
            let [tool, cwd] =
                [Some(tool), cwd].map(|text| serde_json::value::to_raw_value(&text).ok());
            let input: &RawValue = serde_json::from_str(input).ok()?;
            let payload = Fields::default()
                .with("tool_name", tool.as_deref())
                .with("cwd", cwd.as_deref());
            let process_dir = self.cwd.clone().or_else(|| self.start.clone());
            let ambient = Ambient {
                project_dirs: BTreeMap::new(),
                process_dir,
                dialect: self.dialect,
                windows_dialect: Dialect::Cmd,
            };
            let adapter = Adapter::of(runtime);
            let event = (adapter.decode)(
                adapter.before_tool,
                &payload.with("tool_input", Some(input)),
                &ambient,
            )
            .ok()?;
            if let Phase::Before(action) = event.phase {
                Some((action, event.cwd, time?))
            } else {
                None
            }
        };
        let Some((action, cwd, time)) = decoded() else {
            return Found::Unjudged {
                why: Unjudged::Malformed,
                identity,
            };
        };
        let session = self
            .session
            .clone()
            .unwrap_or_else(|| NO_SESSION.to_owned());
        let start = self.start.clone();
        let tool = Some(tool.to_owned());
        let input = Some(input.to_owned());
        Found::Call(Box::new(PastCall {
            runtime,
            session,
            identity,
            time,
            start,
            cwd,
            action,
            tool,
            input,
        }))
    }
}

/// Some model servers number their calls from one in every conversation, so a call's id needs its
/// message's.
pub(crate) fn identity(message: Option<String>, call: Option<String>) -> String {
    format!(
        "{} {}",
        message.unwrap_or_default(),
        call.unwrap_or_default()
    )
}

pub(crate) fn has_ending(file: &Path, ending: &str) -> bool {
    file.as_os_str()
        .as_encoded_bytes()
        .ends_with(ending.as_bytes())
}
