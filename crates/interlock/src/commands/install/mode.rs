//! The top-level `mode` of the user's policy, or the administrator's.

use anyhow::Result;
use interlock_agents::install::{Refusal, Scope, beneath, edit_toml, parse_toml};
use interlock_core::Mode;
use interlock_os::edits::{Edit, Readers};
use interlock_store::Locations;
use toml_edit::{Item, Value};

const KEY: &str = "mode";

/// A policy's text with its mode set, and everything else, comments included, as it was.
pub fn with_mode(policy: &str, mode: Mode) -> Result<String, Refusal> {
    edit_toml(policy, |policy| {
        let mut value = Value::from(mode.to_string());
        match policy.get_mut(KEY).and_then(Item::as_value_mut) {
            Some(old) if old.as_str() == value.as_str() => {}
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => policy[KEY] = Item::Value(value),
        }
        Ok(())
    })
}

pub fn setting(locations: &Locations, scope: &Scope, mode: Mode) -> Result<Edit> {
    let policy = open(locations, scope)?;
    policy.to_text(with_mode(policy.old_text(), mode))
}

/// The edit that deletes a policy which says nothing but that it observes.
pub fn removing_bare_policy(locations: &Locations, scope: &Scope) -> Option<Edit> {
    let policy = open(locations, scope).ok()?;
    (policy.before == Some(with_mode("", Mode::Observe).ok()?)).then(|| policy.to(None))
}

pub fn current(locations: &Locations, scope: &Scope) -> Mode {
    let policy = open(locations, scope)
        .ok()
        .and_then(|policy| parse_toml(policy.old_text()).ok());
    policy
        .and_then(|policy| policy.get(KEY)?.as_str()?.parse().ok())
        .unwrap_or_default()
}

fn open(locations: &Locations, scope: &Scope) -> Result<Edit> {
    match scope {
        Scope::Managed(root) => Edit::open(
            &beneath(root, &locations.managed_policy()),
            Readers::Everyone,
        ),
        Scope::User | Scope::Project(_) => Edit::open(&locations.user_policy(), Readers::Owner),
    }
}
