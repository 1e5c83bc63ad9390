//! Tells the calls of `prove` from an agent's own, so that reports can leave them out.
//!
//! No text marks a call. `prove` leaves a ticket for each exact call in the data folder, where
//! agents cannot write, and the hook uses it up. A ticket changes no verdict.

use interlock_core::{Action, Runtime};
use interlock_store::{DataFolder, Marker};

/// In every probe's paths. Other calls cost the hook no look at the disk.
pub const FOLDER_PREFIX: &str = "interlock-probe-";

/// Leaves a ticket that is good for one call, of exactly this shell command or on exactly this
/// file.
pub fn issue(data: &DataFolder, runtime: Runtime, subject: &str) {
    data.markers().insert(Marker::Probe(runtime, subject));
    data.markers()
        .insert(Marker::ProofUnderWay(runtime, subject));
}

/// The proof is over, whether or not the call was made.
pub fn withdraw(data: &DataFolder, runtime: Runtime, subject: &str) {
    data.markers().remove(Marker::Probe(runtime, subject));
    data.markers()
        .remove(Marker::ProofUnderWay(runtime, subject));
}

/// Whether this call had a ticket, which is now used up.
pub fn consume(data: &DataFolder, runtime: Runtime, action: &Action) -> bool {
    let Some(subject) = subject(action) else {
        return false;
    };
    subject.contains(FOLDER_PREFIX) && data.markers().remove(Marker::Probe(runtime, subject))
}

/// Whether this call has a ticket that no hook has used.
pub fn is_expected(data: &DataFolder, runtime: Runtime, action: &Action) -> bool {
    subject(action).is_some_and(|subject| data.markers().contains(Marker::Probe(runtime, subject)))
}

/// Whether a proof that is running has asked for this call.
pub fn is_under_way(data: &DataFolder, runtime: Runtime, action: &Action) -> bool {
    subject(action).is_some_and(|subject| {
        data.markers()
            .contains(Marker::ProofUnderWay(runtime, subject))
    })
}

/// None for a call that does more than one thing.
fn subject(action: &Action) -> Option<&str> {
    match action {
        Action::Shell { command, .. } => Some(command),
        Action::Read { paths } => only(paths).map(String::as_str),
        Action::Change { changes } => only(changes).map(|change| change.path.as_str()),
        Action::Patch { text } => {
            let rest = text
                .strip_prefix("*** Begin Patch\n*** Add File: ")?
                .trim_end()
                .strip_suffix("*** End Patch")?;
            let (path, added) = rest.split_once('\n')?;
            added
                .lines()
                .all(|line| line.starts_with('+'))
                .then_some(path)
        }
        _ => None,
    }
}

fn only<T>(items: &[T]) -> Option<&T> {
    if let [item] = items { Some(item) } else { None }
}
