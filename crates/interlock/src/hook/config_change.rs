//! A settings file that changed during a run, which the agent will load unless the hook refuses.

use std::path::Path;

use interlock_agents::ChangedSettings;
use interlock_core::facts::{Facts, Route};
use interlock_core::{Effect, EffectKind, Runtime, Target};
use interlock_os::read;

use crate::locations::Locations;
use crate::registrations::registered_in;

const MAX_SETTINGS_BYTES: u64 = 16 << 20;

/// The effect of loading the file, if that would switch our hook off. No other change is our business.
pub fn effect_of(locations: &Locations, runtime: Runtime, file: &Path) -> Option<Effect> {
    let text = match read::read_whole(file, MAX_SETTINGS_BYTES) {
        Ok(bytes) => bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        // What cannot be read registers nothing.
        Err(_) => Some("{}".to_owned()),
    };
    let managed = runtime.profile().settings.managed.on_every_system();
    let changed = ChangedSettings {
        text: text.as_deref(),
        is_managed: managed.iter().any(|folder| file.starts_with(folder)),
        held_our_hook: registered_in(locations, file),
    };
    let why = changed.switches_hook_off(runtime)?;
    let target = Target::Exact(format!("{why} ({})", locations.short(file)));
    Some(Effect::new(EffectKind::Bypass, target, Facts::NONE.route(Route::HooksOff)))
}
