//! Debug messages, which `INTERLOCK_DEBUG=1` switches on.
//!
//! The variable names no file, since a project can set variables and so could have any file
//! written.

use std::io::Write;
use std::time::Instant;

use env_logger::{Builder, Target};
use interlock_core::mask::mask;
use interlock_store::DataFolder;
use log::LevelFilter;

use crate::output::fitted;

const VARIABLE: &str = "INTERLOCK_DEBUG";
const MAX_MESSAGE_WIDTH: usize = 1000;

pub fn to_stderr() {
    if is_wanted() {
        start(Target::Stderr);
    }
}

/// For a process whose standard error an agent reads.
pub fn to_file(data: &DataFolder) {
    if is_wanted()
        && let Ok(file) = interlock_store::debug_log::open(data)
    {
        start(Target::Pipe(Box::new(file)));
    }
}

fn is_wanted() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|value| !value.is_empty() && value != "0")
}

fn start(target: Target) {
    let started = Instant::now();
    let mut logger = Builder::new();
    // Our own crates alone: others may log headers.
    logger
        .filter_module("interlock", LevelFilter::Debug)
        .target(target);
    logger.format(move |out, record| {
        let now = jiff::Timestamp::now();
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        let message = fitted(&mask(&record.args().to_string()), MAX_MESSAGE_WIDTH);
        writeln!(
            out,
            "{now:.0} [{}] {milliseconds:7.2} ms  {message}",
            std::process::id()
        )
    });
    // It fails only if a logger has been started already.
    drop(logger.try_init());
}
