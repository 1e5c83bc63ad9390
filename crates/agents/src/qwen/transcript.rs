//! `projects/PROJECT/chats/SESSION.jsonl`, and a subagent's in `projects/PROJECT/subagents/`.

use interlock_core::Runtime;

use crate::decode::folder;
use crate::fields::Fields;
use crate::transcript::{Format, Found, Reader, Shown, has_ending, identity};

pub(crate) static FORMAT: Format = Format {
    runtime: Runtime::Qwen,
    folders: &["projects"],
    is_transcript: |file| has_ending(file, ".jsonl"),
    told_by_place: None,
    read,
};

pub(super) fn calls_in<'a>(record: &Fields<'a>) -> Vec<Fields<'a>> {
    let parts = record.object("message").objects("parts");
    let calls = parts
        .iter()
        .filter(|part| part.raw("functionCall").is_some());
    calls.map(|part| part.object("functionCall")).collect()
}

fn read(record: &Fields<'_>, reader: &mut Reader) -> Vec<Found> {
    let calls = calls_in(record);
    if calls.is_empty() {
        return Vec::new();
    }
    let cwd = record.text("cwd");
    reader.start = reader.start.take().or_else(|| folder(None, cwd.clone()));
    reader.session = record.text("sessionId").or(reader.session.take());
    let decode = |call: &Fields<'_>| {
        let inner = call.object("args");
        // The hook is shown the tool that `tool_call` names.
        let (tool, input) = match call.text("name").unwrap_or_default() {
            name if name == "tool_call" => {
                (inner.text("name").unwrap_or(name), inner.raw("arguments"))
            }
            name => (name, call.raw("args")),
        };
        reader.decode(Shown {
            runtime: FORMAT.runtime,
            identity: identity(record.text("uuid"), call.text("id")),
            time: record.get("timestamp"),
            tool: &tool,
            input: input.unwrap_or_default(),
            cwd: cwd.as_deref(),
        })
    };
    calls.iter().map(decode).collect()
}
