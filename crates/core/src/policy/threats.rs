//! The `[threats]` table, and how its layers combine.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Layer, Policy};

/// A scan must end well before the hook's deadline.
pub(super) const MAX_SCAN_MS: u32 = 5000;

words! {
    /// Which threat rules something applies to. The wider is the stricter, and the greater.
    ThreatLane { Off, Enforce, Alert, Hunt }
}

words! {
    /// What a scan that did not finish means. The stricter is the greater.
    OnError { Open, Closed }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ThreatsTable {
    scan: Option<ThreatLane>,
    warn: Option<ThreatLane>,
    block: Option<ThreatLane>,
    mute: Option<BTreeSet<String>>,
    on_error: Option<OnError>,
    pub timeout_ms: Option<Spanned<u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThreatSettings {
    /// Never narrower than `block`.
    pub scan: ThreatLane,
    pub warn: ThreatLane,
    pub block: ThreatLane,
    pub mute: BTreeSet<String>,
    pub on_error: OnError,
    pub timeout_ms: u32,
    /// What the managed layer demands, which no mode or approval lifts.
    pub managed_block: ThreatLane,
    pub managed_on_error: OnError,
}

impl ThreatsTable {
    fn widest(&self) -> ThreatLane {
        self.scan
            .max(self.warn)
            .max(self.block)
            .unwrap_or(ThreatLane::Off)
    }
}

impl Policy {
    pub(super) fn threat_settings(&self) -> ThreatSettings {
        let managed = || self.managed().map(|file| &file.threats);
        let demanded = managed().map(ThreatsTable::widest).max();
        let demanded = demanded.unwrap_or(ThreatLane::Off);
        // A lower layer could otherwise mute its way under the floor.
        let is_mute_managed =
            demanded != ThreatLane::Off || managed().any(|table| table.mute.is_some());
        let mut mute = BTreeSet::new();
        for source in self.sources() {
            if source.layer == Layer::Managed || (source.may_loosen() && !is_mute_managed) {
                mute.extend(source.content.threats.mute.iter().flatten().cloned());
            }
        }
        let mut managed_block = ThreatLane::Off;
        let mut managed_on_error = OnError::Open;
        if !self.is_floor_suspended() {
            for table in managed() {
                managed_block = table.block.unwrap_or(managed_block).max(managed_block);
                managed_on_error = table
                    .on_error
                    .unwrap_or(managed_on_error)
                    .max(managed_on_error);
            }
        }
        let block = self.setting(ThreatLane::Off, Ord::max, |file| file.threats.block);
        ThreatSettings {
            scan: self
                .setting(ThreatLane::Hunt, Ord::max, |file| file.threats.scan)
                .max(block)
                .max(demanded),
            warn: self.setting(ThreatLane::Enforce, Ord::max, |file| file.threats.warn),
            block,
            mute,
            on_error: self.setting(OnError::Open, Ord::max, |file| file.threats.on_error),
            timeout_ms: self.setting(2000, u32::max, |file| {
                Some(*file.threats.timeout_ms.as_ref()?.get_ref())
            }),
            managed_block,
            managed_on_error,
        }
    }
}
