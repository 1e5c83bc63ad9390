//! Tells the calls of `prove` from an agent's own, so that reports can leave them out.
//!
//! No text marks a call. `prove` leaves a ticket for each exact call in the data folder, where agents cannot write,
//! and the hook uses it up. A ticket changes no verdict.

use interlock_core::{Action, Runtime};
use interlock_store::Sessions;

use crate::locations::Locations;

/// In every probe's paths. Other calls cost the hook no look at the disk.
pub const FOLDER_PREFIX: &str = "interlock-probe-";

/// Good for one call, of exactly this shell command or on exactly this file.
pub struct Ticket {
    markers: Sessions,
    key: String,
}

impl Ticket {
    pub fn new(locations: &Locations, runtime: Runtime, subject: &str) -> Self {
        Self { markers: Sessions::new(&locations.data), key: format!("probe\n{runtime}\n{subject}") }
    }

    pub fn issue(&self) {
        self.markers.insert_marker(&self.key);
        self.markers.insert_marker(&self.under_way_key());
    }

    /// The proof is over, whether or not the call was made.
    pub fn withdraw(&self) {
        self.take();
        self.markers.remove_marker(&self.under_way_key());
    }

    /// It outlasts the ticket's use, since each registration is shown the call.
    fn under_way_key(&self) -> String {
        format!("under way\n{}", self.key)
    }

    /// Whether it was still good.
    fn take(&self) -> bool {
        self.markers.remove_marker(&self.key)
    }
}

/// Whether this call had a ticket, which is now used up.
pub fn consume(locations: &Locations, runtime: Runtime, action: &Action) -> bool {
    subject(action).is_some_and(|text| text.contains(FOLDER_PREFIX) && Ticket::new(locations, runtime, text).take())
}

/// Whether this call has a ticket that no hook has used.
pub fn is_expected(locations: &Locations, runtime: Runtime, action: &Action) -> bool {
    let ticket = subject(action).map(|text| Ticket::new(locations, runtime, text));
    ticket.is_some_and(|ticket| ticket.markers.contains_marker(&ticket.key))
}

/// Whether a proof that is running has asked for this call.
pub fn is_under_way(locations: &Locations, runtime: Runtime, action: &Action) -> bool {
    let ticket = subject(action).map(|text| Ticket::new(locations, runtime, text));
    ticket.is_some_and(|ticket| ticket.markers.contains_marker(&ticket.under_way_key()))
}

/// None for a call that does more than one thing.
fn subject(action: &Action) -> Option<&str> {
    match action {
        Action::Shell { command, .. } => Some(command),
        Action::Read { paths } => only(paths).map(String::as_str),
        Action::Change { changes } => only(changes).map(|change| change.path.as_str()),
        Action::Patch { text } => {
            let rest =
                text.strip_prefix("*** Begin Patch\n*** Add File: ")?.trim_end().strip_suffix("*** End Patch")?;
            let (path, added) = rest.split_once('\n')?;
            added.lines().all(|line| line.starts_with('+')).then_some(path)
        }
        _ => None,
    }
}

fn only<T>(items: &[T]) -> Option<&T> {
    if let [item] = items { Some(item) } else { None }
}
