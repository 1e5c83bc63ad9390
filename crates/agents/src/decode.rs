//! From the bytes on a hook's standard input to an event.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use interlock_core::text::{escape, shorten, without_bom};
use interlock_core::{Dialect, Event, Lifecycle, Phase, Runtime};
use serde_json::error::Category;

use crate::adapter::Adapter;
use crate::fields::{Fields, fix_surrogates};
use crate::gate::Point;
use crate::{Gate, ToolOutput};

/// The session of an event that names none.
pub const NO_SESSION: &str = "unknown";

/// What the hook's process knows besides its input.
#[derive(Clone, Debug, PartialEq)]
pub struct Ambient {
    /// The value of each agent's project variable. Agents set each other's, so it identifies none.
    pub project_dirs: BTreeMap<Runtime, PathBuf>,
    /// The hook's own directory. Codex starts hooks where the session started; Cursor, beside its
    /// settings.
    pub process_dir: Option<PathBuf>,
    /// The user's shell.
    pub dialect: Dialect,
    /// The one that the environment names on Windows: Git Bash, or else `ComSpec`.
    pub windows_dialect: Dialect,
}

impl Ambient {
    pub(crate) fn project_dir(&self, runtime: Runtime) -> Option<&Path> {
        self.project_dirs.get(&runtime).map(PathBuf::as_path)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    pub event: Event,
    pub gate: Gate,
    /// What the tool gave back, after a call that finished or failed.
    pub output: Option<ToolOutput>,
    /// The tool's input as JSON, just as the agent wrote it.
    pub input: Option<String>,
    /// The agent's own word for how it settles permissions.
    pub permission_mode: Option<String>,
    /// Where the agent says that it records the session.
    pub transcript: Option<PathBuf>,
    pub client: Client,
}

/// What an event says of the agent that sent it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Client {
    pub version: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Undecodable {
    pub gate: Gate,
    pub cause: String,
    pub session: Option<String>,
}

/// Reads one hook call. `entry` is the runtime that the registration named, which need not be the
/// caller.
pub fn decode(entry: Runtime, input: &[u8], ambient: &Ambient) -> Result<Decoded, Undecodable> {
    let unreadable = |cause| Undecodable {
        gate: Gate::before_tool(entry),
        cause,
        session: None,
    };
    let text =
        str::from_utf8(input).map_err(|error| unreadable(format!("it is not UTF-8 ({error})")))?;
    let text = fix_surrogates(without_bom(text));
    let mut payload =
        Fields::parse(&text).map_err(|error| unreadable(why_not_an_object(&text, &error)))?;

    let named = payload.text("hook_event_name");
    let runtime = caller(entry, named.as_deref(), &payload);
    let adapter = Adapter::of(runtime);
    let implied = match adapter.normalise {
        Some(normalise) => normalise(&mut payload),
        None => payload
            .raw("tool_name")
            .or(payload.raw("tool_input"))
            .map(|_| adapter.before_tool),
    };
    let refuse = |gate, cause| Undecodable {
        gate,
        cause,
        session: session(&payload),
    };
    let Some(name) = named.as_deref().or(implied) else {
        return Err(refuse(
            Gate::before_tool(runtime),
            "it names neither an event nor a tool".to_owned(),
        ));
    };

    let gate = Gate::new(runtime, adapter.point(name));
    let input = tool_input(&payload);
    match (adapter.decode)(name, &payload, ambient) {
        Ok(event) => {
            let output = match &event.phase {
                Phase::After(action, _) => (adapter.output.read)(name, &payload, action),
                _ => None,
            };
            Ok(Decoded {
                event,
                gate,
                output,
                input,
                permission_mode: payload.text("permission_mode"),
                transcript: payload.text("transcript_path").map(PathBuf::from),
                client: Client {
                    version: payload.text("client_version"),
                    model: payload.text("model"),
                },
            })
        }
        Err(fault) => {
            let tool = payload.text("tool_name");
            let call = escape(&shorten(tool.as_deref().unwrap_or(name), 60));
            Err(refuse(gate, format!("in this {call} call, {fault}")))
        }
    }
}

/// Cursor and Copilot may send it as a string that holds the JSON.
fn tool_input(payload: &Fields<'_>) -> Option<String> {
    let raw = payload.raw("tool_input")?;
    let inner = raw
        .starts_with('"')
        .then(|| payload.text("tool_input"))
        .flatten();
    let inner = inner
        .map(|text| fix_surrogates(&text).into_owned())
        .filter(|text| Fields::parse(text).is_ok());
    Some(inner.unwrap_or_else(|| raw.to_owned()))
}

pub(crate) fn why_not_an_object(text: &str, error: &serde_json::Error) -> String {
    match error.classify() {
        Category::Eof if text.trim().is_empty() => "it is empty".to_owned(),
        Category::Eof => format!("the JSON is truncated after {} bytes", text.len()),
        // This error's own text would quote the input.
        Category::Data => "it is not a JSON object".to_owned(),
        Category::Syntax | Category::Io => format!("it is not valid JSON ({error})"),
    }
}

/// Agents run, or import, each other's registrations, and a tool call taken for an unknown event
/// would go unjudged.
fn caller(entry: Runtime, event: Option<&str>, payload: &Fields<'_>) -> Runtime {
    if let Some(runtime) =
        Runtime::hooked().find(|runtime| (Adapter::of(*runtime).claims)(entry, payload))
    {
        return runtime;
    }
    let gates_at = |runtime: &Runtime| {
        event.is_some_and(|event| Adapter::of(*runtime).point(event) != Point::Notice)
    };
    std::iter::once(entry)
        .chain(Runtime::hooked())
        .find(gates_at)
        .unwrap_or(entry)
}

fn session(payload: &Fields<'_>) -> Option<String> {
    ["parent_conversation_id", "conversation_id", "session_id"]
        .iter()
        .find_map(|key| payload.text(key))
}

/// The event with the fields that all runtimes spell alike.
pub(crate) fn event(
    runtime: Runtime,
    payload: &Fields<'_>,
    phase: Phase,
    cwd: Option<PathBuf>,
    roots: impl IntoIterator<Item = PathBuf>,
) -> Event {
    Event {
        runtime,
        session: session(payload).unwrap_or_else(|| NO_SESSION.to_owned()),
        call_id: payload.text("tool_use_id"),
        fired_at: None,
        tool: payload.text("tool_name"),
        cwd,
        roots: roots.into_iter().filter(|root| root.has_root()).collect(),
        phase,
    }
}

/// An event about no tool. Runtimes differ only in the case of the first letter.
pub(crate) fn lifecycle(event: &str) -> Phase {
    Phase::Lifecycle(match event {
        "SessionStart" | "sessionStart" => Lifecycle::SessionStart,
        "SessionEnd" | "sessionEnd" => Lifecycle::SessionEnd,
        _ => Lifecycle::Other,
    })
}

/// The folder that a payload names, taken from `base` if it is relative; without one, `base`
/// itself.
pub(crate) fn folder(base: Option<&Path>, named: Option<String>) -> Option<PathBuf> {
    let mut folder = base.map(Path::to_owned).unwrap_or_default();
    folder.extend(named.filter(|named| !named.is_empty()));
    folder.has_root().then_some(folder)
}
