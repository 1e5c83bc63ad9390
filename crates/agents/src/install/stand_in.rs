//! Registering stand-ins for the hook, to measure what an agent makes of them.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::layout::HOOKS;
use super::{Entry, HookCommand, HookFile, Refusal, TIMEOUT_SECONDS};
use crate::adapter::Adapter;
use crate::install::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Registration {
    /// A command and a timeout, and nothing else.
    Bare,
    /// With whatever `install` adds so that a failed hook stops the call.
    Installed,
}

impl HookFile {
    /// The bare one is left out where `install` adds nothing to it.
    pub fn registrations(&self) -> &'static [Registration] {
        let adds = |entry: &Entry| {
            !entry.fallback.is_empty()
                || entry.handler.on_failure.is_some()
                || entry.handler.fail_closed.is_some()
        };
        if self.entries.iter().any(adds) {
            &[Registration::Bare, Registration::Installed]
        } else {
            &[Registration::Installed]
        }
    }

    /// The files by which these commands are asked before each tool, and have `seconds` to answer.
    pub fn with_stand_ins(
        &self,
        stand_ins: &[(HookCommand, Registration)],
        seconds: u32,
    ) -> Result<Vec<(PathBuf, String)>, Refusal> {
        if let Layout::Plugin(plugin) = self.layout {
            let path = |index| self.path.with_file_name(format!("stand-in-{index}.js"));
            let plugins = stand_ins
                .iter()
                .map(|(command, _)| plugin.starting(command, seconds));
            return Ok(plugins
                .enumerate()
                .map(|(index, text)| (path(index), text))
                .collect());
        }
        let event = Adapter::of(self.runtime).before_tool;
        let mut file = Value::Null;
        let mut elements = Vec::new();
        for (command, registration) in stand_ins {
            let text = self
                .for_stand_in(event, *registration, seconds)
                .register("", command)?;
            file = self.parse(&text)?.into_value();
            elements.extend(file[HOOKS][event].as_array().into_iter().flatten().cloned());
        }
        file[HOOKS][event] = elements.into();
        Ok(vec![(self.path.clone(), file.to_string())])
    }

    fn for_stand_in(&self, event: &str, registration: Registration, seconds: u32) -> Self {
        let mut file = self.clone();
        file.entries.retain(|entry| entry.event == event);
        for entry in &mut file.entries {
            entry.handler.timeout = entry.handler.timeout * seconds / TIMEOUT_SECONDS;
            if registration == Registration::Bare {
                entry.fallback = "";
                entry.handler.on_failure = None;
                entry.handler.fail_closed = None;
            }
        }
        file
    }
}
