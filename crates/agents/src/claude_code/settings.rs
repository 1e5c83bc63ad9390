//! Which settings keep our hook from working.

use interlock_core::Runtime;
use serde_json::Value;

use super::{BEFORE_TOOL, CONFIG_CHANGE};
use crate::ChangedSettings;
use crate::edit::{JsonText, Syntax};
use crate::install::{
    HookCommand, JsonType, Layout, check_event, check_group, check_kinds, matches_everything,
};

pub(super) const ENVIRONMENT_SWITCHES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
const HANDLER_TYPES: [&str; 5] = ["command", "prompt", "agent", "http", "mcp_tool"];

/// Long-standing keys. A wrong type on any of them makes the agent drop the whole file, our hook
/// included.
const SETTINGS: &[(&str, JsonType)] = &[
    ("apiKeyHelper", JsonType::Text),
    ("cleanupPeriodDays", JsonType::Number),
    ("disableAllHooks", JsonType::Flag),
    ("enableAllProjectMcpServers", JsonType::Flag),
    ("enabledPlugins", JsonType::Object),
    ("env", JsonType::Object),
    ("includeCoAuthoredBy", JsonType::Flag),
    ("model", JsonType::Text),
    ("outputStyle", JsonType::Text),
    ("permissions", JsonType::Object),
    ("sandbox", JsonType::Object),
    ("statusLine", JsonType::Object),
];
const PERMISSIONS: &[(&str, JsonType)] = &[
    ("additionalDirectories", JsonType::List),
    ("allow", JsonType::List),
    ("ask", JsonType::List),
    ("deny", JsonType::List),
];

/// Why loading this text of a settings file (None: it was deleted) would switch our hook off or
/// make it useless.
///
/// `managed` says that it is an administrator's file, and `held_our_hook` that our hook was
/// registered in it.
pub(super) fn switches_hook_off(changed: &ChangedSettings<'_>) -> Option<String> {
    let ChangedSettings {
        text,
        is_managed: managed,
        held_our_hook,
    } = *changed;
    let Some(text) = text else {
        return held_our_hook.then(|| "the file that registers the hook was deleted".to_owned());
    };
    let dropped = |why| format!("Claude Code would drop the file that registers the hook: {why}");
    let document = match JsonText::parse(text, Syntax::Json) {
        Ok(document) => document,
        Err(why) => return held_our_hook.then(|| dropped(why.to_string())),
    };
    let settings = document.value();
    if let Some(switch) = switch(settings) {
        return Some(switch);
    }
    if !held_our_hook {
        return managed_switches(settings)
            .find(|_| managed)
            .map(|key| format!("`{key}` shuts out the user's hooks"));
    }
    if let Err(why) = check(settings).and_then(|()| check_handler_types(settings)) {
        return Some(dropped(why));
    }
    // Without the second, the first could be removed by the next change.
    [BEFORE_TOOL, CONFIG_CHANGE]
        .into_iter()
        .find_map(|event| lapse(settings, event))
}

pub(super) fn check(settings: &Value) -> Result<(), String> {
    check_kinds(settings, "", SETTINGS)?;
    check_kinds(&settings["permissions"], "permissions", PERMISSIONS)?;
    // A malformed entry under another event costs only that entry.
    check_event(settings, BEFORE_TOOL, check_group)?;
    let is_spent = |handler: &Value| {
        handler["timeout"]
            .as_f64()
            .is_some_and(|seconds| seconds <= 0.0)
    };
    if before_tool(settings).any(is_spent) {
        return Err(format!(
            "every `timeout` under `hooks.{BEFORE_TOOL}` must be above 0"
        ));
    }
    Ok(())
}

/// Kept out of `check`, so that a type which a later version adds cannot stand in the way of an
/// install.
pub(super) fn check_handler_types(settings: &Value) -> Result<(), String> {
    let is_known = |handler: &Value| HANDLER_TYPES.iter().any(|kind| handler["type"] == *kind);
    if before_tool(settings).all(is_known) {
        Ok(())
    } else {
        Err(format!("a {BEFORE_TOOL} hook has an unknown `type`"))
    }
}

fn before_tool(settings: &Value) -> impl Iterator<Item = &Value> {
    Layout::Grouped
        .slots(settings)
        .into_iter()
        .filter(|slot| slot.place.event == BEFORE_TOOL)
        .map(|slot| slot.handler)
}

/// A switch that works from any settings file.
pub(super) fn switch(settings: &Value) -> Option<String> {
    if settings["disableAllHooks"] == true {
        return Some("`disableAllHooks` is true".to_owned());
    }
    let variable = ENVIRONMENT_SWITCHES
        .into_iter()
        .find(|variable| is_on(&settings["env"][variable]))?;
    Some(format!("`env.{variable}` turns hooks off"))
}

pub(super) fn is_on(variable: &Value) -> bool {
    let text = variable
        .as_str()
        .map_or_else(|| variable.to_string(), str::to_lowercase);
    matches!(text.trim(), "1" | "true" | "yes" | "on")
}

/// The keys with which an administrator's file shuts out other hooks.
pub(super) fn managed_switches(settings: &Value) -> impl Iterator<Item = &'static str> {
    let lists_hooks = |value: &Value| {
        value
            .as_array()
            .is_some_and(|kinds| kinds.iter().any(|kind| kind == "hooks"))
    };
    let keys = ["allowManagedHooksOnly", "strictPluginOnlyCustomization"];
    keys.into_iter()
        .filter(move |key| settings[key] == true || lists_hooks(&settings[key]))
}

/// What is wrong with our entries for an event, unless one of them is sound.
fn lapse(settings: &Value, event: &str) -> Option<String> {
    let slots = Layout::Grouped.slots(settings);
    let mut last = "was removed";
    for slot in slots
        .iter()
        .filter(|slot| slot.place.event == event && slot.is_ours(Runtime::ClaudeCode))
    {
        last = flaw(event, slot.matcher, slot.handler)?;
    }
    Some(format!("interlock's {event} entry {last}"))
}

fn flaw(event: &str, matcher: &Value, handler: &Value) -> Option<&'static str> {
    let has = |key| !handler[key].is_null();
    if !matches_everything(matcher) || has("if") {
        Some("was narrowed to some calls")
    } else if handler["async"] == true || handler["asyncRewake"] == true {
        Some("was made async, and so cannot block")
    } else if handler["timeout"]
        .as_f64()
        .is_some_and(|seconds| seconds < 1.0)
    {
        Some("was given no time to answer")
    } else if handler["type"] != "command"
        || has("args")
        || handler["command"]
            .as_str()
            .and_then(|line| HookCommand::if_intact(line, Runtime::ClaudeCode, event))
            .is_none()
    {
        Some("no longer simply runs the hook")
    } else {
        None
    }
}
