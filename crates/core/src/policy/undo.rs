//! The `[undo]` settings.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::{Layer, Policy};

/// A longer one would leave too little of the hook's deadline.
const MAX_BUDGET_MS: u32 = 3000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct UndoTable {
    snapshots: Option<bool>,
    pass_local_work: Option<bool>,
    budget_ms: Option<Budget>,
    max_call_mb: Option<NonZeroU32>,
    max_store_mb: Option<NonZeroU32>,
    keep_days: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "u32")]
struct Budget(u32);

impl TryFrom<u32> for Budget {
    type Error = String;

    fn try_from(milliseconds: u32) -> Result<Self, String> {
        if milliseconds > MAX_BUDGET_MS {
            return Err(format!("`budget_ms` can be at most {MAX_BUDGET_MS}"));
        }
        Ok(Self(milliseconds))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct UndoSettings {
    pub snapshots: bool,
    /// Whether the asks about local work become passes when the snapshot is complete.
    pub pass_local_work: bool,
    /// For what a call is not known to destroy.
    pub budget_ms: u32,
    pub max_call_mb: u32,
    pub max_store_mb: u32,
    pub keep_days: u32,
}

impl Policy {
    pub(super) fn undo_settings(&self) -> UndoSettings {
        UndoSettings {
            snapshots: self.setting(true, bool::max, |file| file.undo.snapshots),
            pass_local_work: self.setting(false, bool::min, |file| file.undo.pass_local_work),
            budget_ms: self.setting(200, u32::max, |file| Some(file.undo.budget_ms?.0)),
            max_call_mb: self.store_setting(200, |table| table.max_call_mb),
            max_store_mb: self.store_setting(2000, |table| table.max_store_mb),
            keep_days: self.store_setting(7, |table| table.keep_days),
        }
    }

    /// All projects share the store, so none of them has a say. An administrator's value wins.
    fn store_setting(&self, default: u32, get: fn(&UndoTable) -> Option<NonZeroU32>) -> u32 {
        if let Some(managed) = self.managed().filter_map(|file| get(&file.undo)).max() {
            return managed.get();
        }
        let Some(user) = self.sources().iter().find(|it| it.layer == Layer::User) else {
            return default;
        };
        match get(&user.content.undo) {
            Some(given) if user.may_loosen() => given.get(),
            Some(given) => given.get().max(default),
            None => default,
        }
    }
}
