//! Runs work that an agent's input could crash or stall.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use interlock_core::mask::mask;
use interlock_core::text::{escape, shorten};
use interlock_core::{Decision, Fault};

/// An overflow cannot be caught, so the analysis caps nesting and gets room to spare. Only what is used is paid for.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub fault: Fault,
    pub cause: String,
}

impl Failure {
    pub fn decision(&self) -> Decision {
        Decision::default().with_fault(self.fault, &self.cause)
    }
}

/// A thread that can hold the deepest analysis.
pub fn roomy_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(STACK_BYTES)
}

/// Work that passes its deadline is left behind, and ends with the process.
pub fn within<T: Send + 'static>(deadline: Duration, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let thread = roomy_thread().spawn(move || drop(sender.send(caught(work))));
    thread.map_err(|error| crashed(&format!("no thread could be started ({error})")))?;
    let late = |_| Err(Failure { fault: Fault::Deadline, cause: format!("it took over {} s", deadline.as_secs()) });
    receiver.recv_timeout(deadline).unwrap_or_else(late)
}

/// Turns a panic into a failure. The work must change nothing that would mislead if it were left half done.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        crashed(text.unwrap_or("it panicked"))
    })
}

fn crashed(cause: &str) -> Failure {
    Failure { fault: Fault::Panic, cause: shorten(&escape(&mask(cause)), 160) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_named_without_the_secrets_that_it_quotes() {
        let failure = within(Duration::MAX, || panic!("bad slice of `--password {}`", "hunter2")).unwrap_err();
        assert_eq!(failure.fault, Fault::Panic);
        assert!(failure.cause.contains("bad slice") && !failure.cause.contains("hunter2"), "{}", failure.cause);
    }

    #[test]
    fn work_that_never_ends_passes_the_deadline() {
        let (_kept_open, never) = mpsc::channel::<()>();
        assert_eq!(within(Duration::ZERO, move || never.recv()).unwrap_err().fault, Fault::Deadline);
    }
}
