//! From a hook's event to the texts that rules read.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::json::Node;
pub use crate::json::{Json, MAX_VALUES};
use crate::subject::ToolCall;

/// They return the edit and the file's old text, which the model does not get back.
const EDITORS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
const MAX_LABEL: usize = 64;

/// A tool's call, from which a [`ToolCall`] and the text of its output are made.
#[derive(Debug)]
pub struct Input<'a> {
    tool: &'a str,
    input: Option<&'a Json>,
    args: String,
    content: Option<Cow<'a, str>>,
}

impl<'a> Input<'a> {
    pub fn new(tool: &'a str, input: Option<&'a Json>) -> Self {
        let content = input.and_then(|input| input.get("content")?.text());
        Self {
            tool,
            input,
            args: input.map_or_else(|| "{}".into(), Json::to_string),
            content,
        }
    }

    pub fn call(&self) -> ToolCall<'_> {
        ToolCall {
            tool: self.tool,
            args: &self.args,
            content: self.content.as_deref(),
        }
    }

    /// Each string of a `tool_response` on a line of its own, less binary data, labels and echoes
    /// of the input: ahead of the real output, these would defeat a pattern that is anchored at the
    /// start.
    pub fn output_text(&self, response: &Json) -> String {
        if EDITORS.contains(&self.tool) {
            return String::new();
        }
        let mut given = Vec::new();
        let mut returned = Vec::new();
        if let Some(input) = self.input {
            strings(input, "", &mut given);
        }
        strings(response, self.tool, &mut returned);
        // What is longer is no echo, and need not be hashed.
        let longest = given.iter().map(|text| text.len()).max().unwrap_or(0);
        let given: HashSet<_> = given.into_iter().collect();
        returned.retain(|text| !text.is_empty() && (text.len() > longest || !given.contains(text)));
        returned.join("\n")
    }
}

/// What a failed tool said: the `error`, less the lines that the agent puts before it.
pub fn failure_text(error: &str) -> &str {
    let is_status = |line: &str| {
        line.strip_prefix("Exit code ")
            .is_some_and(|code| code.parse::<i64>().is_ok())
    };
    let is_abort = |line: &str| {
        [
            "[Request interrupted by user for tool use]",
            "<error>Command was aborted before completion</error>",
        ]
        .contains(&line)
    };
    without_line(without_line(error, is_status), is_abort)
}

fn without_line(text: &str, is_noise: impl Fn(&str) -> bool) -> &str {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    if is_noise(first.trim_end()) {
        rest
    } else {
        text
    }
}

fn strings<'a>(value: &'a Json, tool: &str, found: &mut Vec<Cow<'a, str>>) {
    match &value.0 {
        Node::Scalar(_) => {}
        Node::Text(text) => found.push(text.lossy()),
        Node::Unread(text) | Node::Crowded(text) => found.push(text.into()),
        Node::List(items) => {
            for item in items.iter() {
                strings(item, tool, found);
            }
        }
        Node::Object(entries) => {
            for (_, child) in entries
                .iter()
                .filter(|(key, child)| !is_left_out(tool, value, &key.lossy(), child))
            {
                strings(child, tool, found);
            }
        }
    }
}

fn is_left_out(tool: &str, object: &Json, key: &str, value: &Json) -> bool {
    match (tool, key) {
        (_, "base64" | "image_data" | "blob" | "_meta")
        | ("Bash", "bashEditDiff" | "gitOperation")
        | ("WebFetch", "codeText")
        | ("Grep", "mode")
        | ("Agent" | "Task", "prompt" | "status") => true,
        (_, "type" | "media_type" | "mimeType") => value
            .text()
            .is_some_and(|text| text.len() <= MAX_LABEL && is_made_of(&text, "_./+-")),
        (_, "data") => matches!(
            object.get("type").and_then(Json::text).as_deref(),
            Some("image" | "audio" | "base64")
        ),
        (_, "stdout") => {
            object.get("isImage").is_some_and(|flag| flag.is("true"))
                && value.text().is_some_and(|url| is_image(&url))
        }
        _ => false,
    }
}

fn is_image(url: &str) -> bool {
    let parts = url
        .strip_prefix("data:image/")
        .and_then(|rest| rest.split_once(";base64,"));
    parts.is_some_and(|(kind, data)| is_made_of(kind, "_.+-") && is_made_of(data, "+/=\r\n"))
}

fn is_made_of(text: &str, marks: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}
