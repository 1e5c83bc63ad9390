//! What is scanned: texts, and the fields in which rules find them.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use strum::VariantArray;

use crate::rule::{Field, Source};

const MAX_BLOCKS: usize = 5;
const MIN_BLOCK: usize = 32;
const OUTPUT: &[Field] = &[
    Field::Content,
    Field::ToolResponse,
    Field::UserInput,
    Field::AgentOutput,
];

#[derive(Clone, Copy, Debug)]
pub struct ToolCall<'a> {
    pub tool: &'a str,
    /// The tool's input as compact JSON, with its keys in their original order.
    pub args: &'a str,
    /// The input's `content`, if that is a string.
    pub content: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub(crate) sources: &'static [Source],
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub text: Arc<str>,
    pub fields: Vec<Field>,
    /// For decoded text, the line on which it stood.
    pub line: Option<usize>,
}

impl Subject {
    /// A call that is about to be made.
    pub fn call(call: ToolCall) -> Self {
        Self::of(call, &[Source::ToolCall, Source::McpExchange])
            .with(&[Field::Content], call.content.unwrap_or(call.args))
    }

    /// What a finished or failed call returned. Without any output, its input stands in.
    pub fn output(call: ToolCall, output: &str) -> Self {
        let text = if output.is_empty() {
            call.content.unwrap_or(call.args)
        } else {
            output
        };
        Self::of(call, &[Source::McpExchange, Source::LlmIo]).with(OUTPUT, text)
    }

    /// A finished call whose output was sent inside its input.
    pub fn inline_output(call: ToolCall, output: &str) -> Self {
        Self::of(call, &[Source::McpExchange, Source::LlmIo])
            .with(
                &[Field::Content, Field::UserInput, Field::AgentOutput],
                call.content.unwrap_or(call.args),
            )
            .with(&[Field::ToolResponse], output)
    }

    /// A file or a skill, with the first few texts that it holds in base64.
    pub fn file(text: &str) -> Self {
        let fields = [OUTPUT, &[Field::ToolDescription]].concat();
        let mut subject = Self::empty().with(&fields, text);
        let blocks = text.lines().zip(1..).flat_map(|(text, line)| {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/');
            words.filter_map(decode).map(move |text| (text, line))
        });
        let part = |(text, line): (String, _)| Part {
            text: text.into(),
            fields: fields.clone(),
            line: Some(line),
        };
        subject.parts.extend(blocks.take(MAX_BLOCKS).map(part));
        subject
    }

    pub(crate) fn empty() -> Self {
        Self {
            sources: Source::VARIANTS,
            parts: Vec::new(),
        }
    }

    fn of(call: ToolCall, sources: &'static [Source]) -> Self {
        Self {
            sources,
            parts: Vec::new(),
        }
        .with(&[Field::ToolName], call.tool)
        .with(&[Field::ToolArgs], call.args)
    }

    pub(crate) fn with(mut self, fields: &[Field], text: &str) -> Self {
        if let Some(same) = self.parts.iter_mut().find(|part| *part.text == *text) {
            same.fields.extend(fields);
        } else if !text.is_empty() {
            self.parts.push(Part {
                text: text.into(),
                fields: fields.to_vec(),
                line: None,
            });
        }
        self
    }
}

fn decode(word: &str) -> Option<String> {
    let bytes = (word.len() >= MIN_BLOCK).then(|| STANDARD_NO_PAD.decode(word).ok())??;
    String::from_utf8(bytes).ok()
}
