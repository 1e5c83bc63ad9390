//! Scans that were given up on while a pattern ran. Without this, each further text that sends the
//! same pattern astray would cost a long-lived process another busy thread.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The rule that a scan's thread is running. It goes when the thread ends.
pub struct Position(Arc<AtomicUsize>);

pub struct Watch(Weak<AtomicUsize>);

#[derive(Default)]
pub struct Overruns(Mutex<Vec<Watch>>);

impl Default for Position {
    fn default() -> Self {
        Self(Arc::new(AtomicUsize::new(usize::MAX)))
    }
}

impl Position {
    pub fn set(&self, rule: usize) {
        self.0.store(rule, Ordering::Relaxed);
    }

    pub fn watch(&self) -> Watch {
        Watch(Arc::downgrade(&self.0))
    }
}

impl Overruns {
    pub fn add(&self, watch: Watch) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(watch);
    }

    /// The numbers of the rules that are still running.
    pub fn rules(&self) -> Vec<usize> {
        let mut watches = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        watches.retain(|watch| watch.0.strong_count() > 0);
        watches
            .iter()
            .filter_map(|watch| Some(watch.0.upgrade()?.load(Ordering::Relaxed)))
            .collect()
    }
}
