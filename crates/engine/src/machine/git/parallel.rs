//! Spreads looks at the disk over the cores. In a large worktree nearly all the time is the
//! kernel's.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// With fewer files than this, a thread costs more than it saves.
const FILES_PER_THREAD: usize = 2000;
const MAX_THREADS: usize = 16;

/// The results of each task, in no order. `files` is about how many the tasks look at in all.
pub fn each<T: Sync, R: Send>(
    tasks: &[T],
    files: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Option<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        std::iter::from_fn(|| tasks.get(next.fetch_add(1, Ordering::Relaxed)))
            .map(&work)
            .collect()
    };
    let wanted = (files / FILES_PER_THREAD).min(tasks.len()).min(MAX_THREADS);
    if wanted < 2 {
        return Some(take_turns());
    }
    let threads = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(wanted);
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads)
            .flat_map(|_| thread::Builder::new().spawn_scoped(scope, take_turns))
            .collect();
        let mut results: Vec<R> = take_turns();
        for helper in helpers {
            results.extend(helper.join().ok()?);
        }
        Some(results)
    })
}
