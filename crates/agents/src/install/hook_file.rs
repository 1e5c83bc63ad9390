//! Adds our handlers to an agent's JSON file and takes them out, touching no other byte.

use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use serde::Serialize;
use serde_json::{Value, json};

use super::layout::HOOKS;
use super::{
    HookCommand, JsonType, Layout, Place, PluginSource, Refusal, Slot, TIMEOUT_SECONDS,
    WindowsLaunch, check_kinds, matches_everything,
};
use crate::adapter::Adapter;
use crate::edit::Step::Key;
use crate::edit::{JsonText, Syntax};

const COMMAND: &str = "command";
const VERSION: &str = "version";

#[derive(Clone, Debug)]
pub struct HookFile {
    pub path: PathBuf,
    pub(crate) runtime: Runtime,
    pub(crate) syntax: Syntax,
    pub(crate) layout: Layout,
    pub(crate) entries: Vec<Entry>,
    /// What else makes this agent drop the file.
    pub(crate) check: fn(&Value) -> Result<(), String>,
    pub(crate) switched_off: fn(&Value) -> Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub event: &'static str,
    pub handler: Handler,
    /// Shell text after the command.
    pub fallback: &'static str,
}

/// Each agent is given only the keys that it documents.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Handler {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'static str>,
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shell: Option<&'static str>,
    /// In the agent's unit.
    pub timeout: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_closed: Option<bool>,
}

/// Whether a registration has the client report its dialogs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogEntry {
    Present,
    Absent,
}

/// What goes into an event's list.
#[derive(Serialize)]
#[serde(untagged)]
enum Element<'a> {
    Group { hooks: [&'a Handler; 1] },
    Handler(&'a Handler),
}

impl Entry {
    pub fn new(event: &'static str, handler: Handler) -> Self {
        Self {
            event,
            handler,
            fallback: "",
        }
    }

    /// The handler's command, if it simply runs the hook.
    pub fn command_of(&self, handler: &Value, runtime: Runtime) -> Option<HookCommand> {
        if !handler["args"].is_null() {
            let is_direct = Adapter::of(runtime).windows_launch == WindowsLaunch::Direct;
            let command = HookCommand::within_handler(handler, runtime)?;
            let is_intact = command.listed_arguments().is_some() && command.has_only_our_options();
            return (is_direct && is_intact).then_some(command);
        }
        let line = handler[COMMAND].as_str()?;
        HookCommand::if_intact(
            line.strip_suffix(self.fallback).unwrap_or(line),
            runtime,
            self.event,
        )
    }
}

impl Handler {
    pub fn untyped() -> Self {
        Self {
            timeout: TIMEOUT_SECONDS,
            ..Self::default()
        }
    }

    pub fn typed() -> Self {
        Self {
            kind: Some("command"),
            ..Self::untyped()
        }
    }
}

impl HookFile {
    pub(crate) fn of_plugin(folder: &Path, source: &'static PluginSource) -> Self {
        Self {
            path: folder.join(PluginSource::FILE),
            runtime: source.runtime,
            syntax: Syntax::Lenient,
            layout: Layout::Plugin(source),
            entries: Vec::new(),
            check: |_| Ok(()),
            switched_off: |_| None,
        }
    }

    /// The text with exactly one current handler of ours for each event. Empty text stands for no
    /// file.
    ///
    /// New handlers go last and old ones stay where they are, because Codex trusts hooks by their
    /// position.
    pub fn register(&self, text: &str, command: &HookCommand) -> Result<String, Refusal> {
        if let Layout::Plugin(plugin) = self.layout {
            return plugin.replacing(text, command);
        }
        let mut file = self.parse(text)?;
        check_kinds(file.value(), "", &[(HOOKS, JsonType::Object)])
            .and_then(|()| (self.check)(file.value()))
            .map_err(Refusal)?;
        if matches!(self.layout, Layout::Versioned) && file.value().get(VERSION).is_none() {
            file.add_member(&[], VERSION, &1)?;
        }
        if file.value().get(HOOKS).is_none() {
            file.add_member(&[], HOOKS, &json!({}))?;
        }
        for entry in &self.entries {
            let handler = Handler {
                command: command.line(entry.event) + entry.fallback,
                args: command.listed_arguments(),
                ..entry.handler.clone()
            };
            self.register_one(&mut file, entry.event, &handler)?;
        }
        Ok(file.into_text())
    }

    fn register_one(
        &self,
        file: &mut JsonText,
        event: &str,
        handler: &Handler,
    ) -> Result<(), Refusal> {
        let element = match self.layout {
            Layout::Grouped => Element::Group { hooks: [handler] },
            Layout::Versioned | Layout::Plugin(_) => Element::Handler(handler),
        };
        let Some(list) = file.value()[HOOKS].get(event) else {
            return file.add_member(&[Key(HOOKS)], event, &[element]);
        };
        JsonType::List
            .check(list, &format!("{HOOKS}.{event}"))
            .map_err(Refusal)?;

        // A group that is shared and narrowed cannot be widened without widening someone else's
        // hook.
        let is_usable = |slot: &Slot<'_>| slot.alone || matches_everything(slot.matcher);
        loop {
            let mut ours = self.ours(file.value());
            ours.retain(|slot| slot.place.event == event);
            let kept = ours
                .iter()
                .position(is_usable)
                .map(|position| ours.remove(position));
            if let Some(Slot { place, alone, .. }) = ours.pop() {
                remove(file, &place, alone)?;
                continue;
            }
            return match kept {
                None => file.push(&[Key(HOOKS), Key(event)], &element),
                Some(Slot { place, matcher, .. }) if !matches_everything(matcher) => {
                    file.replace(&place.element(), &element)
                }
                Some(slot) if *slot.handler == json!(handler) => Ok(()),
                // The binary has moved. The agent may have re-ordered the other keys, and they stay
                // as they are.
                Some(slot) if differs_in_command_alone(slot.handler, handler) => {
                    let place = slot.place;
                    let mut path = place.handler();
                    path.push(Key(COMMAND));
                    file.replace(&path, &handler.command)
                }
                Some(Slot { place, .. }) => file.replace(&place.handler(), handler),
            };
        }
    }

    /// The text without our handlers, and without the containers that only they needed.
    /// Containers that `original` had stay, even when empty.
    pub fn unregister(&self, text: &str, original: &str) -> Result<String, Refusal> {
        if self.is_plugin() {
            return Ok(if PluginSource::is_ours(text) {
                String::new()
            } else {
                text.to_owned()
            });
        }
        let mut file = self.parse(text)?;
        let original = self
            .parse(original)
            .map(JsonText::into_value)
            .unwrap_or_default();
        if self.ours(file.value()).is_empty() {
            return Ok(text.to_owned());
        }
        while let Some(Slot { place, alone, .. }) = self.ours(file.value()).pop() {
            remove(&mut file, &place, alone)?;
            if file.value()[HOOKS][&place.event] == json!([])
                && original[HOOKS].get(&place.event).is_none()
            {
                file.remove(&[Key(HOOKS), Key(&place.event)])?;
            }
        }
        if file.value()[HOOKS] == json!({}) && original.get(HOOKS).is_none() {
            file.remove(&[Key(HOOKS)])?;
            let has_version = |file: &Value| file.get(VERSION).is_some();
            if matches!(self.layout, Layout::Versioned)
                && has_version(file.value())
                && !has_version(&original)
            {
                file.remove(&[Key(VERSION)])?;
            }
        }
        Ok(file.into_text())
    }

    /// Whether text, even text that does not parse, may hold a handler of ours.
    pub fn may_hold_ours(&self, text: &str) -> bool {
        match self.layout {
            Layout::Plugin(_) => PluginSource::is_ours(text),
            _ => {
                let is_listed =
                    text.contains("\"hook\"") && text.contains(&format!("\"{}\"", self.runtime));
                is_listed || text.contains(&format!(" hook {}", self.runtime))
            }
        }
    }

    /// The command that judges tool calls. None unless the text holds an entry that simply runs it.
    pub fn command(&self, text: &str) -> Option<HookCommand> {
        if let Layout::Plugin(plugin) = self.layout {
            return plugin.command_if_intact(text);
        }
        let event = Adapter::of(self.runtime).before_tool;
        let entry = self.entries.iter().find(|entry| entry.event == event)?;
        let file = self.parse(text).ok()?;
        let mut slots = self
            .ours(file.value())
            .into_iter()
            .filter(|slot| slot.place.event == event);
        slots.find_map(|slot| entry.command_of(slot.handler, self.runtime))
    }

    /// None for a client that reports no dialogs, and for a text with no entry of ours.
    pub fn dialog_entry(&self, text: &str) -> Option<DialogEntry> {
        let event = Adapter::of(self.runtime).dialog_event?;
        if self.is_plugin() {
            return PluginSource::is_ours(text).then_some(DialogEntry::Present);
        }
        let file = self.parse(text).ok()?;
        let ours = self.ours(file.value());
        if ours.iter().any(|slot| slot.place.event == event) {
            return Some(DialogEntry::Present);
        }
        (!ours.is_empty()).then_some(DialogEntry::Absent)
    }

    /// Whether the file is a program that is all ours, and not settings.
    pub fn is_plugin(&self) -> bool {
        matches!(self.layout, Layout::Plugin(_))
    }

    /// Whether other hooks lie elsewhere after an edit than before it.
    pub fn moves_others(&self, before: &str, after: &str) -> Result<bool, Refusal> {
        Ok(!self
            .moves(self.parse(before)?.value(), self.parse(after)?.value())
            .is_empty())
    }

    pub(crate) fn moves(&self, before: &Value, after: &Value) -> Vec<(Place, Place)> {
        let others = |file| {
            self.layout
                .slots(file)
                .into_iter()
                .filter(|slot| !slot.is_ours(self.runtime))
        };
        others(before)
            .zip(others(after))
            .map(|(old, new)| (old.place, new.place))
            .filter(|(old, new)| old != new)
            .collect()
    }

    pub(crate) fn parse(&self, text: &str) -> Result<JsonText, Refusal> {
        JsonText::parse(text, self.syntax)
    }

    pub(crate) fn ours<'a>(&self, file: &'a Value) -> Vec<Slot<'a>> {
        self.layout
            .slots(file)
            .into_iter()
            .filter(|slot| slot.is_ours(self.runtime))
            .collect()
    }
}

fn remove(file: &mut JsonText, place: &Place, alone: bool) -> Result<(), Refusal> {
    file.remove(&if alone {
        place.element()
    } else {
        place.handler()
    })
}

fn differs_in_command_alone(old: &Value, new: &Handler) -> bool {
    let mut new = json!(new);
    new[COMMAND] = old[COMMAND].clone();
    *old == new
}
