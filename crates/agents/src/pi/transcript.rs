//! `sessions/--PROJECT--/TIME_SESSION.jsonl`. A fork starts with a copy of its parent.

use interlock_core::Runtime;

use super::decode::SCRIPT;
use crate::decode::folder;
use crate::fields::Fields;
use crate::transcript::{Format, Found, Reader, Shown, Unjudged, has_ending, identity};

pub(crate) static FORMAT: Format = Format {
    runtime: Runtime::Pi,
    folders: &["sessions"],
    is_transcript: |file| has_ending(file, ".jsonl"),
    told_by_place: None,
    read,
};

fn read(record: &Fields<'_>, reader: &mut Reader) -> Vec<Found> {
    if record.text("type").as_deref() == Some("session") {
        reader.session = record.text("id");
        reader.start = folder(None, record.text("cwd"));
    }
    let mut found = Vec::new();
    for block in record.object("message").objects("content") {
        if block.text("type").as_deref() != Some("toolCall") {
            continue;
        }
        let identity = identity(record.text("id"), block.text("id"));
        let tool = block.text("name").unwrap_or_default();
        found.push(if tool == SCRIPT {
            let why = Unjudged::Script;
            Found::Unjudged { why, identity }
        } else {
            reader.decode(Shown {
                runtime: FORMAT.runtime,
                identity,
                time: record.get("timestamp"),
                tool: &tool,
                input: block.raw("arguments").unwrap_or_default(),
                cwd: None,
            })
        });
    }
    found
}
