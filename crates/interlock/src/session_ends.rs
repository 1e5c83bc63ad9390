//! Which runs of an agent are over, so that nobody approves a call for a session that can make no more.

use std::path::Path;

use interlock_core::Runtime;
use interlock_store::Sessions;

pub fn note_end(data: &Path, runtime: Runtime, session: &str) {
    Sessions::new(data).insert_marker(&key(runtime, session));
}

/// A session that is resumed keeps its id.
pub fn note_start(data: &Path, runtime: Runtime, session: &str) {
    Sessions::new(data).remove_marker(&key(runtime, session));
}

pub fn has_ended(data: &Path, runtime: Runtime, session: &str) -> bool {
    Sessions::new(data).contains_marker(&key(runtime, session))
}

fn key(runtime: Runtime, session: &str) -> String {
    format!("ended\n{runtime}\n{session}")
}
