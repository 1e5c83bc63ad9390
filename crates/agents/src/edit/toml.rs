//! Edits TOML and keeps what `toml_edit` alone would lose.

use interlock_core::text::{escape, without_bom};
use toml_edit::DocumentMut;

use super::Source;
use crate::install::Refusal;

pub fn parse_toml(text: &str) -> Result<DocumentMut, Refusal> {
    Refusal::unless_narrow(text)?;
    let text = without_bom(text);
    text.parse().map_err(|error: toml_edit::TomlError| {
        // The error's own text quotes the line, which may hold a credential.
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Refusal(format!(
            "it is not valid TOML ({} at line {line})",
            escape(error.message().trim())
        ))
    })
}

/// The text after an edit, with its byte-order mark and line ends. An edit that changes nothing
/// changes no byte.
pub fn edit_toml(
    text: &str,
    edit: impl FnOnce(&mut DocumentMut) -> Result<(), Refusal>,
) -> Result<String, Refusal> {
    let mut document = parse_toml(text)?;
    let before = document.to_string();
    edit(&mut document)?;
    let mut after = document.to_string();
    if after == before {
        return Ok(text.to_owned());
    }
    if text.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Ok(Source {
        text: after,
        ..Source::new(text)
    }
    .into_whole())
}
