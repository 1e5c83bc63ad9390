//! The terminal on standard input.

use std::io;

use rustix::termios::{QueueSelector, tcflush};

/// Drops what has been typed or pasted and not yet read.
pub fn discard_input() -> io::Result<()> {
    Ok(tcflush(io::stdin(), QueueSelector::IFlush)?)
}
