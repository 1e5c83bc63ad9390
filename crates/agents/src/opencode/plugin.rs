//! The text of the plugin.

use interlock_core::Runtime;
use serde_json::json;

use super::BEFORE_TOOL;
use crate::install::{HookCommand, PluginSource, Refusal, TIMEOUT_SECONDS};

pub(super) const FILE: &str = "interlock.js";

const TEMPLATE: &str = include_str!("plugin.js");
const SIGNATURE: &str = "// Written by `interlock install`";

pub(super) fn is_ours(text: &str) -> bool {
    text.contains(SIGNATURE)
}

/// The plugin that starts `command`, to take the place of `old`.
fn replacing(old: &str, command: &HookCommand) -> Result<String, Refusal> {
    if !is_ours(old) && !old.trim().is_empty() {
        return Err(Refusal(
            "interlock did not write it; move it away and try again".to_owned(),
        ));
    }
    Ok(starting(command, TIMEOUT_SECONDS))
}

/// The plugin that starts `command`, and waits `seconds` for its answer.
fn starting(command: &HookCommand, seconds: u32) -> String {
    let arguments = json!(command.arguments(BEFORE_TOOL));
    // The paths go in last, so that nothing in them is taken for a placeholder.
    TEMPLATE
        .replace("__TIMEOUT_SECONDS__", &seconds.to_string())
        .replace("__HOOK__", &arguments.to_string())
}

/// The hook's command, if the text is just what `install` writes for it.
pub(super) fn command_if_intact(text: &str) -> Option<HookCommand> {
    let words: Vec<String> = serde_json::from_str(
        text.lines()
            .find_map(|line| line.strip_prefix("const HOOK = "))?,
    )
    .ok()?;
    let command = HookCommand::within(&words, Runtime::Opencode)?;
    (command.has_only_our_options() && text.lines().eq(starting(&command, TIMEOUT_SECONDS).lines()))
        .then_some(command)
}

pub(super) static SOURCE: PluginSource = PluginSource {
    is_ours,
    replacing,
    starting,
    command_if_intact,
};
