//! A settings file that changed during a run, which Claude Code will load unless the hook refuses.

use std::path::Path;

use interlock_agents::install::{System, footprint};
use interlock_agents::switches_hook_off;
use interlock_core::facts::{Facts, Route};
use interlock_core::{Effect, EffectKind, Runtime, Target};
use interlock_os::read;

use crate::locations::Locations;
use crate::registrations::registered_in;

const MAX_SETTINGS_BYTES: u64 = 16 << 20;

/// The effect of loading the file, if that would switch our hook off. No other change is our business.
pub fn effect_of(locations: &Locations, file: &Path) -> Option<Effect> {
    let text = match read::read_whole(file, MAX_SETTINGS_BYTES) {
        Ok(bytes) => bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        // What cannot be read registers nothing.
        Err(_) => Some("{}".to_owned()),
    };
    let managed = &footprint(Runtime::ClaudeCode).managed;
    let is_managed = [System::Linux, System::MacOs].iter().any(|system| file.starts_with(managed.on(*system)));
    let why = switches_hook_off(text.as_deref(), is_managed, registered_in(locations, file))?;
    let target = Target::Exact(format!("{why} ({})", locations.short(file)));
    Some(Effect::new(EffectKind::Bypass, target, Facts::NONE.route(Route::HooksOff)))
}
