//! For an agent that has no command hooks: the text of the plugin that starts ours.

use interlock_core::Runtime;
use serde_json::json;

use super::{HookCommand, Refusal, TIMEOUT_SECONDS};
use crate::adapter::Adapter;

const SIGNATURE: &str = "// Written by `interlock install`";
/// Starts the hook and reads its answer, in the same way in every plugin.
const CONSULT: &str = include_str!("consult.js");

#[derive(Debug)]
pub(crate) struct PluginSource {
    pub runtime: Runtime,
    /// With the placeholders `__HOOK__`, `__TIMEOUT_SECONDS__` and `__CONSULT__`.
    pub template: &'static str,
}

impl PluginSource {
    pub const FILE: &str = "interlock.js";

    pub fn is_ours(text: &str) -> bool {
        text.contains(SIGNATURE)
    }

    /// The plugin that starts `command`, to take the place of `old`.
    pub fn replacing(&self, old: &str, command: &HookCommand) -> Result<String, Refusal> {
        if !Self::is_ours(old) && !old.trim().is_empty() {
            return Err(Refusal::of_foreign_file());
        }
        Ok(self.starting(command, TIMEOUT_SECONDS))
    }

    /// The plugin that starts `command`, and waits `seconds` for its answer.
    pub fn starting(&self, command: &HookCommand, seconds: u32) -> String {
        let arguments = json!(command.arguments(Adapter::of(self.runtime).before_tool));
        // The paths go in last, so that nothing in them is taken for a placeholder.
        self.template
            .replace("__CONSULT__", CONSULT.trim_end())
            .replace("__TIMEOUT_SECONDS__", &seconds.to_string())
            .replace("__HOOK__", &arguments.to_string())
    }

    /// The hook's command, if the text is just what `install` writes for it.
    pub fn command_if_intact(&self, text: &str) -> Option<HookCommand> {
        let line = text
            .lines()
            .find_map(|line| line.strip_prefix("const HOOK = "))?;
        let words: Vec<String> = serde_json::from_str(line).ok()?;
        let command = HookCommand::within(&words, self.runtime)?;
        let expected = self.starting(&command, TIMEOUT_SECONDS);
        (command.has_only_our_options() && text.lines().eq(expected.lines())).then_some(command)
    }
}
