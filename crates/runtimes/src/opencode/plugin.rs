//! The text of the plugin.

use interlock_core::Runtime;
use serde_json::json;

use crate::install::{HookCommand, Refusal, TIMEOUT_SECONDS};

pub(super) const FILE: &str = "interlock.js";

const TEMPLATE: &str = include_str!("plugin.js");
const SIGNATURE: &str = "// Written by `interlock install`";

pub(crate) fn is_ours(text: &str) -> bool {
    text.contains(SIGNATURE)
}

/// The plugin that starts `command`, to take the place of `old`.
pub(crate) fn replacing(old: &str, command: &HookCommand) -> Result<String, Refusal> {
    if !is_ours(old) && !old.trim().is_empty() {
        return Err(Refusal("interlock did not write it; move it away and try again".to_owned()));
    }
    starting(command, TIMEOUT_SECONDS)
}

/// The plugin that starts `command`, and waits `seconds` for its answer.
pub(crate) fn starting(command: &HookCommand, seconds: u32) -> Result<String, Refusal> {
    let words = shlex::split(command.as_str()).ok_or_else(|| Refusal("the hook's command is malformed".to_owned()))?;
    Ok(filled(&words, seconds))
}

/// The hook's command, if the text is just what `install` writes for it.
pub(super) fn command_if_intact(text: &str) -> Option<Vec<String>> {
    let words: Vec<String> =
        serde_json::from_str(text.lines().find_map(|line| line.strip_prefix("const HOOK = "))?).ok()?;
    let is_plain = HookCommand::words_are_plain(&words, Runtime::Opencode);
    (is_plain && text.lines().eq(filled(&words, TIMEOUT_SECONDS).lines())).then_some(words)
}

fn filled(words: &[String], seconds: u32) -> String {
    // The paths go in last, so that nothing in them is taken for a placeholder.
    TEMPLATE.replace("__TIMEOUT_SECONDS__", &seconds.to_string()).replace("__HOOK__", &json!(words).to_string())
}
