//! A host shows each call to every registration that it has: an administrator's, the user's and the project's.
//! None stands down, since the others may not be running, but they agree on which call they are looking at.

use interlock_core::{Action, Event, Phase, Runtime};
use interlock_store::Sessions;

use super::{Hook, outcomes};
use crate::registrations::{is_in_project, is_in_user_settings};

/// Of calls that nothing tells apart. Later ones are recorded by each registration.
const MAX_ALIKE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registrant {
    Administrator,
    Person,
    /// Its command pins no home.
    Project,
}

/// The same for each registration's showing of one event. None where there is no twin, or the host's own marks do.
///
/// Some calls have no id and some models reuse theirs, so each registration counts the alike events that it has seen.
pub fn mark(hook: &Hook, event: &Event, action: &Action) -> Option<String> {
    if !event.runtime.is_hooked() || matches!(event.runtime, Runtime::Cursor | Runtime::Copilot) {
        return None;
    }
    if !may_have_twin(hook, event) {
        return None;
    }
    let sessions = Sessions::new(&hook.locations.data);
    let call = outcomes::key(event, Some(action))?;
    let phase = if matches!(event.phase, Phase::Before(_)) { "before" } else { "after" };
    let mut marks = (0..MAX_ALIKE).map(|count| format!("twin\n{phase}\n{count}\n{call}"));
    marks.find(|mark| sessions.insert_marker(&format!("{:?}\n{mark}", hook.registrant)))
}

fn may_have_twin(hook: &Hook, event: &Event) -> bool {
    hook.locations.managed.is_dir()
        || match hook.registrant {
            Registrant::Administrator => false,
            Registrant::Person => is_in_project(&hook.locations, event),
            Registrant::Project => is_in_user_settings(&hook.locations, event.runtime),
        }
}
