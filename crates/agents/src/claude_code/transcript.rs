//! `projects/PROJECT/SESSION.jsonl`, and `SESSION/subagents/` beside it. A fork starts with a copy
//! of its parent.

use interlock_core::Runtime;

use crate::decode::folder;
use crate::fields::Fields;
use crate::transcript::{Format, Found, Reader, Shown, has_ending, identity};

pub(crate) static FORMAT: Format = Format {
    runtime: Runtime::ClaudeCode,
    folders: &["projects"],
    is_transcript: |file| has_ending(file, ".jsonl"),
    told_by_place: None,
    read,
};

fn read(record: &Fields<'_>, reader: &mut Reader) -> Vec<Found> {
    let Some(kind) = record
        .text("type")
        .filter(|kind| matches!(kind.as_str(), "user" | "assistant"))
    else {
        return Vec::new();
    };
    let cwd = record.text("cwd");
    reader.start = reader.start.take().or_else(|| folder(None, cwd.clone()));
    reader.session = record.text("sessionId").or(reader.session.take());
    if kind != "assistant" {
        return Vec::new();
    }
    let message = record.object("message");
    let call = |block: &Fields<'_>| {
        reader.decode(Shown {
            runtime: FORMAT.runtime,
            identity: identity(message.text("id"), block.text("id")),
            time: record.get("timestamp"),
            tool: &block.text("name").unwrap_or_default(),
            input: block.raw("input").unwrap_or_default(),
            cwd: cwd.as_deref(),
        })
    };
    let blocks = message.objects("content");
    blocks
        .iter()
        .filter(|block| block.text("type").is_some_and(|kind| kind == "tool_use"))
        .map(call)
        .collect()
}
