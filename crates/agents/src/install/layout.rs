//! Where handlers lie in a hook file, and which shapes an agent accepts.

use interlock_core::Runtime;
use serde_json::Value;

use super::{HookCommand, PluginSource};
use crate::edit::Step;

pub(super) const HOOKS: &str = "hooks";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    /// `hooks.EVENT[].hooks[]`, with the matcher on the group.
    Grouped,
    /// `hooks.EVENT[]`, beside a `version`.
    Versioned,
    /// No handlers: the whole file is a plugin of ours.
    Plugin(&'static PluginSource),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub event: String,
    pub group: Option<usize>,
    pub index: usize,
}

/// One handler in a file.
pub(crate) struct Slot<'a> {
    pub place: Place,
    pub matcher: &'a Value,
    pub handler: &'a Value,
    /// Whether it shares its group with no other handler.
    pub alone: bool,
}

impl Place {
    pub(super) fn handler(&self) -> Vec<Step<'_>> {
        let mut path = self.element();
        path.extend(
            self.group
                .into_iter()
                .flat_map(|_| [Step::Key(HOOKS), Step::Index(self.index)]),
        );
        path
    }

    /// The element of the event's list: the handler's group, or without groups the handler.
    pub(super) fn element(&self) -> Vec<Step<'_>> {
        vec![
            Step::Key(HOOKS),
            Step::Key(&self.event),
            Step::Index(self.group.unwrap_or(self.index)),
        ]
    }
}

impl Slot<'_> {
    pub fn is_ours(&self, runtime: Runtime) -> bool {
        HookCommand::within_handler(self.handler, runtime).is_some()
    }
}

impl Layout {
    /// Every handler, in the file's order within each event.
    pub fn slots(self, file: &Value) -> Vec<Slot<'_>> {
        let mut slots = Vec::new();
        for (event, list) in file[HOOKS].as_object().into_iter().flatten() {
            for (position, element) in elements(list).iter().enumerate() {
                let matcher = &element["matcher"];
                let place = |group, index| Place {
                    event: event.clone(),
                    group,
                    index,
                };
                match self {
                    Self::Plugin(_) => {}
                    Self::Versioned => slots.push(Slot {
                        place: place(None, position),
                        matcher,
                        handler: element,
                        alone: true,
                    }),
                    Self::Grouped => {
                        let handlers = elements(&element[HOOKS]);
                        let alone = handlers.len() == 1;
                        let slot = |(index, handler)| Slot {
                            place: place(Some(position), index),
                            matcher,
                            handler,
                            alone,
                        };
                        slots.extend(handlers.iter().enumerate().map(slot));
                    }
                }
            }
        }
        slots
    }
}

pub(crate) fn matches_everything(matcher: &Value) -> bool {
    matcher.is_null() || matches!(matcher.as_str(), Some("" | "*" | ".*" | ".+" | "^.*$"))
}

pub(super) fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
