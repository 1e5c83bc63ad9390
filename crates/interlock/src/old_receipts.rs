//! Masks a stored receipt again before it is shown, since the release that wrote it may have
//! recognised less.
//!
//! The stored line cannot be changed without breaking the chain, and is exported as it is.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use interlock_core::mask::{credential_ranges, hide_known, mask, mask_json_within};
use interlock_core::secrets::KnownSecrets;
use interlock_core::{Action, Entry};
use interlock_effects::redacted;
use interlock_engine::machine::Secrets;
use interlock_store::{Locations, Record};

/// Hides what is masked today, and the values that each project's secret files held when they were
/// last indexed.
pub struct Remasker {
    locations: Locations,
    by_project: HashMap<Option<PathBuf>, KnownSecrets>,
}

impl Remasker {
    pub fn new(locations: &Locations) -> Self {
        Self {
            locations: locations.clone(),
            by_project: HashMap::new(),
        }
    }

    pub fn mask(&mut self, mut record: Record) -> Record {
        let entry = &mut record.receipt.entry;
        let known = (self.by_project.entry(project_of(entry))).or_insert_with_key(|project| {
            Secrets::new(&self.locations, project.as_slice()).indexed()
        });
        entry.rewrite_text(&mut |text| hide_known(text, known));
        let action = action_in(entry).and_then(Option::take);
        entry.rewrite_text(&mut |text| *text = mask(text));
        if let Some(slot) = action_in(entry) {
            *slot = action.as_ref().map(redacted);
        }
        record
    }
}

/// Finds the receipts that hold a credential.
pub struct StoredCredentials<'a> {
    locations: &'a Locations,
    by_project: HashMap<Option<PathBuf>, Arc<KnownSecrets>>,
}

impl<'a> StoredCredentials<'a> {
    pub fn new(locations: &'a Locations) -> Self {
        Self {
            locations,
            by_project: HashMap::new(),
        }
    }

    /// Hides the values of its project's secret files. True if it held one, or anything else that
    /// is masked today.
    pub fn hide_in(&mut self, entry: &mut Entry) -> bool {
        let known = self
            .by_project
            .entry(project_of(entry))
            .or_insert_with_key(|project| {
                Secrets::new(self.locations, project.as_slice()).current()
            });
        let mut holds_one = match action_in(entry) {
            Some(Some(Action::Mcp { arguments, .. } | Action::Unrecognised { arguments, .. })) => {
                mask_json_within(arguments, usize::MAX) != *arguments
            }
            _ => false,
        };
        entry.rewrite_text(&mut |text| {
            let stored = text.clone();
            hide_known(text, known);
            holds_one |= *text != stored || !credential_ranges(text).is_empty();
        });
        holds_one
    }
}

fn action_in(entry: &mut Entry) -> Option<&mut Option<Action>> {
    match entry {
        Entry::Decision(decided) => Some(&mut decided.action),
        Entry::Outcome(reported) => Some(&mut reported.action),
        _ => None,
    }
}

fn project_of(entry: &Entry) -> Option<PathBuf> {
    if let Entry::Decision(decided) = entry {
        decided.project.clone()
    } else {
        None
    }
}
