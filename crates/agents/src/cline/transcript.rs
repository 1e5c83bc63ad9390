//! `data/sessions/SESSION/*.messages.json`, each one JSON document. `SESSION.json` beside them names
//! the folder.

use std::path::Path;

use interlock_core::Runtime;
use jiff::Timestamp;

use crate::decode::folder;
use crate::fields::Fields;
use crate::transcript::{
    Format, Found, ReadFile, Reader, Shown, ToldByPlace, has_ending, identity,
};

const ENDING: &str = ".messages.json";

pub(crate) static FORMAT: Format = Format {
    runtime: Runtime::Cline,
    folders: &["data/sessions"],
    is_transcript: |file| has_ending(file, ENDING),
    told_by_place: Some(told_by_place),
    read,
};

fn told_by_place(file: &Path, read_file: ReadFile<'_>) -> ToldByPlace {
    let session = file
        .parent()
        .and_then(|folder| folder.file_name()?.to_str());
    let Some(session) = session.filter(|_| has_ending(file, ENDING)) else {
        return (None, None);
    };
    // Only the start of the file is given, so it cannot be parsed whole.
    let summary = read_file(&file.with_file_name(format!("{session}.json"))).unwrap_or_default();
    let cwd = summary.lines().find_map(|line| {
        let value = line.trim().strip_prefix(r#""cwd":"#)?;
        serde_json::from_str(value.trim_end_matches(',')).ok()
    });
    (Some(session.to_owned()), folder(None, cwd))
}

fn read(record: &Fields<'_>, reader: &mut Reader) -> Vec<Found> {
    let mut found = Vec::new();
    for message in record.objects("messages") {
        let time = message
            .get("ts")
            .and_then(|time| Timestamp::from_millisecond(time).ok());
        for block in message.objects("content") {
            if block.text("type").as_deref() != Some("tool_use") {
                continue;
            }
            found.push(reader.decode(Shown {
                runtime: FORMAT.runtime,
                identity: identity(message.text("id"), block.text("id")),
                time,
                tool: &block.text("name").unwrap_or_default(),
                input: block.raw("input").unwrap_or_default(),
                cwd: None,
            }));
        }
    }
    found
}
