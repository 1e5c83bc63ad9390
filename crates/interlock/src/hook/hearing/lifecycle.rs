//! Events that are about no call: a session starts or ends, or its settings change.

use std::path::Path;
use std::time::Duration;

use interlock_agents::Gate;
use interlock_core::policy::Scope;
use interlock_core::secrets::KnownSecrets;
use interlock_core::text::escape;
use interlock_core::{Action, Analysis, Event, FileChange, Operation};
use interlock_store::{Asks, Calls, Sessions};

use super::Hearing;
use crate::hook::ruling::Ruling;
use crate::hook::{audit, config_change};
use crate::host::INDEX_FOLDER;
use crate::judge::Judgement;
use crate::relay::notes;
use crate::{sealing, session_ends};

const SESSIONS_KEPT: Duration = Duration::from_secs(30 * 24 * 60 * 60);

impl Hearing {
    pub(super) fn session_start(&self, gate: Gate, event: &Event) -> Ruling {
        audit::note_start(&self.hook.locations.data, event);
        session_ends::note_start(&self.hook.locations.data, event.runtime, &event.session);
        self.open_session(event);
        let mut ruling = Ruling::silent(gate);
        self.start_relay(event, &mut ruling);
        ruling
    }

    pub(super) fn session_end(&self, gate: Gate, event: &Event) -> Ruling {
        let locations = &self.hook.locations;
        let mut ruling = Ruling::silent(gate);
        if self.approvals().is_anything_waiting() {
            session_ends::note_end(&locations.data, event.runtime, &event.session);
        }
        self.end_relay(gate, event);
        // Before the rest, since hosts give this event little time.
        if let Err(error) = sealing::seal(locations) {
            let cause = escape(&error.to_string());
            ruling.warn(format_args!("the record was not sealed: {cause}. Run: interlock verify"));
        }
        // Housekeeping: what it fails to remove is only clutter.
        drop(Sessions::new(&locations.data).prune(SESSIONS_KEPT));
        drop(Asks::new(&locations.data).prune(SESSIONS_KEPT));
        drop(Calls::new(&locations.data).prune(SESSIONS_KEPT));
        for cache in [INDEX_FOLDER, notes::FOLDER] {
            interlock_os::write::remove_older(&locations.data.join(cache), SESSIONS_KEPT);
        }
        ruling
    }

    pub(super) fn config_change(&self, event: &Event, file: &Path) -> Ruling {
        let Some(effect) = config_change::effect_of(&self.hook.locations, event.runtime, file) else {
            return Ruling::silent(self.gate());
        };
        self.open_session(event);
        let analysis = Analysis { effects: vec![effect], gaps: Vec::new() };
        let scope = Scope { home: &self.hook.locations.home, project: self.project(), command: None, now: self.time };
        let decision = self.policies().policy.decide(&analysis, &scope);
        let change = FileChange::new(Operation::Edit, file.to_string_lossy().into_owned(), None);
        let ruling = self.rule(self.policies(), None, &decision);
        self.recorded(
            ruling,
            Some(&Action::Change { changes: vec![change] }),
            Judgement { analysis, decision },
            &KnownSecrets::default(),
        )
    }
}
