//! The answer of a process that aborts, as it does when memory or stack runs out. Agents read death
//! by a signal as "go on".

use std::sync::Mutex;

use interlock_core::{Answer, Fault};
use signal_hook::consts::SIGABRT;
use signal_hook::low_level;

use crate::worker::{Failure, locked};

pub const CAUSE: &str = "it ran out of memory";
/// Nothing is allocated under this lock, so the thread that aborts never holds it.
static ANSWER: Mutex<Option<Answer>> = Mutex::new(None);

pub fn failure() -> Failure {
    Failure {
        fault: Fault::Panic,
        cause: CAUSE.to_owned(),
    }
}

/// Made beforehand, since by then nothing can be allocated. Never for the library, whose process is
/// someone else's.
pub fn prepare(answer: Answer) {
    let earlier = locked(&ANSWER).replace(answer);
    if earlier.is_some() {
        return;
    }
    #[expect(
        unsafe_code,
        reason = "the handler allocates nothing, and its lock is never held by a thread that aborts"
    )]
    let registered = unsafe { low_level::register(SIGABRT, send_answer) };
    // It fails only for a signal that cannot be caught.
    drop(registered);
}

fn send_answer() {
    // Held to the end, so that two threads do not both answer.
    let answer = locked(&ANSWER);
    let Some(answer) = answer.as_ref() else {
        return;
    };
    // Not through `std`, whose streams may be locked.
    let _ = rustix::io::write(rustix::stdio::stdout(), answer.stdout.as_bytes());
    let _ = rustix::io::write(rustix::stdio::stderr(), answer.stderr.as_bytes());
    low_level::exit(answer.exit.into());
}
