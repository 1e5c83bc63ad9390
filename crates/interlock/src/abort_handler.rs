//! The answer of a process that aborts, as it does when memory or stack runs out. Hosts read death by a signal as "go on".

use std::ffi::{c_int, c_void};
use std::sync::Mutex;

use interlock_core::{Answer, Fault};

use crate::worker::{Failure, locked};

pub const CAUSE: &str = "it ran out of memory";
/// The same on Linux and macOS.
const SIGABRT: c_int = 6;

/// Nothing is allocated under this lock, so the thread that aborts never holds it.
static ANSWER: Mutex<Option<Answer>> = Mutex::new(None);

#[expect(unsafe_code, reason = "the standard library has no signal handlers; these are the signatures of POSIX")]
unsafe extern "C" {
    safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    safe fn _exit(status: c_int) -> !;
    fn write(descriptor: c_int, bytes: *const c_void, length: usize) -> isize;
}

pub fn failure() -> Failure {
    Failure { fault: Fault::Panic, cause: CAUSE.to_owned() }
}

/// Made beforehand, since by then nothing can be allocated. Never for the library, whose process is someone else's.
pub fn prepare(answer: Answer) {
    let earlier = locked(&ANSWER).replace(answer);
    if earlier.is_none() {
        signal(SIGABRT, speak);
    }
}

extern "C" fn speak(_: c_int) {
    // Held to the end, so that two threads do not both speak.
    let answer = locked(&ANSWER);
    let Some(answer) = answer.as_ref() else { return };
    for (descriptor, text) in [(1, &answer.stdout), (2, &answer.stderr)] {
        #[expect(unsafe_code, reason = "the streams may be locked; the pointer and the length are of one live string")]
        unsafe {
            write(descriptor, text.as_ptr().cast(), text.len());
        }
    }
    _exit(answer.exit.into());
}
