//! One line on standard error that says how far a replay has come. Only a terminal gets it.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::time::{Duration, Instant};

use super::ReplayArgs;

const INTERVAL: Duration = Duration::from_millis(100);
const ERASE: &str = "\r\x1b[K";

pub struct Progress {
    pub files: usize,
    pub opened: usize,
    calls: u64,
    /// When to draw next, if ever.
    due: Option<Instant>,
}

impl Progress {
    /// It would tear the lines of `--list` on the same terminal.
    pub fn new(args: &ReplayArgs) -> Self {
        let is_shown = stderr().is_terminal() && (!args.list || !stdout().is_terminal());
        Self {
            files: 0,
            opened: 0,
            calls: 0,
            due: is_shown.then(Instant::now),
        }
    }

    pub fn tick(&mut self) {
        self.calls += 1;
        self.draw();
    }

    pub fn draw(&mut self) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            self.due = Some(Instant::now() + INTERVAL);
            let Self {
                files,
                opened,
                calls,
                ..
            } = *self;
            let files = if files == 0 {
                String::new()
            } else {
                format!(", transcript {opened} of {files}")
            };
            // Progress that cannot be shown is no reason to stop.
            let _ = write!(stderr(), "{ERASE}Replaying: {calls} calls{files}\r");
        }
    }

    pub fn clear(&mut self) {
        if self.due.take().is_some() {
            let _ = write!(stderr(), "{ERASE}");
        }
    }
}
