//! `tmp/PROJECT/chats/session-*.jsonl`, and a subagent's in `chats/PARENT/`. A message is written
//! again whenever one of its calls moves on. Older versions kept one JSON document.

use std::path::Path;

use interlock_core::Runtime;

use crate::decode::folder;
use crate::fields::Fields;
use crate::transcript::{
    Format, Found, ReadFile, Reader, Shown, ToldByPlace, has_ending, identity,
};

pub(crate) static FORMAT: Format = Format {
    runtime: Runtime::Gemini,
    folders: &["tmp"],
    is_transcript: |file| {
        chats(file).is_some() && (has_ending(file, ".jsonl") || has_ending(file, ".json"))
    },
    told_by_place: Some(told_by_place),
    read,
};

/// The parent's session if the file is a subagent's, and the folder that the session started in.
fn told_by_place(file: &Path, read_file: ReadFile<'_>) -> ToldByPlace {
    let Some(chats) = chats(file) else {
        return (None, None);
    };
    let parent = file
        .parent()
        .filter(|folder| *folder != chats)
        .and_then(|folder| folder.file_name()?.to_str());
    let start =
        read_file(&chats.with_file_name(".project_root")).map(|text| text.trim().to_owned());
    (parent.map(str::to_owned), folder(None, start))
}

fn chats(file: &Path) -> Option<&Path> {
    file.ancestors()
        .skip(1)
        .take(2)
        .find(|folder| folder.ends_with("chats"))
}

fn read(record: &Fields<'_>, reader: &mut Reader) -> Vec<Found> {
    if record.raw("projectHash").is_some() {
        let named = || record.get::<Vec<String>>("directories")?.into_iter().next();
        reader.session = reader.session.take().or_else(|| record.text("sessionId"));
        reader.start = reader.start.take().or_else(|| folder(None, named()));
    }
    let held = [
        record.objects("messages"),
        record.object("$set").objects("messages"),
    ];
    held.iter()
        .flatten()
        .chain([record])
        .flat_map(|message| calls(message, reader))
        .collect()
}

fn calls(message: &Fields<'_>, reader: &Reader) -> Vec<Found> {
    let call = |call: &Fields<'_>| {
        reader.decode(Shown {
            runtime: FORMAT.runtime,
            identity: identity(message.text("id"), call.text("id")),
            time: call.get("timestamp").or_else(|| message.get("timestamp")),
            tool: &call.text("name").unwrap_or_default(),
            input: call.raw("args").unwrap_or_default(),
            cwd: None,
        })
    };
    message.objects("toolCalls").iter().map(call).collect()
}
