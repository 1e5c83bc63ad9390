//! Runs work that an agent's input could crash or stall.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::Builder;
use std::time::Duration;

use interlock_core::Fault;
use interlock_core::mask::mask;
use interlock_core::text::{escape, shorten};

use crate::address_space;

/// An overflow cannot be caught, so the analysis caps nesting and gets room to spare. Only what is
/// used is paid for.
const LARGE_STACK: usize = 64 << 20;
/// Where address space is short, a stack takes a sixteenth of it, and at least this. The deepest
/// input tried took 2 MiB.
const MIN_LARGE_STACK: usize = 16 << 20;
const MAX_IDLE: usize = 4;

type Job = Box<dyn FnOnce() + Send>;

/// Threads of one kind whose work is done. Starting one would cost a long-lived process more than
/// most of its calls do.
struct Pool {
    idle: Mutex<Vec<Sender<Job>>>,
    thread: fn() -> Builder,
}

static DEEP: Pool = Pool {
    idle: Mutex::new(Vec::new()),
    thread: large_stack_thread,
};
static SHALLOW: Pool = Pool {
    idle: Mutex::new(Vec::new()),
    thread: Builder::new,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub fault: Fault,
    pub cause: String,
}

/// A thread that can hold the deepest analysis.
pub fn large_stack_thread() -> Builder {
    let share = address_space::limit().map_or(usize::MAX, |limit| limit / 16);
    Builder::new().stack_size(share.clamp(MIN_LARGE_STACK, LARGE_STACK))
}

/// Work that passes its deadline is left behind, and ends with the process.
pub fn run_with_deadline<T: Send + 'static>(
    deadline: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Failure> {
    DEEP.run(deadline, work)
}

/// The same, for work whose depth no input decides.
pub fn run_shallow_with_deadline<T: Send + 'static>(
    deadline: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Failure> {
    SHALLOW.run(deadline, work)
}

impl Pool {
    fn run<T: Send + 'static>(
        &self,
        deadline: Duration,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let spare = locked(&self.idle).pop();
        let thread = spare.map_or_else(|| self.start_thread(), Ok)?;
        thread
            .send(Box::new(move || drop(sender.send(caught(work)))))
            .map_err(|_| crashed("its thread has gone"))?;
        let late = |_| Failure {
            fault: Fault::Deadline,
            cause: format!("it took over {} s", deadline.as_secs()),
        };
        let finished = receiver.recv_timeout(deadline).map_err(late)?;
        let mut idle = locked(&self.idle);
        if idle.len() < MAX_IDLE {
            idle.push(thread);
        }
        finished
    }

    fn start_thread(&self) -> Result<Sender<Job>, Failure> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let thread = (self.thread)().spawn(move || {
            for job in jobs {
                job();
            }
        });
        thread
            .map(|_| sender)
            .map_err(|error| crashed(&format!("no thread could be started ({error})")))
    }
}

/// Turns a panic into a failure. The work must change nothing that would mislead if it were left
/// half done.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        crashed(text.unwrap_or("it panicked"))
    })
}

/// A panic's own message may quote a secret, so only `caught` gives it, masked.
pub fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}

/// Panics are caught and the process goes on, so a lock that one has held must go on too.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn crashed(cause: &str) -> Failure {
    Failure {
        fault: Fault::Panic,
        cause: shorten(&escape(&mask(cause)), 160),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_named_without_the_secrets_that_it_quotes() {
        let failure = run_with_deadline(Duration::MAX, || {
            panic!("bad slice of `--password {}`", "hunter2")
        })
        .unwrap_err();
        assert_eq!(failure.fault, Fault::Panic);
        assert!(
            failure.cause.contains("bad slice") && !failure.cause.contains("hunter2"),
            "{}",
            failure.cause
        );
    }

    #[test]
    fn work_that_never_ends_passes_the_deadline() {
        let (_kept_open, never) = mpsc::channel::<()>();
        assert_eq!(
            run_with_deadline(Duration::ZERO, move || never.recv())
                .unwrap_err()
                .fault,
            Fault::Deadline
        );
    }
}
